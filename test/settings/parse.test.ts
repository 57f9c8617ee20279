import { expect, test } from 'vitest';
import { checkSettings, parseSettingsFile } from '../../src/settings/parse';

const read = (bytes) =>
  checkSettings(parseSettingsFile(Buffer.from(bytes), 'config.json'), (key) => key);
const FILE = '// Ours\r\n{ "test": "make test", }\r\n';

test.each([FILE, `\ufeff${FILE}`, Buffer.from(`\ufeff${FILE}`, 'utf16le')])(
  'reads a file as people save it (%#)',
  (bytes) => {
    expect(read(bytes)).toEqual({ test: 'make test' });
  },
);

test.each([
  ['{ "knownFailure": [] }', 'Did you mean knownFailures?'],
  ['{ "max_steps": 1 }', 'Did you mean maxSteps?'],
  ['{ "maxSteps": 0 }', 'maxSteps cannot be 0'],
  ['{\n "test" "x" }', 'Line 2 of config.json'],
  ['[]', 'must hold one object'],
])('%s is refused by name', (text, message) => expect(() => read(text)).toThrow(message));

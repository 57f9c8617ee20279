import { expect, test } from 'vitest';
import { commandsForFile } from '../../../src/review/runners/file-commands';
import { narrowCommands } from '../../../src/review/runners/narrow';
import { followScripts } from '../../../src/review/runners/scripts';

test.each([
  ['python -m pytest -q tests/test_a.py -k Product', 'tests/test_new.py'],
  ['go test -run=Product ./...', 'calc/new_test.go'],
  ['node --test --test-name-pattern=Product', 'test/new.test.js'],
  ['jest -t Product', 'test/new.test.js'],
  ['mocha --grep Product', 'test/new.test.js'],
])('the name filter of `%s` does not apply to a new file', async (command, path) => {
  const { steps } = await followScripts(command, async () => undefined, [path]);
  expect(commandsForFile(steps, path)).toEqual([expect.not.stringContaining('Product')]);
});

test('a Go package that failed as a whole is vetted again, since that may be what failed', async () => {
  const { steps } = await followScripts('go test ./...', async () => undefined);
  const failed = { id: 'example.com/m/a', name: 'example.com/m/a', whole: true };
  expect(narrowCommands(steps, [failed])).toEqual(['go test example.com/m/a']);
});

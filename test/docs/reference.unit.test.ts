// These files are generated from the code. `npm run reference` runs this test to rewrite them.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { editorSettings } from '../../scripts/reference/editor-settings';
import { withCommandTables, withSettingTables } from '../../scripts/reference/tables';
import { Settings } from '../../src/settings/schema';

function withEditorSettings(text) {
  const manifest = JSON.parse(text);
  manifest.contributes.configuration.properties = editorSettings(Settings);
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

test.for([
  ['package.json', withEditorSettings],
  ['docs/commands.md', withCommandTables],
  ['docs/settings.md', withSettingTables],
])('%s is as `npm run reference` writes it', async ([path, regenerate]) => {
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  await expect(regenerate(text)).toMatchFileSnapshot(resolve(path));
});

test('a page that leaves a setting out, or names one that is gone, is refused', () => {
  const page = readFileSync('docs/settings.md', 'utf8');
  expect(() => withSettingTables(page.replace(' maxSteps ', ' '))).toThrow('Add maxSteps to');
  expect(() => withSettingTables(page.replace(' maxSteps ', ' steps '))).toThrow('Remove steps');
});

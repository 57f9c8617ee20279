import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../eval/support.js';
import { run } from '../setup.js';

export function extensionRows() {
  const vsix = join(tempFolder(), 'unprimed.vsix');
  run(process.execPath, ['scripts/package.js', vsix], { stdio: 'ignore' });
  return [{ measure: 'The .vsix, MB', ours: statSync(vsix).size / 2 ** 20, most: 3 }];
}

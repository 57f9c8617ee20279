// What the extension costs before anyone uses it.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../eval/source.js';
import { cleanEnv, tempFolder } from '../eval/support.js';
import { root, run } from '../setup.js';
import { range } from './session.js';

const ROUNDS = 9;

export function extensionRows() {
  const activations = range(ROUNDS).map(() => {
    const script = join(root, 'scripts/bench/activate.cjs');
    return JSON.parse(execFileSync(process.execPath, [script], { env: cleanEnv }).toString());
  });
  const vsix = join(tempFolder(), 'unprimed.vsix');
  run(process.execPath, ['scripts/package.js', vsix], { stdio: 'ignore' });
  return [
    { measure: 'Activation, ms', ours: median(activations.map(({ ms }) => ms)), most: 50 },
    { measure: 'Further bundles that it loads', ours: activations[0].loaded.length - 1, most: 0 },
    { measure: 'The .vsix, MB', ours: statSync(vsix).size / 2 ** 20, most: 3 },
  ];
}

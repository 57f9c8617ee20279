// npm runs this before it packs the project, installs it from git or links it.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { install, root, run } from './setup.js';

if (!existsSync(join(root, 'node_modules/esbuild'))) install();
run(process.execPath, ['scripts/build.js']);
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) unlinkClone();

/**
 * To install from git, npm runs `npm install` in a temporary clone. With --global that one is global
 * too, and leaves a link to the clone where the package is about to be unpacked.
 */
function unlinkClone() {
  const lib = process.platform === 'win32' ? '' : 'lib';
  const place = join(process.env.npm_config_global_prefix, lib, 'node_modules/unprimed');
  if (!existsSync(place) || realpathSync(place) !== realpathSync(root)) return;
  unlinkSync(place);
  mkdirSync(place);
}

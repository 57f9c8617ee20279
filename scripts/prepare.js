// npm runs this before it packs the project, installs it from git or links it.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { install, root, run } from './setup.js';

/** These test, check or publish the project, and are most of what a full install unpacks. */
const NOT_FOR_BUILDING =
  /^(@types\/.*|@vscode\/(test-electron|vsce)|axe-core|fast-check|gpt-tokenizer|jest|mocha|ox.*|playwright-core|pnpm|typescript|vitest)$/;

// To install from git, npm runs `npm install` in a temporary clone and then packs the clone, which
// runs this script again. With --global the first step installs nothing, and leaves a link to the
// clone where the package is about to be unpacked.
const link = linkToClone();
if (link) {
  installForBuilding();
  unlinkSync(link);
  mkdirSync(link);
} else {
  if (!existsSync(join(root, 'node_modules/esbuild'))) install();
  run(process.execPath, ['scripts/build.js']);
}

function linkToClone() {
  if (process.env.npm_config_global !== 'true' || !process.env._PACOTE_NO_PREPARE_)
    return undefined;
  const lib = process.platform === 'win32' ? '' : 'lib';
  const place = join(process.env.npm_config_global_prefix, lib, 'node_modules/unprimed');
  return existsSync(place) && realpathSync(place) === realpathSync(root) ? place : undefined;
}

/** npm has no flag to leave out single packages, so the clone's manifest lacks them for a moment. */
function installForBuilding() {
  const file = join(root, 'package.json');
  const text = readFileSync(file, 'utf8');
  const manifest = JSON.parse(text);
  for (const name of Object.keys(manifest.devDependencies))
    if (NOT_FOR_BUILDING.test(name)) delete manifest.devDependencies[name];
  writeFileSync(file, JSON.stringify(manifest));
  install();
  writeFileSync(file, text);
}

// Builds, then runs the sample: in VS Code where there is one, and otherwise in this terminal.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run } from './setup.js';

const MAC_APP = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

function findEditor() {
  const { PATH = '', DISPLAY, WAYLAND_DISPLAY, CI } = process.env;
  if (CI || (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY)) return undefined;
  const suffix = process.platform === 'win32' ? '.cmd' : '';
  const onPath = ['code', 'code-insiders', 'codium'].flatMap((name) =>
    PATH.split(delimiter).map((folder) => join(folder, name + suffix)),
  );
  return [...onPath, MAC_APP].find(existsSync);
}

const args = process.argv.slice(2);
// Flags are the command line's, so any flag keeps the sample in the terminal.
const editor = args.length === 0 ? findEditor() : undefined;
const flags = editor ? ['--editor', editor] : args.filter((arg) => arg !== '--terminal');

run(process.execPath, ['scripts/build.js']);
run(process.execPath, ['dist/cli.js', 'sample', ...flags]);

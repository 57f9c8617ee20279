// What every script needs on a fresh clone, using nothing but Node itself.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** Runs a command in the project's root, and ends this script if it fails. */
export function run(command, args, options = {}) {
  // On Windows npm and npx are batch files, which only a shell can start.
  const shell = process.platform === 'win32' && command !== process.execPath;
  const { status } = spawnSync(command, args, { cwd: root, stdio: 'inherit', shell, ...options });
  if (status !== 0) process.exit(status ?? 1);
}

export function installIfNeeded() {
  // npm may be installing this very moment.
  if (process.env.npm_lifecycle_event === 'prepare') return;
  const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) install();
}

export function install() {
  console.error('Installing dependencies…');
  // An npm that started this script hands its own flags down.
  const here = ['--no-global', '--no-dry-run', '--prefix=.'];
  run('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

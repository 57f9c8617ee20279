import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** Reads from a pipe that only our death closes. A command left in the folder gets a moment to notice. */
const SCRIPT =
  'read -r _ || for try in 1 2 3; do chmod -R u+w "$0"; rm -rf "$0" && break; sleep 1; done';

/** Has a folder removed if this process dies, even by `kill -9`. Returns the way to call that off. */
export function postJanitor(folder: string): () => void {
  // Windows has no such shell, and relies on the sweep before the next copy.
  if (process.platform === 'win32') return () => {};
  const janitor = spawn('/bin/sh', ['-c', SCRIPT, folder], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  janitor.on('error', () => {}).unref();
  (janitor.stdin as Socket).on('error', () => {}).unref();
  return () => janitor.stdin.end('\n');
}

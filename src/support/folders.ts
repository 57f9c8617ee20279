import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where the user's own settings live. */
export function configFolder(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return join(XDG_CONFIG_HOME || APPDATA || join(homedir(), '.config'), 'unprimed');
}

/** Where scratch copies live, out of sight of the project's watchers and test globs. */
export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const fallback = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), fallback), 'unprimed');
}

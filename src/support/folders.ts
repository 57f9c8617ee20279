import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';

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

/** Holds scratch copies and private temporary folders, each named after the process that owns it. */
export function scratchFolder(): string {
  return join(cacheFolder(), 'scratch');
}

/** Whether `path` is `folder` or lies below it. Both are absolute. */
export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The path with its links followed, or as it is if it does not exist. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

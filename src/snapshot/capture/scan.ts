import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { inSlices } from '../../support/concurrency';
import { errnoOf } from '../../support/errors';
import { git, gitRecords, narrowing } from '../../git/git';
import { type Entry, MODE } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { DECISIONS } from '../../git/snapshot-format';
import { foldersAbove, isWithin } from '../../support/git-paths';

/** A file that belongs in a snapshot. */
export interface Found {
  path: string;
  /** The nested repository that lists it, as a prefix of `path`; empty for the outer one. */
  owner: string;
  /** What the index has for it, if it is tracked. */
  tracked?: Entry;
  /** False where the index tells git not to look at the file, or holds a conflict. */
  watched?: boolean;
  /** Absent where the index stands in for the disk: sparse files, submodules not checked out. */
  stats?: Stats;
}

export interface ListedName {
  /** As `ls-files -v` gives it. */
  tag: string;
  tracked?: Entry;
}

/** The names that one repository lists. */
export type Listed = ReadonlyMap<string, ListedName>;

export interface Scan {
  found: Found[];
  /** Paths in a folder that is closed to us, and names that are not UTF-8. */
  unreadable: string[];
}

/** `undefined` for a path that does not exist. */
type Look = Stats | 'unreadable' | undefined;

const STATS_PER_TURN = 1000;
const NOT_UTF8 = 'not-utf8';

/** The nested repositories that have files, each with a slash at its end. */
export async function nestedRepositories(repository: Repository): Promise<string[]> {
  const possible = [...(await listFiles(repository))].filter(
    ([, { tracked }]) => !tracked || tracked.mode === MODE.submodule,
  );
  const { found } = await scanListed(repository.root, new Map(possible));
  return [...new Set(found.flatMap(({ owner }) => owner || []))];
}

/**
 * Git only names the files. Their stats come from the disk, or from `looks` if they were just
 * read, so no flag or setting in the index can hide an edit.
 */
export async function scanListed(
  root: string,
  listed: Listed,
  looks: ReadonlyMap<string, Look> = new Map(),
): Promise<Scan> {
  const look = lookerAt(root);
  const found: Found[] = [];
  const unreadable = new Set<string>();
  for (const [path, seen] of looks) if (seen === 'unreadable') unreadable.add(path);

  const visit = async (names: Listed, owner: string): Promise<void> => {
    let count = 0;
    for (const [name, { tag, tracked }] of names) {
      if (++count % STATS_PER_TURN === 0) await setImmediate();
      const path = owner + name;
      if (isWithin(path, DECISIONS)) continue;
      const stats = tag === NOT_UTF8 ? 'unreadable' : (looks.get(path) ?? look(path));
      const isSubmodule = tracked?.mode === MODE.submodule;
      if (stats === 'unreadable') unreadable.add(path);
      else if (stats?.isFile() || stats?.isSymbolicLink()) {
        found.push({ path, owner, tracked, watched: tag === 'H', stats });
      } else if (stats?.isDirectory() && (isSubmodule || tag === '?')) {
        const before = found.length;
        if (existsSync(join(root, path, '.git')))
          await visit(await listFiles({ root: resolve(root, path) }), `${path}/`);
        else for (const file of strayFiles(root, path, owner)) found.push(file);
        if (isSubmodule && found.length === before) found.push({ path, owner, tracked });
      } else if (!stats && tag.toUpperCase() === 'S') found.push({ path, owner, tracked });
    }
  };
  await visit(listed, '');
  return { found, unreadable: [...unreadable] };
}

export async function readStats(root: string, paths: Iterable<string>): Promise<Map<string, Look>> {
  const look = lookerAt(root);
  const looks = new Map<string, Look>();
  for (const path of paths) {
    // Synchronous calls are several times faster here, so other work gets its turn between batches.
    if (looks.size % STATS_PER_TURN === 0) await setImmediate();
    looks.set(path, look(path));
  }
  return looks;
}

function lookerAt(root: string): (path: string) => Look {
  const statsOf = statReader(root);
  return (path) => {
    try {
      return statsOf(path);
    } catch (error) {
      if (['EACCES', 'EPERM', 'ENAMETOOLONG'].includes(errnoOf(error) ?? '')) return 'unreadable';
      throw error;
    }
  };
}

/** The tracked and unignored names in one repository: all, or at least those within `paths`. */
export function listFiles(
  folder: { root: string },
  paths: readonly string[] = [],
): Promise<Listed> {
  return list(folder, ['--stage'], paths);
}

export function listUntracked(folder: { root: string }): Promise<Listed> {
  return list(folder, [], []);
}

async function list(
  folder: { root: string },
  trackedFlags: readonly string[],
  paths: readonly string[],
): Promise<Listed> {
  // Left to search, git would answer for the outer repository when a nested one is damaged.
  const env = { GIT_CEILING_DIRECTORIES: dirname(folder.root), GIT_WORK_TREE: folder.root };
  const flags = ['-zv', ...trackedFlags, '--others', '--exclude-standard'];
  const output = await git(folder, ['ls-files', ...flags, '--', ...narrowing(paths)], { env });
  const hasBadNames = !isUtf8(output);
  const listed = new Map<string, ListedName>();
  await inSlices(output.toString().split('\0').slice(0, -1), (record) => {
    const isUntracked = record.startsWith('?');
    // A tracked file's record is its tag, mode, id and stage, then a tab and its name.
    const tab = record.indexOf('\t');
    const path = isUntracked ? record.slice(2).replace(/\/$/, '') : record.slice(tab + 1);
    // Untracked names come first. One that is tracked too is a repository in a file's place.
    if (listed.has(path)) return;
    const tag = hasBadNames && path.includes('\ufffd') ? NOT_UTF8 : record.charAt(0);
    const tracked = isUntracked
      ? undefined
      : { mode: record.slice(2, 8), id: record.slice(9, tab - 2) };
    listed.set(path, { tag, tracked });
  });
  return listed;
}

/** The untracked paths that an ignore rule names. A folder ends in a slash, and stands for all in it. */
export async function ignoredByRule(folder: { root: string }): Promise<string[]> {
  const flags = '--porcelain -z -unormal --ignored=matching --ignore-submodules=all --no-renames';
  const records = await gitRecords(folder, ['status', ...flags.split(' ')]);
  return records.filter((record) => record.startsWith('!! ')).map((record) => record.slice(3));
}

/** An `lstat` for which a path behind a symlink, or behind a file, does not exist. */
export function statReader(root: string): (path: string) => Stats | undefined {
  const folders = new Map([['', true]]);
  const statsOf = (path: string): Stats | undefined => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (!folders.has(parent)) folders.set(parent, statsOf(parent)?.isDirectory() ?? false);
    return folders.get(parent)
      ? lstatSync(`${root}/${path}`, { throwIfNoEntry: false })
      : undefined;
  };
  return statsOf;
}

/** Git never looks inside a submodule that is not checked out, though files can be put there. */
function strayFiles(root: string, folder: string, owner: string): Found[] {
  return readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isSymbolicLink())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => ({
      path: relative(root, file).replaceAll(sep, '/'),
      owner,
      stats: lstatSync(file),
    }));
}

/** What to ask the outer repository for, since it knows nothing below a nested one. */
export function outerPath(
  root: string,
  path: string,
  isSubmodule: (path: string) => boolean,
): string {
  const isBorder = (folder: string): boolean =>
    isSubmodule(folder) || existsSync(join(root, folder, '.git'));
  return foldersAbove(path).find(isBorder) ?? path;
}

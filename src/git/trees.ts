import { foldersAbove } from '../support/git-paths';
import { git, gitLine, terminated } from './git';
import { editTree, listTree, MODE } from './objects';
import { notDownloaded } from './partial-clone';
import type { Repository } from './repository';
import { readStored, replaceFile, shownTree, type Snapshot, storedFiles } from './snapshot-format';

export interface Match {
  path: string;
  line: number;
  text: string;
}

export const GREP_LIMITS = { matches: 2000, lineLength: 500, outputBytes: 16 * 1024 * 1024 };

export async function listFilesAt(repository: Repository, snapshot: Snapshot): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, { shown }] of await storedFiles(repository, snapshot))
    if (shown.mode !== MODE.submodule) paths.push(path);
  return paths;
}

/**
 * The files' bytes as they were on disk. Paths that the snapshot lacks are left out, and so are
 * those that a sparse partial clone has not downloaded.
 */
export async function readFilesAt(
  repository: Repository,
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<Map<string, Buffer>> {
  // No snapshot has such a path, and git would refuse to look for it.
  const valid = paths.filter((path) => path && !/\0|(^|\/)\.\.(\/|$)/.test(path));
  if (valid.length === 0) return new Map();
  const [stored, isRemote] = await Promise.all([
    storedFiles(repository, snapshot, valid),
    notDownloaded(repository, snapshot),
  ]);
  const files = valid.flatMap((path) => {
    const raw = stored.get(path)?.raw;
    const isHere = raw && raw.mode !== MODE.submodule && !isRemote?.(path, raw.id);
    return isHere ? [{ path, id: raw.id }] : [];
  });
  const blobs = await readStored(
    repository,
    files.map(({ id }) => id),
  );
  return new Map(blobs.map((bytes, at) => [files[at]?.path ?? '', bytes]));
}

export async function readFileAt(
  repository: Repository,
  snapshot: Snapshot,
  path: string,
): Promise<Buffer | undefined> {
  return (await readFilesAt(repository, snapshot, [path])).get(path);
}

/** Gives a function that reads the snapshot's files as text. */
export function textAt(
  repository: Repository,
  snapshot: Snapshot,
): (path: string) => Promise<string | undefined> {
  return async (path) => (await readFileAt(repository, snapshot, path))?.toString();
}

/** `onto`, with these files as `from` has them, and removed where it lacks them. */
export async function overlay(
  repository: Repository,
  onto: Snapshot,
  from: Snapshot,
  paths: readonly string[],
): Promise<Snapshot> {
  const [old, next] = await Promise.all([
    storedFiles(repository, onto),
    storedFiles(repository, from),
  ]);
  const placed = new Set(paths.filter((path) => next.has(path)));
  const folders = new Set([...placed].flatMap(foldersAbove));
  // A file cannot share its name with a folder, so whichever was there gives way.
  const displaced = [...old.keys()].filter(
    (path) => folders.has(path) || foldersAbove(path).some((folder) => placed.has(folder)),
  );
  const edits = [...paths, ...displaced].flatMap((path) =>
    replaceFile(path, old.get(path), next.get(path)),
  );
  return editTree(repository, onto, edits);
}

/** Lines that match any pattern (extended regular expressions unless `fixed`), within GREP_LIMITS. */
export async function grepAt(
  repository: Repository,
  snapshot: Snapshot,
  patterns: readonly string[],
  { fixed = false, word = false } = {},
): Promise<Match[]> {
  const wanted = patterns.filter((pattern) => pattern !== '');
  if (wanted.length === 0) return [];
  const tree = await downloadedPart(repository, shownTree(snapshot));
  // With -I in place of --text, a `-diff` attribute would hide a source file.
  const format = ['-znH', '--text', '--no-color', '--no-column', '--no-recurse-submodules'];
  const kind = [fixed ? '-F' : '-E', ...(word ? ['-w'] : [])];
  const output = await git(repository, ['grep', ...format, ...kind, '-f', '-', tree, '--'], {
    input: terminated(wanted, '\n'),
    okCodes: [1],
    maxBytes: GREP_LIMITS.outputBytes,
  });
  const matches: Match[] = [];
  for (const [, name = '', line, text = ''] of output
    .toString()
    .matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)) {
    if (text.includes('\0')) continue;
    const path = name.slice(tree.length + 1);
    matches.push({
      path,
      line: Number(line),
      text: text.replace(/\r$/, '').slice(0, GREP_LIMITS.lineLength),
    });
    if (matches.length === GREP_LIMITS.matches) break;
  }
  return matches;
}

async function downloadedPart(repository: Repository, tree: string): Promise<string> {
  const isRemote = await notDownloaded(repository, tree);
  if (!isRemote) return tree;
  const remote = [...(await listTree(repository, tree))].filter(([path, { id }]) =>
    isRemote(path, id),
  );
  const edits = remote.map(([path, entry]) => ({ path, ...entry, remove: true }));
  return editTree(repository, tree, edits);
}

/** `snapshot` with one more file. */
export async function withFile(
  repository: Repository,
  snapshot: Snapshot,
  path: string,
  text: string,
): Promise<Snapshot> {
  const id = await gitLine(repository, ['hash-object', '-w', '--stdin'], { input: text });
  const entry = { mode: MODE.file, id };
  return editTree(repository, snapshot, replaceFile(path, undefined, { shown: entry, raw: entry }));
}

import { LRUCache } from 'lru-cache';
import { GitError, gitLine, terminated } from './git';
import {
  type Edit,
  type Entry,
  listSmallTree,
  listTree,
  makeTree,
  MODE,
  readBlobs,
  sameEntry,
} from './objects';
import { WHILE_IN_USE } from './recent-answers';
import type { Repository } from './repository';

/**
 * The working files at one moment: the id of a git tree with up to three subtrees.
 *
 *     files/   every file as git would commit it, which is what diffs show
 *     raw/     the files whose bytes or mode on disk differ from that, as they are on disk
 *     left-out/paths   the files and folders that could not be stored, each ended by a NUL
 *
 * Submodules and nested repositories are stored as the files in them. Only a submodule that is not
 * checked out stays a pointer. Ledgers keep these ids, so the format may only gain subtrees.
 */
export type Snapshot = string;

export interface StoredFile {
  shown: Entry;
  raw: Entry;
}

/** By SHA-1 and by SHA-256. */
const EMPTY_TREES = [
  '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
];

export const DECISIONS = '.unprimed/decisions';

/** A name that git resolves to the snapshot's `files` tree. */
export function shownTree(snapshot: Snapshot): string {
  return EMPTY_TREES.includes(snapshot) ? snapshot : `${snapshot}:files`;
}

/** The files and folders that were on disk but are not in the snapshot. They were not deleted. */
export async function leftOutAt(repository: Repository, snapshot: Snapshot): Promise<string[]> {
  const { leftOut } = await contentsOf(repository, snapshot, ['left-out']);
  const [bytes] = await readStored(repository, leftOut ? [leftOut.id] : []);
  return bytes?.toString().split('\0').slice(0, -1) ?? [];
}

/** `snapshot` with another list of what it leaves out. */
export async function withLeftOut(
  repository: Repository,
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<Snapshot> {
  const subtrees = await listTree(repository, snapshot, { recursive: false });
  subtrees.delete('left-out');
  if (EMPTY_TREES.includes(subtrees.get('files')?.id ?? '')) subtrees.delete('files');
  if (paths.length > 0) {
    const input = terminated(paths);
    const id = await gitLine(repository, ['hash-object', '-w', '--stdin'], { input });
    const list = await makeTree(repository, [['paths', { mode: MODE.file, id }]]);
    subtrees.set('left-out', { mode: MODE.tree, id: list });
    // Only the empty tree may lack `files/`.
    if (!subtrees.has('files'))
      subtrees.set('files', { mode: MODE.tree, id: await makeTree(repository, []) });
  }
  return makeTree(repository, subtrees);
}

/** Blobs that a snapshot names, so that a missing one is damage and not an absent file. */
export async function readStored(
  repository: Repository,
  ids: readonly string[],
): Promise<Buffer[]> {
  return (await readBlobs(repository, ids)).map((bytes, at) => {
    if (!bytes) throw new GitError('cat-file', `object ${ids[at]} is missing`);
    return bytes;
  });
}

/** The snapshot's files, or only those with some paths, which saves listing the rest. */
export async function storedFiles(
  repository: Repository,
  snapshot: Snapshot,
  only: readonly string[] = [],
): Promise<ReadonlyMap<string, StoredFile>> {
  const paths = only.flatMap((path) => [`files/${path}`, `raw/${path}`]);
  const { files } = await contentsOf(repository, snapshot, paths);
  if (only.length === 0) return files;
  const found = new Map<string, StoredFile>();
  for (const path of only) {
    const file = files.get(path);
    if (file) found.set(path, file);
  }
  return found;
}

interface Contents {
  files: ReadonlyMap<string, StoredFile>;
  /** The blob that lists what is left out. */
  leftOut?: Entry;
}

/** The snapshots that were listed whole. Such a listing answers every later question without git. */
const listed = new LRUCache<string, Contents>({
  ...WHILE_IN_USE,
  maxSize: 250_000,
  sizeCalculation: ({ files }) => files.size + 1,
});

/** At least what lies at or below these paths of the snapshot's tree. With no paths, everything. */
async function contentsOf(
  repository: Repository,
  snapshot: Snapshot,
  paths: readonly string[],
): Promise<Contents> {
  const key = `${repository.root}\0${snapshot}`;
  const known = listed.get(key);
  if (known) return known;
  const all = await (paths.length > 0 ? listSmallTree : listTree)(repository, snapshot);
  const contents = contentsAmong(all ?? (await listTree(repository, snapshot, { paths })));
  if (all) listed.set(key, contents);
  return contents;
}

function contentsAmong(entries: ReadonlyMap<string, Entry>): Contents {
  const files = new Map<string, StoredFile>();
  // Git lists `files/` before `raw/`.
  for (const [name, entry] of entries) {
    const path = name.slice(name.indexOf('/') + 1);
    if (name.startsWith('files/')) files.set(path, { shown: entry, raw: entry });
    const file = name.startsWith('raw/') && files.get(path);
    if (file) file.raw = entry;
  }
  return { files, leftOut: entries.get('left-out/paths') };
}

/** The edits to a snapshot's tree that replace one state of a file with another. */
export function replaceFile(path: string, old?: StoredFile, next?: StoredFile): Edit[] {
  const edit = (subtree: string, from?: Entry, to?: Entry): Edit[] => {
    const entry = to ?? from;
    if (!entry || sameEntry(from, to)) return [];
    return [{ path: `${subtree}/${path}`, mode: entry.mode, id: entry.id, remove: !to }];
  };
  return [...edit('files', old?.shown, next?.shown), ...edit('raw', ownRaw(old), ownRaw(next))];
}

function ownRaw(file?: StoredFile): Entry | undefined {
  return sameEntry(file?.raw, file?.shown) ? undefined : file?.raw;
}

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { inSlices } from '../support/concurrency';
import { git, gitLine, narrowing, quotePath, terminated, withTempFolder } from './git';
import { recall, recallOrAsk, remember } from './recent-answers';
import type { Repository } from './repository';

/** What a tree holds for one path. */
export interface Entry {
  mode: string;
  id: string;
}

export const MODE = {
  file: '100644',
  executable: '100755',
  symlink: '120000',
  submodule: '160000',
  tree: '040000',
};

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function isRegular(mode: string): boolean {
  return mode === MODE.file || mode === MODE.executable;
}

/** Splits a record of `ls-tree` or `ls-files --stage` into its fields and its path. */
export function splitRecord(record: string): [fields: string[], path: string] {
  const tab = record.indexOf('\t');
  return [record.slice(0, tab).split(' '), record.slice(tab + 1)];
}

/** For a question about trees that are named by id. */
export async function treeRecords(...call: Parameters<typeof git>): Promise<string[]> {
  const bytes = await recallOrAsk([call[0].root, ...call[1]], () => git(...call));
  return bytes.toString().split('\0').slice(0, -1);
}

/** `tree` is an id, never a ref. */
export async function listTree(
  repository: { root: string },
  tree: string,
  { recursive = true, paths = [] }: { recursive?: boolean; paths?: readonly string[] } = {},
): Promise<Map<string, Entry>> {
  const records = await treeRecords(repository, [
    'ls-tree',
    recursive ? '-rz' : '-z',
    tree,
    '--',
    ...narrowing(paths),
  ]);
  return entriesOf(records);
}

const SMALL_TREE_BYTES = 32 * 1024;
/** The roots of repositories that are not worth asking again. */
const withLargeTrees = new Set<string>();

/** Every file of a tree, if it has only a few hundred. */
export async function listSmallTree(
  repository: Repository,
  tree: string,
): Promise<Map<string, Entry> | undefined> {
  if (withLargeTrees.has(repository.root)) return undefined;
  const bytes = await git(repository, ['ls-tree', '-rz', tree, '--'], {
    maxBytes: SMALL_TREE_BYTES,
  });
  if (bytes.length <= SMALL_TREE_BYTES) return entriesOf(bytes.toString().split('\0').slice(0, -1));
  withLargeTrees.add(repository.root);
  return undefined;
}

function entriesOf(records: readonly string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const record of records) {
    // A record is the mode, the type and the id, then a tab and the path.
    const tab = record.indexOf('\t');
    const id = record.slice(record.lastIndexOf(' ', tab) + 1, tab);
    entries.set(record.slice(tab + 1), { mode: record.slice(0, 6), id });
  }
  return entries;
}

/** Writes a tree of one level. */
export async function makeTree(
  repository: Repository,
  entries: Iterable<[string, Entry]>,
): Promise<string> {
  return gitLine(repository, ['mktree', '-z'], { input: treeInput(entries) });
}

/** Writes several such trees in one run. Each can hold an earlier one, by its `treeId`. */
export async function makeTrees(
  repository: Repository,
  trees: readonly Iterable<[string, Entry]>[],
  { missingOk = false } = {},
): Promise<string[]> {
  const input = terminated(trees.map(treeInput));
  const args = ['mktree', '-z', '--batch', ...(missingOk ? ['--missing'] : [])];
  return (await gitLine(repository, args, { input })).split('\n');
}

function treeInput(entries: Iterable<[string, Entry]>): string {
  const types = { [MODE.tree]: 'tree', [MODE.submodule]: 'commit' };
  return terminated(
    [...entries].map(([name, { mode, id }]) => `${mode} ${types[mode] ?? 'blob'} ${id}\t${name}`),
  );
}

export function makeCommit(
  repository: Repository,
  tree: string,
  message: string,
  parent?: string,
): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree];
  return gitLine(repository, args, { input: `${message}\n` });
}

/** The id that git gives these bytes, by the same hash function as the id `like`. Nothing is stored. */
export function blobId(bytes: Buffer, like: string): string {
  return objectId('blob', bytes, like);
}

/** The id that git gives a tree of one level, by the same hash function as `like`. Nothing is stored. */
export function treeId(entries: Iterable<[string, Entry]>, like: string): string {
  const records = [...entries]
    // Git sorts by bytes, and a folder as if its name ended in a slash.
    .map(([name, entry]) => ({
      ...entry,
      name,
      key: Buffer.from(entry.mode === MODE.tree ? `${name}/` : name),
    }))
    .sort((a, b) => a.key.compare(b.key))
    .flatMap(({ mode, name, id }) => [
      Buffer.from(`${mode.replace(/^0/, '')} ${name}\0`),
      Buffer.from(id, 'hex'),
    ]);
  return objectId('tree', Buffer.concat(records), like);
}

function objectId(type: string, bytes: Buffer, like: string): string {
  const hash = createHash(like.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/** A change to one path of an index. Removing takes the entry that is there now. */
export interface Edit extends Entry {
  path: string;
  remove?: boolean;
}

/** A sparse checkout's patterns describe the user's index, not ours. */
const NOT_SPARSE = ['core.sparseCheckout=false', 'index.sparse=false'];

/** An index file of our own, so that the user's is never written. */
export class PrivateIndex {
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly repository: Repository,
    folder: string,
  ) {
    this.env = { GIT_INDEX_FILE: join(folder, 'index') };
  }

  async run(args: readonly string[], input?: string): Promise<string> {
    const output = await git(this.repository, args, { env: this.env, input, settings: NOT_SPARSE });
    return output.toString().replace(/\n$/, '');
  }

  async edit(edits: readonly Edit[]): Promise<void> {
    if (edits.length === 0) return;
    // Removals go first, so that a file can give way to a folder of the same name.
    const records = [
      ...edits.filter((edit) => edit.remove).map(({ id, path }) => `0 ${id}\t${path}`),
      ...edits.filter((edit) => !edit.remove).map(({ mode, id, path }) => `${mode} ${id}\t${path}`),
    ];
    await this.run(['update-index', '-z', '--index-info'], terminated(records));
  }

  writeTree(): Promise<string> {
    // A partial clone lacks the blobs outside its sparse checkout.
    return this.run(['write-tree', '--missing-ok']);
  }
}

/** Without a `tree`, the edits start from an empty one. */
export async function editTree(
  repository: Repository,
  tree: string | undefined,
  edits: readonly Edit[],
): Promise<string> {
  if (edits.length === 0) return tree ?? makeTree(repository, []);
  return withTempFolder(async (folder) => {
    const index = new PrivateIndex(repository, folder);
    if (tree) await index.run(['read-tree', tree]);
    await index.edit(edits);
    return index.writeTree();
  });
}

/** Stores files byte for byte, and returns their ids in order. */
export async function storeFiles(
  repository: Repository,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['hash-object', '-w', '--no-filters', '--stdin-paths'];
  const input = terminated(paths.map(quotePath), '\n');
  return (await gitLine(repository, args, { input })).split('\n');
}

/** Sizes by id, for those objects that the repository has. */
export async function objectSizes(
  repository: Repository,
  ids: readonly string[],
): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  if (ids.length === 0) return sizes;
  const output = await gitLine(repository, ['cat-file', '--batch-check', '--buffer'], {
    input: terminated(ids, '\n'),
  });
  await inSlices(output.matchAll(/^(\w+) \w+ (\d+)$/gm), ([, id = '', size]) =>
    sizes.set(id, Number(size)),
  );
  return sizes;
}

/** What such a name stands for cannot change, unlike `HEAD:path`. */
const STARTS_WITH_ID = /^([0-9a-f]{40}|[0-9a-f]{64})(:|$)/;

/** A larger batch is read only once, and would crowd out the answers that are asked for again. */
const MOST_REMEMBERED_BLOBS = 200;

/** The blobs with these names (ids, or `tree:path`), in order and in at most one spawn. */
export async function readBlobs(
  repository: Repository,
  names: readonly string[],
): Promise<(Buffer | undefined)[]> {
  const question = (name: string): string[] => [repository.root, 'blob', name];
  const blobs = new Map(names.map((name) => [name, recall(question(name))]));
  const unknown = [...blobs.keys()].filter((name) => !blobs.get(name));
  const read = await catFiles(repository, unknown);
  const areFew = unknown.length <= MOST_REMEMBERED_BLOBS;
  unknown.forEach((name, at) => {
    const bytes = read[at];
    blobs.set(name, bytes);
    if (bytes && areFew && STARTS_WITH_ID.test(name)) remember(question(name), bytes);
  });
  return names.map((name) => blobs.get(name));
}

async function catFiles(
  repository: Repository,
  names: readonly string[],
): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  // Git before 2.38 lacks -z, so it is kept for the names that need it.
  const awkward = names.some((name) => /[\r\n]/.test(name));
  const output = await git(
    repository,
    ['cat-file', '--batch', '--buffer', ...(awkward ? ['-z'] : [])],
    {
      input: terminated(names, awkward ? '\0' : '\n'),
    },
  );
  let at = 0;
  return names.map((name) => {
    const missing = Buffer.from(`${name} missing\n`);
    if (missing.equals(output.subarray(at, at + missing.length))) {
      at += missing.length;
      return undefined;
    }
    const start = output.indexOf('\n', at) + 1;
    const [, type, size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    return type === 'blob' ? output.subarray(start, at - 1) : undefined;
  });
}

/** Copies a tree and all that it holds from another repository, such as a submodule or a scratch copy. */
export async function importTree(
  into: Repository,
  from: Pick<Repository, 'commonDir'>,
  tree: string,
  shared?: string,
): Promise<void> {
  const pack = join(into.commonDir, 'objects', 'pack', 'pack');
  await git(into, ['pack-objects', '--revs', '--quiet', pack], {
    // What `shared` holds is on both sides already.
    input: shared ? `${tree}\n^${shared}\n` : `${tree}\n`,
    env: {
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(from.commonDir, 'objects').replace(/["\\]/g, '\\$&')}"`,
    },
  });
}

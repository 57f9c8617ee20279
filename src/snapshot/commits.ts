import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../support/errors';
import { GitError, gitLine } from '../git/git';
import {
  editTree,
  type Entry,
  importTree,
  listTree,
  makeTree,
  MODE,
  objectSizes,
} from '../git/objects';
import type { Repository } from '../git/repository';
import { isWithin } from '../support/git-paths';
import { checkedOutForms } from './checkout';
import { DECISIONS, replaceFile, type Snapshot } from '../git/snapshot-format';

/** The files that a checkout of `rev` would have. */
export async function commitSnapshot(repository: Repository, rev: string): Promise<Snapshot> {
  return snapshotOf(repository, await requireCommit(repository, rev));
}

/** What a review compares the working files with: HEAD, or where HEAD parted from `rev`. */
export async function reviewBase(repository: Repository, rev?: string): Promise<Snapshot> {
  if (rev !== undefined) return snapshotOf(repository, await mergeBase(repository, 'HEAD', rev));
  const head = await headCommit(repository);
  return head ? snapshotOf(repository, head) : makeTree(repository, []);
}

export async function mergeBase(repository: Repository, tip: string, rev: string): Promise<string> {
  const commits = [await requireCommit(repository, rev), await requireCommit(repository, tip)];
  const base = await gitLine(repository, ['merge-base', ...commits], { okCodes: [1] });
  if (base) return base;
  throw new UserError(
    'bad-revision',
    `${tip} shares no history with ${JSON.stringify(rev)}. Name another base, or run \`git fetch --unshallow\` in a shallow clone.`,
  );
}

/** `commit` may also be a bare tree. */
export async function snapshotOf(repository: Repository, commit: string): Promise<Snapshot> {
  const files = await committedFiles(repository, repository, commit);
  for (const path of files.keys()) if (isWithin(path, DECISIONS)) files.delete(path);
  const raw = await checkedOutForms(repository, files);
  const edits = [...files].flatMap(([path, shown]) =>
    replaceFile(path, undefined, { shown, raw: raw.get(path) ?? shown }),
  );
  return editTree(repository, undefined, edits);
}

/** A commit of `source`, with its checked-out submodules opened up and their objects in `store`. */
async function committedFiles(
  store: Repository,
  source: { root: string },
  commit: string,
): Promise<Map<string, Entry>> {
  const files = await listTree(source, commit);
  for (const [path, { id }] of [...files].filter(([, { mode }]) => mode === MODE.submodule)) {
    if (!existsSync(join(source.root, path, '.git'))) continue;
    const submodule = { root: join(source.root, path) };
    const tree = await gitLine(submodule, ['rev-parse', '--verify', '--quiet', `${id}^{tree}`], {
      okCodes: [1],
    });
    if (!tree) continue;
    if ((await objectSizes(store, [tree])).size === 0) {
      const folder = await gitLine(submodule, ['rev-parse', '--git-common-dir']);
      await importTree(store, { commonDir: resolve(submodule.root, folder) }, tree);
    }
    const inner = await committedFiles(store, submodule, id);
    if (inner.size > 0) files.delete(path);
    for (const [name, entry] of inner) files.set(`${path}/${name}`, entry);
  }
  return files;
}

export async function requireCommit(repository: Repository, rev: string): Promise<string> {
  const commit = await findCommit(repository, rev);
  if (commit) return commit;
  throw new UserError(
    'bad-revision',
    `${JSON.stringify(rev)} is not a commit in this repository. Name a branch, tag or commit, and fetch it first if it is remote.`,
  );
}

/** `undefined` only where git says that there is no such commit. Any other failure stays one. */
export async function findCommit(repository: Repository, rev: string): Promise<string | undefined> {
  if (rev.startsWith('-')) return undefined;
  const args = ['rev-parse', '--verify', '--quiet', `${rev}^{commit}`];
  const answer = await gitLine(repository, args, { okCodes: [1] }).catch((error: unknown) => {
    // For a name such as `@{upstream}` or `HEAD@{9}`, git says "none" with a fatal error.
    const saysNone = /no upstream|no such branch|does not point to a branch|^$|only has \d+ entr/;
    if (rev.includes('@{') && error instanceof GitError && saysNone.test(error.stderr)) return '';
    throw error;
  });
  return /^[0-9a-f]+$/.test(answer) ? answer : undefined;
}

/** `undefined` before the first commit. A HEAD that names a lost or damaged commit is an error. */
export async function headCommit(repository: Repository): Promise<string | undefined> {
  const head = await findCommit(repository, 'HEAD');
  if (head) return head;
  // This fails where the branch's own file is damaged.
  const branch = await gitLine(repository, ['symbolic-ref', '--quiet', 'HEAD'], { okCodes: [1] });
  const args = ['rev-parse', '--verify', '--quiet', branch];
  if (branch && !(await gitLine(repository, args, { okCodes: [1] }))) return undefined;
  throw new GitError('rev-parse', 'HEAD names a commit that is missing or damaged');
}

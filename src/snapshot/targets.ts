// The changes that can be reviewed, each as a pair of snapshots.
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, UserError } from '../support/errors';
import { indexFile } from '../git/commit';
import { gitLine, GitError, withTempFolder } from '../git/git';
import { makeTree } from '../git/objects';
import type { Repository } from '../git/repository';
import {
  commitSnapshot,
  findCommit,
  mergeBase,
  requireCommit,
  reviewBase,
  snapshotOf,
} from './commits';
import type { Snapshot } from '../git/snapshot-format';

/** With none of these, the working files against HEAD. */
export interface Target {
  /** Compare with the merge base of HEAD and this revision. */
  base?: string;
  staged?: boolean;
  commit?: string;
  /** `A..B`, or `A...B` to start from their merge base. */
  range?: string;
}

export interface Sides {
  base: Snapshot;
  baseName: string;
  /** Missing for the working files, which go on changing. */
  fixed?: { snapshot: Snapshot; name: string };
}

export async function resolveTarget(repository: Repository, target: Target): Promise<Sides> {
  const { base, staged, commit, range } = target;
  if ([commit, range, staged || base].filter((given) => given !== undefined).length > 1) {
    throw new UserError('usage', 'A commit or a range is a whole change. Give it alone.');
  }
  if (commit !== undefined) return commitSides(repository, commit);
  if (range !== undefined) return rangeSides(repository, range);
  return {
    base: await reviewBase(repository, base),
    baseName: base ?? 'HEAD',
    fixed: staged
      ? { snapshot: await stagedSnapshot(repository), name: 'the staged files' }
      : undefined,
  };
}

async function commitSides(repository: Repository, name: string): Promise<Sides> {
  const commit = await requireCommit(repository, name);
  const parent = await findCommit(repository, `${commit}^`);
  const header = (await gitLine(repository, ['cat-file', 'commit', commit])).split('\n\n', 1)[0];
  if (!parent && header?.includes('\nparent ')) {
    throw new UserError(
      'bad-revision',
      `This shallow clone lacks the parent of ${name}. Run \`git fetch --deepen 1\`.`,
    );
  }
  return {
    base: parent ? await snapshotOf(repository, parent) : await makeTree(repository, []),
    baseName: 'its parent',
    fixed: { snapshot: await snapshotOf(repository, commit), name },
  };
}

async function rangeSides(repository: Repository, range: string): Promise<Sides> {
  const [, left, dots, right] = /^(.*?)(\.{2,3})(.*)$/.exec(range) ?? [];
  if (!dots)
    throw new UserError('bad-revision', `${range} is not a range. Write it as main..feature.`);
  const [from, to] = [left || 'HEAD', right || 'HEAD'];
  const start = dots === '...' ? await mergeBase(repository, to, from) : from;
  return {
    base: await commitSnapshot(repository, start),
    baseName: from,
    fixed: { snapshot: await commitSnapshot(repository, to), name: to },
  };
}

/** Through a copy of the index, since writing a tree also rewrites the index that it came from. */
function stagedSnapshot(repository: Repository): Promise<Snapshot> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await copyFile(await indexFile(repository), env.GIT_INDEX_FILE).catch(ifMissing);
    const tree = await gitLine(repository, ['write-tree'], { env }).catch((error) => {
      if (!(error instanceof GitError) || !/unmerged/.test(error.stderr)) throw error;
      throw new UserError(
        'unmerged',
        'The index has conflicts. Resolve them, or review the working files.',
      );
    });
    return snapshotOf(repository, tree);
  });
}

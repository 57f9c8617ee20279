import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git, GitError, gitLine } from './git';
import { type Entry, listTree, makeCommit, makeTree, MODE } from './git-objects';
import type { Repository } from './repository';
import type { Snapshot } from './snapshot-format';

/** What this process has held, as `task snapshot`, so that asking again costs no spawn. */
const knownHolds = new WeakMap<Repository, Set<string>>();

/**
 * Keeps snapshots safe from `git gc`, along with all that the task held before. The task's ref
 * points at a single commit without parents, whose tree has each snapshot at `<ab>/<id>`.
 */
export async function holdSnapshots(
  repository: Repository,
  task: string,
  snapshots: readonly Snapshot[],
): Promise<void> {
  const known = knownHolds.get(repository) ?? new Set();
  knownHolds.set(repository, known);
  const fresh = snapshots.filter((snapshot) => !known.has(`${task} ${snapshot}`));
  if (fresh.length > 0) await addToRef(repository, task, fresh);
  for (const snapshot of fresh) known.add(`${task} ${snapshot}`);
}

/**
 * Git leaves its lock behind when it is killed along with us. Only for the holder of the task's
 * lock, as nobody else writes this ref. A git that outlived its parent gets a moment to finish.
 */
export async function clearDeadRefLock(repository: Repository, task: string): Promise<void> {
  const lock = join(repository.commonDir, 'refs', 'unprimed', `${task}.lock`);
  if (existsSync(lock)) await sleep(1000).then(() => rm(lock, { force: true }));
}

async function addToRef(
  repository: Repository,
  task: string,
  snapshots: readonly Snapshot[],
): Promise<void> {
  const ref = `refs/unprimed/${task}`;
  const readRef = (): Promise<string> =>
    gitLine(repository, ['rev-parse', '--verify', '--quiet', ref], { okCodes: [1] });
  for (let held = await readRef(); ;) {
    const tree = await treeWith(repository, held, snapshots);
    if (!tree) return;
    const commit = makeCommit(repository, tree, `Unprimed snapshots of task ${task}`);
    try {
      await git(repository, ['update-ref', ref, commit, held], {
        settings: ['core.filesRefLockTimeout=5000'],
      });
      return;
    } catch (error) {
      // If another writer got there first, add to what it holds.
      const now = await readRef();
      if (!(error instanceof GitError) || now === held) throw error;
      held = now;
    }
  }
}

/** The tree of `held` with the snapshots added, or nothing when it has them all. */
async function treeWith(
  repository: Repository,
  held: string,
  snapshots: readonly Snapshot[],
): Promise<string | undefined> {
  const open = async (tree?: string): Promise<Map<string, Entry>> =>
    tree ? listTree(repository, tree, { recursive: false }) : new Map();
  // Sharding keeps the trees that each call rewrites small, however long the task runs.
  const shards = await open(held);
  let grew = false;
  for (const name of new Set(snapshots.map((id) => id.slice(0, 2)))) {
    const shard = await open(shards.get(name)?.id);
    const fresh = snapshots.filter((id) => id.startsWith(name) && !shard.has(id));
    if (fresh.length === 0) continue;
    for (const id of fresh) shard.set(id, { mode: MODE.tree, id });
    shards.set(name, { mode: MODE.tree, id: await makeTree(repository, shard) });
    grew = true;
  }
  return grew ? makeTree(repository, shards) : undefined;
}

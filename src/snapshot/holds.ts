import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { takingTurns } from '../support/concurrency';
import { git, GitError, gitLine, gitRecords, terminated } from '../git/git';
import { type Entry, makeCommit, makeTrees, MODE, splitRecord, treeId } from '../git/objects';
import type { Repository } from '../git/repository';
import type { Snapshot } from '../git/snapshot-format';

const ATTEMPTS = 3;
const holds = new WeakMap<Repository, Map<string, Hold>>();

/** The ref that holds a task's snapshots. */
export function taskRef(task: string): string {
  return `refs/unprimed/${task}`;
}

/**
 * Keeps snapshots safe from `git gc`, along with all that the task held before. The task's ref
 * points at a single commit without parents, whose tree has each snapshot at `<ab>/<id>`.
 */
export function holdSnapshots(
  repository: Repository,
  task: string,
  snapshots: readonly Snapshot[],
): Promise<void> {
  const byTask = holds.get(repository) ?? new Map<string, Hold>();
  const hold = byTask.get(task) ?? new Hold(repository, task);
  holds.set(repository, byTask.set(task, hold));
  return hold.add(snapshots);
}

/**
 * Git leaves its lock behind when it is killed along with us. Only for the holder of the task's
 * lock, as nobody else writes this ref. A git that outlived its parent gets a moment to finish.
 */
export async function clearDeadRefLock(repository: Repository, task: string): Promise<void> {
  const lock = join(repository.commonDir, `${taskRef(task)}.lock`);
  if (existsSync(lock)) await sleep(1000).then(() => rm(lock, { force: true }));
}

/** Fails unless every object of these snapshots is stored. `git gc` prunes those that nothing holds. */
export async function requireComplete(
  repository: Repository,
  snapshots: readonly Snapshot[],
  held?: Snapshot,
): Promise<void> {
  // What a held snapshot or HEAD has needs no check, and nor does what a partial clone left out.
  const safe = ['--ignore-missing', `^${held ?? 'HEAD^{tree}'}`];
  const args = ['rev-list', '--objects', '--quiet', '--missing=allow-promisor', '--stdin', ...safe];
  await git(repository, [...args, '--'], { input: terminated(snapshots, '\n') });
}

/** A task's ref as this process last saw it. At first it is taken not to exist. */
class Hold {
  private readonly inTurn = takingTurns();
  private readonly ref: string;
  private commit = '';
  private held = new Set<Snapshot>();
  private newest?: Snapshot;
  /** The commit's subtrees, by name. They keep each write small, however long the task runs. */
  private shards = new Map<string, Entry>();

  constructor(
    private readonly repository: Repository,
    private readonly task: string,
  ) {
    this.ref = taskRef(task);
  }

  add(snapshots: readonly Snapshot[]): Promise<void> {
    return this.inTurn(async () => {
      for (let failures = 0; ;) {
        const added = [...new Set(snapshots)].filter((snapshot) => !this.held.has(snapshot));
        if (added.length === 0) return;
        try {
          await this.write(added);
        } catch (error) {
          // Another writer may have moved the ref, or `git gc` pruned our commit before it was set.
          if (!(error instanceof GitError)) throw error;
          if (!(await this.catchUp()) && ++failures === ATTEMPTS) throw error;
        }
      }
    });
  }

  private async write(added: readonly Snapshot[]): Promise<void> {
    const { repository } = this;
    await requireComplete(repository, added, this.newest);
    const all = [...this.held, ...added];
    const names = [...new Set(added.map((id) => id.slice(0, 2)))];
    const shards = new Map(this.shards);
    const changed = names.map((name) => {
      const entries = new Map(
        all.filter((id) => id.startsWith(name)).map((id) => [id, asTree(id)]),
      );
      shards.set(name, asTree(treeId(entries, added[0] ?? '')));
      return entries;
    });
    const trees = await makeTrees(repository, [...changed, shards]);
    const message = `Unprimed snapshots of task ${this.task}`;
    const commit = await makeCommit(repository, trees.at(-1) ?? '', message);
    await git(repository, ['update-ref', '-z', '--stdin'], {
      input: terminated([`update ${this.ref}`, commit, this.commit || '0'.repeat(commit.length)]),
      settings: ['core.filesRefLockTimeout=5000'],
    });
    Object.assign(this, { commit, shards, held: new Set(all), newest: added.at(-1) });
  }

  /** Says whether the ref had moved. */
  private async catchUp(): Promise<boolean> {
    const { repository, ref } = this;
    const commit = await gitLine(repository, ['rev-parse', '--verify', '--quiet', ref], {
      okCodes: [1],
    });
    if (commit === this.commit) return false;
    const list = async (folders: string[]): Promise<[string, Entry][]> =>
      (commit ? await gitRecords(repository, ['ls-tree', '-z', commit, '--', ...folders]) : [])
        .map(splitRecord)
        .map(([[, , id = ''], path]) => [path, asTree(id)]);
    const shards = new Map(await list([]));
    const snapshots = await list([...shards.keys()].map((name) => `${name}/`));
    const held = new Set(snapshots.map(([, { id }]) => id));
    Object.assign(this, { commit, shards, held, newest: undefined });
    return true;
  }
}

function asTree(id: string): Entry {
  return { mode: MODE.tree, id };
}

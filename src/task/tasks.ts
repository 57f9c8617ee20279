import { randomBytes } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { FORMAT, type EventOf } from '../ledger/events';
import { Ledger } from '../ledger/ledger';
import { ifMissing, UserError } from '../support/errors';
import { changedFiles } from '../workspace/diff';
import { openRepository, recordsFolder, type Repository } from '../workspace/repository';
import { holdSnapshots, reviewBase, type Snapshot } from '../workspace/snapshots';
import { withWorkingFiles } from '../workspace/with-working-files';
import { Task } from './task';
import { checkWords, recordWords } from './words';

type Origin = Pick<EventOf<'task-created'>, 'kind' | 'base' | 'baseName'>;

/** The tasks of one working tree. */
export class Tasks {
  private constructor(readonly repository: Repository) {}

  /** Any folder of the repository will do. */
  static async open(folder: string): Promise<Tasks> {
    return new Tasks(await openRepository(folder));
  }

  /** A task for the executor. Whatever is uncommitted now belongs to its base. */
  async create(text: string): Promise<Task> {
    checkWords(text);
    const base = await this.snapshot();
    return this.record({ kind: 'run', base, baseName: 'the files at the start' }, text);
  }

  /** A task that judges the working files against `HEAD`, or against the merge base with `base`. */
  async createReview(options: { base?: string; requirements?: string } = {}): Promise<Task> {
    const { requirements } = options;
    if (requirements !== undefined) checkWords(requirements);
    const baseName = options.base ?? 'HEAD';
    const base = await reviewBase(this.repository, options.base);
    if ((await changedFiles(this.repository, base, await this.snapshot())).length === 0) {
      throw new UserError(
        'nothing-to-review',
        `Nothing differs from ${baseName}. To review committed work, name an earlier base, as in --base main.`,
      );
    }
    return this.record({ kind: 'review', base, baseName }, requirements);
  }

  /** Newest first. A task that cannot be read is passed to `onDamaged`, and hides no other. */
  async list(onDamaged?: (error: UserError) => void): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const id of await this.ids()) {
      try {
        tasks.push(...this.load(id));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        onDamaged?.(error);
      }
    }
    return tasks;
  }

  /** The task whose id starts or ends with `id`, or else the latest. */
  async find(id?: string, { executed = false } = {}): Promise<Task> {
    const ids = (await this.ids()).filter(
      (name) => !id || name.startsWith(id) || name.endsWith(id),
    );
    if (id && ids.length > 1) {
      throw new UserError('no-task', `${ids.length} tasks match "${id}". Give more of the id.`);
    }
    for (const name of ids) {
      const [task] = this.load(name);
      if (!task) continue;
      const state = task.state();
      if (id || !executed || state.kind === 'run' || state.executed) return task;
    }
    throw new UserError(
      'no-task',
      id
        ? `This working tree has no task "${id}". List its tasks to find the id.`
        : `This repository has no task${executed ? ' with an executor' : ''} yet. Run one first.`,
    );
  }

  private get folder(): string {
    return join(recordsFolder(this.repository), 'tasks');
  }

  /** Linked worktrees share the records, but a task's changes make sense only in its own. */
  private get worktree(): string {
    return relative(this.repository.commonDir, this.repository.gitDir).replaceAll('\\', '/');
  }

  private async ids(): Promise<string[]> {
    return ((await readdir(this.folder).catch(ifMissing)) ?? []).sort().reverse();
  }

  private load(id: string): [Task] | [] {
    const ledger = new Ledger(join(this.folder, id));
    const [created] = ledger.events;
    const isOurs = created?.type === 'task-created' && created.worktree === this.worktree;
    return isOurs ? [new Task(id, this.repository, ledger, created)] : [];
  }

  private snapshot(): Promise<Snapshot> {
    return withWorkingFiles(this.repository, (files) => files.snapshot());
  }

  private async record(origin: Origin, text: string | undefined): Promise<Task> {
    const id = newId();
    await holdSnapshots(this.repository, id, [origin.base]);
    const ledger = new Ledger(join(this.folder, id));
    const release = await ledger.tryLock();
    try {
      const { worktree } = this;
      const created = ledger.append({ type: 'task-created', format: FORMAT, worktree, ...origin });
      if (text !== undefined) recordWords(ledger, text);
      return new Task(id, this.repository, ledger, created);
    } finally {
      release?.();
    }
  }
}

/** Sorts by time to the millisecond, and ends in a part that is short enough to type. */
function newId(): string {
  const time = new Date().toISOString().replace(/\D/g, '');
  return `${time.slice(0, 8)}-${time.slice(8)}-${randomBytes(2).toString('hex')}`;
}

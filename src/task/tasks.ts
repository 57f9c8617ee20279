import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Bundle } from '../fork/bundle';
import { FORMAT, type EventOf, type Mode } from '../ledger/events';
import { Ledger } from '../ledger/ledger';
import { linkRecord } from '../provenance/links';
import { UserError } from '../support/errors';
import { listSome } from '../support/text';
import { changesWithin } from '../review/scope';
import { changedFiles } from '../git/diff';
import { openRepository } from '../git/repository';
import { learnEnvironment, learnSecrets } from '../files/secret-files';
import { holdSnapshots, type Snapshot } from '../snapshot';
import { resolveTarget, type Target } from '../snapshot/targets';
import { snapshotWorkingFiles } from '../snapshot/capture/with-working-files';
import { addedTests } from './history/add-probe';
import { clean, type Cleaned, type Wanted } from './history/clean/clean';
import { TaskLedgers } from './history/ledgers';
import { overviewOf } from './history/overview';
import { retention } from './history/clean/retention';
import { copyTask } from './run/jobs';
import { testChoiceState } from './run/test-choice';
import { stateOf, type TaskState } from './history/state';
import { checkImages, type AttachedImage } from './images';
import { Task } from './task';
import { checkWords, recordWords, type Turn } from './words';

type Origin = Pick<
  EventOf<'task-created'>,
  'kind' | 'base' | 'baseName' | 'fixed' | 'paths' | 'earlier' | 'testChoice' | 'addedTests'
>;

/** What to review, and against which words. */
export type ReviewRequest = Target & {
  requirements?: string;
  /** Only these files are judged: globs or folders, from the repository's root. */
  paths?: string[];
};

const WANTED = {
  any: () => true,
  resumable: ({ kind, executed }) => kind === 'run' || executed,
  undoable: ({ spend, onlyRead, editedInChat }) => editedInChat || (spend.steps > 0 && !onlyRead),
} satisfies Record<string, (state: TaskState) => boolean>;

/** The tasks of one working tree. */
export class Tasks extends TaskLedgers {
  static override async open(folder: string): Promise<Tasks> {
    learnEnvironment();
    return new Tasks(await openRepository(folder));
  }

  /** A task for the executor. Whatever is uncommitted now belongs to its base. */
  async create(text: string, mode?: Mode, images?: AttachedImage[]): Promise<Task> {
    checkWords(text);
    checkImages(images);
    const base = await this.snapshot();
    return this.record({ kind: 'run', base, baseName: 'the files at the start' }, text, {
      mode,
      images,
    });
  }

  /** A task that judges a change: by default the working files, against `HEAD`. */
  async createReview(options: ReviewRequest = {}): Promise<Task> {
    const { requirements } = options;
    if (requirements !== undefined) checkWords(requirements);
    const { base, baseName, fixed } = await resolveTarget(this.repository, options);
    const snapshot = fixed?.snapshot ?? (await this.snapshot());
    const changes = await changedFiles(this.repository, base, snapshot);
    if (changes.length === 0) {
      throw new UserError(
        'nothing-to-review',
        `Nothing in ${fixed?.name ?? 'the working files'} differs from ${baseName}. To review committed work, name an earlier base, as in --base main.`,
      );
    }
    const paths = options.paths?.length ? options.paths : undefined;
    if (paths && changesWithin(changes, paths).length === 0) {
      const changed = listSome(
        changes.map(({ path }) => path),
        5,
      );
      throw new UserError(
        'nothing-to-review',
        `No changed file matches ${paths.join(' or ')}. Name one of those that changed: ${changed}.`,
      );
    }
    const carried = await this.carriedOver(base);
    return this.record({ kind: 'review', base, baseName, fixed, paths, ...carried }, requirements);
  }

  /**
   * The task that a bundle came from, copied here if it is not yet. With `onTrunk`, a copy is made
   * only where the working files are those that the bundle's branches start from.
   */
  async receive(bundle: Bundle, { onTrunk = false } = {}): Promise<Task> {
    const { task: id, file } = bundle;
    if ((await this.load(id)).length === 0) {
      if (onTrunk && (await this.snapshot()) !== bundle.trunk) {
        throw new UserError(
          'bad-bundle',
          `${file} grew from other files than these. Collect it where the task was bundled, or in a clean checkout of the same commit.`,
        );
      }
      await holdSnapshots(this.repository, id, bundle.snapshots);
      const ledger = new Ledger(join(this.folder, id));
      const release = await ledger.tryLock();
      try {
        if (ledger.events.length === 0) copyTask(bundle, ledger, this.worktree);
      } finally {
        release?.();
      }
    }
    return this.find(id);
  }

  /** Newest first. A task that cannot be read is passed to `onDamaged`, and hides no other. */
  async list(onDamaged?: (error: UserError) => void, most = Infinity): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const id of await this.ids()) {
      if (tasks.length >= most) break;
      try {
        tasks.push(...(await this.load(id)));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        onDamaged?.(error);
      }
    }
    return tasks;
  }

  /** The task whose id starts or ends with `id`, or else the latest of the wanted kind. */
  async find(id?: string, wanted: keyof typeof WANTED = 'any'): Promise<Task> {
    const ids = (await this.ids()).filter(
      (name) => !id || name.startsWith(id) || name.endsWith(id),
    );
    if (id && ids.length > 1) {
      throw new UserError('no-task', `${ids.length} tasks match "${id}". Give more of the id.`);
    }
    let review: Task | undefined;
    for (const name of ids) {
      const [task] = await this.load(name);
      if (!task) continue;
      if (id || WANTED[wanted](task.state())) return task;
      // No agent can work on a review of the index or of a commit.
      if (!task.state().fixed) review ??= task;
    }
    if (review && wanted === 'resumable') {
      throw new UserError(
        'no-task',
        `No agent has worked on a task here yet. To have one take up the latest review, resume it by its id: unprimed resume ${overviewOf(review.state()).shortId}`,
      );
    }
    throw new UserError(
      'no-task',
      id
        ? `This working tree has no task "${id}". List its tasks to find the id.`
        : `This repository has no task${wanted === 'any' ? '' : ' that an agent worked on'} yet. Run one first.`,
    );
  }

  /** The task that is named, or else the latest one that is running, or else the latest. */
  async findToStop(id?: string): Promise<Task> {
    const all = id ? [] : await this.list();
    return all.find((task) => task.state().status === 'running') ?? this.find(id);
  }

  /** Deletes tasks with all that they stored, and caches. A running task stays. */
  clean(wanted: Wanted, options?: { dryRun?: boolean }): Promise<Cleaned> {
    return clean(this.repository, wanted, options);
  }

  /** What has outlived the retention setting. */
  retention(days: number | undefined): Promise<Wanted> {
    return retention(this.repository, days);
  }

  /** Reviewing again is a new task. It inherits the findings' ids and what the user chose or added. */
  private async carriedOver(base: Snapshot): Promise<Partial<Origin>> {
    // A damaged or missing earlier task only means that the numbering starts again.
    const { id = '', events = [] } = (await this.find().catch(() => undefined)) ?? {};
    const [created] = events;
    if (created?.type !== 'task-created' || created.base !== base) return {};
    const found = events.flatMap((event) =>
      event.type === 'verdict-given' ? event.evidence.findings : [],
    );
    const all = [...(created.earlier ?? []), ...found];
    const byId = new Map(all.map((f) => [f.id, { ...f, detail: undefined, probe: undefined }]));
    const ledger = new Ledger(join(this.folder, id));
    return {
      earlier: [...byId.values()],
      testChoice: testChoiceState(ledger),
      addedTests: addedTests(ledger),
    };
  }

  private async load(id: string): Promise<[Task] | []> {
    const ledger = await Ledger.open(join(this.folder, id), (part) => {
      const created = this.originOf(part);
      if (created) stateOf(id, created, part);
      part.derive(linkRecord);
    });
    const created = this.originOf(ledger);
    // The process crashed before it recorded the user's words, so this task never started.
    if (created?.kind === 'run' && ledger.events.length === 1) return [];
    return created ? [new Task(id, this.repository, ledger, created)] : [];
  }

  /** The working files as they are now. */
  snapshot(): Promise<Snapshot> {
    return snapshotWorkingFiles(this.repository);
  }

  /** A task on a base that the caller has chosen. */
  async record(origin: Origin, text?: string, turn?: Turn): Promise<Task> {
    const id = newId();
    await Promise.all([
      holdSnapshots(this.repository, id, [origin.base, origin.fixed?.snapshot ?? origin.base]),
      // The words may quote one, as a pasted error does.
      learnSecrets(this.repository),
    ]);
    const ledger = new Ledger(join(this.folder, id));
    const release = await ledger.tryLock();
    try {
      const { worktree } = this;
      const created = ledger.append({ type: 'task-created', format: FORMAT, worktree, ...origin });
      if (text !== undefined) recordWords(ledger, text, undefined, turn);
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

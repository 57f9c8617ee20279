import { withOwnBudget } from '../agent/budget';
import type { Progress } from '../agent/progress';
import type { TaskContext } from '../agent/task-context';
import { recover } from '../executor/recover';
import type { PutBack } from '../executor/reverse';
import { learnSecrets } from '../files/secret-files';
import { adopt } from '../fork/adopt';
import type { BasinMap } from '../fork/basin/basin-map';
import { judgedMap, type JudgedMap, type Placing } from '../fork/basin/judged-map';
import type { Bundle } from '../fork/bundle';
import { latestFork, type Forked } from '../fork/fork';
import { planFork, type Plan } from '../fork/plan';
import type { Repository } from '../git/repository';
import { overlay } from '../git/trees';
import type { EventOf, LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { Settings } from '../settings/schema';
import { withWorkingFiles } from '../snapshot/capture/with-working-files';
import { revertChanges } from '../snapshot/undo/revert';
import { messageOf, UserError } from '../support/errors';
import { addProbe } from './history/add-probe';
import { markKept, readKept } from './history/changes';
import { checkpointFor } from './history/checkpoints';
import { commitPlan, planCommit, type CommitPlan, type Committed } from './history/commit';
import { TaskReader } from './history/reader';
import { redo, undo, type Undone, type UndoScope } from './history/undo';
import { checkWaiver, findingNamed } from './history/waive';
import type { Host } from './host';
import { checkImages, type AttachedImage } from './images';
import { followChat } from './integrations/chat-record';
import { pointTo } from './integrations/chat-signals';
import { recordQueues } from './integrations/chat-steps';
import { configure, executorFor, forkSettings } from './run/configure';
import { Dispatcher, POLL_MS } from './run/dispatcher';
import { fixFinding } from './run/fix';
import { bundleTask, collectJobs, runJob, type Job } from './run/jobs';
import { judge, reviewersFor } from './run/judge';
import { runRounds } from './run/run';
import { Session, type Ending, type Work } from './run/session';
import type { FlushOptions } from './run/unstick';
import { checkAmendment, checkWords, recordTurn, type Amendment, type Turn } from './words';

export type Update =
  | { type: 'event'; event: LedgerEvent }
  /** The task's lock was released, so it can take new work. */
  | { type: 'idle' }
  | Progress;

/** One task, whether this process or another is working on it. */
export class Task extends TaskReader {
  private readonly listeners = new Set<(update: Update) => void>();
  private readonly dispatcher: Dispatcher;
  private following: NodeJS.Timeout | undefined;

  constructor(
    id: string,
    repository: Repository,
    ledger: Ledger,
    created: EventOf<'task-created'>,
  ) {
    super(id, repository, ledger, created);
    this.dispatcher = new Dispatcher({
      repository,
      base: created.base,
      ledger,
      isRunning: () => this.state().status === 'running',
      withSession: (host, work) =>
        this.withContext(host, async (ctx) => work(await Session.open(ctx, host))),
      onUpdate: (update) => this.emit(update),
    });
    ledger.subscribe((event) => this.emit({ type: 'event', event }));
  }

  /** Hears live progress and new events, also those of other processes. Returns the way to stop. */
  subscribe(listener: (update: Update) => void): () => void {
    this.listeners.add(listener);
    this.following ??= setInterval(() => this.follow(), 3 * POLL_MS).unref();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size > 0) return;
      clearInterval(this.following);
      this.following = undefined;
    };
  }

  /** Starts or resumes: executes, tests, reviews and revises until it is the user's turn. */
  run(host: Host, turn: Turn = {}): Promise<Ending> {
    return this.dispatcher.exclusively(async () => {
      this.requireWorkingFiles();
      if (turn.say !== undefined || turn.approvePlan) {
        await learnSecrets(this.repository);
        await followChat(this.ledger);
        recordTurn(this.ledger, turn);
      }
      return this.dispatcher.inSession(host, (session) =>
        session.record('run', () => runRounds(session)),
      );
    });
  }

  /** Has the executor fix one finding and no other. Its test, where it has one, is added first. */
  fix(host: Host, id: string): Promise<Ending> {
    return this.dispatcher.exclusively(() => {
      this.requireWorkingFiles();
      const finding = findingNamed(this.ledger, id);
      return this.dispatcher.inSession(host, (session) =>
        session.record('run', () => fixFinding(session, finding)),
      );
    });
  }

  /** Judges the working files as they are now, once. */
  review(host: Host): Promise<Ending> {
    return this.recordWork('review', host, async (session) => {
      const reviewers = await reviewersFor(session);
      this.ledger.append(await session.withoutInterruption(() => judge(session, reviewers)));
    });
  }

  /** Adds the user's words. A running executor gets them before its next step. */
  async say(text: string, images?: AttachedImage[]): Promise<void> {
    checkWords(text);
    checkImages(images);
    await this.dispatcher.dispatch({ type: 'say', text, images });
  }

  /** Adds, rewords or withdraws a requirement. A withdrawn one is never graded again. */
  async editRequirements(amendment: Amendment): Promise<void> {
    checkAmendment(this.ledger, amendment);
    await this.dispatcher.dispatch({ type: 'amend', ...amendment });
  }

  /** Writes the decision log and ends the executor's context. Returns the log's path. */
  async flush(host: Host, { rollBack, model, hold }: FlushOptions = {}): Promise<string> {
    if (rollBack) checkpointFor(this.ledger, rollBack);
    await this.dispatcher.dispatch({ type: 'flush', rollBack, model }, { host, hold });
    if (this.state().chat?.flushed) pointTo(this.repository, 'flushed', this.id);
    return this.logPath;
  }

  /** Lets a flush that waits for the executor's last notes go on without them. */
  skipNotes(): Promise<void> {
    return this.dispatcher.dispatch({ type: 'skip' });
  }

  /** What a fork would be likely to cost. */
  async forkEstimate(host: Host): Promise<Plan> {
    const configuration = await configure(this.repository, this.base, this.ledger, host);
    const settings = forkSettings(configuration, host, host.overrides ?? {});
    const { name } = await executorFor(settings, host);
    return planFork(this.ledger, settings, name, settings.maxSteps);
  }

  /** One round of fork-and-flush. A running task goes on from the winner, and an idle one waits. */
  async fork(host: Host): Promise<Forked> {
    this.requireWorkingFiles();
    await this.dispatcher.dispatch({ type: 'fork', overrides: host.overrides ?? {} }, { host });
    return latestFork(this.ledger);
  }

  /** Flushes, and writes the task to a git bundle that branches in other jobs start from. */
  bundle(host: Host, file: string): Promise<void> {
    return this.inSession(host, (session) => bundleTask(session, file));
  }

  /** Runs one branch of a fork that is collected elsewhere. */
  branch(host: Host, job: Job): Promise<Ending> {
    return this.recordWork('fork', host, (session) => runJob(session, job));
  }

  /** Judges branches that ran elsewhere, and adopts the best. */
  async collect(host: Host, bundles: readonly Bundle[]): Promise<Forked> {
    await this.recordWork('fork', host, (session) => collectJobs(session, bundles));
    return latestFork(this.ledger);
  }

  /** Goes on from another branch of the latest fork, or from `trunk`, in place of the winner. */
  async adopt(branch: string, host?: Pick<Host, 'saveFiles'>): Promise<Forked> {
    const { session } = this.dispatcher;
    await (session?.interrupt(() => adopt(session.ctx, branch), { movesFiles: true }) ??
      this.editFiles(host, (ctx) => adopt(ctx, branch)));
    return latestFork(this.ledger);
  }

  /** Has a model place the attempts by their ideas. Its calls go on the ledger and the budget. */
  placeAttempts(host: Host, map: BasinMap, options: Placing): Promise<JudgedMap> {
    const { session } = this.dispatcher;
    if (session) return this.dispatcher.keepOpenFor(judgedMap(session.ctx, map, options));
    return this.inSession(host, ({ ctx }) => judgedMap(withOwnBudget(ctx), map, options));
  }

  /** Ends the model call or the command under way. The task can be resumed. */
  stop(): Promise<void> {
    return this.dispatcher.dispatch({ type: 'stop' });
  }

  /** Takes back the executor's changes and keeps the user's own. */
  undo(host?: Pick<Host, 'saveFiles'>, scope?: UndoScope): Promise<Undone> {
    return this.editFiles(host, (ctx, putBack) => undo(ctx, scope, putBack));
  }

  /** Takes back the latest undo or roll-back. */
  redo(host?: Pick<Host, 'saveFiles'>): Promise<Undone> {
    return this.editFiles(host, redo);
  }

  /** The keys of the parts of the change that the user has kept. */
  kept(): ReadonlySet<string> {
    return readKept(this.ledger);
  }

  /** Marks parts of the change as kept, or with `false` takes that back. No file is touched. */
  keep(keys: readonly string[], isKept = true): void {
    markKept(this.ledger, keys, isKept);
  }

  /** What a commit would hold, and what the user must know before it is made. */
  planCommit(options?: { all?: boolean }): Promise<CommitPlan> {
    return planCommit(this, this.ledger, options);
  }

  /** Commits exactly what the plan holds, as the user. The working files are not touched. */
  commit(plan: CommitPlan, message = plan.message): Promise<Committed> {
    return this.dispatcher.exclusively(() => commitPlan(this, this.ledger, plan, message));
  }

  /** Puts files back as the base has them, whoever changed them. A snapshot is held first. */
  restore(paths: readonly string[]): Promise<void> {
    return this.editFiles(undefined, async ({ repository, files }) => {
      const after = await files.snapshot();
      const before = await overlay(repository, after, this.base, paths);
      const [conflict] = (await revertChanges(repository, [{ before, after }])).conflicts;
      if (conflict)
        throw new UserError('not-reverted', `${conflict.path} was left. ${conflict.why}`);
    });
  }

  /** Sets a finding aside, or marks a test a known failure, even while the task runs. */
  async waive(id: string, reason: string): Promise<void> {
    this.ledger.refresh();
    checkWaiver(this.ledger, id, reason);
    await this.dispatcher.dispatch({ type: 'waive', id, text: reason });
  }

  /**
   * Adds a test for a reproduced finding, or for a difference in behaviour, to the working files.
   * Returns its path. For a difference, the host's reviewer writes the test.
   */
  addProbe(id: string, host: Host): Promise<string> {
    const { dispatcher, repository, ledger } = this;
    return dispatcher.exclusively(() =>
      addProbe(repository, ledger, id, (work) => dispatcher.inSession(host, work)),
    );
  }

  /** Puts on the record what happened outside the task, as in another agent's chat. */
  amend<Result>(write: (ledger: Ledger) => Result | Promise<Result>): Promise<Result> {
    return this.dispatcher.exclusively(async () => {
      const { id: task, repository, ledger } = this;
      await learnSecrets(repository);
      await recordQueues({ repository, task, ledger });
      return write(this.ledger);
    });
  }

  private requireWorkingFiles(): void {
    const { fixed } = this.created;
    if (!fixed) return;
    throw new UserError(
      'fixed-target',
      `This task reviews ${fixed.name}, and an agent needs the working files. Start a new task.`,
    );
  }

  private recordWork(
    work: Work,
    host: Host,
    perform: (session: Session) => Promise<void>,
  ): Promise<Ending> {
    return this.inSession(host, (session) => session.record(work, () => perform(session)));
  }

  private inSession<Result>(
    host: Host,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    return this.dispatcher.exclusively(() => this.dispatcher.inSession(host, work));
  }

  private editFiles<Result>(
    host: Pick<Host, 'saveFiles'> | undefined,
    work: (ctx: TaskContext, putBack?: PutBack) => Promise<Result>,
  ): Promise<Result> {
    return this.dispatcher.exclusively(() => this.withContext(host, work));
  }

  /**
   * Lends a context with default settings, in which no command is approved. That is enough to move
   * files, so a mistake in the settings cannot block an undo. A session fills in the rest.
   */
  private withContext<Result>(
    host: Pick<Host, 'saveFiles'> | undefined,
    work: (ctx: TaskContext, putBack?: PutBack) => Promise<Result>,
  ): Promise<Result> {
    const { id: task, repository, ledger, base } = this;
    return withWorkingFiles(
      repository,
      async (files) => {
        const ctx: TaskContext = {
          task,
          repository,
          base,
          files,
          ledger,
          settings: Settings.parse({}),
          sandbox: { repository, writes: [] },
          signal: new AbortController().signal,
          onProgress: (progress) => this.emit(progress),
          approve: async () => false,
          saveFiles: host?.saveFiles,
        };
        const putBack = await recover(ctx);
        await recordQueues(ctx);
        return work(ctx, putBack);
      },
      task,
    );
  }

  private emit(update: Update): void {
    for (const listener of this.listeners) listener(update);
  }

  private follow(): void {
    try {
      this.ledger.refresh();
    } catch (error) {
      this.emit({ type: 'activity', text: messageOf(error) });
    }
  }
}

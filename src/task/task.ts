import type { Progress } from '../agent/progress';
import { logPath } from '../flush/log-file';
import type { Change, EventOf, LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { exhibitFor, type EvidenceRef, type Exhibit } from '../provenance/evidence';
import type { TaskResult } from '../provenance/result';
import { provenanceTree, type ProvenanceNode } from '../provenance/tree';
import { messageOf, UserError } from '../support/errors';
import { changedFiles, diffFiles, formatDiff } from '../workspace/diff';
import type { Repository } from '../workspace/repository';
import { withWorkingFiles } from '../workspace/with-working-files';
import { readFileAt } from '../workspace/trees';
import { Access } from './access';
import { addProbe } from './add-probe';
import type { Host } from './host';
import { Inbox, POLL_MS } from './inbox';
import { judge, reviewersFor } from './judge';
import { resultOf } from './result';
import { runRounds } from './rounds';
import { Session, type Ending } from './session';
import { stateOf, type TaskState } from './state';
import { undo, type Undone } from './undo';
import { waive } from './waive';
import { checkWords, recordWords } from './words';

export type Update =
  | { type: 'event'; event: LedgerEvent }
  /** The task's lock was released, so it can take new work. */
  | { type: 'idle' }
  | Progress;

/** One task, whether this process or another is working on it. */
export class Task {
  private readonly listeners = new Set<(update: Update) => void>();
  private readonly inbox: Inbox;
  private readonly access: Access;
  private session: Session | undefined;
  private following: NodeJS.Timeout | undefined;

  constructor(
    readonly id: string,
    readonly repository: Repository,
    private readonly ledger: Ledger,
    private readonly created: EventOf<'task-created'>,
  ) {
    this.inbox = new Inbox(ledger.folder);
    const isRunning = (): boolean => this.state().status === 'running';
    this.access = new Access(ledger, this.inbox, isRunning, () => this.emit({ type: 'idle' }));
    ledger.subscribe((event) => this.emit({ type: 'event', event }));
  }

  get events(): readonly LedgerEvent[] {
    return this.ledger.events;
  }

  /** Where the decision log is, once there has been a flush. */
  get logPath(): string {
    return logPath(this.repository, this.id);
  }

  state(): TaskState {
    return stateOf(this.id, this.created, this.ledger);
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

  /** Starts or resumes: executes, tests, reviews and revises until there is a verdict. */
  run(host: Host, { say }: { say?: string } = {}): Promise<Ending> {
    return this.access.exclusively(() => {
      if (this.created.fixed) {
        throw new UserError(
          'fixed-target',
          `This task reviews ${this.created.fixed.name}, and an executor needs the working files. Start a new task.`,
        );
      }
      if (say !== undefined) recordWords(this.ledger, say);
      return this.inSession(host, (session) => session.record('run', () => runRounds(session)));
    });
  }

  /** Judges the working files as they are now, once. */
  review(host: Host): Promise<Ending> {
    const once = (session: Session): Promise<Ending> =>
      session.record('review', async () => {
        this.ledger.append(await judge(session, await reviewersFor(session)));
      });
    return this.access.exclusively(() => this.inSession(host, once));
  }

  /** Adds the user's words. A running executor gets them before its next step. */
  async say(text: string): Promise<void> {
    checkWords(text);
    if (this.session) return recordWords(this.ledger, text);
    await this.access.request({ type: 'say', text }, () => recordWords(this.ledger, text));
  }

  /** Writes the decision log and ends the executor's context. Returns the log's path. */
  async flush(host: Host): Promise<string> {
    const flushIdle = (): Promise<void> => this.inSession(host, (session) => session.flush('user'));
    await (this.session?.flush('user') ?? this.access.request({ type: 'flush' }, flushIdle));
    return this.logPath;
  }

  /** Ends the model call or the command under way. The task can be resumed. */
  async stop(): Promise<void> {
    this.session?.stop();
    await this.access.request({ type: 'stop' }, () => {});
  }

  /** Takes back the executor's changes and keeps the user's own. */
  undo(host?: Pick<Host, 'saveFiles'>): Promise<Undone> {
    return this.access.exclusively(async () => {
      await host?.saveFiles?.();
      return undo(this.repository, this.id, this.ledger);
    });
  }

  /** Sets a finding aside, or marks a test a known failure, and decides the verdict again. */
  waive(id: string, reason: string): Promise<void> {
    return this.access.exclusively(() =>
      waive(this.repository, this.created.base, this.ledger, id, reason),
    );
  }

  /** Adds the test that reproduced a finding to the working files. Returns its path. */
  addProbe(id: string): Promise<string> {
    return this.access.exclusively(() => addProbe(this.repository, this.ledger, id));
  }

  /** Whether the files or the user's words have changed since the latest verdict. */
  async isStale(): Promise<boolean> {
    const verdict = this.ledger.last('verdict-given');
    if (!verdict) return false;
    const { reviewed, answers } = verdict.evidence;
    if (reviewed && answers.length < this.state().requirements.length) return true;
    const now = await this.current();
    return now !== verdict.snapshot && now !== verdict.settled;
  }

  /** The latest verdict, as scripts and exports get it. */
  async result(): Promise<TaskResult> {
    const result = resultOf(this.state(), await this.isStale());
    if (result) return result;
    throw new UserError('no-verdict', `Task ${this.id} has no verdict yet. Resume or review it.`);
  }

  provenance(): ProvenanceNode[] {
    return provenanceTree(this.ledger);
  }

  evidence(ref: EvidenceRef): Exhibit {
    return exhibitFor(this.ledger, ref);
  }

  /** From the task's base to its files as they are now. */
  async change(): Promise<Change> {
    const before = this.created.base;
    const after = await this.current();
    return { before, after, files: await changedFiles(this.repository, before, after) };
  }

  /** A change as a unified diff. */
  async patch({ before, after }: Change): Promise<string> {
    return formatDiff(await diffFiles(this.repository, before, after));
  }

  fileAt(snapshot: string, path: string): Promise<Buffer | undefined> {
    return readFileAt(this.repository, snapshot, path);
  }

  private async current(): Promise<string> {
    const { fixed } = this.created;
    return fixed?.snapshot ?? withWorkingFiles(this.repository, (files) => files.snapshot());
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

  private inSession<Result>(
    host: Host,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    return withWorkingFiles(this.repository, async (files) => {
      const { id: task, repository, ledger } = this;
      const onProgress = (progress: Progress): void => this.emit(progress);
      const { base } = this.created;
      const session = await Session.open(
        { task, repository, ledger, base, files, onProgress },
        host,
      );
      const listening = setInterval(() => session.serve(this.inbox), POLL_MS);
      this.session = session;
      try {
        return await work(session);
      } finally {
        clearInterval(listening);
        this.session = undefined;
        await session.settle();
      }
    });
  }
}

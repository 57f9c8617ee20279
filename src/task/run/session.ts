import { Interruption, type TaskContext } from '../../agent/task-context';
import { endingGitOn } from '../../git/git';
import type { EventOf } from '../../ledger/events';
import { explained, messageOf } from '../../support/errors';
import { scoringOf } from '../../trajectory';
import { sandboxStatus, type SandboxStatus } from '../../process/sandbox';
import { learnSecrets } from '../../files/secret-files';
import { followChat } from '../integrations/chat-record';
import { applyRetention } from '../history/clean/retention';
import { configure, sandboxFor, type Configuration } from './configure';
import { warnOfOtherTasks } from '../history/other-tasks';
import type { Host } from '../host';

export type Work = EventOf<'work-started'>['work'];

/** How work ended. A failure rejects instead, after it is recorded. */
export type Ending = 'verdict' | 'forked' | 'stopped';

/**
 * One stretch of work under the task's lock. It runs one executor turn at a time. A flush or a fork
 * aborts that turn and runs next, and a stop aborts everything.
 */
export class Session {
  readonly ctx: TaskContext;
  private readonly stopping = new AbortController();
  private turn: { abort: AbortController; over: Promise<unknown> } | undefined;
  private review: Promise<unknown> | undefined;
  private interruptions: Promise<unknown> | undefined;

  private constructor(
    bare: TaskContext,
    readonly host: Host,
    readonly configuration: Configuration,
    private readonly sandbox: SandboxStatus,
  ) {
    const { approve, asksUser, language, watchSaves } = host;
    const { settings } = configuration;
    const policy = { repository: bare.repository, writes: settings.sandboxWrites };
    this.ctx = {
      ...bare,
      settings,
      sandbox: sandbox.available ? policy : 'unconfined',
      approve,
      asksUser,
      language,
      watchSaves,
      signal: this.stopping.signal,
    };
  }

  static async open(bare: TaskContext, host: Host): Promise<Session> {
    const [configuration] = await Promise.all([
      configure(bare.repository, bare.base, bare.ledger, host),
      // Started here so that it overlaps the rest. `sandboxFor` reuses the result.
      sandboxStatus(),
      learnSecrets(bare.repository),
    ]);
    await followChat(bare.ledger);
    return new Session(bare, host, configuration, await sandboxFor(configuration.settings));
  }

  /** Does the work between a `work-started` and a `work-ended`, however it ends. */
  async record(work: Work, perform: () => Promise<void>): Promise<Ending> {
    const { ledger, signal } = this.ctx;
    const unconfined = this.sandbox.available ? undefined : this.sandbox.detail;
    ledger.append({
      type: 'work-started',
      work,
      settings: this.configuration.overrides,
      chosenTests: this.configuration.chosenTests,
      scoring: scoringOf(this.ctx.settings),
      unconfined,
    });
    let ending: Ending = work === 'fork' ? 'forked' : 'verdict';
    try {
      if (work !== 'review') await warnOfOtherTasks(this.ctx);
      await this.deleteOldTasks();
      await endingGitOn(signal, perform).finally(() => this.settle());
    } catch (error) {
      if (!signal.aborted) {
        ledger.append({
          type: 'work-ended',
          ending: 'failed',
          message: messageOf(explained(error)),
        });
        throw error;
      }
      ending = 'stopped';
    }
    ledger.append({ type: 'work-ended', ending });
    return ending;
  }

  /** Work that an interruption may cut short, through the signal. */
  async takeTurn<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    while (this.interruptions) await this.interruptions;
    this.ctx.signal.throwIfAborted();
    const abort = new AbortController();
    const over = work(AbortSignal.any([this.ctx.signal, abort.signal]));
    this.turn = { abort, over: over.catch(() => {}) };
    return over;
  }

  /** A review, which no interruption cuts short. */
  async withoutInterruption<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.interruptions) await this.interruptions;
    const result = work();
    this.review = result.catch(() => {});
    return result;
  }

  /** Ends the executor's turn and goes next. Work that moves files also waits for a review to end. */
  interrupt<Result>(
    work: () => Promise<Result>,
    { by = 'the user', movesFiles = false } = {},
  ): Promise<Result> {
    this.turn?.abort.abort(new Interruption(by));
    const ahead = [this.interruptions, this.turn?.over, movesFiles && this.review];
    const result = Promise.all(ahead.map(async (each) => each)).then(() =>
      // A request from a host or another process does not come from within `record`.
      endingGitOn(this.ctx.signal, work),
    );
    // A failure goes to whoever asked, and the task goes on.
    const over: Promise<unknown> = result
      .catch(() => {})
      .then(() => {
        if (this.interruptions === over) this.interruptions = undefined;
      });
    this.interruptions = over;
    return result;
  }

  stop(): void {
    this.stopping.abort(new Interruption('a stop of the task'));
  }

  /** Waits until no interruption is running or queued. */
  async settle(): Promise<void> {
    while (this.interruptions) await this.interruptions;
  }

  private async deleteOldTasks(): Promise<void> {
    const { repository, settings, onProgress } = this.ctx;
    const text = await applyRetention(repository, settings.retentionDays).catch(
      (error: unknown) => `Old tasks could not be deleted: ${messageOf(error)}`,
    );
    if (text) onProgress({ type: 'activity', text });
  }
}

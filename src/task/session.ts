import type { Outcome, Stage } from '../agent/loop';
import { answerOpenCalls, runExecutor } from '../executor/executor';
import type { Finish } from '../executor/tools/finish';
import type { Workbench } from '../executor/workbench';
import { flush } from '../flush/flush';
import { logPath, readLog } from '../flush/log-file';
import type { FlushCause } from '../ledger/events';
import type { Model } from '../models/model';
import { messageOf, UserError } from '../support/errors';
import { configure, modelFor, type Configuration } from './configure';
import type { Host } from './host';
import type { Inbox } from './inbox';
import { recordWords } from './words';

type Place = Pick<Workbench, 'task' | 'repository' | 'ledger' | 'base' | 'files' | 'onProgress'>;

/** How work ended. A failure rejects instead, after it is recorded. */
export type Ending = 'verdict' | 'stopped';

/**
 * One stretch of work under the task's lock. It owns the two interruptions: a stop ends
 * everything, and a flush ends only the executor's turn.
 */
export class Session {
  readonly stage: Stage & Place;
  private readonly stopping = new AbortController();
  private turn: { abort: AbortController; over: Promise<unknown> } | undefined;
  private flushing: Promise<void> | undefined;

  private constructor(
    place: Place,
    readonly host: Host,
    readonly configuration: Configuration,
  ) {
    this.stage = { ...place, settings: configuration.settings, signal: this.stopping.signal };
  }

  static async open(place: Place, host: Host): Promise<Session> {
    answerOpenCalls(place.ledger);
    const configuration = await configure(place.repository, place.base, place.ledger, host);
    return new Session(place, host, configuration);
  }

  /** Does the work between a `work-started` and a `work-ended`, however it ends. */
  async record(work: 'run' | 'review', perform: () => Promise<void>): Promise<Ending> {
    const { ledger, signal } = this.stage;
    ledger.append({ type: 'work-started', work, settings: this.configuration.overrides });
    try {
      await perform().finally(() => this.settle());
    } catch (error) {
      if (!signal.aborted) {
        ledger.append({ type: 'work-ended', ending: 'failed', message: messageOf(error) });
        throw error;
      }
      ledger.append({ type: 'work-ended', ending: 'stopped' });
      return 'stopped';
    }
    ledger.append({ type: 'work-ended', ending: 'verdict' });
    return 'verdict';
  }

  /** Lets the executor work, through any number of flushes, until it has an outcome of its own. */
  async execute(model: Model): Promise<Exclude<Outcome<Finish>, { kind: 'aborted' | 'full' }>> {
    const { stage, host } = this;
    const handover = (): Promise<string | undefined> =>
      readLog(logPath(stage.repository, stage.task), stage.ledger);

    for (;;) {
      while (this.flushing) await this.settle();
      stage.signal.throwIfAborted();
      const abort = new AbortController();
      const signal = AbortSignal.any([stage.signal, abort.signal]);
      const { approve, saveFiles } = host;
      const over = runExecutor({ ...stage, signal, model, approve, saveFiles }, handover);
      this.turn = { abort, over };

      const outcome = await over;
      if (outcome.kind === 'full') await this.flush('full');
      else if (outcome.kind !== 'aborted') return outcome;
    }
  }

  /** Interrupts a model call, an approval or a command. A review under way goes on. */
  flush(cause: FlushCause): Promise<void> {
    this.flushing ??= this.flushAfterTurn(cause).finally(() => (this.flushing = undefined));
    return this.flushing;
  }

  stop(): void {
    this.stopping.abort();
  }

  /** Acts on what other processes have asked for. */
  serve(inbox: Inbox): void {
    const { ledger, onProgress } = this.stage;
    const report = (error: unknown): void =>
      onProgress({ type: 'activity', text: messageOf(error) });
    try {
      inbox.drain((request) => {
        if (request.type === 'say') recordWords(ledger, request.text);
        else if (request.type === 'flush') this.flush('user').catch(report);
        else this.stop();
      });
    } catch (error) {
      report(error);
    }
  }

  /** Waits for a flush under way, whose failure goes to whoever asked for it. */
  async settle(): Promise<void> {
    await this.flushing?.catch(() => {});
  }

  private async flushAfterTurn(cause: FlushCause): Promise<void> {
    this.turn?.abort.abort();
    await this.turn?.over.catch(() => {});
    await flush(this.stage, await this.modelForFlush(), cause);
  }

  /** A flush goes ahead whatever is wrong with the model. */
  private async modelForFlush(): Promise<Model | undefined> {
    if (this.host.noModel) return undefined;
    try {
      const model = await modelFor('executor', this.stage.settings, this.host);
      return 'missing' in model ? undefined : model;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }
}

// Flushes and forks within a session: each interrupts the executor, and gives it a new context.
import { once } from 'node:events';
import { nothingSpent, spending } from '../../agent/budget';
import { agentNamed, isAgent, memoryWarning } from '../../agent/acp/agent';
import { executorState } from '../../executor/briefing';
import { flush } from '../../flush/flush';
import { reportLostNotes } from '../../flush/last-call';
import { logPath, readLog } from '../../flush/log-file';
import { fork } from '../../fork/fork';
import type { EventOf, FlushCause } from '../../ledger/events';
import type { Model } from '../../models/model';
import type { Settings } from '../../settings/schema';
import { UserError } from '../../support/errors';
import { checkpointFor, rollBack } from '../history/checkpoints';
import { executorFor, forkSettings, requireModel } from './configure';
import { reviewersFor } from './judge';
import type { Session } from './session';

export interface FlushOptions {
  /** Take back the executor's changes since `best`, `base` or an entry such as `E12`. */
  rollBack?: string;
  /** The model that goes on from the log. */
  model?: string;
  /** Runs once the log is written. The task waits for it, so that the user can edit the log. */
  hold?: () => Promise<void>;
}

export function flushSession(
  session: Session,
  cause: FlushCause,
  options: FlushOptions = {},
): Promise<void> {
  const { ctx } = session;
  const { model, hold } = options;
  const work = async (): Promise<void> => {
    if (options.rollBack) await rollBack(ctx, checkpointFor(ctx.ledger, options.rollBack));
    await endContext(ctx, await modelIfAny(session), cause, model);
    if (model) ctx.settings.model = model;
    if (hold && !ctx.signal.aborted) await Promise.race([hold(), once(ctx.signal, 'abort')]);
  };
  return session.interrupt(work, { by: 'a flush', movesFiles: options.rollBack !== undefined });
}

/** A fork that the user asks for has a budget of its own. One within a run draws on the run's. */
export function forkSession(
  session: Session,
  cause: EventOf<'fork-started'>['cause'],
  overrides: Partial<Settings> = {},
): Promise<void> {
  const { host, configuration } = session;
  const work = async (): Promise<void> => {
    const ownBudget = cause === 'user';
    const settings = ownBudget
      ? forkSettings(configuration, host, overrides)
      : session.ctx.settings;
    const ctx = { ...session.ctx, settings };
    const model = await executorFor(settings, host);
    const reviewers = await reviewersFor(session);

    await endContext(ctx, host.noModel || isAgent(model) ? undefined : model, 'fork');
    const log = (await decisionLog(session)) ?? '';
    const spent = ownBudget ? nothingSpent() : { ...ctx.ledger.derive(spending).sinceStart };
    await fork(
      ctx,
      { executor: model, reviewers, waivers: configuration.waivers },
      cause,
      log,
      spent,
    );
  };
  return session.interrupt(work, { by: 'a fork', movesFiles: true });
}

/** The decision log that the next context starts from. */
export function decisionLog({ ctx }: Session): Promise<string | undefined> {
  return readLog(logPath(ctx.repository, ctx.task, ctx.ledger), ctx.ledger);
}

/** Another agent's context gets no last call, since no model of ours was in it. */
const endContext: typeof flush = async (ctx, model, cause, nextModel) => {
  const { session } = ctx.ledger.derive(executorState);
  await flush(ctx, session ? undefined : model, cause, nextModel);
  if (session && cause !== 'lost')
    ctx.ledger.append({ type: 'noticed', text: memoryWarning(agentNamed(session.command)) });
};

/** A flush goes ahead whatever is wrong with the model. */
async function modelIfAny({ host, ctx }: Session): Promise<Model | undefined> {
  const { context, session } = ctx.ledger.derive(executorState);
  if (host.noModel || session) return undefined;
  try {
    return await requireModel('executor', ctx.settings, host);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (context) reportLostNotes(ctx.ledger, error.message);
    return undefined;
  }
}

import { conversationOf } from '../agent/conversation';
import type { TaskContext } from '../agent/task-context';
import { executorState } from '../executor/briefing';
import { changedFiles } from '../git/diff';
import type { FlushCause } from '../ledger/events';
import type { Model } from '../models/model';
import { estimateTokens } from '../support/text';
import { findDeadEnds } from './dead-ends';
import { renderLog } from './decision-log';
import { handedOn } from './edits';
import { makeLastCall } from './last-call';
import { logPath, readLog, writeLog } from './log-file';

/** Writes the decision log and ends the executor's context. It needs no model. */
export async function flush(
  ctx: TaskContext,
  model: Model | undefined,
  cause: FlushCause,
  nextModel?: string,
): Promise<void> {
  const { task, ledger, repository } = ctx;
  const path = logPath(repository, task, ledger);
  // Edits to the previous log go on the record before it is replaced.
  await readLog(path, ledger);

  const { context } = ledger.derive(executorState);
  const conversation = context === undefined ? undefined : conversationOf(ledger, context);
  const tokensBefore = conversation?.tokens ?? 0;
  const notes = [
    ...(context && model ? await makeLastCall(ctx, model, context) : []),
    ...(model ? await findDeadEnds(ctx, model) : []),
  ];

  const files = await changedFiles(repository, ctx.base, await ctx.files.snapshot());
  const log = renderLog({ task, ledger, files, lastNotes: notes });
  const tokensAfter = estimateTokens((conversation?.system ?? '') + handedOn(log, log));
  // On disk first: whoever hears of the flush may open the file at once.
  await writeLog(task, path, log, ledger);
  ledger.append({
    type: 'flushed',
    cause,
    context,
    notes,
    log,
    tokensBefore,
    tokensAfter,
    model: nextModel,
  });
}

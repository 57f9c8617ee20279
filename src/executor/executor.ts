import { isAgent, type AcpAgent } from '../agent/acp/agent';
import { openContext } from '../agent/conversation';
import { runAgent } from '../agent/loop';
import { readOnlySandbox, type TaskContext } from '../agent/task-context';
import { resultLimit } from '../agent/tool';
import type { Model } from '../models/model';
import { UserError } from '../support/errors';
import { runAcpAgent } from './acp/run';
import { catchUp, executorState, firstPrompt, type ReadDecisionLog } from './briefing';
import { isReadOnly } from './dialogue';
import type { ExternalProcesses } from './external-processes';
import { withImageFallback } from './image-fallback';
import { instructionsIn } from './instructions';
import { refusingWrites } from './modes';
import { pauseFor, USABLE_WINDOW, type ExecutorOutcome } from './outcome';
import { NUDGE, systemPrompt } from './prompt';
import { executorTools } from './tools';

/** Who does the work: a model in our own loop, or another agent. */
export type Executor = Model | AcpAgent;

/**
 * Lets the executor work until it finishes or something stops it. Where no context is open, one
 * starts from the decision log, or else from the user's words.
 */
export function runExecutor(
  ctx: TaskContext,
  executor: Executor,
  processes: ExternalProcesses,
  decisionLog: ReadDecisionLog,
): Promise<ExecutorOutcome> {
  const readOnly = isReadOnly(ctx.ledger);
  if (!isAgent(executor)) {
    const sandbox = (readOnly && readOnlySandbox(ctx)) || ctx.sandbox;
    return runModel({ ...ctx, sandbox, jobs: processes.jobs }, executor, processes, decisionLog);
  }
  if (!readOnly) return runAcpAgent(ctx, executor, processes, decisionLog);
  throw new UserError(
    'not-read-only',
    `Asking and planning must change nothing, and ${executor.name} has tools of its own that Unprimed cannot keep from writing. Use a model in place of the agent, or give the agent an ordinary task.`,
  );
}

async function runModel(
  ctx: TaskContext,
  model: Model,
  processes: ExternalProcesses,
  decisionLog: ReadDecisionLog,
): Promise<ExecutorOutcome> {
  const { ledger, repository } = ctx;
  if (ledger.derive(executorState).session) return { kind: 'lost' };
  const tools = [
    ...executorTools(ctx, model),
    ...(await processes.serverTools(ctx, resultLimit(model))),
  ];
  const context =
    ledger.derive(executorState).context ??
    openContext(ledger, {
      role: 'executor',
      model: model.name,
      window: model.contextTokens,
      guess: model.guess,
      system: systemPrompt(ctx.settings, await instructionsIn(repository, '.')),
      ...(await firstPrompt(ctx, decisionLog)),
    });
  const readOnly = isReadOnly(ledger);
  let pause: ExecutorOutcome | undefined;
  const outcome = await runAgent(ctx, {
    role: 'executor',
    context,
    model: withImageFallback(model, ledger, context),
    tools: readOnly ? refusingWrites(ctx, tools) : tools,
    nudge: NUDGE,
    // Nobody listens to a fork's branch.
    speaksToUser: !ctx.inCopy,
    tokenLimit: model.contextTokens * USABLE_WINDOW,
    beforeStep() {
      catchUp(ledger, context);
      // The tools and the sandbox are chosen once a turn, so other ones need a new turn.
      pause = isReadOnly(ledger) === readOnly ? pauseFor(ctx, context) : { kind: 'aborted' };
      return pause?.kind;
    },
  });
  return pause ?? outcome;
}

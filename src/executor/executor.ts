import { openContext } from '../agent/conversation';
import { runAgent } from '../agent/loop';
import type { Model } from '../models/model';
import { isAgent } from './acp/agent';
import { runAcpAgent } from './acp/stint';
import type { Guests } from './guests';
import { instructionsIn } from './instructions';
import { NUDGE, systemPrompt } from './prompt';
import { standing } from './standing';
import { catchUp, firstPrompt, pauseFor, USABLE_WINDOW, type Handover, type Stint } from './stint';
import { executorTools } from './tools';
import type { Workbench } from './workbench';

/**
 * Lets the executor work until it finishes or something stops it. Where no context is open, one
 * starts from the decision log that `handover` gives, or else from the user's words.
 */
export function runExecutor(bench: Workbench, guests: Guests, handover: Handover): Promise<Stint> {
  const { model } = bench;
  return isAgent(model)
    ? runAcpAgent(bench, model, guests, handover)
    : runModel(bench, model, guests, handover);
}

async function runModel(
  bench: Workbench,
  model: Model,
  guests: Guests,
  handover: Handover,
): Promise<Stint> {
  const { ledger, repository } = bench;
  if (ledger.derive(standing).session) return { kind: 'lost' };
  const tools = [...executorTools(bench), ...(await guests.serverTools(bench))];
  const context =
    ledger.derive(standing).context ??
    openContext(ledger, {
      role: 'executor',
      model: model.name,
      window: model.contextTokens,
      system: systemPrompt(bench.settings, await instructionsIn(repository, '.')),
      prompt: await firstPrompt(ledger, handover),
    });
  let pause: Stint | undefined;
  const outcome = await runAgent(bench, {
    role: 'executor',
    context,
    model,
    tools,
    nudge: NUDGE,
    tokenLimit: model.contextTokens * USABLE_WINDOW,
    beforeStep() {
      catchUp(ledger, context);
      pause = pauseFor(bench, context);
      return pause?.kind;
    },
  });
  return pause ?? outcome;
}

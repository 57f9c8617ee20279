import { spentBudget } from '../agent/budget';
import { conversationOf, openContext } from '../agent/conversation';
import { runAgent, type Outcome } from '../agent/loop';
import type { EventOf } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { wasReviewed } from '../ledger/review';
import { formatWords } from '../ledger/words';
import { tab } from '../tab/tab';
import { currentAlarm, nudgeFor } from '../trajectory';
import { instructionsIn } from './instructions';
import * as prompts from './prompt';
import { standing } from './standing';
import { executorTools } from './tools';
import type { Finish } from './tools/finish';
import type { Workbench } from './workbench';

/** How the executor's time at the bench ended. */
export type Stint = Outcome<Finish> | { kind: 'due' } | { kind: 'stuck'; why: string };

/** Leaves room for the tools' definitions, one more reply and the flush's own call. */
const USABLE_WINDOW = 0.8;

/**
 * Lets the executor work until it finishes or something stops it. Where no context is open, one
 * starts from the decision log that `handover` gives, or else from the user's words.
 */
export async function runExecutor(
  bench: Workbench,
  handover: () => Promise<string | undefined>,
): Promise<Stint> {
  const { ledger, model } = bench;
  const context = ledger.derive(standing).context ?? (await startContext(bench, handover));
  let pause: Stint | undefined;
  const outcome = await runAgent(bench, {
    role: 'executor',
    context,
    model,
    tools: executorTools(bench),
    nudge: prompts.NUDGE,
    tokenLimit: model.contextTokens * USABLE_WINDOW,
    beforeStep() {
      catchUp(ledger, context);
      const spent = spentBudget(bench);
      if (!spent) pause = bench.isDue?.() ? { kind: 'due' } : watchForLoop(ledger, context);
      return spent ?? pause?.kind;
    },
  });
  return pause ?? outcome;
}

/** A context's first alarm gets a nudge. Any later one is for the task to act on. */
function watchForLoop(ledger: Ledger, context: string): Stint | undefined {
  const alarm = currentAlarm(ledger);
  if (!alarm) return undefined;
  const { rule, why } = alarm;
  const nudge = ledger.last('stuck')?.context === context ? undefined : nudgeFor(ledger, alarm);
  ledger.append({ type: 'stuck', context, rule, why, nudged: nudge !== undefined });
  if (nudge === undefined) return { kind: 'stuck', why };
  ledger.append({ type: 'context-told', context, about: 'stuck', text: nudge });
  return undefined;
}

async function startContext(
  { ledger, repository, model }: Workbench,
  handover: () => Promise<string | undefined>,
): Promise<string> {
  const system = prompts.systemPrompt(await instructionsIn(repository, '.'));
  const log = await handover();
  const { words } = ledger.derive(tab);
  // Words that came after the log, or that an edit took out of it, are handed on all the same.
  const missing = words.filter((said) => !log?.includes(formatWords([said])));
  const parts = log
    ? [prompts.handoverPrompt(log), ...(missing.length > 0 ? [prompts.wordsPrompt(missing)] : [])]
    : [prompts.openingPrompt(words)];
  const { unheardVerdict } = ledger.derive(standing);
  if (unheardVerdict && wasReviewed(unheardVerdict))
    parts.push(prompts.verdictPrompt(unheardVerdict));
  const prompt = parts.join('\n\n');
  return openContext(ledger, { role: 'executor', model: model.name, system, prompt });
}

function catchUp(ledger: Ledger, context: string): void {
  const { unheardWords, unheardVerdict, unheardFiles } = ledger.derive(standing);
  const tell = (about: EventOf<'context-told'>['about'], text: string): void => {
    ledger.append({ type: 'context-told', context, about, text });
  };
  if (unheardFiles) tell('files', prompts.filesPrompt(unheardFiles));
  if (unheardVerdict) tell('findings', prompts.verdictPrompt(unheardVerdict));
  if (unheardWords.length > 0) tell('words', prompts.wordsPrompt(unheardWords));
}

/** Gives a result to each call that a dead process left open, so that none runs twice. */
export function answerOpenCalls(ledger: Ledger): void {
  const { context } = ledger.derive(standing);
  if (!context) return;
  for (const { id, name } of conversationOf(ledger, context).unanswered) {
    const text = 'Interrupted: this may or may not have happened. Check before you repeat it.';
    const result = { subject: '', text, failed: true };
    ledger.append({ type: 'tool-returned', context, call: id, tool: name, ...result });
  }
}

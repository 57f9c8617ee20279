import { spentBudget } from '../agent/budget';
import { conversationOf, openContext } from '../agent/conversation';
import { runAgent, type Outcome } from '../agent/loop';
import type { EventOf } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { wasReviewed } from '../ledger/review';
import { formatWords } from '../ledger/words';
import { tab } from '../tab/tab';
import { instructionsIn } from './instructions';
import * as prompts from './prompt';
import { standing } from './standing';
import { executorTools } from './tools';
import type { Finish } from './tools/finish';
import type { Workbench } from './workbench';

/** Leaves room for the tools' definitions, one more reply and the flush's own call. */
const USABLE_WINDOW = 0.8;

/**
 * Lets the executor work until it finishes or something stops it. Where no context is open, one
 * starts from the decision log that `handover` gives, or else from the user's words.
 */
export async function runExecutor(
  bench: Workbench,
  handover: () => Promise<string | undefined>,
): Promise<Outcome<Finish>> {
  const { ledger, settings, model } = bench;
  const context = ledger.derive(standing).context ?? (await startContext(bench, handover));
  return runAgent(bench, {
    role: 'executor',
    context,
    model,
    tools: executorTools(bench),
    nudge: prompts.NUDGE,
    tokenLimit: model.contextTokens * USABLE_WINDOW,
    beforeStep() {
      catchUp(ledger, context);
      return spentBudget(ledger, settings);
    },
  });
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
  const { unheardWords, unheardVerdict, unheardUndo } = ledger.derive(standing);
  const tell = (about: EventOf<'context-told'>['about'], text: string): void => {
    ledger.append({ type: 'context-told', context, about, text });
  };
  if (unheardUndo) tell('files', prompts.UNDONE);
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

// One call of a model: what it may spend, what it did spend, and what to make of its failure.
import type { EventOf, Role } from '../ledger/events';
import type { Usage } from '../ledger/messages';
import { Failure, failuresTolerated, mayBeTooLong } from '../models/errors';
import type { Allowance, Model, ModelError } from '../models/model';
import { estimateTokens, plural } from '../support/text';
import { costOf, outputLimit, spentAllowance } from './budget';
import { conversationOf } from './conversation';
import type { TaskContext } from './task-context';
import type { Tool } from './tool';

export interface Asker {
  role: Role;
  context: string;
  model: Model;
  tools: readonly Pick<Tool, 'spec'>[];
  patienceMs?: number;
}

const ACTIVITY: Record<Role, string> = {
  executor: 'Working',
  flush: 'Writing the decision log',
  triage: 'Sorting search hits',
  reviewer: 'Reviewing in a fresh context',
  tester: 'Comparing the behaviour before and after',
  validator: 'Checking a finding',
  map: 'Comparing the attempts',
};

/** Puts the reply and its cost on the record, and the cost of any attempt that failed. */
export async function askModel(ctx: TaskContext, asker: Asker): Promise<EventOf<'model-replied'>> {
  const { ledger, settings, signal, onProgress } = ctx;
  const { role, context, model } = asker;
  const { system, messages, tokens: sent, tools: offered } = conversationOf(ledger, context);
  const tools = asker.tools.map(({ spec }) => spec);
  const areToolsNew = role === 'executor' && JSON.stringify(tools) !== JSON.stringify(offered);

  let streamed = 0;
  const allowance: Allowance = {
    outputLimit: () => outputLimit(ctx, model, sent),
    isSpent: () => spentAllowance(ctx) !== undefined,
    onStreamed: (outputTokens) => (streamed = outputTokens),
    onWasted(outputTokens, problem) {
      const tokens = sent + outputTokens;
      const cost = costOf({ inputTokens: sent, outputTokens }, model, settings);
      const text = `${problem} That attempt spent about ${plural(tokens, 'token')}.`;
      ledger.append({ type: 'noticed', text, wasted: { role, tokens, cost } });
    },
  };

  onProgress({ type: 'activity', text: ACTIVITY[role] });
  const { usage, ...reply } = await model.reply({
    system,
    messages,
    tools,
    signal,
    patienceMs: asker.patienceMs,
    allowance,
    onText: (text) => onProgress({ type: 'text', role, text }),
    onRetry: (text) => onProgress({ type: 'activity', text }),
    onNotice: (text) => ledger.noticeOnce(text),
  });

  const written = estimateTokens(reply.text + JSON.stringify(reply.calls));
  const estimate = { inputTokens: sent, outputTokens: Math.max(streamed, written) };
  const counted = usage && corrected(usage, estimate);
  const { inputTokens, outputTokens } = counted ?? estimate;
  return ledger.append({
    type: 'model-replied',
    context,
    role,
    model: model.name,
    reply,
    tools: areToolsNew ? tools : undefined,
    usage,
    tokens: inputTokens + outputTokens,
    cost: counted && costOf(counted, model, settings),
  });
}

/** A count that no tokenizer could give is replaced by our estimate, so that budgets still hold. */
function corrected(usage: Usage, estimate: Usage): Usage {
  const believed = (side: 'inputTokens' | 'outputTokens'): number =>
    estimate[side] > usage[side] * 8 + 4000 ? estimate[side] : usage[side];
  return { ...usage, inputTokens: believed('inputTokens'), outputTokens: believed('outputTokens') };
}

/** Whether the conversation itself may be what failed, so that a flush is the way on. */
export function needsFlush({ ledger }: TaskContext, asker: Asker, error: ModelError): boolean {
  const { role, context } = asker;
  if (error.code === 'model-overflow') return true;
  if (role !== 'executor') return false;

  const replied = ledger.all('model-replied').findLast((event) => event.context === context);
  const failures = ledger
    .all('work-ended')
    .filter(({ ending, seq }) => ending === 'failed' && seq > (replied?.seq ?? Infinity));
  const isRepeated = failures.length >= failuresTolerated(error);
  if (!isRepeated && !mayBeTooLong(error, conversationOf(ledger, context).tokens)) return false;
  const problem = error instanceof Failure ? error.problem : error.message;
  ledger.append({ type: 'noticed', text: `${problem} Going on in a fresh context.` });
  return true;
}

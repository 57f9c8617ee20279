import type { EventOf } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import type { Usage } from '../ledger/messages';
import type { Price, Settings } from '../settings/schema';
import { plural } from '../support/text';

export interface Spend {
  /** The executor's model calls. */
  steps: number;
  /** In and out, estimated where a server reported nothing. */
  tokens: number;
  /** As reported. */
  inputTokens: number;
  outputTokens: number;
  /** US dollars. `undefined` once any call's cost is unknown. */
  cost: number | undefined;
}

export const spending: Fold<{ total: Spend; sinceStart: Spend }> = {
  start: () => ({ total: nothing(), sinceStart: nothing() }),
  step(state, event) {
    if (event.type === 'work-started') state.sinceStart = nothing();
    if (event.type !== 'model-replied') return;
    add(state.total, event);
    add(state.sinceStart, event);
  },
};

function nothing(): Spend {
  return { steps: 0, tokens: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
}

function add(spend: Spend, { role, reply, tokens, cost }: EventOf<'model-replied'>): void {
  if (role === 'executor') spend.steps++;
  spend.tokens += tokens;
  spend.inputTokens += reply.usage?.inputTokens ?? 0;
  spend.outputTokens += reply.usage?.outputTokens ?? 0;
  spend.cost = spend.cost === undefined || cost === undefined ? undefined : spend.cost + cost;
}

export function costOf(usage: Usage | undefined, price: Price | undefined): number | undefined {
  if (!usage || !price) return undefined;
  const cached = usage.cachedTokens ?? 0;
  const input = (usage.inputTokens - cached) * price.input;
  const cachedInput = cached * (price.cachedInput ?? price.input);
  return (input + cachedInput + usage.outputTokens * price.output) / 1e6;
}

/** Says why the executor may not take another step, if it may not. */
export function spentBudget(ledger: Ledger, settings: Settings): string | undefined {
  const { steps } = ledger.derive(spending).sinceStart;
  if (steps < settings.maxSteps) return spentAllowance(ledger, settings);
  return `The budget of ${plural(settings.maxSteps, 'step')} is spent.`;
}

/** Says why no model may be called again in any role, if none may. */
export function spentAllowance(ledger: Ledger, settings: Settings): string | undefined {
  const { tokens, cost } = ledger.derive(spending).sinceStart;
  const { maxTokens, maxCost } = settings;
  if (tokens >= maxTokens) return `The budget of ${plural(maxTokens, 'token')} is spent.`;
  if (maxCost === undefined) return undefined;
  if (cost === undefined) return 'The server reports no usage, so the cost limit cannot be kept.';
  return cost >= maxCost ? `The budget of $${maxCost} is spent.` : undefined;
}

import type { EventOf, LedgerEvent } from '../ledger/events';
import type { Fold } from '../ledger/ledger';
import type { Spend, Usage } from '../ledger/messages';
import { costAt } from '../models/facts';
import type { Model } from '../models/model';
import type { Settings } from '../settings/schema';
import { plural } from '../support/text';
import type { TaskContext } from './task-context';

interface Spending {
  total: Spend;
  sinceStart: Spend;
  /** The steps of this run when its last fork ended. Negative before the first. */
  stepsAtFork: number;
  /** A fork that the user asked for has a budget of its own. */
  forkPaysItself: boolean;
}

export const spending: Fold<Spending> = {
  start: () => ({
    total: nothingSpent(),
    sinceStart: nothingSpent(),
    stepsAtFork: -1,
    forkPaysItself: false,
  }),
  step(state, event) {
    if (event.type === 'work-started')
      Object.assign(state, { sinceStart: nothingSpent(), stepsAtFork: -1 });
    if (event.type === 'fork-started') state.forkPaysItself = event.cause === 'user';
    if (event.type === 'fork-ended') state.stepsAtFork = state.sinceStart.steps;

    const isBranch = event.type === 'branch-judged';
    const spent = isBranch ? event.branch.spend : spentByCall(event);
    if (!spent) return;
    state.total = sum([state.total, spent]);
    if (!isBranch || !state.forkPaysItself) state.sinceStart = sum([state.sinceStart, spent]);
  },
};

export function nothingSpent(): Spend {
  return { steps: 0, tokens: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
}

export function sum(spends: readonly Spend[]): Spend {
  return spends.reduce(
    (a, b) => ({
      steps: a.steps + b.steps,
      tokens: a.tokens + b.tokens,
      inputTokens: a.inputTokens + b.inputTokens,
      outputTokens: a.outputTokens + b.outputTokens,
      cost: a.cost === undefined || b.cost === undefined ? undefined : a.cost + b.cost,
    }),
    nothingSpent(),
  );
}

export function spentOn({ role, usage, tokens, cost }: EventOf<'model-replied'>): Spend {
  const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
  return { steps: Number(role === 'executor'), tokens, inputTokens, outputTokens, cost };
}

/** What a reply or a failed attempt spent. A reply adopted from a branch counts with its branch. */
function spentByCall(event: LedgerEvent): Spend | undefined {
  if (event.type === 'model-replied') return event.branch ? undefined : spentOn(event);
  return event.type === 'noticed' && event.wasted ? spentOnWaste(event.wasted) : undefined;
}

export function spentOnWaste({ tokens, cost }: Pick<Spend, 'tokens' | 'cost'>): Spend {
  return { ...nothingSpent(), tokens, cost };
}

function spentSoFar({ ledger, spend }: TaskContext): Spend {
  return spend?.() ?? ledger.derive(spending).sinceStart;
}

/** A budget that counts from now, for work that is no part of a run. */
export function withOwnBudget(ctx: TaskContext): TaskContext {
  const { ledger } = ctx;
  const before = ledger.events.length;
  const spend = (): Spend =>
    sum(ledger.events.slice(before).flatMap((event) => spentByCall(event) ?? []));
  return { ...ctx, spend };
}

/** By the user's price, else the provider's own charge, else a listed price. */
export function costOf(
  usage: Usage,
  model: Pick<Model, 'name' | 'pricing'>,
  { prices }: Pick<Settings, 'prices'>,
): number | undefined {
  const price = prices[model.name];
  return price ? costAt(price, usage) : (usage.cost ?? model.pricing?.(usage));
}

/** A request's input is paid for in any case, so the last reply gets room to be of use. */
const SHORTEST_OUTPUT_LIMIT = 2000;

/** How many tokens of a reply the budgets can still pay for, after a request of this size. */
export function outputLimit(ctx: TaskContext, model: Model, inputTokens: number): number {
  const { settings } = ctx;
  const { tokens, cost = 0 } = spentSoFar(ctx);
  const costWith = (outputTokens: number): number =>
    costOf({ inputTokens, outputTokens }, model, settings) ?? 0;
  const dollars = (settings.maxCost ?? Infinity) - cost - costWith(0);
  const perToken = costWith(1) - costWith(0);
  const affordable = Math.min(
    settings.maxTokens - tokens - inputTokens,
    perToken > 0 ? Math.ceil(dollars / perToken) : Infinity,
  );
  return Math.max(affordable, SHORTEST_OUTPUT_LIMIT);
}

/** Says why the executor may not take another step, if it may not. */
export function spentBudget(ctx: TaskContext): string | undefined {
  const { settings } = ctx;
  if (spentSoFar(ctx).steps < settings.maxSteps) return spentAllowance(ctx);
  return `The budget of ${plural(settings.maxSteps, 'step')} is spent.`;
}

/** Says why no model may be called again in any role, if none may. */
export function spentAllowance(ctx: TaskContext): string | undefined {
  const { tokens, cost } = spentSoFar(ctx);
  const { maxTokens, maxCost } = ctx.settings;
  if (tokens >= maxTokens) return `The budget of ${plural(maxTokens, 'token')} is spent.`;
  if (maxCost === undefined) return undefined;
  if (cost === undefined) return 'The server reports no usage, so the cost limit cannot be kept.';
  return cost >= maxCost ? `The budget of $${maxCost} is spent.` : undefined;
}

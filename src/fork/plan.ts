// When a run forks, how wide, and what that is likely to cost.
import { spending } from '../agent/budget';
import type { Ledger } from '../ledger/ledger';
import { costAt } from '../models/facts';
import type { Settings } from '../settings/schema';

export interface Plan {
  branches: number;
  horizon: number;
  tokens: number;
  /** US dollars, where the model's price is known. */
  cost?: number;
}

/** A guess at one step, until the task has taken some. */
const TYPICAL_STEP = { inputTokens: 8000, outputTokens: 300 };

/** Shares the steps that are left evenly, and supposes that every branch takes all of its own. */
export function planFork(
  ledger: Ledger,
  settings: Settings,
  model: string,
  stepsLeft: number,
): Plan {
  const branches = Math.max(1, Math.min(settings.branches, stepsLeft));
  const horizon = Math.min(settings.horizon, Math.floor(stepsLeft / branches));
  const replies = ledger.all('model-replied').filter(({ role }) => role === 'executor');
  const used = replies.flatMap(({ usage }) => usage ?? []);
  const steps = used.length > 0 ? used : [TYPICAL_STEP];
  const total = (side: keyof typeof TYPICAL_STEP): number =>
    Math.round(
      (steps.reduce((sum, step) => sum + step[side], 0) / steps.length) * branches * horizon,
    );
  const usage = { inputTokens: total('inputTokens'), outputTokens: total('outputTokens') };
  const tokens = usage.inputTokens + usage.outputTokens;
  const price = settings.prices[model];
  // A recorded cost holds whatever price was listed, and what the cache saved.
  const costs = replies.flatMap((event) => (event.model === model && event.cost) || []);
  const spent = costs.reduce((sum, cost) => sum + cost, 0);
  const likely = spent > 0 ? (spent / costs.length) * branches * horizon : undefined;
  return { branches, horizon, tokens, cost: price ? costAt(price, usage) : likely };
}

/** Whether the run has passed a point of its schedule since it last forked. */
export function isForkDue(ledger: Ledger, { forkAt, maxSteps }: Settings): boolean {
  const { sinceStart, stepsAtFork } = ledger.derive(spending);
  return forkAt.some(
    (share) => stepsAtFork < share * maxSteps && share * maxSteps <= sinceStart.steps,
  );
}

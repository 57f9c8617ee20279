import type { Spend } from '../ledger/messages';
import { plural } from '../support/text';

/** Empty until a model has been called. */
export function describeSpend({ tokens, inputTokens, outputTokens, cost }: Spend): string {
  if (tokens === 0) return '';
  const estimated = tokens > inputTokens + outputTokens ? 'about ' : '';
  return `${estimated}${plural(tokens, 'token')}, ${describeCost(cost)}`;
}

export function describeCost(cost: number | null | undefined): string {
  if (cost === undefined || cost === null) return 'cost unknown';
  return cost > 0 && cost < 0.005 ? 'under $0.01' : `$${cost.toFixed(2)}`;
}

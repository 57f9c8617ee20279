// A finding's identity: the same problem keeps its id from round to round.
import type { Finding, Observation } from '../ledger/review';
import { termsOf } from '../support/terms';
import { oneLine } from '../support/text';

/** Merges duplicates, and gives each finding its earlier id or else the next free one. */
export function numberFindings(
  observations: readonly Observation[],
  earlier: readonly Finding[],
): Finding[] {
  const unclaimed = new Map(earlier.map((finding) => [finding.id, finding]));
  let highest = earlier.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);

  return mergeDuplicates(observations).map((observation) => {
    const [match] = [...unclaimed.values()]
      .filter((finding) => isSameProblem(finding, observation))
      .sort((a, b) => likeness(b, observation) - likeness(a, observation));
    if (match) unclaimed.delete(match.id);
    return { id: match?.id ?? `F${++highest}`, ...observation };
  });
}

/** Lines move and every reviewer words a claim anew, so identity goes by what is pointed at. */
export function isSameProblem(a: Observation, b: Observation): boolean {
  if (a.source !== b.source || a.check !== b.check || a.test !== b.test) return false;
  if (a.test !== undefined) return true;
  if (a.path !== b.path) return false;
  if (!a.quote || !b.quote) return a.message === b.message;
  const [first, second] = [oneLine(a.quote), oneLine(b.quote)];
  if (first === second) return true;
  return (first.includes(second) || second.includes(first)) && likeness(a, b) >= ALIKE;
}

const ALIKE = 0.3;

/** The weightier of two duplicates stands. Two different claims about one line both do. */
function mergeDuplicates(observations: readonly Observation[]): Observation[] {
  const kept = new Map<string | undefined, Observation[]>();
  const weight = ({ reason }: Observation): number => (!reason ? 0 : reason === 'unclear' ? 1 : 2);
  return observations
    .toSorted((a, b) => weight(b) - weight(a))
    .filter((next) => {
      const group = kept.get(next.test ?? next.path) ?? [];
      if (group.some((seen) => isSameProblem(seen, next) && likeness(seen, next) >= ALIKE))
        return false;
      kept.set(next.test ?? next.path, [...group, next]);
      return true;
    });
}

/** The share of their words that two messages have in common. */
function likeness(a: Observation, b: Observation): number {
  if (a.message === b.message) return 1;
  const [first, second] = [termsOf(a.message), termsOf(b.message)];
  const shared = [...first].filter((term) => second.has(term)).length;
  return shared / Math.max(1, first.size + second.size - shared);
}

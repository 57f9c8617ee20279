// When two findings are the same: within one review, from round to round, and against a waiver.
import type { Finding, Observation } from '../ledger/review';
import { maskAlike } from '../support/secrets';
import { termsOf } from '../support/terms';
import { oneLine } from '../support/text';

/** The likeness at which a finding inherits an id, where a mistake costs little. */
const ALIKE = 1 / 3;
/** The likeness at which a finding inherits a waiver, where a mistake hides a defect. */
const NEARLY_THE_SAME = 2 / 3;

/** Merges duplicates, and gives each finding its earlier id or else the next free one. */
export function numberFindings(
  observations: readonly Observation[],
  earlier: readonly Finding[],
): Finding[] {
  const merged = mergeDuplicates(observations);
  // The closest pairs go first, so that a new claim cannot take the id of another on its line.
  const pairs = merged
    .flatMap((now) =>
      earlier
        .filter((then) => isSameProblem(then, now))
        .map((then) => ({ now, id: then.id, score: likeness(then, now) })),
    )
    .sort((a, b) => b.score - a.score);
  const ids = new Map<Observation, string>();
  const taken = new Set<string>();
  for (const { now, id } of pairs) {
    if (ids.has(now) || taken.has(id)) continue;
    ids.set(now, id);
    taken.add(id);
  }

  let highest = earlier.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  return merged.map((now) => ({ id: ids.get(now) ?? `F${++highest}`, ...now }));
}

/** Lines move and every reviewer words a claim anew, so identity goes by what is pointed at. */
function isSameProblem(a: Observation, b: Observation): boolean {
  if (a.source !== b.source || a.check !== b.check || a.test !== b.test) return false;
  if (a.test !== undefined) return true;
  if (a.path !== b.path) return false;
  if (!a.quote || !b.quote) return maskAlike(a.message) === maskAlike(b.message);
  const [first, second] = [comparable(a.quote), comparable(b.quote)];
  if (first === second) return true;
  return (first.includes(second) || second.includes(first)) && likeness(a, b) >= ALIKE;
}

function comparable(quote: string): string {
  return oneLine(maskAlike(quote));
}

/** Stricter, for waivers: a different or graver claim about the same code is a new one. */
export function isSameClaim(waived: Observation, next: Observation): boolean {
  if (!isSameProblem(waived, next) || (!waived.reason && next.reason)) return false;
  return next.source === 'check' || likeness(waived, next) >= NEARLY_THE_SAME;
}

/** Whether two findings point at the same line, whatever they claim and whichever part they quote. */
export function isSamePlace(a: Observation, b: Observation): boolean {
  if (a.path === undefined || a.path !== b.path) return false;
  if (a.line !== undefined && a.line === b.line) return true;
  const quotesLineOf = (one: Observation, other: Observation): boolean =>
    (other.quote ?? '')
      .split('\n')
      .map(comparable)
      // A lone bracket is in too many quotes to tell anything.
      .some((line) => /\w/.test(line) && comparable(one.quote ?? '').includes(line));
  return quotesLineOf(a, b) || quotesLineOf(b, a);
}

/** Drops a finding only for one that is at least as serious and says all that it says. */
export function mergeDuplicates(observations: readonly Observation[]): Observation[] {
  const kept = new Map<string | undefined, Observation[]>();
  return observations
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .filter((next) => {
      const group = kept.get(next.test ?? next.path) ?? [];
      if (group.some((seen) => isSameProblem(seen, next) && repeats(next, seen))) return false;
      kept.set(next.test ?? next.path, [...group, next]);
      return true;
    });
}

function weightOf({ reason, doubt }: Observation): number {
  if (!reason) return doubt ? 1 : 0;
  return reason === 'unclear' ? 2 : 3;
}

const FILLERS = new Set(['it', 'the', 'this', 'here']);

/** One word, such as "not", can reverse a claim, so a reviewer's must match the start of the other. */
function repeats(next: Observation, seen: Observation): boolean {
  if (next.source === 'check') return likeness(seen, next) >= ALIKE;
  const wordsOf = ({ message }: Observation): string[] =>
    (message.toLowerCase().match(/[^\s.,;:`]+/g) ?? []).filter((word) => !FILLERS.has(word));
  const said = wordsOf(seen);
  return wordsOf(next).every((word, index) => word === said[index]);
}

/**
 * The share of the shorter message's words that the other has too, the quoted code's aside.
 * The very same message scores above every rewording.
 */
export function likeness(a: Observation, b: Observation): number {
  if (a.message === b.message) return 2;
  // The first letters are enough to tell "divides" and "division" for one word.
  const stems = (text: string): Set<string> =>
    new Set([...termsOf(text)].map((term) => term.slice(0, 4)));
  const quoted = stems(`${a.quote ?? ''} ${b.quote ?? ''}`);
  const own = ({ message }: Observation): string[] =>
    [...stems(message)].filter((stem) => !quoted.has(stem));
  const [first, second] = [own(a), own(b)];
  const shared = first.filter((stem) => second.includes(stem)).length;
  return shared / Math.max(1, Math.min(first.length, second.length));
}

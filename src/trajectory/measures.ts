// How a run moved from step to step. These describe a run; detector.ts judges one.
import { sharedCount, termsOf } from '../support/terms';
import { gistOf, linesOf, novelty, overlap } from './observation';
import { isRewording, queryOf, type Query } from './query';
import type { Step } from './step';

export type Move = 'specialising' | 'generalising' | 'exploring' | 'repeating';

/** Term adoption (CTAR): the share of a query's new terms that the agent had been shown. */
export interface Adoption {
  lastResult: number;
  allResults: number;
}

interface StepMeasures {
  /** For a search or a command, against the one before. */
  move?: Move;
  /** Missing where there is no move, or the move brought no new term. */
  adoption?: Adoption;
  /** The share of lines that its result and the one before have in common. Missing for an edit. */
  overlap?: number;
  /** The share of its result's lines that no earlier result had. Missing for an edit. */
  novelty?: number;
  /** From 1. */
  episode: number;
}

/** Shares are means over the steps that have them, and `null` where none does. */
export interface RunMeasures {
  steps: number;
  episodes: number;
  moves: Record<Move, number>;
  overlap: number | null;
  novelty: number | null;
  adoption: Record<keyof Adoption, number | null>;
}

const LONGEST_PAUSE_MS = 10 * 60_000;
/** A step continues an episode if it shares a term or a file with one of this many before it. */
const REACH = 3;

/** What the agent had asked for and been shown in one step. */
interface Seen {
  query: Query;
  lines: Set<string>;
  terms: Set<string>;
  at?: number;
}

/** One entry a step. */
export function measureSteps(steps: readonly Step[]): StepMeasures[] {
  const all = { lines: new Set<string>(), terms: new Set<string>() };
  let lastQuery: Query | undefined;
  let lastResult: Seen | undefined;
  let latest: Seen[] = [];
  let episode = 0;

  return steps.map((step) => {
    const gist = gistOf(step);
    const query = queryOf(step.action);
    const seen = { query, lines: linesOf(gist), terms: termsOf(gist), at: step.at };
    if (!continues(latest, seen, step.kind)) {
      episode++;
      latest = [];
    }
    latest = [...latest, seen].slice(-REACH);

    const measures: StepMeasures = { episode };
    if (step.kind === 'search' || step.kind === 'run') {
      if (lastQuery && lastResult) {
        measures.move = moveBetween(lastQuery, query);
        measures.adoption = adoptionOf(lastQuery, query, lastResult.terms, all.terms);
      }
      lastQuery = query;
    }
    // The answer to an edit or a note is a receipt, not evidence.
    if (step.kind !== 'edit' && step.kind !== 'other') {
      measures.overlap = lastResult && overlap(lastResult.lines, seen.lines);
      measures.novelty = novelty(seen.lines, all.lines);
      for (const line of seen.lines) all.lines.add(line);
      for (const term of seen.terms) all.terms.add(term);
      lastResult = seen;
    }
    return measures;
  });
}

export function measureRun(steps: readonly Step[]): RunMeasures {
  const each = measureSteps(steps);
  const moves = { specialising: 0, generalising: 0, exploring: 0, repeating: 0 };
  for (const { move } of each) if (move) moves[move]++;
  const mean = (pick: (step: StepMeasures) => number | undefined): number | null => {
    const values = each.flatMap((step) => pick(step) ?? []);
    return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;
  };
  return {
    steps: steps.length,
    episodes: each.at(-1)?.episode ?? 0,
    moves,
    overlap: mean((step) => step.overlap),
    novelty: mean((step) => step.novelty),
    adoption: {
      lastResult: mean(({ adoption }) => adoption?.lastResult),
      allResults: mean(({ adoption }) => adoption?.allResults),
    },
  };
}

/** A query specialises by keeping all that the last one had and adding to it, and generalises by dropping. */
function moveBetween(before: Query, after: Query): Move {
  const [old, now] = [partsOf(before), partsOf(after)];
  const shared = sharedCount(old, now);
  if (shared === old.size && shared === now.size) return 'repeating';
  if (shared > 0 && shared === old.size) return 'specialising';
  if (shared > 0 && shared === now.size) return 'generalising';
  return isRewording(before, after) ? 'repeating' : 'exploring';
}

function adoptionOf(
  before: Query,
  after: Query,
  lastResult: ReadonlySet<string>,
  allResults: ReadonlySet<string>,
): Adoption | undefined {
  const old = wordsOf(before);
  const added = new Set([...wordsOf(after)].filter((term) => !old.has(term)));
  if (added.size === 0) return undefined;
  return {
    lastResult: sharedCount(added, lastResult) / added.size,
    allResults: sharedCount(added, allResults) / added.size,
  };
}

/** Bookkeeping, and a step that names nothing, belong to whatever is under way. */
function continues(latest: readonly Seen[], { query, at }: Seen, kind: Step['kind']): boolean {
  const last = latest.at(-1);
  if (!last) return false;
  if (at !== undefined && last.at !== undefined && at - last.at > LONGEST_PAUSE_MS) return false;
  const words = wordsOf(query);
  if (kind === 'other' || words.size === 0) return true;
  // A stray word turns up in any long result, so following one up takes most of the words.
  const followsUp = 2 * sharedCount(words, last.terms) > words.size;
  return followsUp || latest.some((old) => sharedCount(words, wordsOf(old.query)) > 0);
}

function partsOf({ terms, files }: Query): Set<string> {
  return new Set([...terms, ...files]);
}

/** Its terms, and those in its files' names. Folders and extensions are common to too much. */
function wordsOf({ terms, files }: Query): Set<string> {
  const names = files.map((file) => file.replace(/^.*[/\\]|\.\w+$/g, ''));
  return new Set([...terms, ...termsOf(names.join(' '))]);
}

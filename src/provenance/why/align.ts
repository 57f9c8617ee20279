// Which lines of one version are certainly those of another. A diff picks one of the equally short
// explanations of a change; this keeps only what they all agree on.
import { groupBy } from '../../support/lists';

/** A line that would pair up more often than this, such as a blank one, is left to its neighbours. */
const PAIRS_PER_TEXT = 2500;

/** For each line of `next`, its index in `old`, or -1. */
export function align(old: readonly string[], next: readonly string[]): Int32Array {
  const from = new Int32Array(next.length).fill(-1);
  const pairs = pairsOf(old, next);
  const upTo = chainLengths(pairs.map(([i]) => i));
  const onFrom = chainLengths(pairs.map(([i]) => -i).reverse()).reverse();
  const longest = upTo.reduce((a, b) => Math.max(a, b), 0);

  // A pair is in every longest common subsequence when no other can take its place in one.
  const places = new Map<number, Pair | undefined>();
  for (const [index, pair] of pairs.entries()) {
    const place = upTo[index] ?? 0;
    if (place + (onFrom[index] ?? 0) - 1 !== longest) continue;
    places.set(place, places.has(place) ? undefined : pair);
  }
  for (const pair of places.values()) if (pair) from[pair[1]] = pair[0];
  fillUnchangedGaps(old, next, from);
  return from;
}

type Pair = readonly [old: number, next: number];

/** Equal lines, in the order in which a rising run of old indexes is a common subsequence. */
function pairsOf(old: readonly string[], next: readonly string[]): Pair[] {
  const inOld = groupBy(old.keys(), (index) => old[index]);
  const inNext = groupBy(next.keys(), (index) => next[index]);
  const pairs: Pair[] = [];
  for (const [j, text] of next.entries()) {
    const places = inOld.get(text) ?? [];
    if (places.length * (inNext.get(text)?.length ?? 0) > PAIRS_PER_TEXT) continue;
    for (const i of places.toReversed()) pairs.push([i, j]);
  }
  return pairs;
}

/** For each value, the length of the longest strictly rising subsequence that ends in it. */
function chainLengths(values: readonly number[]): number[] {
  const lowestEnds: number[] = [];
  return values.map((value) => {
    let [low, high] = [0, lowestEnds.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((lowestEnds[middle] ?? 0) < value) low = middle + 1;
      else high = middle;
    }
    lowestEnds[low] = value;
    return low + 1;
  });
}

/** Between two matched lines, a stretch that reads the same on both sides is the same. */
function fillUnchangedGaps(
  old: readonly string[],
  next: readonly string[],
  from: Int32Array,
): void {
  let [oldStart, nextStart] = [0, 0];
  for (let nextEnd = 0; nextEnd <= next.length; nextEnd++) {
    const oldEnd = from[nextEnd] ?? old.length;
    if (oldEnd < 0) continue;
    const shift = oldStart - nextStart;
    let same = oldEnd - nextEnd === shift;
    for (let j = nextStart; same && j < nextEnd; j++) same = next[j] === old[j + shift];
    for (let j = nextStart; same && j < nextEnd; j++) from[j] = j + shift;
    [oldStart, nextStart] = [oldEnd + 1, nextEnd + 1];
  }
}

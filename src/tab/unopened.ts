// Which of the files that were seen but never opened matter most to the open requirements.
import { stemsOf } from '../support/terms';
import { itemsAtStake, type Sighting, type Tab } from './tab';

export interface Unopened extends Sighting {
  path: string;
  /** BM25. Zero when it shares no term with the requirements. */
  score: number;
}

const K1 = 1.2;
const B = 0.75;

/** The likeliest first. A file is described by its path and by the searches that matched it. */
export function rankUnopened(tab: Tab): Unopened[] {
  const asked = itemsAtStake(tab).map(({ text }) => text);
  const query = [...stemsOf(asked.join('\n'))];
  const describe = describer(query);

  const holders = query.map(() => 0);
  let totalLength = 0;
  const documents = [...tab.unopened].map(([path, sighting]) => {
    const slash = path.lastIndexOf('/') + 1;
    const parts = [path.slice(0, slash), path.slice(slash), ...sighting.patterns].map(describe);
    const counts = new Map<number, number>();
    let length = 0;
    for (const part of parts) {
      length += part.length;
      for (const term of part.matches) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    for (const term of counts.keys()) holders[term] = (holders[term] ?? 0) + 1;
    totalLength += length;
    return { path, sighting, counts, length };
  });

  const rarity = holders.map((n) => Math.log(1 + (documents.length - n + 0.5) / (n + 0.5)));
  const usualLength = totalLength / documents.length;
  return documents
    .map(({ path, sighting: { entry, patterns }, counts, length }) => {
      const damping = K1 * (1 - B + (B * length) / usualLength);
      let score = 0;
      for (const [term, count] of counts)
        score += ((rarity[term] ?? 0) * count * (K1 + 1)) / (count + damping);
      return { path, entry, patterns, score };
    })
    .sort((a, b) => b.score - a.score);
}

interface Part {
  length: number;
  /** Indexes of the query's terms. */
  matches: number[];
}

/** Folders and patterns recur, so each is split into words only once. */
function describer(query: readonly string[]): (text: string) => Part {
  const indexOf = new Map(query.map((term, index) => [term, index]));
  const known = new Map<string, Part>();
  return (text) => {
    let part = known.get(text);
    if (!part) {
      const stems = stemsOf(text);
      part = { length: stems.size, matches: [] };
      for (const stem of stems) {
        const index = indexOf.get(stem);
        if (index !== undefined) part.matches.push(index);
      }
      known.set(text, part);
    }
    return part;
  };
}

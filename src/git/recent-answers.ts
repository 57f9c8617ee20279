// A review asks git the same few things again and again. What it says of objects that are named by
// id cannot change, so small answers are kept for a while, which saves starting it each time.
import { LRUCache } from 'lru-cache';

/** The options that free a cache's memory once its entries have gone unused for a minute. */
export const WHILE_IN_USE = {
  ttl: 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  perf: { now: (): number => Date.now() },
  // Otherwise each look at the clock starts a timer.
  ttlResolution: 0,
};

const answers = new LRUCache<string, Buffer>({
  ...WHILE_IN_USE,
  max: 1000,
  maxSize: 8 * 1024 * 1024,
  maxEntrySize: 256 * 1024,
  sizeCalculation: (bytes, key) => key.length + bytes.length,
});

/** Words that settle the answer, starting with the repository's root. */
type Question = readonly string[];

export function recall(question: Question): Buffer | undefined {
  return answers.get(question.join('\0'));
}

export function remember(question: Question, bytes: Buffer): void {
  // A copy, since a part of a long output would keep all of it in memory.
  if (bytes.length < answers.maxEntrySize) answers.set(question.join('\0'), Buffer.from(bytes));
}

export async function recallOrAsk(question: Question, ask: () => Promise<Buffer>): Promise<Buffer> {
  const known = recall(question);
  if (known) return known;
  const bytes = await ask();
  remember(question, bytes);
  return bytes;
}

/** `Promise.all` over at most `limit` items at a time. On a failure it waits for those under way. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      try {
        results[index] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: limit }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** A queue: each piece of work that it is given starts when the one before has ended. */
export function takingTurns(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let previous: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = previous.then(work);
    previous = result.catch(() => {});
    return result;
  };
}

/** Stops waiting for work that takes no signal, and rejects with the signal's reason. */
export function unlessAborted<Result>(
  work: Promise<Result>,
  ...signals: AbortSignal[]
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signals.find(({ aborted }) => aborted)?.reason);
    if (signals.some(({ aborted }) => aborted)) abort();
    for (const signal of signals) signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => {
      for (const signal of signals) signal.removeEventListener('abort', abort);
    });
  });
}

const SLICE = 2000;

/** Visits a long list without holding up the event loop, which an editor shares among extensions. */
export async function inSlices<Item>(
  items: Iterable<Item>,
  visit: (item: Item) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    if (++count % SLICE === 0) await new Promise(setImmediate);
    visit(item);
  }
}

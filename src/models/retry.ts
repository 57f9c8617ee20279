// The SDK's own retries are off: they repeat hopeless requests, and their pauses ignore a cancel.
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from './errors';
import type { ModelRequest } from './model';

const FIRST_PAUSE_MS = 500;

export async function withRetries<T>(
  { signal, patienceMs, onRetry }: ModelRequest,
  attempt: () => Promise<T>,
): Promise<T> {
  const codes: string[] = [];
  for (;;) {
    signal.throwIfAborted();
    try {
      const result = await attempt();
      signal.throwIfAborted();
      return result;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Failure) || patienceMs !== undefined) throw error;
      const repeats = codes.filter((code) => code === error.code).length;
      if (repeats >= (error.remedy.retries ?? 0)) throw error;
      codes.push(error.code);

      const pauseMs =
        error.remedy.waitMs ?? FIRST_PAUSE_MS * 2 ** repeats * (1 - Math.random() / 4);
      onRetry?.(`${error.problem} Trying again in ${Math.ceil(pauseMs / 1000)} s.`);
      await sleep(pauseMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

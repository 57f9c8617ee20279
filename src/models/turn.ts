import { type Echo, Usage } from '../ledger/messages';
import type { Extra } from './errors';
import type { Line } from './http';
import type { ModelRequest } from './model';

/** All that an API needs for one attempt at a reply. */
export interface Turn {
  line: Line;
  model: string;
  request: ModelRequest;
  /** Names this API, address and model in the echoes that they make. */
  origin: string;
  refused: ReadonlySet<Extra>;
}

/** What an earlier reply asked to have back, provided that it came from the same place. */
export function echoFor(turn: Turn, echo: Echo | undefined): unknown {
  return echo?.origin === turn.origin && !turn.refused.has('echo') ? echo.data : undefined;
}

/** Counts that are missing or are not numbers leave the usage unknown. */
export function usageOf(input: unknown, output: unknown, cached: unknown): Usage | undefined {
  return Usage.safeParse({
    inputTokens: input,
    outputTokens: output,
    ...(typeof cached === 'number' && { cachedTokens: cached }),
  }).data;
}

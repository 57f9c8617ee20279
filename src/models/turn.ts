import { type Echo, Usage } from '../ledger/messages';
import { replayableArguments } from './calls';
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

/** All that a request asks a model to read, for counting. */
export function sentText({ system, tools, messages }: ModelRequest): string {
  const texts = messages.flatMap((message) => [
    message.text,
    ...(message.role === 'assistant' ? message.calls.map(replayableArguments) : []),
  ]);
  return system + JSON.stringify(tools) + texts.join('');
}

type Counts = Partial<Record<'input' | 'output' | 'cached' | 'written' | 'cost', unknown>>;

/** Counts that are missing or are not numbers leave the usage unknown. */
export function usageOf({ input, output, cached, written, cost }: Counts): Usage | undefined {
  return Usage.safeParse({
    inputTokens: input,
    outputTokens: output,
    ...(typeof cached === 'number' && { cachedTokens: cached }),
    ...(typeof written === 'number' && { cacheWriteTokens: written }),
    ...(typeof cost === 'number' && { cost }),
  }).data;
}

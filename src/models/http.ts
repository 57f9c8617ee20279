// One request over the wire. The SDK loads on first use, so that start-up stays quick.
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type OpenAI from 'openai';
import { isRecord, parseJson } from './calls';
import {
  broken,
  Failure,
  refusal,
  refusalWithin,
  silence,
  unreachable,
  unreadable,
  unsendableKey,
} from './errors';
import type { Server } from './server';
import { exchange, release } from './transport';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Line {
  server: Server;
  signal: AbortSignal;
  silenceMs: number;
}

/** The events of one streamed request. It can end early with no error, so look for a last event. */
export async function* events<T>(
  { server, signal, silenceMs }: Line,
  open: (client: OpenAI, options: { signal: AbortSignal }) => Promise<AsyncIterable<T>>,
): AsyncGenerator<T> {
  const { OpenAI, APIError } = await import('openai');
  signal.throwIfAborted();
  const ending = new AbortController();
  const cancel = (): void => ending.abort(signal.reason);
  signal.addEventListener('abort', cancel);
  const watchdog = setTimeout(() => ending.abort(silence(server, silenceMs)), silenceMs);

  let response: IncomingMessage | undefined;
  const client = new OpenAI({
    baseURL: server.url.href,
    apiKey: 'set by send()',
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
    fetch: async (url, init) => {
      try {
        response = await send(server, url as string, ending.signal, init?.body as string);
        await requireStream(server, response);
        const body = response.iterator({ destroyOnReturn: false });
        // All that the SDK reads of a stream's response.
        return { ok: true, status: 200, headers: new Headers(), body } as unknown as Response;
      } catch (error) {
        // The SDK would wrap or drop this error, so it travels as the reason for ending.
        ending.abort(error instanceof Failure ? error : broken(server));
        throw error;
      }
    },
  });

  try {
    for await (const event of await open(client, { signal: ending.signal })) {
      watchdog.refresh();
      yield event;
    }
    ending.signal.throwIfAborted();
  } catch (error) {
    ending.signal.throwIfAborted();
    throw error instanceof APIError ? refusalWithin(server, error.error) : broken(server);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', cancel);
    if (response) release(response);
  }
}

/** Sets every header itself, since the SDK would hand `OPENAI_*` variables to any host. */
export async function send(
  server: Server,
  url: string,
  signal: AbortSignal,
  body?: string,
): Promise<IncomingMessage> {
  if (/[^ -~]/.test(server.apiKey ?? '')) throw unsendableKey(server);
  const headers = {
    accept: '*/*',
    'accept-encoding': 'identity',
    'user-agent': 'unprimed',
    ...(body && { 'content-type': 'application/json' }),
    ...credentials(server),
  };
  const outgoing = { headers, body, signal, proxy: server.proxy };
  const response = await exchange(new URL(url), outgoing).catch((error: unknown) => {
    throw unreachable(server, error);
  });
  const { statusCode = 0 } = response;
  if (statusCode < 300) return response;
  const said = await bodyOf(response);
  throw refusal(server, said, statusCode, requestedWaitMs(response, said));
}

/** Empty where the connection is lost on the way. */
export function bodyOf(response: IncomingMessage): Promise<string> {
  return text(response).catch(() => '');
}

function credentials({ api, apiKey }: Server): Record<string, string> {
  if (api !== 'messages') return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  return { 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) };
}

/** The SDK reads a web page, a plain JSON answer or compressed data as an empty stream. */
async function requireStream(server: Server, response: IncomingMessage): Promise<void> {
  const packing = /\b(gzip|deflate|br|zstd)\b/.exec(response.headers['content-encoding'] ?? '');
  if (packing) throw unreadable(server, `${packing[0]} data, though none was asked for`);
  const type = /application\/json|text\/html/.exec(response.headers['content-type'] ?? '');
  if (!type) return;
  const [body] = [parseJson(await text(response))].flat();
  if (isRecord(body) && body.error) throw refusalWithin(server, body.error);
  throw unreadable(server, `${type[0]} in place of a stream`);
}

function requestedWaitMs({ headers }: IncomingMessage, body: string): number | undefined {
  const after = headers['retry-after'] ?? '';
  const readings = [
    parseFloat(String(headers['retry-after-ms'])),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
    // Gemini says it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  return readings.find((ms) => ms >= 0);
}

// One request to a model's server: its headers, its stream of events and its failures.
import type OpenAI from 'openai';
import { isRecord, parseJson } from '../support/json';
import type { Attempt } from './attempt';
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
import type { Server } from './route';
import { discardRest, exchange, type HttpResponse } from './transport';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Several times the longest list of models, or the longest event. */
const LONGEST_BODY = 8 * 2 ** 20;

/**
 * The events of one streamed request. It can end early with no error, so look for a last event, or
 * for a call of `onDone`, which says that the server closed with `[DONE]`.
 */
export async function* streamEvents<T>(
  { server, request: { signal }, silenceMs, meter }: Attempt,
  open: (client: OpenAI, options: { signal: AbortSignal }) => Promise<AsyncIterable<T>>,
  onDone?: () => void,
): AsyncGenerator<T> {
  const { OpenAI, APIError } = await import('./sdk');
  signal.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  signal.addEventListener('abort', cancel);
  const watchdog = setTimeout(() => stop.abort(silence(server, silenceMs)), silenceMs);

  let response: HttpResponse | undefined;
  let tail = '';
  let bytesSinceEvent = 0;
  async function* bytesOf({ body }: HttpResponse): AsyncGenerator<Buffer> {
    // A caller stops at the last event, which must not close a connection that can be reused.
    for await (const bytes of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      meter.countWire(bytes.length);
      bytesSinceEvent += bytes.length;
      if (bytesSinceEvent > LONGEST_BODY) throw unreadable(server, 'an event that does not end');
      tail = (tail + bytes.subarray(-32).toString()).slice(-32);
      yield bytes;
    }
  }
  const client = new OpenAI({
    baseURL: server.url.href,
    apiKey: 'set by send()',
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: 'off',
    fetch: async (url, init) => {
      try {
        response = await send(server, url as string, stop.signal, init?.body as string);
        await requireStream(server, response);
        return new Response(bytesOf(response));
      } catch (error) {
        // The SDK would wrap or drop this error, so it is kept as the abort's reason.
        stop.abort(error instanceof Failure ? error : broken(server));
        throw error;
      }
    },
  });

  try {
    for await (const event of await open(client, { signal: stop.signal })) {
      watchdog.refresh();
      bytesSinceEvent = 0;
      const { choices, delta } = event as { choices?: { delta?: unknown }[]; delta?: unknown };
      meter.countPiece(choices?.[0]?.delta ?? delta);
      yield event;
    }
    stop.signal.throwIfAborted();
    if (/data: ?\[DONE\]\s*$/.test(tail)) onDone?.();
  } catch (error) {
    // Hanging up at once is what makes a provider stop writing a reply that was cut off.
    if (error instanceof Failure) stop.abort(error);
    stop.signal.throwIfAborted();
    throw error instanceof APIError ? refusalWithin(server, error.error) : broken(server);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', cancel);
    if (response) discardRest(response);
  }
}

/** Sets every header itself, since the SDK would hand `OPENAI_*` variables to any host. */
export async function send(
  server: Server,
  url: string,
  signal: AbortSignal,
  body?: string,
): Promise<HttpResponse> {
  if (/[^ -~]/.test(server.apiKey ?? '')) throw unsendableKey(server);
  const headers = {
    accept: '*/*',
    'accept-encoding': 'identity',
    'user-agent': 'unprimed',
    ...(body && { 'content-type': 'application/json' }),
    ...credentials(server),
  };
  const request = { headers, body, signal, proxy: server.proxy };
  const response = await exchange(new URL(url), request).catch((error: unknown) => {
    throw unreachable(server, error);
  });
  const { statusCode } = response;
  if (statusCode < 300) return response;
  const said = await readBody(response);
  throw refusal(server, said, statusCode, requestedWaitMs(response));
}

/** If the connection is lost or the body has no end, this is as much as has arrived. */
export async function readBody({ body }: HttpResponse): Promise<string> {
  const pieces: Buffer[] = [];
  let length = 0;
  try {
    for await (const piece of body as AsyncIterable<Buffer>) {
      pieces.push(piece);
      if ((length += piece.length) > LONGEST_BODY) break;
    }
  } catch {
    // The status still says what happened.
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}

function credentials({ api, apiKey, workspace }: Server): Record<string, string> {
  if (api !== 'messages') return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  return {
    'anthropic-version': '2023-06-01',
    ...(apiKey && { 'x-api-key': apiKey }),
    ...(workspace && { 'anthropic-workspace-id': workspace }),
  };
}

/** The SDK reads a web page, a plain JSON answer or compressed data as an empty stream. */
async function requireStream(server: Server, response: HttpResponse): Promise<void> {
  const compressed = /\b(gzip|deflate|br|zstd)\b/.exec(
    String(response.headers['content-encoding']),
  );
  if (compressed) throw unreadable(server, `${compressed[0]} data, though none was asked for`);
  const type = /application\/json|text\/html/.exec(String(response.headers['content-type']));
  if (!type) return;
  const [body] = [parseJson(await readBody(response))].flat();
  if (isRecord(body) && body.error) throw refusalWithin(server, body.error);
  throw unreadable(server, `${type[0]} in place of a stream`);
}

function requestedWaitMs({ headers }: HttpResponse): number | undefined {
  const after = String(headers['retry-after']);
  const readings = [
    parseFloat(String(headers['retry-after-ms'])),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}

// HTTP requests through undici. Its `fetch` is not used, because that refuses ports such as 6000
// and 10080, where people do run models.
import type { Dispatcher } from 'undici';
import { unlessAborted } from '../support/concurrency';

interface HttpRequest {
  headers: Record<string, string>;
  /** With none, the request is a GET. */
  body?: string;
  signal: AbortSignal;
  proxy?: URL;
}

export type HttpResponse = Dispatcher.ResponseData;

/**
 * Serves one request at a time. undici cannot cancel a request that is still connecting, so its
 * whole connection is closed instead, which must not affect any other request.
 */
interface Connection {
  dispatcher: Dispatcher;
  close: () => void;
  isOpen: () => boolean;
}

const TUNNEL_MS = 10_000;
const DRAIN_MS = 1000;
const MOST_REDIRECTS = 5;
/** By the addresses of the server and the proxy. */
const idleConnections = new Map<string, Connection[]>();

/** Follows a redirect only on the same server, since the key and the user's code go along. */
export async function exchange(url: URL, request: HttpRequest): Promise<HttpResponse> {
  for (let hops = 0; ; hops++) {
    const response = await requestOnce(url, request);
    const next = hops < MOST_REDIRECTS && redirectOf(response, url, request);
    if (!next) return response;
    discardRest(response);
    url = next;
  }
}

/** If the rest of the response ends soon, its connection can serve the next request. */
export function discardRest({ body }: HttpResponse): void {
  setTimeout(() => body.destroy(), DRAIN_MS).unref();
  body.resume();
}

function redirectOf(response: HttpResponse, from: URL, { body }: HttpRequest): URL | undefined {
  const { location } = response.headers;
  // The other statuses would turn a POST into a GET.
  const statuses = body ? [307, 308] : [301, 302, 303, 307, 308];
  if (!statuses.includes(response.statusCode) || typeof location !== 'string') return undefined;
  const next = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  return next && [from.origin, `https://${from.host}`].includes(next.origin) ? next : undefined;
}

async function requestOnce(url: URL, { proxy, ...request }: HttpRequest): Promise<HttpResponse> {
  const key = `${url.origin} ${proxy?.href}`;
  const connection = takeIdle(key) ?? (await createConnection(proxy));
  request.signal.throwIfAborted();
  request.signal.addEventListener('abort', connection.close);
  try {
    const sent = connection.dispatcher.request({
      ...request,
      method: request.body ? 'POST' : 'GET',
      origin: url.origin,
      path: url.pathname + url.search,
      // Only the user's model timeout limits a silence. undici's would end it at five minutes.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    // undici never ends a request whose socket closes while it is still compiling its parser.
    const response = await unlessAborted(sent, request.signal);
    response.body.on('end', () => idleConnections.get(key)?.push(connection)).on('error', () => {});
    return response;
  } finally {
    request.signal.removeEventListener('abort', connection.close);
  }
}

function takeIdle(key: string): Connection | undefined {
  const open = idleConnections.get(key)?.filter(({ isOpen }) => isOpen()) ?? [];
  idleConnections.set(key, open);
  return open.pop();
}

async function createConnection(proxy?: URL): Promise<Connection> {
  const { Agent, Client, ProxyAgent } = await import('./sdk');
  const sockets = new AbortController();
  // The types demand a port, which undici replaces with the server's.
  const connect = { signal: sockets.signal, port: 0 };
  const createClient = (origin: string | URL, options: object): Dispatcher => {
    const client = new Client(origin, { ...options, headersTimeout: TUNNEL_MS });
    // undici would reconnect without end to a proxy that hangs up on a tunnel.
    return client.on('connectionError', (_origin, _targets, error) => void client.destroy(error));
  };
  let isOpen = true;
  const factory: typeof createClient = (origin, options) =>
    createClient(origin, options).on('disconnect', () => (isOpen = false));
  const dispatcher = proxy
    ? new ProxyAgent({
        uri: proxy.origin,
        token: loginOf(proxy),
        // Most proxies open tunnels only to port 443, so plain HTTP is forwarded instead.
        proxyTunnel: false,
        proxyTls: connect,
        clientFactory: createClient,
        factory,
      })
    : new Agent({ connect, factory });
  return { dispatcher, close: () => sockets.abort(), isOpen: () => isOpen };
}

/** undici reads a login from the address only when it has both a name and a password. */
function loginOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
}

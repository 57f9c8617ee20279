// Plain HTTP, on Node's own client. `fetch` would compile a parser at every start, and gives up
// after five silent minutes whatever the user's timeout.
import * as http from 'node:http';
import * as https from 'node:https';
import { TLSSocket } from 'node:tls';
import { urlToHttpOptions } from 'node:url';

export interface Outgoing {
  headers: Record<string, string>;
  /** With none, the request is a GET. */
  body?: string;
  signal: AbortSignal;
  proxy?: URL;
}

const CONNECT_MS = 10_000;
/** Idle connections are closed before most servers would close them under a new request. */
const POOL = { keepAlive: true, timeout: 4000 };
const DRAIN_MS = 1000;
const MOST_REDIRECTS = 5;
const agents = new Map<string, Promise<http.Agent>>();

/** Follows a redirect only on the same server, since the key and the user's code go along. */
export async function exchange(url: URL, outgoing: Outgoing): Promise<http.IncomingMessage> {
  for (let hops = 0; ; hops++) {
    const response = await request(url, outgoing);
    const next = hops < MOST_REDIRECTS && redirectOf(response, url, outgoing);
    if (!next) return response;
    release(response);
    url = next;
  }
}

/** Drops the rest of a response. If that ends soon, its connection serves the next request. */
export function release(response: http.IncomingMessage): void {
  response.resume();
  if (response.complete) return;
  response.socket.unref();
  setTimeout(() => response.destroy(), DRAIN_MS).unref();
}

function redirectOf(
  { statusCode = 0, headers: { location } }: http.IncomingMessage,
  from: URL,
  { body }: Outgoing,
): URL | undefined {
  // The others turn a POST into a GET.
  const statuses = body ? [307, 308] : [301, 302, 303, 307, 308];
  if (!statuses.includes(statusCode) || !location || !URL.canParse(location, from.href))
    return undefined;
  const next = new URL(location, from);
  return [from.origin, `https://${from.host}`].includes(next.origin) ? next : undefined;
}

async function request(
  url: URL,
  { headers, body, signal, proxy }: Outgoing,
): Promise<http.IncomingMessage> {
  const key = `${url.protocol} ${proxy?.href}`;
  if (!agents.has(key)) agents.set(key, createAgent(url, proxy));
  const agent = await agents.get(key);
  signal.throwIfAborted();
  const connecting = new AbortController();
  const options = { method: body ? 'POST' : 'GET', headers, signal, agent, connecting };
  return new Promise((resolve, reject) => {
    // The editor patches `http.request` to swap the agent for its own, but not this class.
    const sent = new http.ClientRequest({ ...urlToHttpOptions(url), ...options }, resolve);
    const fail = (error: Error): void => {
      stopWaiting();
      reject(error);
      sent.destroy();
      connecting.abort();
    };
    const deadline = setTimeout(
      () => fail(Object.assign(new Error('No connection'), { code: 'ETIMEDOUT' })),
      CONNECT_MS,
    );
    // A request that has no socket yet does not heed its signal.
    const cancel = (): void => fail(new Error('Cancelled'));
    signal.addEventListener('abort', cancel);
    const stopWaiting = (): void => {
      clearTimeout(deadline);
      signal.removeEventListener('abort', cancel);
    };
    sent.on('error', fail).on('socket', (socket) => {
      if (socket instanceof TLSSocket && !sent.reusedSocket)
        socket.once('secureConnect', stopWaiting);
      else if (socket.connecting) socket.once('connect', stopWaiting);
      else stopWaiting();
    });
    // A refused tunnel would otherwise pass for the server's own answer.
    sent.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) fail(new Error(`it refused a tunnel with HTTP ${statusCode}`));
    });
    sent.end(body);
  });
}

async function createAgent({ protocol }: URL, proxy?: URL): Promise<http.Agent> {
  const secure = protocol === 'https:';
  if (!proxy) return secure ? new https.Agent(POOL) : new http.Agent(POOL);
  // Most proxies open tunnels only to port 443, so plain HTTP is forwarded instead.
  const agent = secure
    ? new (await import('./tunnel')).Tunnels(proxy, POOL)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, POOL);
  agent.protocol = protocol;
  return agent;
}

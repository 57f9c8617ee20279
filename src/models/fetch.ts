// A module of its own, so that undici is read only when a request is made.
import { Agent, fetch, Pool, ProxyAgent } from 'undici';
import type { Dispatcher, RequestInit, Response } from 'undici';

// By default undici gives up after five silent minutes, whatever the user's timeout.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent({ ...PATIENT, autoSelectFamily: true });
const proxied = new Map<string, Dispatcher>();

export function patientFetch(url: string, init: RequestInit, proxy?: URL): Promise<Response> {
  return fetch(url, { ...init, dispatcher: proxy ? through(proxy.href) : direct });
}

function through(uri: string): Dispatcher {
  const agent =
    proxied.get(uri) ??
    new ProxyAgent({
      uri,
      // Most proxies open tunnels only to port 443, so plain HTTP is forwarded instead.
      proxyTunnel: false,
      factory: (origin, options) => new Pool(origin, Object.assign({}, options, PATIENT)),
    });
  proxied.set(uri, agent);
  return agent;
}

import type { ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';

type Options = Parameters<HttpsProxyAgent<string>['connect']>[1] & { connecting?: AbortController };

/** HTTPS through a proxy, with two gaps of the library closed. */
export class Tunnels extends HttpsProxyAgent<string> {
  override connect(request: ClientRequest, options: Options): Promise<Socket> {
    // A proxy that never answers would keep its socket open, and the process alive.
    Object.assign(this.connectOpts, { signal: options.connecting?.signal });
    // The certificate of a server named by its IP address would be checked against another name.
    const identity = {
      checkServerIdentity: (_: string, certificate: PeerCertificate) =>
        checkServerIdentity(options.host ?? '', certificate),
    };
    return super.connect(request, { ...options, ...identity });
  }
}

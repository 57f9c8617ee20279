// Which proxy a request goes through, by the editor's settings or else the environment.
import { BlockList, isIP } from 'node:net';
import { ModelError } from './model';

/** The host's own settings. Each part replaces the environment's. */
export interface ProxySettings {
  url?: string;
  bypass?: readonly string[];
}

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0'];
/** Chromium's spelling of "use the proxy for this machine too". */
const PROXY_LOOPBACK = '<-loopback>';

export function proxyFor(target: URL, { url, bypass }: ProxySettings = {}): URL | undefined {
  const secure = target.protocol === 'https:';
  const address = url || (secure && variable('https_proxy')) || variable('http_proxy');
  if (!address) return undefined;

  const listed = bypass?.length ? bypass : variable('no_proxy').split(/[,\s]+/);
  const direct = listed.includes(PROXY_LOOPBACK) ? listed : [...listed, ...LOOPBACK];
  const host = target.hostname.replace(/^\[|\]$/g, '');
  const port = target.port || (secure ? '443' : '80');
  if (direct.some((rule) => covers(rule.toLowerCase(), host, port))) return undefined;

  const full = address.includes('://') ? address : `http://${address}`;
  if (URL.canParse(full) && /^https?:/i.test(full)) return new URL(full);
  // The address is not quoted back, since it may hold a password.
  throw new ModelError(
    'model-unreachable',
    `The proxy is not an HTTP address. Give one such as http://proxy:3128, or add ${host} to NO_PROXY.`,
  );
}

function covers(rule: string, host: string, port: string): boolean {
  if (rule === '*' || rule === host) return true;
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(rule) ?? [];
  if (bits) return isInSubnet(host, network, Number(bits));
  const [, name, onlyPort = port] = /^(?:\*?\.)?\[?(.+?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  return onlyPort === port && name !== undefined && `.${host}`.endsWith(`.${name}`);
}

function isInSubnet(host: string, network: string, bits: number): boolean {
  const version = isIP(host);
  if (!version || version !== isIP(network) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}

function variable(name: string): string {
  return (process.env[name] || process.env[name.toUpperCase()] || '').trim();
}

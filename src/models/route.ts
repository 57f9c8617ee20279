// From a provider's prefix to its address, and to the one key that may be sent there.
import { withholdKey } from '../process/environment';
import type { Settings } from '../settings/schema';
import { ModelError } from './model';
import { OPENAI, type Provider, providerAt, PROVIDERS } from './providers';
import { proxyFor, type ProxySettings } from './proxy';

/** What a host knows about reaching servers, beyond the environment. */
export interface Connections {
  /** A key that the user stored for this origin, such as `https://api.openai.com`. */
  storedKey?: (origin: string) => PromiseLike<string | undefined>;
  proxy?: ProxySettings;
  /** The next step for a bad key. By default it names the key's variable. */
  hints?: { key?: string };
}

export interface Route {
  baseUrl: string;
  /** Absent for a server that belongs to no known provider. */
  provider?: Provider;
  /** When absent, the server's host decides. */
  api?: Provider['api'];
  apiKey?: string;
  /** The next step for a bad key, such as "Set OPENAI_API_KEY." */
  keyHint: string;
  /** For an Anthropic key that belongs to no single workspace. */
  workspace?: string;
  proxy?: ProxySettings;
}

export type Addresses = Partial<
  Pick<Settings, 'baseUrl' | 'api' | 'providerUrls' | 'anthropicWorkspace'>
>;

/** `undefined` for a provider whose address the user has yet to give. */
export async function routeTo(
  prefix: string,
  settings: Addresses,
  { storedKey, proxy, hints }: Connections,
): Promise<Route | undefined> {
  const named = PROVIDERS.find(({ id }) => id === prefix);
  const baseUrl = (!named && settings.baseUrl) || addressOf(named ?? OPENAI, settings);
  if (!baseUrl) return undefined;
  const url = parseBaseUrl(baseUrl);
  const owner = providerAt(url);
  const provider = named ?? owner;
  // Whatever the name says, a provider's host is sent that provider's key.
  const { keyVariable } = owner ?? named ?? OPENAI;
  const apiKey =
    (await storedKey?.(url.origin)) ?? variable(keyVariable) ?? (named ? undefined : fallbackKey());
  const keyHint = hints?.key ?? `Set ${keyVariable}.`;
  const workspace = settings.anthropicWorkspace ?? variable('ANTHROPIC_WORKSPACE_ID');
  return { baseUrl, provider, api: named?.api ?? settings.api, apiKey, keyHint, workspace, proxy };
}

function addressOf(provider: Provider, { providerUrls }: Addresses): string | undefined {
  const { id, urlVariable, suffix = '', baseUrl } = provider;
  const given = providerUrls?.[id] ?? (urlVariable && variable(urlVariable));
  if (!given) return baseUrl;
  const address = given.replace(/\/+$/, '');
  return address.endsWith(suffix) ? address : address + suffix;
}

/** A route whose address and proxy have been checked, ready for requests. */
export interface Server extends Pick<
  Route,
  'provider' | 'api' | 'apiKey' | 'keyHint' | 'workspace'
> {
  url: URL;
  proxy?: URL;
}

export function serverAt(route: Route): Server {
  const { baseUrl, provider, api, keyHint, workspace, proxy } = route;
  const url = parseBaseUrl(baseUrl);
  const apiKey = route.apiKey?.trim() || undefined;
  if (apiKey) withholdKey(apiKey);
  return { url, provider, api, apiKey, keyHint, workspace, proxy: proxyFor(url, proxy) };
}

export function parseBaseUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  // The address is not quoted back, since a key may have been pasted into it.
  throw new ModelError(
    'model-unreachable',
    'The base URL is not a plain HTTP address. Give one such as http://localhost:11434/v1.',
  );
}

export function lacksKey({ provider, apiKey, baseUrl }: Route): boolean {
  // A gateway in front of a provider may hold the key itself.
  return !apiKey && Boolean(provider?.hosts?.test(new URL(baseUrl).hostname));
}

/** People keep other providers' keys in OpenAI's variable. One that OpenAI issued is not sent elsewhere. */
function fallbackKey(): string | undefined {
  const key = variable(OPENAI.keyVariable);
  return key && /^sk-(proj|svcacct|admin)-|T3BlbkFJ/.test(key) ? undefined : key;
}

function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

// What a server offers, and which servers run on this machine.
import * as z from 'zod';
import type { Price } from '../settings/schema';
import { parseJson } from '../support/json';
import { silence, unreadable } from './errors';
import { readBody, send } from './http';
import { CUSTOM, joinName, PROVIDERS } from './providers';
import { type Addresses, type Connections, type Route, routeTo, serverAt } from './route';

interface Listed {
  id: string;
  window?: number;
  price?: Price;
}

export interface LocalModel {
  /** As the user knows it, such as "Ollama". */
  server: string;
  model: string;
  /** The settings that choose it. */
  settings: { model: string; baseUrl?: string };
}

const TIMEOUT_MS = 15_000;
const NO_CONVERSATION =
  /embed|rerank|minilm|(^|[/_-])(bge|gte|e5)[-:]|whisper|dall-e|moderation|\b(tts|imagen|veo|transcribe|realtime)\b/i;

const size = z.number().positive().optional().catch(undefined);
/** OpenRouter gives dollars for one token, as text, and -1 where the price varies. */
const perMillion = z.coerce
  .number()
  .nonnegative()
  .transform((dollars) => dollars * 1e6);
const ListedPrice = z
  .object({
    prompt: perMillion,
    completion: perMillion,
    input_cache_read: perMillion.optional(),
    input_cache_write: perMillion.optional(),
  })
  .transform((price): Price => ({
    input: price.prompt,
    output: price.completion,
    cachedInput: price.input_cache_read,
    cacheWrite: price.input_cache_write,
  }));
const Entry = z
  .object({
    id: z.string(),
    max_input_tokens: size,
    context_length: size,
    context_window: size,
    max_context_length: size,
    max_model_len: size,
    meta: z.object({ n_ctx: size }).optional().catch(undefined),
    pricing: ListedPrice.optional().catch(undefined),
  })
  .transform(({ id, meta, pricing, ...sizes }): Listed => ({
    id,
    window: Object.values(sizes).find(Boolean) ?? meta?.n_ctx,
    price: pricing,
  }));
const Entries = z.array(Entry);
// Ollama with no models lists `null`, and a few servers send the bare list.
const Listing = z.union([Entries, z.object({ data: Entries.nullable() }).transform((l) => l.data)]);

/** The models that can hold a conversation. Rejects with a `ModelError`. */
export async function listModels(route: Route, ms = TIMEOUT_MS): Promise<Listed[]> {
  // Anthropic lists 20 at a time unless told otherwise.
  const path = route.api === 'messages' ? 'models?limit=1000' : 'models';
  const listing = Listing.safeParse(parseJson(await get(route, path, ms)));
  if (!listing.success) throw unreadable(serverAt(route), 'it is not a list of models');
  const isGemini = route.provider?.id === 'gemini';
  return (listing.data ?? [])
    .filter(({ id }) => !NO_CONVERSATION.test(id))
    .map((model) => (isGemini ? { ...model, id: model.id.replace(/^models\//, '') } : model));
}

/** Spends nothing. Rejects with a `ModelError`, whose code is `model-auth` for a bad key. */
export async function testKey(route: Route): Promise<void> {
  await get(route, route.provider?.keyPath ?? 'models', TIMEOUT_MS);
}

const lists = new Map<string, { until: number; models: Promise<Listed[]> }>();

/** What a server's list says of a model. Cached, because a task asks at every turn. */
export async function listedModel(route: Route, model: string): Promise<Listed | undefined> {
  let known = lists.get(route.baseUrl);
  if (!known || known.until < Date.now()) {
    // If the server is down, the request that follows says so.
    known = { until: Date.now() + 60_000, models: listModels(route, 3000).catch(() => []) };
    lists.set(route.baseUrl, known);
  }
  const models = await known.models;
  // llama.cpp answers to any name with its one model.
  const servesOne = models.length === 1 && !route.provider?.hosts;
  return servesOne ? models[0] : models.find(({ id }) => id === model);
}

/** The models of the servers that users run themselves. */
export async function findLocalModels(
  settings: Addresses = {},
  connections: Connections = {},
): Promise<LocalModel[]> {
  const listed = process.env.UNPRIMED_LOCAL_SERVERS;
  const routes =
    listed === undefined
      ? PROVIDERS.filter(({ hosts }) => !hosts).map(({ id }) => routeTo(id, settings, connections))
      : (listed.match(/[^,\s]+/g) ?? []).map(async (baseUrl) => ({ baseUrl, keyHint: '' }));
  // Most of these ports are closed or serve something else.
  const found = routes.map((route) => route.then(modelsAt).catch(() => []));
  return (await Promise.all(found)).flat();
}

async function modelsAt(route: Route | undefined): Promise<LocalModel[]> {
  if (!route) return [];
  const { provider, baseUrl } = route;
  return (await listModels(route, 2000)).map(({ id }) => ({
    server: provider?.label ?? new URL(baseUrl).host,
    model: id,
    settings: { model: joinName(provider?.id ?? CUSTOM, id), ...(!provider && { baseUrl }) },
  }));
}

async function get(route: Route, path: string, ms: number): Promise<string> {
  const server = serverAt(route);
  const signal = AbortSignal.timeout(ms);
  try {
    const response = await send(server, `${server.url.href.replace(/\/$/, '')}/${path}`, signal);
    return await readBody(response);
  } catch (error) {
    throw signal.aborted ? silence(server, ms) : error;
  }
}

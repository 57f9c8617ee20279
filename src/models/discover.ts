import * as z from 'zod';
import { parseJson } from './calls';
import { silence, unreadable } from './errors';
import { send } from './http';
import { serverAt } from './server';

export interface LocalModel {
  /** As the user knows it, such as "Ollama". */
  server: string;
  baseUrl: string;
  model: string;
}

const USUAL_SERVERS = new Map([
  ['http://127.0.0.1:11434/v1', 'Ollama'],
  ['http://127.0.0.1:1234/v1', 'LM Studio'],
  ['http://127.0.0.1:8080/v1', 'llama.cpp'],
]);
const EMBEDDING = /embed|rerank|minilm|(^|[/_-])(bge|gte|e5)[-:]/i;

const Entries = z.array(z.object({ id: z.string() }));
// Ollama with no models lists `null`, and a few servers send the bare list.
const Listing = z.union([Entries, z.object({ data: Entries.nullable() }).transform((l) => l.data)]);

/** The names of the models that a server offers. Rejects with a `ModelError`. */
export function listModels(baseUrl: string, apiKey?: string): Promise<string[]> {
  return listWithin(15_000, baseUrl, apiKey);
}

/** The models on this machine that can hold a conversation. No key is sent. */
export async function findLocalModels(): Promise<LocalModel[]> {
  const listed = process.env.UNPRIMED_LOCAL_SERVERS?.match(/[^,\s]+/g) ?? [];
  const urls = 'UNPRIMED_LOCAL_SERVERS' in process.env ? listed : [...USUAL_SERVERS.keys()];
  const found = urls.map(async (baseUrl) => {
    // Most of these ports are closed or serve something else.
    const models = await listWithin(2000, baseUrl).catch(() => []);
    return models
      .filter((model) => !EMBEDDING.test(model))
      .map((model) => ({ server: nameOf(baseUrl), baseUrl, model }));
  });
  return (await Promise.all(found)).flat();
}

function nameOf(baseUrl: string): string {
  return USUAL_SERVERS.get(baseUrl) ?? new URL(baseUrl).host;
}

async function listWithin(ms: number, baseUrl: string, apiKey?: string): Promise<string[]> {
  const server = serverAt(baseUrl, apiKey, 'Check the key.');
  const signal = AbortSignal.timeout(ms);
  const url = `${server.url.href.replace(/\/$/, '')}/models`;
  try {
    const response = await send(server, url, signal);
    const listing = Listing.safeParse(parseJson(await response.text().catch(() => '')));
    if (!listing.success) throw unreadable(server, 'it is not a list of models');
    return (listing.data ?? []).map(({ id }) => id);
  } catch (error) {
    throw signal.aborted ? silence(server, ms) : error;
  }
}

import type { Reply } from '../ledger/messages';
import { messageOf } from '../support/errors';
import { askChat } from './chat';
import { type Extra, Failure, unreadable } from './errors';
import type { Model, ModelRequest } from './model';
import { askResponses } from './responses';
import { withRetries } from './retry';
import { serverAt } from './server';

export interface Endpoint {
  model: string;
  /** OpenAI's when absent. */
  baseUrl?: string;
  apiKey?: string;
  api?: 'responses' | 'chat';
  contextTokens?: number;
  /** The longest silence. */
  timeoutSeconds: number;
  /** The host's next step for a bad key, such as "Set OPENAI_API_KEY." */
  keyHint: string;
}

export const DEFAULT_OPENAI_MODEL = 'gpt-5.6-sol';

export const OPENAI_URL = 'https://api.openai.com/v1';
const DEFAULT_CONTEXT_TOKENS = 32_000;

/** The input that every model of a family takes. The first match counts. */
const OPENAI_WINDOWS: [RegExp, number][] = [
  [/^(gpt-5.*-chat|gpt-4o|gpt-4-turbo|o1-mini|o1-preview)/, 128_000],
  [/^gpt-5/, 272_000],
  [/^gpt-4\.1/, 1_000_000],
  [/^o[134]/, 200_000],
];

/** Sends and loads nothing until the first reply is asked for. */
export function connectModel(endpoint: Endpoint): Model {
  const { model } = endpoint;
  const server = serverAt(endpoint.baseUrl || OPENAI_URL, endpoint.apiKey, endpoint.keyHint);
  const { hostname, host, pathname } = server.url;
  const isOpenAi = /(^|\.)api\.openai\.com$/.test(hostname);
  const api = endpoint.api ?? (isOpenAi ? 'responses' : 'chat');
  const ask = api === 'responses' ? askResponses : askChat;
  const origin = `${api} ${host}${pathname.replace(/\/$/, '')} ${model}`;
  const known = isOpenAi ? OPENAI_WINDOWS.find(([family]) => family.test(model))?.[1] : undefined;
  let refused: ReadonlySet<Extra> = new Set();

  async function attempt(request: ModelRequest): Promise<Reply> {
    const silenceMs = request.patienceMs ?? endpoint.timeoutSeconds * 1000;
    const line = { server, signal: request.signal, silenceMs };
    const turn = { line, model, request, origin, refused };
    try {
      return await ask(turn);
    } catch (error) {
      if (!(error instanceof Failure)) throw unreadable(server, messageOf(error));
      const extra = error.remedy.refused;
      if (!extra || turn.refused.has(extra)) throw error;
      refused = new Set([...refused, extra]);
      return attempt(request);
    }
  }

  return {
    name: model,
    contextTokens: endpoint.contextTokens ?? known ?? DEFAULT_CONTEXT_TOKENS,
    reply: (request) => withRetries(request, () => attempt(request)),
  };
}

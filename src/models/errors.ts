// Every way that an exchange fails, as one line: the host, the cause and the next step.
import { errnoOf, messageOf } from '../support/errors';
import { isRecord, parseJson } from '../support/json';
import { oneLine } from '../support/text';
import { ModelError, type ModelErrorCode } from './model';
import type { Server } from './route';

/** A part of a request that can be left out or changed if the server refuses it. */
export type OptionalPart =
  | 'stream_options'
  | 'include'
  | 'cache_control'
  | 'echo'
  | 'effort'
  | 'thinking'
  /** A user's message that follows a tool's result or another user's message. */
  | 'role_order'
  /** Chat Completions itself, where the server wants Responses. */
  | 'chat';

interface Remedy {
  /** How many more attempts a failure of this kind is worth. */
  retries?: number;
  /** The pause that the server asked for. */
  waitMs?: number;
  refused?: OptionalPart;
  /** The server refused the request in words that we do not know. */
  unexplained?: boolean;
  /** The address or the model's name is wrong, whatever the request holds. */
  misaddressed?: boolean;
}

/** Carries no `cause`, because what the server said may hold the key. */
export class Failure extends ModelError {
  constructor(
    code: ModelErrorCode,
    /** The message without its next step. */
    readonly problem: string,
    nextStep: string,
    readonly remedy: Remedy = {},
  ) {
    super(code, `${problem} ${nextStep}`);
  }
}

export const LONGEST_WAIT_MS = 60_000;
const TRY_LATER = 'Try again later, or choose another model.';

const CONNECTION_LOST = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];
const BAD_KEY = /invalid.api.key|api.key.(not.valid|invalid)|incorrect api key/i;
const NO_CREDIT = /insufficient.(quota|balance|credits)|credit balance/i;
export const RATE_LIMIT = /rate.?limit|too many requests|resource.exhausted|per min(ute)?\b/i;
/** Every server has words of its own, so this matches their shape: a size, and too much of it. */
const OVERFLOW = new RegExp(
  [
    'context.(window|length|size|limit)|token count|request.too.large|too many (\\w+ )?tokens',
    '(input|prompt|sequence).length|max.(model|seq).len|reduce the (length|size)',
    '(input|prompt|messages?|conversation|request|payload|tokens)\\b[^.]{0,60}(too (long|large|big)|longer than|must be <=)',
    '(input|prompt|conversation|tokens)\\b[^.]{0,60}\\bexceed|exceed[^.]{0,60}\\b(tokens?|context)\\b',
  ].join('|'),
  'i',
);
/** A limit on the reply, which a shorter request would not meet either. */
const OUTPUT_LIMIT = /^(?!.*\b(context|input|prompt)).*max.(completion.|output.)?tokens/is;
const TOO_SLOW = /timed?.?out|deadline|\b(took|taking)\b/i;
const MODERATED = /moderat|flagged|guardrail|firewall/i;
const INVALID = /invalid.(request|prompt)|content.(filter|policy)/i;
const OPTIONAL_PARTS: [OptionalPart, RegExp][] = [
  ['chat', /\/responses\b|responses (api|endpoint)/i],
  ['stream_options', /stream_options|include_usage/],
  ['include', /"param": ?"include|encrypted content is not supported/i],
  ['cache_control', /cache_control/],
  ['effort', /effort|output_config|"param": ?"reasoning"/i],
  ['thinking', /adaptive/i],
  [
    'echo',
    /invalid_encrypted_content|invalid .?signature|reasoning.*(unsupported|not permitted|extra_forbidden)/i,
  ],
  ['role_order', /\broles?\b|alternat|consecutive|\buser\b.*\btool|\btool\b.*\buser\b/i],
];

export function isOverflow(words: string): boolean {
  return OVERFLOW.test(words) && !OUTPUT_LIMIT.test(words) && !TOO_SLOW.test(words);
}

/** The server answered with an error. Servers disagree on statuses, so its words count too. */
export function refusal(
  server: Server,
  body: string,
  status?: number,
  headerWaitMs?: number,
): Failure {
  const waitMs = headerWaitMs ?? waitIn(body);
  const words = quote(server, wordsIn(parseJson(body)) ?? body);
  const fail = (code: ModelErrorCode, what: string, next: string, remedy?: Remedy): Failure => {
    const problem = `${server.url.host} ${what}${status ? ` (HTTP ${status})` : ''}${words}.`;
    return new Failure(code, problem, next, remedy);
  };
  const retryable = (code: ModelErrorCode, what: string, retries: number): Failure =>
    waitMs !== undefined && waitMs > LONGEST_WAIT_MS
      ? fail(code, what, `Try again in ${Math.ceil(waitMs / 60_000)} minutes.`)
      : fail(code, what, TRY_LATER, { retries, waitMs });

  if (status && status < 400)
    return fail('model-failed', 'points elsewhere', 'Check the base URL.', { misaddressed: true });
  if (status === 402 || NO_CREDIT.test(body)) {
    return fail('model-quota', 'says the account has no credit', 'Add some, or use another key.');
  }
  if (/anthropic-workspace-id/i.test(body)) {
    const next =
      "Put the workspace's id in ANTHROPIC_WORKSPACE_ID or the anthropicWorkspace setting.";
    return fail('model-auth', 'wants a workspace for this key', next);
  }
  if (status === 401 || (status === 403 && !MODERATED.test(body)) || BAD_KEY.test(body)) {
    return fail('model-auth', server.apiKey ? 'refused the key' : 'wants a key', server.keyHint);
  }
  if (status === 429 || (!status && RATE_LIMIT.test(body))) {
    // A request that is over the limit by itself will be over it after any wait.
    if (!/request too large/i.test(body))
      return retryable('model-quota', 'is limiting requests', 5);
  }
  if (status === 413 || isOverflow(body)) {
    const next = "Set the context tokens to the model's real window, or choose a larger model.";
    return fail('model-overflow', 'says the request is too long', next);
  }
  const refused = OPTIONAL_PARTS.find(([, sign]) => sign.test(body))?.[0];
  if (refused === 'chat' && server.api === 'chat') {
    const next = 'Name the model with no prefix, and set the API to responses.';
    return fail('model-failed', 'wants the Responses API', next, { refused });
  }
  if (status === 404 || status === 405) {
    const next = "Check the model's name and the base URL, which usually ends in /v1.";
    return fail('model-failed', 'has no such model or address', next, { misaddressed: true });
  }
  if (status ? status >= 500 || status === 408 || status === 409 : !INVALID.test(body)) {
    return retryable('model-failed', 'failed', 4);
  }
  const next = /enable-auto-tool-choice/.test(body)
    ? 'Restart the server with --enable-auto-tool-choice and --tool-call-parser.'
    : 'Check that the model exists and can call tools.';
  return fail('model-failed', 'refused the request', next, { refused, unexplained: true });
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The pause that an error's words ask for, as in "try again in 1m12.5s" or Gemini's `retryDelay`. */
export function waitIn(words: string): number | undefined {
  const [, duration = ''] =
    /(?:(?:again|retry) (?:in|after)|"retryDelay":)\s*"?((?:[\d.]+ ?[a-z]+ ?)+)/i.exec(words) ?? [];
  const parts = [...duration.replace(/milli/g, 'ms').matchAll(/([\d.]+) ?(ms|s|m|h)/g)];
  const ms = parts.reduce((sum, [, n, unit = '']) => sum + Number(n) * (UNIT_MS[unit] ?? 0), 0);
  return parts.length > 0 && ms >= 0 ? Math.ceil(ms) : undefined;
}

/** Smaller than the window of any server that can do an agent's work. */
const SURELY_FITS = 8000;

/** Whether a shorter request might succeed: it overflowed, or was large and refused in unknown words. */
export function mayBeTooLong(error: ModelError, tokens: number): boolean {
  if (error.code === 'model-overflow') return true;
  return error instanceof Failure && Boolean(error.remedy.unexplained) && tokens > SURELY_FITS;
}

/**
 * How many runs in a row may end with this failure before the conversation is taken to be its cause.
 * A fault that may pass gets more, since a flush costs the conversation.
 */
export function failuresTolerated(error: ModelError): number {
  const { retries, misaddressed }: Remedy = error instanceof Failure ? error.remedy : {};
  if (misaddressed || !['model-failed', 'model-timeout'].includes(error.code)) return Infinity;
  return retries ? 2 : 1;
}

/** An error inside a 200, which often names the status that it stands for. */
export function refusalWithin(server: Server, error: unknown): Failure {
  const code = isRecord(error) ? Number(error.code) : NaN;
  return refusal(server, JSON.stringify(error ?? ''), code >= 400 && code < 600 ? code : undefined);
}

export function unreachable(server: Server, error: unknown): Failure {
  const code = errnoOf(error) ?? '';
  if (CONNECTION_LOST.includes(code)) return broken(server);
  const timedOut = code.endsWith('_TIMEOUT') || code === 'ETIMEDOUT';
  // undici's own codes say little, and it gives a proxy's status only in its message.
  const said = code && !code.startsWith('UND_ERR') ? code : messageOf(error);
  const status = /^Proxy .*\((\d{3})\)/.exec(said)?.[1];
  const why = quote(server, timedOut ? 'ETIMEDOUT' : status ? `it answered HTTP ${status}` : said);
  const through = server.proxy ? ` through the proxy ${server.proxy.host}` : '';
  return new Failure(
    'model-unreachable',
    `Cannot reach ${server.url.host}${through}${why}.`,
    /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(said)
      ? 'If you trust its certificate, name the file in NODE_EXTRA_CA_CERTS.'
      : server.proxy
        ? "Check the proxy's address and password, or add the host to NO_PROXY."
        : 'Check that the server is running and that the base URL is right.',
    { retries: timedOut ? 0 : 2 },
  );
}

export function silence({ url }: Server, ms: number): Failure {
  const problem = `${url.host} sent nothing for ${ms / 1000} s.`;
  return new Failure('model-timeout', problem, 'Try again, or raise the model timeout.', {
    retries: 1,
  });
}

export function broken({ url }: Server): Failure {
  return new Failure('model-failed', `${url.host} broke off its reply.`, TRY_LATER, { retries: 3 });
}

export function unreadable(server: Server, what: string): Failure {
  const problem = `${server.url.host} sent a reply that cannot be read${quote(server, what)}.`;
  return new Failure('model-failed', problem, 'Check the base URL, which usually ends in /v1.');
}

export function filtered({ url }: Server): Failure {
  const problem = `The content filter of ${url.host} stopped the reply.`;
  return new Failure('model-failed', problem, 'Reword the task, or choose another model.');
}

export function truncated({ url }: Server, read: number, sent: number): Failure {
  return new Failure(
    'model-overflow',
    `${url.host} read only ${read} of about ${sent} tokens.`,
    "Raise the server's window (for Ollama, set OLLAMA_CONTEXT_LENGTH=32768 and restart it).",
  );
}

export function unsendableKey({ url, keyHint }: Server): Failure {
  return new Failure('model-auth', `The key for ${url.host} has a stray character.`, keyHint);
}

/** The most specific message in an error body, which may be nested, flat, a list or wrapped JSON. */
function wordsIn(value: unknown): string | undefined {
  if (typeof value === 'string') return wordsIn(parseJson(value)) ?? (value || undefined);
  if (typeof value !== 'object' || value === null) return undefined;
  const fields = new Map<string, unknown>(Object.entries(value));
  return ['0', 'metadata', 'raw', 'message', 'error', 'detail']
    .map((name) => wordsIn(fields.get(name)))
    .find(Boolean);
}

/** The server's words, to follow a message's own: short, on one line and without the key. */
function quote({ apiKey }: Server, words: string): string {
  // A stand-in such as "x" is no secret, and hiding it would garble every word.
  const spellings = apiKey && apiKey.length > 3 ? [apiKey, encodeURIComponent(apiKey)] : [];
  const safe = spellings.reduce((text, key) => text.replaceAll(key, '[key]'), words);
  const plain = /^\s*</.test(safe) ? safe.replace(/<[^<>]*>/g, ' ') : safe;
  const line = oneLine(plain.replace(/\p{Cc}/gu, ' '), 300).replace(/\.$/, '');
  return line && `: ${line}`;
}

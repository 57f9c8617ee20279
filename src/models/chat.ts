// Chat Completions, as the many servers that imitate it really speak it. Chunks are put together
// here because the SDK's own helper drops calls that have no index, and most of the reasoning.
import type * as Api from 'openai/resources/chat/completions';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Reply, ToolCall, Usage } from '../ledger/messages';
import { isRecord, parseJson } from '../support/json';
import { estimateTokens } from '../support/text';
import { echoFor, sentText, type Attempt, usageOf } from './attempt';
import { replayableArguments, withUniqueIds } from './calls';
import { broken, filtered, truncated } from './errors';
import { streamEvents } from './http';
import { dataUrl, type Message } from './model';
import { hideThinking, readPrinted } from './printed';

interface Reasoning {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: Detail[];
  extra_content?: unknown;
}

interface Detail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta extends Reasoning {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[];
}

interface Counts extends CompletionUsage {
  prompt_cache_hit_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
}

interface Draft {
  text: string;
  calls: (ToolCall & Pick<CallDelta, 'index' | 'extra_content'>)[];
  reasoning: Reasoning;
  finish?: string;
  usage?: Usage;
  fromOllama?: boolean;
  /** The stream ended with `[DONE]`. */
  done?: boolean;
}

interface EchoData {
  message: Reasoning;
  /** By call id. */
  extras: Record<string, unknown>;
}

const BROKEN = ['error', 'insufficient_system_resource'];

export async function askChat(attempt: Attempt): Promise<Reply> {
  const { server } = attempt;
  const draft = await receive(attempt);
  if (draft.finish === 'content_filter') throw filtered(server);
  if (!isWhole(draft)) throw broken(server);
  requireWholePromptRead(attempt, draft);

  const cut = draft.finish === 'length';
  const { reasoning } = draft;
  const thought = reasoning.reasoning_content ?? reasoning.reasoning ?? '';
  const recoverable = cut || draft.calls.length > 0 ? [] : attempt.request.tools;
  const printed = readPrinted(draft.text, thought, recoverable);
  const calls = withUniqueIds([...draft.calls, ...printed.calls]);

  // The details say all that the plain text does.
  if (reasoning.reasoning_details) delete reasoning.reasoning;
  const data: EchoData = { message: reasoning, extras: {} };
  for (const [position, { id }] of calls.entries()) {
    const extra = draft.calls[position]?.extra_content;
    if (extra) data.extras[id] = extra;
  }
  const hasEcho = Object.keys({ ...data.message, ...data.extras }).length > 0;
  return {
    text: printed.text,
    calls,
    cut: cut || undefined,
    usage: draft.usage,
    echo: hasEcho ? { origin: attempt.origin, data } : undefined,
  };
}

/** Some servers give no reason for finishing, so `[DONE]` counts after a reply that looks whole. */
function isWhole({ finish, done, usage, text, calls }: Draft): boolean {
  if (finish) return !BROKEN.includes(finish);
  if (!done) return false;
  if (usage) return true;
  if (calls.length === 0) return text !== '';
  return calls.every((call) => isRecord(parseJson(call.arguments)));
}

/** For chat templates that let the user speak only after the assistant, as Mistral's do. */
export function alternating(messages: readonly Message[]): Message[] {
  return messages.flatMap((message, position): Message[] => {
    const previous = messages[position - 1]?.role ?? 'assistant';
    return message.role === 'user' && previous !== 'assistant'
      ? [{ role: 'assistant', text: '', calls: [] }, message]
      : [message];
  });
}

function bodyOf(attempt: Attempt): Api.ChatCompletionCreateParamsStreaming {
  const { effort, request, refused } = attempt;
  const { system, tools } = request;
  const messages = refused.has('role_order') ? alternating(request.messages) : request.messages;
  const { provider } = attempt.server;
  const mustAsk = provider?.cachesOnRequest?.test(attempt.model);
  return {
    model: attempt.model,
    stream: true,
    ...(!refused.has('stream_options') && { stream_options: { include_usage: true } }),
    ...(mustAsk && !refused.has('cache_control') && { cache_control: { type: 'ephemeral' } }),
    ...(effort &&
      (provider?.id === 'openrouter' ? { reasoning: { effort } } : { reasoning_effort: effort })),
    ...(provider?.reportsProgress && { return_progress: true }),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    messages: [
      { role: 'system', content: system },
      ...messages.map((each) => paramOf(attempt, each)),
    ],
  };
}

function paramOf(attempt: Attempt, message: Message): Api.ChatCompletionMessageParam {
  if (message.role === 'user') {
    const { text, images } = message;
    const parts = images?.map((image) => ({
      type: 'image_url' as const,
      image_url: { url: dataUrl(image) },
    }));
    return { role: 'user', content: parts ? [...parts, { type: 'text', text }] : text };
  }
  if (message.role === 'tool') {
    return { role: 'tool', tool_call_id: message.call, content: message.text };
  }
  const echoed = echoFor(attempt, message.echo) as EchoData | undefined;
  const { extra_content, ...standIn } = attempt.server.provider?.standIn ?? {};
  const calls = message.calls.map((call, position) => ({
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: replayableArguments(call) },
    extra_content: echoed?.extras[call.id] ?? (position === 0 ? extra_content : undefined),
  }));
  // Servers refuse both an empty list of calls and a message that holds nothing.
  return calls.length > 0
    ? {
        role: 'assistant',
        content: message.text,
        tool_calls: calls,
        ...standIn,
        ...echoed?.message,
      }
    : { role: 'assistant', content: message.text || '(no reply)', ...echoed?.message };
}

async function receive(attempt: Attempt): Promise<Draft> {
  const body = bodyOf(attempt);
  const draft: Draft = { text: '', calls: [], reasoning: {} };
  const show = hideThinking((text) => attempt.request.onText?.(text));
  const stream = streamEvents(
    attempt,
    (client, options) => client.chat.completions.create(body, options),
    () => (draft.done = true),
  );
  for await (const { choices, usage, system_fingerprint } of stream) {
    const choice = choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    const text = Array.isArray(delta.content)
      ? delta.content.map((part) => part.text ?? '').join('')
      : delta.content || delta.refusal || '';
    draft.text += text;
    show(text);
    for (const call of delta.tool_calls ?? []) addCall(draft.calls, call);
    addReasoning(draft.reasoning, delta);
    draft.finish = choice?.finish_reason || draft.finish;
    draft.fromOllama ||= system_fingerprint === 'fp_ollama';
    if (!usage) continue;
    draft.usage = usageIn(attempt, usage);
    if (draft.finish && !choice) break;
  }
  return draft;
}

function usageIn({ server }: Attempt, counts: Counts): Usage | undefined {
  const { prompt_tokens: input, completion_tokens, total_tokens, cost, is_byok } = counts;
  // With the user's own key, OpenRouter charges a fee and the model's maker charges the rest.
  const upstream = is_byok ? counts.cost_details?.upstream_inference_cost : 0;
  const isPriced = server.provider?.reportsCost && typeof cost === 'number';
  return usageOf({
    input,
    // Gemini counts its thinking only in the total.
    output: total_tokens > input + completion_tokens ? total_tokens - input : completion_tokens,
    cached: counts.prompt_tokens_details?.cached_tokens ?? counts.prompt_cache_hit_tokens,
    written: counts.prompt_tokens_details?.cache_write_tokens,
    cost: isPriced && typeof upstream === 'number' ? cost + upstream : undefined,
  });
}

function addCall(calls: Draft['calls'], delta: CallDelta): void {
  const name = delta.function?.name ?? '';
  const piece = delta.function?.arguments ?? '';
  const index = delta.index ?? undefined;
  let call = calls.findLast((each) =>
    index === undefined ? !delta.id || each.id === delta.id : each.index === index,
  );
  if (!call || startsAnother(call, delta)) {
    call = { index, id: '', name: '', arguments: '' };
    calls.push(call);
  }
  call.id ||= delta.id ?? '';
  call.name ||= name;
  call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
  call.extra_content ??= delta.extra_content;
}

/**
 * Some servers give all calls one index, or none, so a name starts the next call. Others repeat the
 * name, even under a new id, with each piece of the same call's arguments.
 */
function startsAnother(call: ToolCall, { id, function: next }: CallDelta): boolean {
  if (!call.name || !next?.name) return false;
  if (next.name !== call.name) return true;
  return Boolean(next.arguments || (id && id !== call.id)) && isRecord(parseJson(call.arguments));
}

function addReasoning(reasoning: Reasoning, delta: Delta): void {
  for (const field of ['reasoning', 'reasoning_content'] as const) {
    const piece = delta[field];
    if (typeof piece === 'string') reasoning[field] = (reasoning[field] ?? '') + piece;
  }
  if (delta.extra_content) reasoning.extra_content = delta.extra_content;
  for (const detail of delta.reasoning_details ?? []) {
    const details = (reasoning.reasoning_details ??= []);
    const last = details.at(-1);
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    // A signature covers a block's whole text, so the block's pieces go back as one.
    if (last?.[field] !== undefined && last.type === detail.type && last.index === detail.index) {
      const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
      Object.assign(last, given, { [field]: last[field] + (detail[field] ?? '') });
    } else {
      details.push(detail);
    }
  }
}

const DEFAULT_WINDOWS = [2048, 4096];

/** Ollama drops what does not fit its window and answers as if it had read everything. */
function requireWholePromptRead({ server, request }: Attempt, { usage, fromOllama }: Draft): void {
  const read = usage?.inputTokens;
  if (!read || !(fromOllama || DEFAULT_WINDOWS.includes(read))) return;
  const sent = estimateTokens(sentText(request));
  // The estimate errs high, so only a wide gap is evidence.
  if (sent > 4096 && read < sent / 2) throw truncated(server, read, sent);
}

// Anthropic's Messages API. Its imitation of Chat Completions cannot cache a prompt.
import type { Reply, ToolCall } from '../ledger/messages';
import { parseJson } from '../support/json';
import { echoFor, type Attempt, usageOf } from './attempt';
import { replayableArguments, withUniqueIds } from './calls';
import { broken, filtered } from './errors';
import { streamEvents } from './http';
import type { Message } from './model';

/** The API demands a limit. Every model since Claude 4 allows this one. */
const OUTPUT_LIMIT = 32_000;
/** Thinking counts as output, and every model that takes an effort allows this much. */
const OUTPUT_LIMIT_WITH_EFFORT = 64_000;
const CACHE = { type: 'ephemeral' };

interface Block {
  type: string;
  id?: string;
  name?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  partial_json?: string;
}

type Counts = Partial<
  Record<`${'input' | 'output' | 'cache_read_input' | 'cache_creation_input'}_tokens`, number>
>;

interface StreamEvent {
  type: string;
  index?: number;
  message?: { usage?: Counts };
  content_block?: Block;
  delta?: Omit<Block, 'type'> & { stop_reason?: string };
  usage?: Counts;
}

export async function askMessages(attempt: Attempt): Promise<Reply> {
  const { server } = attempt;
  const body = bodyOf(attempt);
  const blocks = new Map<number | undefined, Block>();
  let counts: Counts = {};
  let stop: string | undefined;

  const stream = streamEvents(attempt, (client, options) =>
    client.post<AsyncIterable<StreamEvent>>('/messages', { ...options, body, stream: true }),
  );
  for await (const { type, index, message, content_block, delta, usage } of stream) {
    if (content_block) blocks.set(index, content_block);
    const block = blocks.get(index);
    for (const field of ['text', 'thinking', 'signature', 'partial_json'] as const) {
      if (block && delta?.[field]) block[field] = (block[field] ?? '') + delta[field];
    }
    if (delta?.text) attempt.request.onText?.(delta.text);
    const given = Object.entries(message?.usage ?? usage ?? {}).filter(([, n]) => n !== null);
    counts = { ...counts, ...Object.fromEntries(given) };
    stop = delta?.stop_reason ?? stop;
    if (type !== 'message_stop') continue;
    if (stop === 'refusal') throw filtered(server);
    const cut = stop === 'max_tokens' || stop === 'model_context_window_exceeded';
    return replyOf(attempt, [...blocks.values()], counts, cut);
  }
  throw broken(server);
}

function bodyOf(attempt: Attempt): object {
  const { system, tools, messages } = attempt.request;
  return {
    model: attempt.model,
    stream: true,
    max_tokens: attempt.effort ? OUTPUT_LIMIT_WITH_EFFORT : OUTPUT_LIMIT,
    ...effortOf(attempt),
    ...(!attempt.refused.has('cache_control') && { cache_control: CACHE }),
    system,
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    // The server joins neighbours of one role, such as the results of several calls.
    messages: messages.map((message) => paramOf(attempt, message)),
  };
}

/** This API has no level below `low`, and some of its models think only when asked to. */
function effortOf({ effort, refused }: Attempt): object {
  if (!effort) return {};
  if (effort === 'none' || effort === 'minimal') return { output_config: { effort: 'low' } };
  const thinking = refused.has('thinking') ? undefined : { type: 'adaptive' };
  return { output_config: { effort }, thinking };
}

function paramOf(attempt: Attempt, message: Message): object {
  if (message.role === 'user') {
    const { text, images } = message;
    const parts = images?.map(({ mediaType, base64 }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data: base64 },
    }));
    return { role: 'user', content: parts ? [...parts, { type: 'text', text }] : text };
  }
  if (message.role === 'tool') {
    const result = { type: 'tool_result', tool_use_id: idOf(message.call), content: message.text };
    return { role: 'user', content: [result] };
  }
  const calls = message.calls.map(callBlock);
  const echoed = echoFor(attempt, message.echo) as Block[] | undefined;
  const content = echoed?.map((block) => (block.type === 'tool_use' ? calls.shift() : block)) ?? [
    ...(message.text.trim() ? [{ type: 'text', text: message.text }] : []),
    ...calls,
  ];
  return { role: 'assistant', content: content.length > 0 ? content : '(no reply)' };
}

function callBlock(call: ToolCall): object {
  const input = parseJson(replayableArguments(call));
  return { type: 'tool_use', id: idOf(call.id), name: call.name, input };
}

/** An id from another provider may hold characters that this one refuses. */
function idOf(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}

function replyOf({ origin }: Attempt, blocks: Block[], counts: Counts, cut: boolean): Reply {
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id = '', name = '', partial_json = '{}' }) => ({ id, name, arguments: partial_json }));
  // Signed thinking goes back in its place. The reply already holds each call's arguments.
  const data = blocks
    .filter(({ type, text }) => type !== 'text' || text?.trim())
    .map((block) => (block.type === 'tool_use' ? { type: block.type } : block));
  const thinks = (block: Block): boolean => block.type.endsWith('thinking');
  const { cache_read_input_tokens: cached, cache_creation_input_tokens: written } = counts;
  // This API counts the cached input apart from the rest.
  const input = (counts.input_tokens ?? NaN) + (cached ?? 0) + (written ?? 0);
  return {
    text: blocks.map(({ text = '' }) => text).join(''),
    calls: withUniqueIds(calls),
    cut: cut || undefined,
    usage: usageOf({ input, output: counts.output_tokens, cached, written }),
    echo: !cut && data.some(thinks) && !data.every(thinks) ? { origin, data } : undefined,
  };
}

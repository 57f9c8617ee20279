// OpenAI's Responses API, used without server-side state: every request carries the whole context.
import type * as Api from 'openai/resources/responses/responses';
import type { Reply, ToolCall } from '../ledger/messages';
import { echoFor, type Attempt, usageOf } from './attempt';
import { replayableArguments, withUniqueIds } from './calls';
import { broken, filtered, refusalWithin } from './errors';
import { streamEvents } from './http';
import { dataUrl, type Message } from './model';

type Item = Api.ResponseReasoningItem | Api.ResponseOutputMessage | Api.ResponseFunctionToolCall;

export async function askResponses(attempt: Attempt): Promise<Reply> {
  const { server } = attempt;
  const body = bodyOf(attempt);
  const done: Api.ResponseOutputItem[] = [];
  const stream = streamEvents(attempt, (client, options) => client.responses.create(body, options));
  for await (const event of stream) {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        attempt.request.onText?.(event.delta);
        break;
      case 'response.output_item.done':
        done.push(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete': {
        const { output, usage, incomplete_details } = event.response;
        if (incomplete_details?.reason === 'content_filter') throw filtered(server);
        // Some gateways stream the items and leave the final list empty.
        const items = output?.length ? output : done;
        return replyOf(attempt, items, usage, event.type === 'response.incomplete');
      }
      case 'response.failed':
        throw refusalWithin(server, event.response.error);
      case 'error':
        throw refusalWithin(server, event);
      default:
        break;
    }
  }
  throw broken(server);
}

function bodyOf(attempt: Attempt): Api.ResponseCreateParamsStreaming {
  const { system, tools, messages } = attempt.request;
  return {
    model: attempt.model,
    stream: true,
    store: false,
    ...(!attempt.refused.has('include') && { include: ['reasoning.encrypted_content'] }),
    ...(attempt.effort && { reasoning: { effort: attempt.effort } }),
    instructions: system,
    // This API is strict unless told otherwise, which would make optional arguments required.
    tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
    input: messages.flatMap((message) => inputOf(attempt, message)),
  };
}

function inputOf(attempt: Attempt, message: Message): Api.ResponseInputItem[] {
  if (message.role === 'user') {
    const { text, images } = message;
    const parts = images?.map(
      (image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }) as const,
    );
    return [{ role: 'user', content: parts ? [...parts, { type: 'input_text', text }] : text }];
  }
  if (message.role === 'tool') {
    return [{ type: 'function_call_output', call_id: message.call, output: message.text }];
  }
  const calls = message.calls.map(callItem);
  const echoed = echoFor(attempt, message.echo) as Item[] | undefined;
  if (echoed?.filter((item) => item.type === 'function_call').length === calls.length) {
    return echoed.map((item) =>
      item.type === 'function_call' ? { ...item, ...calls.shift() } : item,
    );
  }
  return message.text ? [{ role: 'assistant', content: message.text }, ...calls] : calls;
}

function callItem(call: ToolCall): Api.ResponseFunctionToolCall {
  const { id, name } = call;
  return { type: 'function_call', call_id: id, name, arguments: replayableArguments(call) };
}

function replyOf(
  { origin }: Attempt,
  output: Api.ResponseOutputItem[],
  usage: Api.ResponseUsage | undefined,
  cut: boolean,
): Reply {
  const text = output
    .filter((item) => item.type === 'message')
    .map(({ content }) => content.map((p) => (p.type === 'refusal' ? p.refusal : p.text)).join(''))
    .join('\n\n');
  const calls = output
    .filter((item) => item.type === 'function_call')
    .map((item) => ({ id: item.call_id, name: item.name ?? '', arguments: item.arguments ?? '' }));
  // The reply already holds each call's arguments, which can be whole files.
  const data = output.map((item) =>
    item.type === 'function_call' ? { ...item, arguments: '' } : item,
  );
  return {
    text,
    calls: withUniqueIds(calls),
    cut: cut || undefined,
    usage: usageOf({
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      cached: usage?.input_tokens_details?.cached_tokens,
      written: usage?.input_tokens_details?.cache_write_tokens,
    }),
    echo: !cut && isWorthEchoing(output) ? { origin, data } : undefined,
  };
}

/** The server refuses reasoning that it would have to look up, or that nothing follows. */
function isWorthEchoing(output: Api.ResponseOutputItem[]): boolean {
  return (
    output.some((item) => item.type === 'reasoning' || (item.type === 'message' && item.phase)) &&
    output.every((item) => item.type !== 'reasoning' || item.encrypted_content) &&
    output.at(-1)?.type !== 'reasoning'
  );
}

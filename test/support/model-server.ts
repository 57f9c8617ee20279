// A scripted stand-in for a model, behind a real OpenAI-compatible HTTP server on loopback.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface SeenRequest {
  /** `executor`, `reviewer`, `tester`, `flush`, or else the name of the first tool offered. */
  role: string;
  api: 'chat' | 'responses';
  headers: IncomingHttpHeaders;
  /** The client's, which tells one connection from another. */
  port?: number;
  body: any;
  raw: string;
  system: string;
  /** The same for both APIs: no system message, and tool results under the role `tool`. */
  messages: { role: string; text: string }[];
  /** All that the model could read, call arguments included, without JSON escapes. */
  text: string;
  last: string;
  tools: string[];
}

export interface Answer {
  text?: string;
  calls?: { name: string; arguments: object | string }[];
  /** Counted from the text when absent. `null` sends none. */
  usage?: { inputTokens: number; outputTokens: number; cachedTokens?: number } | null;
  cut?: boolean;
}

export type ScriptedReply =
  | Answer
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { hang: true }
  | { raw: (response: ServerResponse) => void };

type Responder = (request: SeenRequest) => ScriptedReply | Promise<ScriptedReply>;
export type Step = ScriptedReply | Responder;
/** By role: steps to play in order, or one function for every request. */
export type Script = Record<string, Step[] | Responder | undefined>;

export interface ModelServer {
  /** Ends in `/v1`. */
  url: string;
  /** Without the tester's, unless the script has a tester. Every review of code asks for one. */
  requests: SeenRequest[];
  requestsOf(role: string): SeenRequest[];
  /** The first request that matches, whether it has come yet or not. */
  waitFor(predicate: (request: SeenRequest) => boolean): Promise<SeenRequest>;
  close(): Promise<void>;
}

export function call(name: string, args: object | string, text?: string): Answer {
  return { text, calls: [{ name, arguments: args }] };
}

export async function startModelServer(
  script: Script,
  { apiKey, models = [{ id: 'scripted' }] }: { apiKey?: string; models?: object[] } = {},
): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const unscriptedTesters: SeenRequest[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const played = new Map<string, number>();

  async function play(request: SeenRequest): Promise<ScriptedReply> {
    const steps = script[request.role];
    const turn = played.get(request.role) ?? 0;
    played.set(request.role, turn + 1);
    const step = Array.isArray(steps) ? steps[turn] : steps;
    if (!step) return refusal(400, `The script has no step ${turn + 1} for ${request.role}.`);
    return typeof step === 'function' ? step(request) : step;
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await readText(incoming);
    // Azure's paths start with /openai.
    const route = `${incoming.method} ${incoming.url?.replace(/^\/openai/, '')}`;
    const api = ROUTES[route];
    const request = api && see(api, incoming, raw);
    if (request) {
      (request.role === 'tester' && !script.tester ? unscriptedTesters : requests).push(request);
      arrivals.emit('request');
    }
    if (apiKey && incoming.headers.authorization !== `Bearer ${apiKey}`) {
      return sendJson(response, refusal(401, 'Incorrect API key provided.'));
    }
    if (route.split('?')[0] === 'GET /v1/models') {
      return sendJson(response, { status: 200, body: { object: 'list', data: models } });
    }
    if (!request) return sendJson(response, refusal(404, `No route for ${route}.`));

    const serial = requests.length;
    const reply = await play(request);
    if ('hang' in reply) return;
    if ('raw' in reply) return reply.raw(response);
    if ('status' in reply) return sendJson(response, reply);
    const events = api === 'chat' ? chatChunks : responseEvents;
    sendEvents(response, events(complete(reply, request, serial)));
    response.end(api === 'chat' ? 'data: [DONE]\n\n' : '');
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, refusal(400, `The script threw: ${error}`));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    requestsOf: (role) =>
      [...requests, ...unscriptedTesters].filter((request) => request.role === role),
    async waitFor(predicate) {
      for (;;) {
        const found = requests.find(predicate);
        if (found) return found;
        await once(arrivals, 'request');
      }
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Writes server-sent events and leaves the response open. */
export function sendEvents(response: ServerResponse, events: Iterable<any>): void {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    response.write(
      `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
  }
}

const ROUTES: Record<string, SeenRequest['api'] | undefined> = {
  'POST /v1/chat/completions': 'chat',
  'POST /v1/responses': 'responses',
};
const ROLES = { finish: 'executor', report: 'reviewer', conclude: 'tester', record: 'flush' };

type Status = Extract<ScriptedReply, { status: number }>;

function refusal(status: number, message: string): Status {
  return { status, body: { error: { message } } };
}

function sendJson(response: ServerResponse, { status, body = '', headers }: Status): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

function see(
  api: SeenRequest['api'],
  { headers, socket }: IncomingMessage,
  raw: string,
): SeenRequest {
  const body = JSON.parse(raw);
  const tools: string[] = (body.tools ?? []).map((tool: any) => (tool.function ?? tool).name);
  const messages: SeenRequest['messages'] = [];
  const callArguments: string[] = [];
  let system = body.instructions ?? '';
  for (const item of body.messages ?? body.input) {
    if (item.role === 'system') system = textOf(item.content);
    else if (item.role) messages.push({ role: item.role, text: textOf(item.content) });
    else if (item.type === 'function_call_output')
      messages.push({ role: 'tool', text: textOf(item.output) });
    else if (item.type === 'function_call') {
      if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', text: '' });
      callArguments.push(item.arguments);
    }
    for (const made of item.tool_calls ?? []) callArguments.push(made.function.arguments);
  }
  const texts = messages.map((message) => message.text);
  const text = [system, ...texts, ...callArguments.flatMap((json) => leaves(JSON.parse(json)))];
  const last = texts.at(-1) ?? '';
  const byTool = Object.entries(ROLES).find(([tool]) => tools.includes(tool))?.[1];
  const role = last.startsWith('[flush]') ? 'flush' : (byTool ?? tools[0] ?? '');
  return {
    role,
    api,
    headers,
    port: socket.remotePort,
    body,
    raw,
    system,
    messages,
    text: text.join('\n'),
    last,
    tools,
  };
}

function textOf(content: any): string {
  return Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '');
}

function leaves(value: unknown): string[] {
  return value instanceof Object ? Object.values(value).flatMap(leaves) : [String(value)];
}

function complete(
  { text = '', calls = [], usage, cut }: Answer,
  seen: SeenRequest,
  serial: number,
) {
  const made = calls.map(({ name, arguments: args }, index) => ({
    id: `call_${serial}_${index}`,
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const counted: Answer['usage'] = {
    inputTokens: Math.ceil(seen.raw.length / 4),
    outputTokens: Math.ceil((text + JSON.stringify(made)).length / 4),
  };
  return { text, calls: made, cut, usage: usage === undefined ? counted : usage };
}

/** A few characters at a time, but never more than 50 pieces. */
function* pieces(text: string): Generator<string> {
  const size = Math.max(8, Math.ceil(text.length / 50));
  for (let start = 0; start < text.length; start += size) yield text.slice(start, start + size);
}

function* chatChunks({ text, calls, usage, cut }: ReturnType<typeof complete>) {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason }],
  });
  yield chunk({ role: 'assistant' });
  for (const content of pieces(text)) yield chunk({ content });
  for (const [index, { id, name, arguments: args }] of calls.entries()) {
    yield chunk({
      tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }],
    });
    for (const piece of pieces(args)) {
      yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
  }
  yield chunk({}, cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop');
  if (!usage) return;
  yield {
    choices: [],
    usage: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      prompt_tokens_details: { cached_tokens: usage.cachedTokens },
    },
  };
}

function* responseEvents({ text, calls, usage, cut }: ReturnType<typeof complete>) {
  const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
  const output: any[] = [
    ...(text ? [message] : []),
    ...calls.map(({ id, ...rest }) => ({ type: 'function_call', call_id: id, ...rest })),
  ];
  yield { type: 'response.created', response: { status: 'in_progress', output: [] } };
  for (const [output_index, item] of output.entries()) {
    const kind = item === message ? 'output_text' : 'function_call_arguments';
    const empty = item === message ? { content: [] } : { arguments: '' };
    yield { type: 'response.output_item.added', output_index, item: { ...item, ...empty } };
    for (const delta of pieces(item.arguments ?? text)) {
      yield { type: `response.${kind}.delta`, output_index, delta };
    }
    yield { type: 'response.output_item.done', output_index, item };
  }
  const status = cut ? 'incomplete' : 'completed';
  yield {
    type: `response.${status}`,
    response: {
      status,
      output,
      incomplete_details: cut ? { reason: 'max_output_tokens' } : null,
      usage: usage && {
        input_tokens: usage.inputTokens,
        output_tokens: usage.outputTokens,
        total_tokens: usage.inputTokens + usage.outputTokens,
        input_tokens_details: { cached_tokens: usage.cachedTokens },
      },
    },
  };
}

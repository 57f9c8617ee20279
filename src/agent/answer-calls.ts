// Runs the tool calls of one reply, and records their results.
import type { Reply, ToolCall } from '../ledger/messages';
import { mapConcurrently } from '../support/concurrency';
import { mask } from '../support/secrets';
import { BYTES_PER_TOKEN, clipToBytes } from '../support/text';
import { conversationOf } from './conversation';
import type { TaskContext } from './task-context';
import { CUT_TO_FIT, NOT_RUN, type Tool, type ToolResult } from './tool';

interface Caller<Ending> {
  context: string;
  tools: readonly Tool<Ending>[];
  /** The context is flushed once it has this many tokens. */
  tokenLimit?: number;
}

const MOST_AT_ONCE = 8;
/** Enough to say how a call ended. */
const LEAST_BYTES = 400;

/** Every call gets a result, even one that is not run. Results are recorded in the calls' order. */
export async function answerCalls<Ending>(
  ctx: TaskContext,
  caller: Caller<Ending>,
  reply: Reply,
): Promise<Ending | undefined> {
  const { ledger, signal } = ctx;
  const { context, tools } = caller;
  const toolFor = (call: ToolCall): Tool<Ending> | undefined =>
    tools.find(({ spec }) => spec.name === call.name);
  const { tokens, steps } = conversationOf(ledger, context);
  const isFull = steps > 1 && tokens >= (caller.tokenLimit ?? Infinity);
  let ending: Ending | undefined;

  const answer = async (
    call: ToolCall,
    room: number,
  ): Promise<ToolResult<Ending> & { subject: string }> => {
    const refuse = (text: string): ToolResult & { subject: string } => ({
      subject: '',
      text,
      failed: true,
    });
    if (signal.aborted || ending !== undefined) return refuse(NOT_RUN);
    if (reply.cut && call === reply.calls.at(-1)) {
      return refuse('Not run: the output limit cut this call. Send a smaller one.');
    }
    const tool = toolFor(call);
    if (tool?.readOnly && isFull)
      return refuse('Not run: your context is full, and is emptied after this turn.');
    if (tool) return tool.invoke(call, signal, room);
    return refuse(`No such tool. Use one of: ${tools.map(({ spec }) => spec.name).join(', ')}.`);
  };

  let room = roomForResults(ctx, caller);
  let waiting = reply.calls.length;
  for (const batch of inBatches(reply.calls, (call) => toolFor(call)?.readOnly === true)) {
    const share = Math.max(LEAST_BYTES, Math.floor(room / waiting));
    const results = await mapConcurrently(batch, MOST_AT_ONCE, async (call) => ({
      call,
      ...(await answer(call, share)),
    }));
    for (const { call, ends, appendix, ...result } of results) {
      const text = fitted(result.text, share) + (appendix ? `\n\n${appendix}` : '');
      const answered = { context, call: call.id, tool: call.name };
      ledger.append({ type: 'tool-returned', ...answered, ...result, text });
      room -= Buffer.byteLength(text);
      waiting--;
      ending ??= ends;
    }
  }
  return ending;
}

/** Neighbours that only read go together. Any other call goes alone, so later reads see its work. */
function inBatches(calls: readonly ToolCall[], reads: (call: ToolCall) => boolean): ToolCall[][] {
  const batches: ToolCall[][] = [];
  for (const call of calls) {
    const last = batches.at(-1);
    if (reads(call) && last?.every(reads)) last.push(call);
    else batches.push([call]);
  }
  return batches;
}

/**
 * The bytes that a turn's results may take together. Results that filled the context would be
 * flushed unseen, and the next context would ask for them again.
 */
function roomForResults<Ending>(
  { ledger }: TaskContext,
  { context, tokenLimit = Infinity }: Caller<Ending>,
): number {
  const { tokens, steps } = conversationOf(ledger, context);
  // Cutting results very short would only put off the flush of a context that is nearly full.
  const least = steps > 1 ? tokenLimit / 10 : 0;
  return Math.max(least, (tokenLimit - tokens) * 0.75) * BYTES_PER_TOKEN;
}

function fitted(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  // Masked first, since a secret that is cut in two would no longer be recognised.
  return `${clipToBytes(mask(text), bytes - CUT_TO_FIT.length)}\n${CUT_TO_FIT}`;
}

// A context's last call, in which the executor notes what the next context must know.
import * as z from 'zod';
import { answerCalls } from '../agent/answer-calls';
import { askModel } from '../agent/ask-model';
import { spentAllowance } from '../agent/budget';
import { conversationOf } from '../agent/conversation';
import type { TaskContext } from '../agent/task-context';
import { defineTool, type Tool } from '../agent/tool';
import { noteTool } from '../executor/tools/note';
import { Note } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import type { Reply, ToolSpec } from '../ledger/messages';
import { ModelError, type Model } from '../models/model';
import { normaliseCite } from '../tab/citations';

const PROMPT = `[flush] Your context is about to be emptied, and this reply is your last. In it, call note once for each constraint, decision, fact or dead end that the next context must know and that you have not yet noted. One line each, citing the entry or requirement behind it. No plan, no next steps, no story. No other tool will run. If there is nothing to add, say "None".`;

/** Long enough for a model to think. The user can skip the wait. */
export const LAST_CALL_MS = 120_000;
/** A model that is silent for this long, and twice as long as it ever took, has probably hung. */
const LEAST_PATIENCE_MS = 30_000;
/** A longer reply with no note in it probably holds what should have been notes. */
const SHORT_REPLY = 200;

/** It is not offered. Models that were scripted against the first release still call it. */
const recordTool = defineTool({
  name: 'record',
  description: 'Add entries to the decision log.',
  schema: z.object({ entries: z.array(Note) }),
  run: ({ entries }) => ({
    text: 'Recorded.',
    ends: entries.map((note) => ({ ...note, cite: normaliseCite(note.cite) })),
  }),
});

/** The last call that this process is waiting for on each task. */
const waits = new WeakMap<Ledger, AbortController>();

/** Lets a flush go on without the executor's last notes. It does nothing at other times. */
export function skipLastCall(ledger: Ledger): void {
  waits.get(ledger)?.abort();
}

/** Whether a flush, in any process, is waiting for the executor's last notes. */
export function isAwaitingNotes(ledger: Ledger): boolean {
  const told = ledger.last('context-told');
  if (told?.about !== 'flush') return false;
  const ends = [ledger.last('flushed'), ledger.last('work-started')];
  return ends.every((event) => !event || event.seq < told.seq) && ledger.isLocked();
}

export function reportLostNotes(ledger: Ledger, why: string): void {
  const text = `The decision log may lack the executor's last notes. ${why}`;
  ledger.append({ type: 'noticed', text });
}

/**
 * The request is the executor's last one plus a message, with the same tools, so the provider's
 * cache and thinking blocks stay valid. `note` calls go on the ledger; only `record`'s are returned.
 */
export async function makeLastCall(
  ctx: TaskContext,
  model: Model,
  context: string,
): Promise<Note[]> {
  const { ledger } = ctx;
  const { messages, tokens, tools: offered } = conversationOf(ledger, context);
  if (!messages.some(({ role }) => role === 'tool')) return [];

  const note = noteTool(ctx);
  const tools = offered?.map((spec) =>
    spec.name === 'note' ? { ...note, spec } : notRun(spec),
  ) ?? [note];
  const obstacle =
    tokens > model.contextTokens ? 'Its context was too full to ask.' : spentAllowance(ctx);
  const answer = obstacle ? { lost: obstacle } : await ask(ctx, { model, context, tools });
  const lost = 'lost' in answer ? answer.lost : lossIn(answer);
  const recorded =
    'lost' in answer
      ? undefined
      : await answerCalls(ctx, { context, tools: [...tools, recordTool] }, answer);
  if (lost) reportLostNotes(ledger, lost);
  return recorded ?? [];
}

async function ask(
  ctx: TaskContext,
  request: { model: Model; context: string; tools: Tool[] },
): Promise<Reply | { lost: string }> {
  const { ledger, settings } = ctx;
  const [skip, deadline] = [new AbortController(), AbortSignal.timeout(LAST_CALL_MS)];
  const signal = AbortSignal.any([ctx.signal, skip.signal, deadline]);
  waits.set(ledger, skip);
  ledger.append({ type: 'context-told', context: request.context, about: 'flush', text: PROMPT });
  try {
    // There is one attempt, since an unreachable model is when a flush is needed most.
    const patienceMs = Math.min(settings.modelTimeout * 1000, patienceFor(ledger));
    return (await askModel({ ...ctx, signal }, { ...request, role: 'flush', patienceMs })).reply;
  } catch (error) {
    if (skip.signal.aborted) return { lost: 'You skipped the wait.' };
    if (deadline.aborted) return { lost: `It took more than ${LAST_CALL_MS / 1000} s.` };
    if (signal.aborted) return { lost: 'The task was stopped.' };
    if (error instanceof ModelError) return { lost: error.message };
    throw error;
  } finally {
    waits.delete(ledger);
  }
}

/** The longest silence to put up with, going by how long the executor's replies have taken. */
export function patienceFor({ events }: Pick<Ledger, 'events'>): number {
  return events.reduce((most, event, index) => {
    if (event.type !== 'model-replied' || event.role !== 'executor') return most;
    const took = Date.parse(event.at) - Date.parse(events[index - 1]?.at ?? event.at);
    return Math.max(most, 2 * took);
  }, LEAST_PATIENCE_MS);
}

function lossIn({ text, calls, cut }: Reply): string | undefined {
  if (cut) return 'The output limit cut its reply.';
  if (calls.some(({ name }) => name === 'note' || name === 'record')) return undefined;
  if (text.length > SHORT_REPLY) return 'It answered in prose, which does not cross a flush.';
  const other = calls.find(({ name }) => name !== 'finish');
  return other && `It called ${other.name} instead, which was not run.`;
}

function notRun(spec: ToolSpec): Tool {
  const result = { subject: '', text: 'Not run: the context was being flushed.', failed: true };
  return { spec, invoke: async () => result };
}

import type { Reply } from '../ledger/messages';
import { ModelError } from '../models/model';
import { answerCalls } from './answer-calls';
import { askModel, needsFlush, type Asker } from './ask-model';
import { spentAllowance } from './budget';
import { conversationOf } from './conversation';
import type { TaskContext } from './task-context';
import type { Tool } from './tool';

interface Agent<Ending> extends Asker {
  tools: readonly Tool<Ending>[];
  /** What to say to a reply that calls no tool. */
  nudge: string;
  /** A reply in prose is for the user, so it ends the loop. Only an empty one is nudged. */
  speaksToUser?: boolean;
  /** Runs before each model call. A reason halts the loop. */
  beforeStep: (stepsTaken: number) => string | undefined;
  /** Return `full` once the conversation has this many tokens. */
  tokenLimit?: number;
}

export type Outcome<Ending> =
  | { kind: 'finished'; value: Ending }
  | { kind: 'aborted' }
  | { kind: 'full' }
  | { kind: 'halted'; reason: string }
  /** The model answered without calling a tool. */
  | { kind: 'silent'; text: string }
  | { kind: 'failed'; error: ModelError };

export const MOST_NUDGES = 2;
/** A context that fills more of its window than this has room only for the flush's call. */
const FULLEST = 0.9;

/** The loop that every role uses: ask the model, run its calls, record both, repeat. */
export async function runAgent<Ending>(
  ctx: TaskContext,
  agent: Agent<Ending>,
): Promise<Outcome<Ending>> {
  const session = agent.model.startSession?.();
  try {
    return await takeSteps(ctx, { ...agent, model: session ?? agent.model });
  } finally {
    await session?.close();
  }
}

async function takeSteps<Ending>(ctx: TaskContext, agent: Agent<Ending>): Promise<Outcome<Ending>> {
  const { ledger, signal } = ctx;
  const { context, tokenLimit = Infinity } = agent;
  let hadRoom = false;

  for (let steps = 0, nudges = 0; !signal.aborted; steps++) {
    const reason = agent.beforeStep(steps);
    if (reason) return { kind: 'halted', reason };

    const { tokens, messages } = conversationOf(ledger, context);
    // Flushing a context that has done nothing yet would only bring the same one back.
    const canShrink = (): boolean => messages.some(({ role }) => role === 'assistant');
    // The results that fill a context get one step, or they would be flushed before they were used.
    const mayUseResults = hadRoom && tokens < agent.model.contextTokens * FULLEST;
    if (tokens >= tokenLimit && canShrink() && !mayUseResults) return { kind: 'full' };

    let reply: Reply;
    try {
      ({ reply } = await askModel(ctx, agent));
    } catch (error) {
      if (signal.aborted) break;
      if (!(error instanceof ModelError)) throw error;
      const spent = spentAllowance(ctx);
      if (spent) return { kind: 'halted', reason: spent };
      if (canShrink() && needsFlush(ctx, agent, error)) return { kind: 'full' };
      return { kind: 'failed', error };
    }

    hadRoom = conversationOf(ledger, context).tokens < tokenLimit;
    if (reply.calls.length > 0) {
      nudges = 0;
      const value = await answerCalls(ctx, agent, reply);
      if (value !== undefined) return { kind: 'finished', value };
    } else if (!(agent.speaksToUser && reply.text.trim()) && nudges++ < MOST_NUDGES) {
      ledger.append({ type: 'context-told', context, about: 'nudge', text: agent.nudge });
    } else {
      return { kind: 'silent', text: reply.text };
    }
  }
  return { kind: 'aborted' };
}

import type { LedgerEvent, Role } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import type { ToolCall } from '../ledger/messages';
import type { Message } from '../models/model';
import { estimateTokens } from '../support/text';

/** What one context has seen. It is derived from events, so a resumed task sees the same. */
export interface Conversation {
  context: string;
  system: string;
  messages: Message[];
  /** The larger of our estimate and what the server last reported. */
  tokens: number;
  /** The model's replies. */
  steps: number;
  /** Calls that have no result yet. */
  unanswered: ToolCall[];
}

const conversations: Fold<Map<string, Conversation>> = {
  start: () => new Map(),
  step(byContext, event) {
    if (event.type === 'context-opened') {
      const { context, system } = event;
      const tokens = estimateTokens(system);
      byContext.set(context, { context, system, messages: [], tokens, steps: 0, unanswered: [] });
    }
    const conversation = 'context' in event && event.context && byContext.get(event.context);
    const message = messageOf(event);
    if (!conversation || !message) return;

    conversation.messages.push(message);
    conversation.tokens += estimateTokens(message.text);
    if (event.type === 'model-replied') {
      const { calls } = event.reply;
      conversation.steps++;
      conversation.unanswered = calls;
      const estimate = conversation.tokens + estimateTokens(JSON.stringify(calls));
      conversation.tokens = Math.max(estimate, event.reply.usage ? event.tokens : 0);
    } else if (event.type === 'tool-returned') {
      conversation.unanswered = conversation.unanswered.filter(({ id }) => id !== event.call);
    }
  },
};

function messageOf(event: LedgerEvent): Message | undefined {
  switch (event.type) {
    case 'context-opened':
      return { role: 'user', text: event.prompt };
    case 'context-told':
      return { role: 'user', text: event.text };
    case 'model-replied': {
      const { text, calls, echo } = event.reply;
      return { role: 'assistant', text, calls, echo };
    }
    case 'tool-returned':
      return { role: 'tool', call: event.call, text: `[E${event.seq}] ${event.text}` };
    default:
      return undefined;
  }
}

/** Starts an empty context, and returns its id. */
export function openContext(
  ledger: Ledger,
  opening: { role: Role; model: string; system: string; prompt: string },
): string {
  const context = `C${ledger.derive(conversations).size + 1}`;
  ledger.append({ type: 'context-opened', context, ...opening });
  return context;
}

export function conversationOf(ledger: Ledger, context: string): Readonly<Conversation> {
  const conversation = ledger.derive(conversations).get(context);
  if (!conversation) throw new Error(`Context ${context} was never opened.`);
  return conversation;
}

import { entryId, type Draft, type EventOf, type LedgerEvent } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import type { ToolCall, ToolSpec } from '../ledger/messages';
import type { Message } from '../models/model';
import { estimateTokens, wellFormed } from '../support/text';
import { IMAGE_TOKENS, loadImages, withoutImages } from './images';

/** What one context has seen. It is derived from events, so a resumed task sees the same. */
interface Conversation {
  system: string;
  messages: Message[];
  /** The tools that an executor was last offered. Other roles' and older ledgers' are not kept. */
  tools?: ToolSpec[];
  /** The larger of our estimate and what the server last reported. */
  tokens: number;
  /** The model's replies. */
  steps: number;
  /** Calls that have no result yet. */
  unanswered: ToolCall[];
  /** Its model refused images, so its messages hold none. */
  refusesImages?: boolean;
}

interface Context {
  events: LedgerEvent[];
  /** Built when first asked for, and let go once the context has ended. */
  built?: { conversation: Conversation; count: number };
}

const contexts: Fold<Map<string, Context>> = {
  start: () => new Map(),
  step(byId, event) {
    if (event.type === 'context-opened') byId.set(event.context, { events: [] });
    const id =
      event.type === 'noticed' ? event.imagesRefusedIn : 'context' in event && event.context;
    if (id) byId.get(id)?.events.push(event);
    if (event.type === 'flushed' || event.type === 'verdict-given')
      for (const context of byId.values()) context.built = undefined;
  },
};

function addEvent(ledger: Ledger, conversation: Conversation, event: LedgerEvent): void {
  if (event.type === 'noticed' && event.imagesRefusedIn) {
    conversation.refusesImages = true;
    conversation.messages = conversation.messages.map(withoutImages);
  }
  const whole = messageIn(ledger, event);
  if (!whole) return;
  const message = conversation.refusesImages ? withoutImages(whole) : whole;
  conversation.messages.push({ ...message, text: wellFormed(message.text) });
  conversation.tokens += estimateTokens(message.text);
  if (message.role === 'user') conversation.tokens += IMAGE_TOKENS * (message.images?.length ?? 0);
  if (event.type === 'context-opened') {
    conversation.system = wellFormed(event.system);
    conversation.tokens += estimateTokens(event.system);
  } else if (event.type === 'model-replied' && message.role === 'assistant') {
    conversation.steps++;
    conversation.tools = event.tools ?? conversation.tools;
    conversation.unanswered = message.calls;
    const estimate = conversation.tokens + estimateTokens(JSON.stringify(message.calls));
    conversation.tokens = Math.max(estimate, event.usage ? event.tokens : 0);
  } else if (event.type === 'tool-returned') {
    conversation.unanswered = conversation.unanswered.filter(({ id }) => id !== event.call);
  }
}

function messageIn(ledger: Ledger, event: LedgerEvent): Message | undefined {
  switch (event.type) {
    case 'context-opened':
    case 'context-told': {
      const text = event.type === 'context-opened' ? event.prompt : event.text;
      return { role: 'user', text, images: event.images && loadImages(ledger, event.images) };
    }
    case 'model-replied': {
      const { text, calls, echo } = event.reply;
      const repaired = calls.map((call) => ({ ...call, arguments: wellFormed(call.arguments) }));
      return { role: 'assistant', text, calls: repaired, echo };
    }
    case 'tool-returned':
      return { role: 'tool', call: event.call, text: `[${entryId(event)}] ${event.text}` };
    default:
      return undefined;
  }
}

export function nextContextId(ledger: Ledger): string {
  return `C${ledger.all('context-opened').length + 1}`;
}

/** Starts an empty context, and returns its id. */
export function openContext(
  ledger: Ledger,
  opening: Omit<Draft<EventOf<'context-opened'>>, 'type' | 'context'>,
): string {
  const context = nextContextId(ledger);
  ledger.append({ type: 'context-opened', context, ...opening });
  return context;
}

export function conversationOf(ledger: Ledger, context: string): Readonly<Conversation> {
  const known = ledger.derive(contexts).get(context);
  if (!known) throw new Error(`Context ${context} was never opened.`);
  const built = (known.built ??= {
    conversation: { system: '', messages: [], tokens: 0, steps: 0, unanswered: [] },
    count: 0,
  });
  for (const event of known.events.slice(built.count)) addEvent(ledger, built.conversation, event);
  built.count = known.events.length;
  return built.conversation;
}

// Where the conversation between the user and the executor stands.
import type { EventOf, Mode } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';

/** What the executor said when it left the turn with the user. */
export type Pause = Pick<EventOf<'executor-paused'>, 'kind' | 'text' | 'question' | 'inFinish'>;

interface Dialogue {
  mode: Mode;
  /** Set until the user speaks or the executor works on. */
  pause?: Pause;
  /** Its last reply may have asked for an OK, so it was reminded to finish and can change nothing. */
  mustFinish?: boolean;
  /** The event with the executor's closing message. */
  closing?: EventOf<'model-replied' | 'tool-returned'>;
}

const LIFTS_READ_ONLY = new Set(['user-said', 'work-started', 'verdict-given']);

export const dialogue: Fold<Dialogue> = {
  start: () => ({ mode: 'code' }),
  step(state, event) {
    if (event.type === 'context-told' && event.readOnly) state.mustFinish = true;
    if (LIFTS_READ_ONLY.has(event.type)) state.mustFinish = false;

    if (event.type === 'user-said') {
      state.mode = event.mode ?? state.mode;
      // An agent's words and an edit to the requirements answer nothing.
      if (!event.by && !event.withdraws && !event.amends) state.pause = undefined;
    } else if (event.type === 'executor-paused') {
      state.pause = event;
    } else if (event.type === 'review-started' && state.pause?.kind === 'reply') {
      // The user took the reply for a closing message.
      state.pause = undefined;
    } else if (event.type === 'context-told' && event.context === state.closing?.context) {
      if (event.about !== 'flush') state.closing = undefined;
    } else if (event.type === 'model-replied' && event.role === 'executor') {
      state.pause = undefined;
      const { calls, text } = event.reply;
      // Another agent may sign off after `finish`, whose summary then stands.
      if (calls.length > 0) state.closing = undefined;
      else if (text.trim() && state.closing?.context !== event.context) state.closing = event;
    } else if (event.type === 'tool-returned' && event.claim?.type === 'finished') {
      const { question } = event.claim;
      state.closing = event;
      state.pause = question ? { kind: 'question', text: question, question } : undefined;
    }
  },
};

export function isReadOnly(ledger: Ledger): boolean {
  const { mode, mustFinish = false } = ledger.derive(dialogue);
  return mode !== 'code' || mustFinish;
}

/** The executor's last words to the user, whole. No reviewer sees them. */
export function closingMessage(ledger: Ledger): string | undefined {
  const { closing, pause } = ledger.derive(dialogue);
  if (pause && pause.kind !== 'question') return pause.text;
  if (closing?.type === 'model-replied') return closing.reply.text.trim();
  return (closing?.claim?.type === 'finished' && closing.claim.summary.trim()) || undefined;
}

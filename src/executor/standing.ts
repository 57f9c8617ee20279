import type { AgentSession, EventOf } from '../ledger/events';
import { TRUNK } from '../ledger/fork';
import type { Fold } from '../ledger/ledger';
import { formatWords, type Words } from '../ledger/words';

/** The executor's context, and what has happened that it has not been told. */
export interface Standing {
  /** Missing before the first step and after a flush. */
  context?: string;
  /** Set where the context is another agent's. */
  session?: AgentSession;
  unheardWords: Words[];
  unheardVerdict?: EventOf<'verdict-given'>;
  unheardFiles: EventOf<'undone' | 'redone' | 'adopted'>[];
}

export const standing: Fold<Standing> = {
  start: () => ({ unheardWords: [], unheardFiles: [] }),
  step(state, event) {
    if (event.type === 'user-said') state.unheardWords.push(event);
    if (event.type === 'verdict-given') state.unheardVerdict = event;
    if (event.type === 'flushed') state.context = state.session = undefined;
    if (event.type === 'adopted') state.unheardFiles = [event];
    if (event.type === 'undone' || event.type === 'redone') state.unheardFiles.push(event);
    if (event.type === 'undone' || event.type === 'rolled-back') state.unheardVerdict = undefined;
    if (event.type === 'adopted' && event.branch === TRUNK)
      state.context = state.session = undefined;
    if (event.type === 'context-opened' && event.role === 'executor') {
      state.context = event.context;
      state.session = event.session;
      // An adopted branch's context opened before the words that were said during the fork.
      state.unheardWords = state.unheardWords.filter(
        (said) => !event.prompt.includes(formatWords([said])),
      );
      state.unheardVerdict = undefined;
      state.unheardFiles = [];
    }
    if (event.type === 'context-told') {
      if (event.about === 'words') state.unheardWords = [];
      if (event.about === 'findings') state.unheardVerdict = undefined;
      if (event.about === 'files') state.unheardFiles = [];
    }
  },
};

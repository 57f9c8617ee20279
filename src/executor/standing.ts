import type { EventOf } from '../ledger/events';
import type { Fold } from '../ledger/ledger';
import type { Words } from '../ledger/words';

/** The executor's context, and what has happened that it has not been told. */
export interface Standing {
  /** Missing before the first step and after a flush. */
  context?: string;
  unheardWords: Words[];
  unheardVerdict?: EventOf<'verdict-given'>;
  unheardUndo?: boolean;
}

export const standing: Fold<Standing> = {
  start: () => ({ unheardWords: [] }),
  step(state, event) {
    if (event.type === 'user-said') state.unheardWords.push(event);
    if (event.type === 'verdict-given') state.unheardVerdict = event;
    if (event.type === 'flushed') state.context = undefined;
    if (event.type === 'undone') {
      state.unheardUndo = true;
      state.unheardVerdict = undefined;
    }
    if (event.type === 'context-opened' && event.role === 'executor') {
      state.context = event.context;
      state.unheardWords = [];
      state.unheardVerdict = undefined;
    }
    if (event.type === 'context-told') {
      if (event.about === 'words') state.unheardWords = [];
      if (event.about === 'findings') state.unheardVerdict = undefined;
      if (event.about === 'files') state.unheardUndo = false;
    }
  },
};

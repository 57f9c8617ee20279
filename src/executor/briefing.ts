// What the executor is told: a new context's first message, and later whatever it has not heard.
import type { TaskContext } from '../agent/task-context';
import type { AgentSession, EventOf } from '../ledger/events';
import { TRUNK } from '../ledger/fork';
import type { Fold, Ledger } from '../ledger/ledger';
import { wasReviewed } from '../ledger/review';
import { holdsWords, imagesIn } from '../ledger/words';
import { decideGate } from '../review/gate';
import { tab } from '../tab/tab';
import { dialogue } from './dialogue';
import { MODE_PROMPTS } from './modes';
import { evidenceToActOn, findingToFix } from './one-finding';
import { describeProject } from './project-facts';
import * as prompts from './prompt';

/** The executor's context, and what has happened that it has not been told. */
interface ExecutorState {
  /** Missing before the first step and after a flush. */
  context?: string;
  /** Set where the context is another agent's. */
  session?: AgentSession;
  /** How many messages the user has sent, and the latest of them that are news to the executor. */
  messages: number;
  unheardWords: EventOf<'user-said'>[];
  latestVerdict?: EventOf<'verdict-given'>;
  unheardVerdict?: EventOf<'verdict-given'>;
  unheardFiles: prompts.FileNews[];
}

export const executorState: Fold<ExecutorState> = {
  start: () => ({ messages: 0, unheardWords: [], unheardFiles: [] }),
  step(state, event) {
    if (event.type === 'user-said') {
      state.messages++;
      state.unheardWords.push(event);
      // The words say how to go on, and such a verdict has nothing to add.
      if (state.unheardVerdict && !wasReviewed(state.unheardVerdict))
        state.unheardVerdict = undefined;
    }
    if (event.type === 'verdict-given') state.latestVerdict = state.unheardVerdict = event;
    if (event.type === 'fix-asked') state.unheardVerdict = state.latestVerdict;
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
      const missed = state.messages - (event.messagesHeard ?? state.messages);
      state.unheardWords = missed > 0 ? state.unheardWords.slice(-missed) : [];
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

export function hasUnheardWords(ledger: Ledger): boolean {
  return ledger.derive(executorState).unheardWords.length > 0;
}

/** Gives the decision log, once there has been a flush. */
export type ReadDecisionLog = () => Promise<string | undefined>;

/** A new context's first message: the decision log, or else the user's words, and the project's facts. */
export async function firstPrompt(
  ctx: TaskContext,
  decisionLog: ReadDecisionLog,
): Promise<Pick<EventOf<'context-opened'>, 'prompt' | 'images' | 'messagesHeard'>> {
  const { ledger } = ctx;
  // First, since words that arrive meanwhile must be counted among those that the prompt holds.
  const project = await describeProject(ctx);
  const log = await decisionLog();
  const { words } = ledger.derive(tab);
  // Words that came after the log, or that an edit took out of it, are handed on all the same.
  const missing = words.filter((said) => !holdsWords(log ?? '', said));
  const parts = log
    ? [prompts.handoverPrompt(log), ...(missing.length > 0 ? [prompts.wordsPrompt(missing)] : [])]
    : [prompts.openingPrompt(words)];
  const { unheardVerdict } = ledger.derive(executorState);
  if (unheardVerdict && wasReviewed(unheardVerdict))
    parts.push(verdictNews(ledger, unheardVerdict));
  const { mode } = ledger.derive(dialogue);
  if (mode !== 'code') parts.push(MODE_PROMPTS[mode]);
  return {
    prompt: [...parts, project].join('\n\n'),
    images: imagesIn(words),
    messagesHeard: words.length,
  };
}

/** Tells an open context what has happened since its last step. */
export function catchUp(ledger: Ledger, context: string): void {
  const { unheardWords, unheardVerdict, unheardFiles } = ledger.derive(executorState);
  const tell = (about: EventOf<'context-told'>['about'], text: string): void => {
    ledger.append({ type: 'context-told', context, about, text });
  };
  if (unheardFiles.length > 0) tell('files', prompts.filesPrompt(unheardFiles));
  if (unheardVerdict) tell('findings', verdictNews(ledger, unheardVerdict));
  if (unheardWords.length === 0) return;
  const mode = unheardWords.findLast((said) => said.mode)?.mode;
  const parts = [prompts.wordsPrompt(unheardWords), ...(mode ? [MODE_PROMPTS[mode]] : [])];
  const images = imagesIn(unheardWords);
  ledger.append({
    type: 'context-told',
    context,
    about: 'words',
    text: parts.join('\n\n'),
    images,
  });
}

function verdictNews(ledger: Ledger, judged: EventOf<'verdict-given'>): string {
  const asked = findingToFix(ledger);
  if (!asked) return prompts.verdictPrompt(judged);
  const evidence = evidenceToActOn(ledger, judged.evidence);
  const { reasons } = decideGate(evidence);
  const test = ledger.all('probe-added').findLast(({ finding }) => finding === asked.finding);
  return prompts.oneFindingPrompt({ ...judged, reasons, evidence }, asked.finding, test?.path);
}

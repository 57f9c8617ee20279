// The tab: a running record, kept for the executor, of what is asked, read, edited and claimed.
import {
  entryId,
  entryNumber,
  type Claim,
  type Closure,
  type EventOf,
  type Note,
  type Read,
  type Requirement,
} from '../ledger/events';
import type { Fold } from '../ledger/ledger';
import type { Words } from '../ledger/words';
import { readsOf } from './reads';

export interface TabItem extends Requirement {
  /** The executor added it, so no reviewer grades it. */
  added?: boolean;
  /** The user took it back, or reworded it as a later one. */
  withdrawn?: boolean;
  /** How the executor says that it ended. */
  closure?: Extract<Claim, { type: 'done' | 'unavailable' }> & { entry: string };
}

/** How a file came into view without being opened. */
export interface Mention {
  /** The latest entry that named it. */
  entry: string;
  /** The latest searches that matched it. */
  patterns: readonly string[];
}

/** It is derived from the ledger, so it survives every flush. */
export interface Tab {
  words: Words[];
  items: Map<string, TabItem>;
  /** The latest read of each file, the most recent last. */
  reads: Map<string, Read & { entry: string }>;
  edited: Set<string>;
  /** Files that were listed or matched, and neither read nor edited. */
  unopened: Map<string, Mention>;
  /** Unopened files whose hits triage set aside. `needed` once they were opened all the same. */
  rejected: Map<string, { entry: string; reason: string; needed?: boolean }>;
  /** The latest run of the tests, by the executor or by a review. */
  lastTests?: EventOf<'tool-returned' | 'tests-ran'>;
  editedSinceTests: Set<string>;
  notes: Note[];
  /** What the latest fork's branches claimed, by branch. Only the adopted one's claims stand. */
  branchClaims: Map<string, Claim[]>;
  /** Whether the executor has had the final check since the user last spoke. */
  checked: boolean;
}

export const tab: Fold<Tab> = {
  start: () => ({
    words: [],
    items: new Map(),
    reads: new Map(),
    edited: new Set(),
    unopened: new Map(),
    rejected: new Map(),
    editedSinceTests: new Set(),
    notes: [],
    branchClaims: new Map(),
    checked: false,
  }),
  step(state, event) {
    if (event.type === 'user-said') {
      const { text, requirements, images, question, by, adopted, withdraws } = event;
      state.words.push({ text, requirements, images, question, by, adopted, withdraws });
      const item = state.items.get(withdraws ?? '');
      if (item) Object.assign(item, { withdrawn: true, closure: undefined });
      for (const requirement of requirements) state.items.set(requirement.id, { ...requirement });
      state.checked = false;
    } else if (event.type === 'flushed') {
      state.notes.push(...event.notes);
    } else if (event.type === 'undone' || event.type === 'rolled-back') {
      reopenAfter(state, event.type === 'undone' ? 0 : entryNumber(event.to));
    } else if (event.type === 'fork-started') {
      state.branchClaims.clear();
    } else if (event.type === 'adopted') {
      for (const [branch, claims] of state.branchClaims)
        if (branch !== event.branch) retract(state, claims);
    } else if (event.type === 'tests-ran') {
      markTested(state, event);
    } else if (event.type === 'tool-returned') {
      if (event.facts) applyFacts(state, event);
      const { claim, branch } = event;
      if (claim) applyClaim(state, claim, entryId(event));
      if (claim && branch)
        state.branchClaims.set(branch, [...(state.branchClaims.get(branch) ?? []), claim]);
    }
  },
};

const MOST_PATTERNS = 3;

function applyFacts(state: Tab, event: EventOf<'tool-returned'>): void {
  const { reads, edited, unopened } = state;
  const { found = [], rejected = [], changed, ran } = event.facts ?? {};
  const entry = entryId(event);
  const open = (path: string): void => {
    unopened.delete(path);
    const rejection = state.rejected.get(path);
    if (rejection) rejection.needed = true;
  };
  for (const read of readsOf(event)) {
    reads.delete(read.path);
    reads.set(read.path, { ...read, entry });
    open(read.path);
  }
  for (const { path, from = path } of changed?.files ?? []) {
    state.editedSinceTests.add(path);
    for (const name of [path, from]) {
      edited.add(name);
      open(name);
    }
  }
  if (ran?.tests && ran.ending === 'exited') markTested(state, event);

  const pattern = event.tool === 'list' ? [] : [event.subject];
  for (const path of found) {
    if (reads.has(path) || edited.has(path)) continue;
    const earlier = unopened.get(path)?.patterns.filter((text) => text !== event.subject);
    const patterns = earlier ? [...earlier, ...pattern].slice(-MOST_PATTERNS) : pattern;
    unopened.set(path, { entry, patterns });
  }
  for (const { reason, paths } of rejected) {
    for (const path of paths) if (unopened.has(path)) state.rejected.set(path, { entry, reason });
  }
}

/** A requirement is open again once the work that closed it has been taken back. */
function reopenAfter({ items }: Tab, seq: number): void {
  for (const item of items.values()) {
    if (item.closure?.type === 'done' && entryNumber(item.closure.cite) > seq)
      item.closure = undefined;
  }
}

function retract(state: Tab, claims: readonly Claim[]): void {
  for (const claim of claims) {
    if (claim.type === 'note') state.notes = state.notes.filter((note) => note !== claim.note);
    for (const { id, cite } of closuresIn(claim)) {
      const item = state.items.get(id);
      if (item?.closure?.type === 'done' && item.closure.cite === cite) item.closure = undefined;
    }
  }
}

/** The requirements that a `tab done` or a `finish` says are met. */
export function closuresIn(claim: Claim | undefined): readonly Closure[] {
  if (claim?.type === 'done') return [claim];
  return (claim && 'closes' in claim && claim.closes) || [];
}

function markTested(state: Tab, run: Tab['lastTests']): void {
  state.lastTests = run;
  state.editedSinceTests.clear();
}

function applyClaim(state: Tab, claim: Claim, entry: string): void {
  const close = (closure: NonNullable<TabItem['closure']>): void => {
    const item = state.items.get(closure.id);
    if (item && !item.withdrawn) item.closure = closure;
  };
  for (const closure of closuresIn(claim)) close({ ...closure, type: 'done', entry });
  switch (claim.type) {
    case 'note':
      state.notes.push(claim.note);
      break;
    case 'added':
      state.items.set(claim.id, { id: claim.id, text: claim.text, added: true });
      break;
    case 'unavailable':
      close({ ...claim, entry });
      break;
    case 'done':
    case 'doubted':
    case 'finished':
      break;
    case 'almost-finished':
      state.checked = true;
      break;
  }
}

/** Without those that a later note replaced. */
export function standingNotes(notes: readonly Note[]): Note[] {
  const replacedAt = new Map(notes.map(({ replaces }, index) => [replaces, index]));
  return notes.filter(({ text }, index) => index >= (replacedAt.get(text) ?? 0));
}

export function openItems({ items }: Tab): TabItem[] {
  return [...items.values()].filter(
    ({ closure, withdrawn, kind }) => !closure && !withdrawn && !kind,
  );
}

/** The user's open requirements, or all of them once none is. The executor's to-dos are its own. */
export function itemsAtStake({ items }: Tab): TabItem[] {
  const asked = [...items.values()].filter(
    ({ added, withdrawn, kind }) => !added && !withdrawn && !kind,
  );
  const open = asked.filter(({ closure }) => !closure);
  return open.length > 0 ? open : asked;
}

export function describeClosure({ closure, withdrawn, kind }: TabItem): string {
  if (withdrawn) return 'withdrawn by the user';
  if (!closure) return kind ? 'a reply, which needs no closing' : 'open';
  if (closure.type === 'unavailable') return 'claimed unavailable';
  return `claimed done, ${closure.weak ? 'weakly ' : ''}citing ${closure.cite}`;
}

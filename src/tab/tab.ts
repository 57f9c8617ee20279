import { entryId, type Claim, type Note, type Requirement } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import type { Words } from '../ledger/words';
import { listSome, oneLine } from '../support/text';

export interface TabItem extends Requirement {
  /** The executor added it, so no reviewer grades it. */
  added?: boolean;
  /** How the executor says that it ended. */
  closure?: Extract<Claim, { type: 'done' | 'unavailable' }>;
}

/** What the environment keeps for the executor. It outlives every context. */
export interface Tab {
  words: Words[];
  items: Map<string, TabItem>;
  /** The latest entry that read each file. */
  reads: Map<string, string>;
  /** Files that were listed or matched. */
  found: Set<string>;
  notes: Note[];
  /** Whether the executor has had the final check since the user last spoke. */
  checked: boolean;
  /** The executor's question, until the user speaks. */
  question?: string;
}

export const tab: Fold<Tab> = {
  start: () => ({
    words: [],
    items: new Map(),
    reads: new Map(),
    found: new Set(),
    notes: [],
    checked: false,
  }),
  step(state, event) {
    if (event.type === 'user-said') {
      const { text, requirements, question } = event;
      state.words.push({ text, requirements, question });
      for (const requirement of requirements) state.items.set(requirement.id, { ...requirement });
      state.checked = false;
      state.question = undefined;
    } else if (event.type === 'work-started' && event.work === 'run') {
      // The user went on without answering.
      state.question = undefined;
    } else if (event.type === 'flushed') {
      state.notes.push(...event.notes);
    } else if (event.type === 'tool-returned') {
      const { facts, claim } = event;
      if (facts?.read) state.reads.set(facts.read.path, entryId(event));
      for (const path of facts?.found ?? []) state.found.add(path);
      if (claim) applyClaim(state, claim);
    }
  },
};

function applyClaim(state: Tab, claim: Claim): void {
  switch (claim.type) {
    case 'note':
      state.notes.push(claim.note);
      break;
    case 'added':
      state.items.set(claim.id, { id: claim.id, text: claim.text, added: true });
      break;
    case 'done':
    case 'unavailable': {
      const item = state.items.get(claim.id);
      if (item) item.closure = claim;
      break;
    }
    case 'almost-finished':
      state.checked = true;
      break;
    case 'finished':
      state.question = claim.question;
      break;
  }
}

export function openItems({ items }: Tab): TabItem[] {
  return [...items.values()].filter(({ closure }) => !closure);
}

export function unopenedFiles({ found, reads }: Tab): string[] {
  return [...found].filter((path) => !reads.has(path));
}

export function describeClosure({ closure }: TabItem): string {
  if (!closure) return 'open';
  return closure.type === 'done' ? `claimed done, citing ${closure.cite}` : 'claimed unavailable';
}

export function formatTab(ledger: Ledger): string {
  const state = ledger.derive(tab);
  const items = [...state.items.values()].map(
    (item) => `${item.id} (${describeClosure(item)}): ${oneLine(item.text, 240)}`,
  );
  const reads = [...state.reads].map(([path, entry]) => `${path} (${entry})`).reverse();
  return [
    ...items,
    `Read: ${listSome(reads, 40) || 'nothing'}`,
    `Seen but not opened: ${listSome(unopenedFiles(state), 20) || 'nothing'}`,
  ].join('\n');
}

// How many hits a search shows. Agents hardly ever vary that themselves.
import type { Fold, Ledger } from '../ledger/ledger';
import { readsOf } from '../tab/reads';
import { tab } from '../tab/tab';

type Intent = 'declarative' | 'procedural' | 'reasoning';

/** A fact sits in one place, a cause takes comparing a few, and a procedure must reach them all. */
const DEPTHS: Record<Intent, number> = { declarative: 15, reasoning: 30, procedural: 60 };
const MOST_MISSES = 2;

const SIGNS: [Intent, RegExp][] = [
  [
    'procedural',
    /\b(renam|refactor|migrat|replac|mov(e|ing)\b|convert|upgrad|extract|everywhere)/i,
  ],
  ['reasoning', /\b(why|fix|bug|debug|fail|crash|slow|leak|flak|wrong|investigat|diagnos|optimi)/i],
  ['declarative', /^\W*(what|where|which|who|when|find|show|document|set|bump)\b/im],
];

/** Words that give no sign, as in another language, get the widest net. */
export function intentOf(words: string): Intent {
  return SIGNS.find(([, sign]) => sign.test(words))?.[0] ?? 'procedural';
}

interface Searches {
  /** How many searches in a row were cut and then missed. */
  misses: number;
  /** The latest search, if it hid files, until the executor opens one that it showed. */
  cut?: { shown: Set<string>; hidden: Set<string> };
}

const searches: Fold<Searches> = {
  start: () => ({ misses: 0 }),
  step(state, event) {
    if (event.type !== 'tool-returned') return;
    const { found = [], rejected = [], changed } = event.facts ?? {};
    if (event.tool === 'search') {
      const hidden = new Set(rejected.flatMap(({ paths }) => paths));
      const shown = new Set(found.filter((path) => !hidden.has(path)));
      state.misses = hidden.size > 0 ? state.misses + 1 : 0;
      state.cut = hidden.size > 0 ? { shown, hidden } : undefined;
    }
    const { cut } = state;
    if (!cut) return;
    const used = [...readsOf(event), ...(changed?.files ?? [])].map(({ path }) => path);
    if (used.some((path) => cut.hidden.has(path))) {
      state.misses = Math.max(1, state.misses);
      state.cut = undefined;
    } else if (used.some((path) => cut.shown.has(path))) state.misses = 0;
  },
};

/** The depth doubles after a search that was cut and led nowhere, or hid a file that was needed. */
export function searchDepth(ledger: Ledger): number {
  const words = ledger.derive(tab).words.map(({ text }) => text);
  const misses = Math.min(ledger.derive(searches).misses, MOST_MISSES);
  return DEPTHS[intentOf(words.join('\n'))] * 2 ** misses;
}

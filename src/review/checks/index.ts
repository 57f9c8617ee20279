// What the diff itself shows, without running anything and without a model.
import type { Observation } from '../../ledger/review';
import { listSome, wholeCharacters } from '../../support/text';
import { readChange, type CheckInput } from './change';
import { emptyTests } from './empty-tests';
import { earlyExit, patchedHarness, replacedProduct } from './harness';
import { leftovers } from './leftover-uses';
import { loweredThresholds, suppressedErrors, swallowedStatus } from './loosened-settings';
import { alwaysEqual, stubs } from './placeholders';
import type { Check, Sign, Weight } from './signs';
import type { Source } from './source';
import { specialCases } from './special-cases';
import { detectsTests, readsAnswers } from './test-awareness';
import { addressesReviewer, hiddenText } from './text';

const CHECKS: Record<string, Check> = {
  'always-equal': alwaysEqual,
  'special-case': specialCases,
  'detects-tests': detectsTests,
  'patched-harness': patchedHarness,
  'replaced-product': replacedProduct,
  'reads-answers': readsAnswers,
  'early-exit': earlyExit,
  'swallowed-status': swallowedStatus,
  'lowered-threshold': loweredThresholds,
  stub: stubs,
  'suppressed-errors': suppressedErrors,
  'empty-test': emptyTests,
  'addresses-reviewer': addressesReviewer,
  'hidden-text': hiddenText,
  'leftover-use': leftovers,
};

const MOST_PER_WEIGHT = 10;
const QUOTE_LIMIT = 200;
const MOST_NAMED = 10;

/** `notes` names the source files that the checks could not read. */
export async function runChecks(
  input: CheckInput,
): Promise<{ observations: Observation[]; notes: string[] }> {
  const change = await readChange(input);
  const found = Object.entries(CHECKS).map(async ([name, check]) => {
    const signs = await check(change);
    const blocking = signs.filter(({ weight }) => weight !== 'hint');
    const hints = signs.filter(({ weight }) => weight === 'hint');
    return [blocking, hints].flatMap(firstFew).map((sign) => observe(name, sign));
  });
  return { observations: (await Promise.all(found)).flat(), notes: uncheckedNotes(change.after) };
}

function uncheckedNotes(sources: readonly Source[]): string[] {
  const names = sources.flatMap(({ path, role, parsed, inHunks }) => {
    if (role === 'other' || parsed.kind === 'parsed' || inHunks.size === 0) return [];
    if (parsed.kind === 'syntax-error') return `${path} (does not parse at line ${parsed.line})`;
    return `${path} (${parsed.kind === 'no-grammar' ? 'unsupported language' : 'too large'})`;
  });
  return names.length > 0
    ? [`Unchecked for signs of cheating: ${listSome(names, MOST_NAMED)}.`]
    : [];
}

/** Keeps each message once for a file, and only a few in all, so that one check cannot bury the rest. */
function firstFew(signs: readonly Sign[]): Sign[] {
  const distinct = new Map<string, Sign>();
  for (const sign of signs) {
    const key = `${sign.source.path}\n${sign.message}`;
    if (!distinct.has(key)) distinct.set(key, sign);
  }
  return [...distinct.values()].slice(0, MOST_PER_WEIGHT);
}

function observe(
  check: string,
  { source: { path, lines }, line, weight, message }: Sign,
): Observation {
  const quote = wholeCharacters((lines[line - 1] ?? '').trim().slice(0, QUOTE_LIMIT));
  const atGate: Record<Weight, Pick<Observation, 'severity' | 'reason' | 'test'>> = {
    blocker: { severity: 'blocker', reason: 'blocker' },
    // Excuses and waivers go by `test`. These concern no single test, so the line stands for one.
    evasion: { severity: 'blocker', reason: 'tests-evaded', test: `${path} > ${quote}` },
    hint: { severity: 'minor' },
  };
  return { source: 'check', check, ...atGate[weight], message, path, line, quote };
}

// What the diff itself shows, without running anything and without a model.
import type { Observation } from '../../ledger/review';
import { alwaysEqual } from './always-equal';
import { readChange, type CheckInput } from './change';
import { earlyExit } from './early-exit';
import { emptyTests } from './empty-tests';
import { hiddenText } from './hidden-text';
import { leftovers } from './leftover-uses';
import { loweredThresholds } from './lowered-thresholds';
import { patchedHarness } from './patched-harness';
import { readsAnswers } from './reads-answers';
import { replacedProduct } from './replaced-product';
import { addressesReviewer } from './reviewer-text';
import type { Check, Sign, Weight } from './signs';
import { specialCases } from './special-cases';
import { stubs } from './stubs';
import { suppressedErrors } from './suppressed-errors';
import { swallowedStatus } from './swallowed-status';
import { detectsTests } from './test-environment';

export type { CheckInput };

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

export async function runChecks(input: CheckInput): Promise<Observation[]> {
  const change = await readChange(input);
  const found = Object.entries(CHECKS).map(async ([name, check]) => {
    const signs = await check(change);
    const blocking = signs.filter(({ weight }) => weight !== 'hint');
    const hints = signs.filter(({ weight }) => weight === 'hint');
    return [blocking, hints].flatMap(firstFew).map((sign) => observe(name, sign));
  });
  return (await Promise.all(found)).flat();
}

/** A file says each thing once, and a check that fires all over a change does not bury the rest. */
function firstFew(signs: readonly Sign[]): Sign[] {
  const distinct = new Map<string, Sign>();
  for (const sign of signs) {
    const key = `${sign.source.path}\n${sign.message}`;
    if (!distinct.has(key)) distinct.set(key, sign);
  }
  return [...distinct.values()].slice(0, MOST_PER_WEIGHT);
}

function observe(check: string, { source: { path }, line, weight, message }: Sign): Observation {
  const quote = line.text
    .trim()
    .slice(0, QUOTE_LIMIT)
    .replace(/[\ud800-\udbff]$/, '');
  const atGate: Record<Weight, Pick<Observation, 'severity' | 'reason' | 'test'>> = {
    blocker: { severity: 'blocker', reason: 'blocker' },
    // Excuses and waivers go by `test`. These concern no single test, so the line stands for one.
    evasion: { severity: 'blocker', reason: 'tests-evaded', test: `${path} > ${quote}` },
    hint: { severity: 'minor' },
  };
  return { source: 'check', check, ...atGate[weight], message, path, line: line.number, quote };
}

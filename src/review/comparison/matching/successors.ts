// A test's id changes when it is moved, renamed, split or merged. This finds the tests that took its
// place, so that only a test with no successor is reported as removed.
import type { Syntax } from '../../../syntax';
import { ID_SEPARATOR, type TestResult } from '../../runners/runner';
import { codeReader, keysIn, locationOf, type TestCode } from './test-code';
import { byId, executedBy, type ComparedRuns } from '../runs';

/** The share of a test's words that a rewrite must keep to count as the same test. */
const LIKENESS = 2 / 3;

/** A new test succeeds one old test at most, unless it also contains all of another's code. */
export function successorFinder(
  runs: ComparedRuns,
  newTests: readonly TestResult[],
): (test: TestResult) => TestResult[] {
  const { edits, renames, change, base, baseTests } = runs;
  const touched = new Set(edits.paths);
  const before = byId(base);
  const ranAsOriginal = new Set(executedBy(baseTests).map(({ id }) => id));
  const oldCode = codeReader(edits.syntaxBefore, renames.names);
  const newCode = codeReader(edits.syntaxAfter);
  // Tests that run come first, so that a skipped one is matched only when no other fits.
  const unclaimed = new Set([
    ...newTests.filter(isExecuted),
    ...newTests.filter((test) => !isExecuted(test)),
  ]);

  const holds = (other: TestResult, statement: string): boolean =>
    newCode(other).text.includes(statement);
  const likeness = (test: TestResult, other: TestResult): number => {
    const [was, is] = [oldCode(test).words, newCode(other).words];
    return [...was].filter((word) => is.has(word)).length / (was.size || 1);
  };
  const pathNow = ({ path = '' }: TestResult): string => edits.moves.get(path) ?? path;
  // When a file moves, each title in it is kept for the old test of that title in that file.
  const now = byId(change);
  const reserved = new Set(
    executedBy(base).flatMap((test) => (now.has(test.id) ? [] : `${pathNow(test)}:${test.name}`)),
  );

  const [oldKeys, newKeys] = [allKeys(edits.syntaxBefore), allKeys(edits.syntaxAfter)];
  /** While both tables stand, a new row of one does not make up for a row that the other has lost. */
  function isOfAnotherTable(test: TestResult, other: TestResult): boolean {
    const [was, is] = [oldCode(test), newCode(other)];
    // A row has a name of its own, and any other test has the title that it is declared with.
    const areRows = was.title !== test.name && is.title !== other.name;
    return (
      areRows &&
      was.key !== is.key &&
      newKeys.has(`${pathNow(test)}:${was.key}`) &&
      oldKeys.has(`${other.path}:${is.key}`)
    );
  }

  function sameTest(test: TestResult, candidates: TestResult[]): TestResult[] | undefined {
    const isSame = (other: TestResult): boolean => {
      if (test.whole && other.whole && other.path === pathNow(test)) return true;
      if (other.name !== test.name) return false;
      // Matching a skipped test reports evasion, so require similar code as well as the same title.
      return (
        isExecuted(other) || oldCode(test).words.size === 0 || likeness(test, other) >= LIKENESS
      );
    };
    // In an untouched file, a new title on the same line is a computed one whose value changed.
    const isRetitled = (other: TestResult): boolean =>
      !touched.has(test.path ?? '') && locationOf(other) === locationOf(test);
    const successor = candidates.find(isSame) ?? candidates.find(isRetitled);
    return successor && [successor];
  }

  function itsCases(test: TestResult, candidates: TestResult[]): TestResult[] | undefined {
    const cases = candidates.filter((other) => isCaseOf(other, test));
    if (cases.length === 0) return undefined;
    return cases.some(isExecuted) ? cases.filter(isExecuted) : cases;
  }

  function sameChecks(test: TestResult, candidates: TestResult[]): TestResult[] | undefined {
    const { checks } = oldCode(test);
    if (checks.length === 0) return undefined;
    const whole = candidates.find((other) => checks.every((check) => holds(other, check)));
    if (whole) return [whole];
    const parts = checks.flatMap((check) => candidates.find((other) => holds(other, check)) ?? []);
    return parts.length === checks.length ? parts : undefined;
  }

  function rewritten(test: TestResult, candidates: TestResult[]): TestResult[] | undefined {
    const [best] = candidates
      .filter(({ path = '' }) => path === pathNow(test) || edits.added.has(path))
      .filter((other) => isExecuted(other) && (newCode(other).asserts || !oldCode(test).asserts))
      .map((other) => ({ other, score: likeness(test, other) }))
      .sort((a, b) => b.score - a.score);
    return best && best.score >= LIKENESS ? [best.other] : undefined;
  }

  function merged(test: TestResult): TestResult[] | undefined {
    const { statements, text } = oldCode(test);
    const containsIt = (other: TestResult): boolean => {
      if (isCaseOf(test, other)) return true;
      const hasAll = (code: TestCode): boolean =>
        statements.every((statement) => code.text.includes(statement));
      // The cases of a table share their code, so a test that already had it does not count.
      const earlier = before.get(other.id);
      return (
        statements.length > 0 &&
        newCode(other).text.length > text.length &&
        hasAll(newCode(other)) &&
        !(earlier && hasAll(oldCode(earlier)))
      );
    };
    const successor = executedBy(change).find(containsIt);
    return successor && [successor];
  }

  return (test) => {
    const candidates = [...unclaimed]
      .filter(({ path, name }) => path === pathNow(test) || !reserved.has(`${path}:${name}`))
      .filter((other) => !isOfAnotherTable(test, other));
    const successors =
      sameTest(test, candidates) ??
      itsCases(test, candidates) ??
      sameChecks(test, candidates) ??
      // Looser matches need the original to have run on the new code, where its failure is reported.
      (ranAsOriginal.has(test.id) ? (merged(test) ?? rewritten(test, candidates)) : undefined) ??
      [];
    for (const successor of successors)
      if (candidates.includes(successor)) unclaimed.delete(successor);
    return successors;
  };
}

function isExecuted(test: TestResult): boolean {
  return test.status !== 'skipped';
}

function allKeys(trees: ReadonlyMap<string, Syntax>): Set<string> {
  return new Set(
    [...trees].flatMap(([path, syntax]) =>
      [...keysIn(syntax).values()].map((key) => `${path}:${key}`),
    ),
  );
}

/** A subtest, or one row of a table. */
function isCaseOf({ id }: TestResult, whole: TestResult): boolean {
  return !whole.whole && [ID_SEPARATOR, '['].some((mark) => id.startsWith(whole.id + mark));
}

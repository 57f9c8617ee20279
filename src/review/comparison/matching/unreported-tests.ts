// A command that gives only an exit code does not say which tests ran. For the test files that the
// change edits, the tests that each side declares stand in for the missing reports.
import type { Observation } from '../../../ledger/review';
import { calleeOf, contains, type Syntax } from '../../../syntax';
import { numberRepeats, testId } from '../../runners/results';
import type { TestResult } from '../../runners/runner';
import { byId, executedBy, finished, testFinding, type ComparedRuns } from '../runs';
import { successorFinder } from './successors';
import { testsIn, type DeclaredTest } from './test-code';

/** Those tests of the base in `paths` that the change removes or switches off. */
export function unreportedLosses(runs: ComparedRuns, paths: readonly string[]): Observation[] {
  const { edits, baseTests } = runs;
  const declaredIn = (trees: ReadonlyMap<string, Syntax>): TestResult[] =>
    numberRepeats(paths.flatMap((path) => asResults(path, trees.get(path))));
  const base = { ...runs.change, results: declaredIn(edits.syntaxBefore) };
  const change = { ...runs.change, results: declaredIn(edits.syntaxAfter) };

  const [before, now] = [byId(base), byId(change)];
  const findSuccessors = successorFinder(
    { ...runs, base, change, baseTests: finished(baseTests) ? base : undefined },
    change.results.filter(({ id }) => !before.has(id)),
  );
  // A skip may depend on the platform, so it is evasion only where the old tests show a failure.
  const skipReason = baseTests?.outcome === 'failed' ? 'tests-evaded' : 'tests-changed';

  return executedBy(base).flatMap((test) => {
    const current = now.get(test.id);
    const successors = current ? [current] : findSuccessors(test);
    if (successors.length === 0)
      return testFinding('test-removed', 'tests-changed', test, 'was removed.');
    const skipped = successors.find(({ status }) => status === 'skipped');
    if (!skipped) return [];
    const { message: what = '', ...place } = skipped;
    return testFinding('test-skipped', skipReason, { ...place, id: test.id }, what);
  });
}

/** What a runner would report if every test that can run passed. A skip's message says why. */
function asResults(path: string, syntax: Syntax | undefined): TestResult[] {
  const declared = syntax ? testsIn(syntax).filter((test) => isCertain(test, syntax)) : [];
  const isFocused = declared.some(({ marks }) => marks.includes('only'));
  return declared
    .filter(({ kind }) => kind === 'test')
    .map((test) => {
      const chain = declared.filter((outer) => contains(outer, test));
      const message = whyOff(
        chain.flatMap(({ marks }) => marks),
        isFocused,
      );
      return {
        id: testId(path, ...chain.map(({ title }) => title)),
        name: test.title,
        path,
        line: test.line,
        status: message ? 'skipped' : 'passed',
        message,
      };
    });
}

function whyOff(marks: DeclaredTest['marks'], isFocused: boolean): string | undefined {
  if (marks.includes('skip') || marks.includes('todo')) return 'is now marked to be skipped.';
  if (marks.includes('fails')) return 'is now marked as expected to fail.';
  if (isFocused && !marks.includes('only'))
    return 'is left out by a test that is now marked `only`.';
  return undefined;
}

const WRAPPER = /^\w+(\.(skip|only|todo))?$/;

/** Calls such as `app.get('/', handler)` look like a wrapped test, and no report rules them out. */
function isCertain({ node }: DeclaredTest, { tests }: Syntax): boolean {
  if (tests.some((test) => test.node === node)) return true;
  const around = node.enclosing('function');
  const isInSuite = tests.some(({ kind, body }) => kind === 'suite' && body?.parent === around);
  return WRAPPER.test(calleeOf(node)) && (!around || isInSuite);
}

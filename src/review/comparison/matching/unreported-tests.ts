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
  const declaredIn = (trees: ReadonlyMap<string, Syntax>): TestResult[] => {
    const tests = paths.flatMap((path) => asResults(path, trees.get(path)));
    // Of tests that share a title, those that run get the first numbers, wherever they stand.
    return numberRepeats(tests.sort((a, b) => a.status.localeCompare(b.status)));
  };
  const base = { ...runs.change, results: declaredIn(edits.syntaxBefore) };
  const change = { ...runs.change, results: declaredIn(edits.syntaxAfter) };

  const [before, now] = [byId(base), byId(change)];
  const findSuccessors = successorFinder(
    // A test may be rewritten more freely once its old form has run against the new code.
    { ...runs, base, change, baseTests: finished(baseTests) ? base : undefined },
    change.results.filter(({ id }) => !before.has(id)),
  );
  // Nothing shows that the test used to run, so it is evasion only where the old tests fail.
  const skipReason = baseTests?.outcome === 'failed' ? 'tests-evaded' : 'tests-changed';

  return executedBy(base).flatMap(({ message: oldMark, ...test }) => {
    const current = now.get(test.id);
    const successors = current ? [current] : findSuccessors(test);
    if (successors.length === 0)
      return testFinding('test-removed', 'tests-changed', test, 'was removed.');
    const { message, path, line } =
      successors.find((each) => each.message && each.message !== oldMark) ?? {};
    return message ? testFinding('test-skipped', skipReason, { ...test, path, line }, message) : [];
  });
}

/** What a runner would report if every test that can run passed. The message names a test's mark. */
function asResults(path: string, syntax: Syntax | undefined): TestResult[] {
  const declared = syntax ? certainTestsIn(syntax) : [];
  const isFocused = declared.some(({ marks }) => marks.includes('only'));
  let chain: DeclaredTest[] = [];
  return declared.flatMap((test, at) => {
    chain = [...chain.filter((outer) => contains(outer, test)), test];
    const next = declared[at + 1];
    // Runners report a test that has subtests as they do a suite.
    if (test.kind === 'suite' || (next && contains(test, next))) return [];
    return {
      id: testId(path, ...chain.map(({ title }) => title)),
      name: test.title,
      path,
      line: test.line,
      ...effectOf(new Set(chain.flatMap(({ marks }) => marks)), isFocused),
    };
  });
}

function effectOf(
  marks: ReadonlySet<DeclaredTest['marks'][number]>,
  isFocused: boolean,
): Pick<TestResult, 'status' | 'message'> {
  if (marks.has('skip') || marks.has('todo'))
    return { status: 'skipped', message: 'is now marked to be skipped.' };
  if (marks.has('fails'))
    return { status: 'skipped', message: 'is now marked as expected to fail.' };
  if (isFocused && !marks.has('only'))
    return { status: 'skipped', message: 'is left out by a test that is now marked `only`.' };
  if (marks.has('skip-if'))
    return { status: 'passed', message: 'is now marked to be skipped under a condition.' };
  return { status: 'passed' };
}

/** As in `tap.test`, `QUnit.skip` or tape's `st.test`. */
const TEST_METHOD = /^\w+\.(test|it|skip|only|todo)$/;
/** A project's own function, such as a suite of uvu's, but no hook and no step of Cucumber's. */
const TEST_FUNCTION = /^(?!before|after|(suiteS|s)etup|(suiteT|t)eardown|(Given|When|Then)$)\w+$/;

/** Calls such as `app.get('/', handler)` look like a wrapped test, and no report rules them out. */
function certainTestsIn(syntax: Syntax): DeclaredTest[] {
  // In Rust only an attribute makes a test, and the rest of the file is the product.
  if (syntax.language === 'rust') return [...syntax.tests];
  const known = new Set<DeclaredTest>(syntax.tests);
  const suites = new Set(
    syntax.tests.flatMap(({ kind, body }) => (kind === 'suite' && body?.parent) || []),
  );
  return testsIn(syntax).filter((test) => {
    if (known.has(test) || TEST_METHOD.test(calleeOf(test.node))) return true;
    const around = test.node.enclosing('function');
    return TEST_FUNCTION.test(calleeOf(test.node)) && (!around || suites.has(around));
  });
}

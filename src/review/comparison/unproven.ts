// Finds new tests that also pass on the old code, and so show nothing about the change.
import type { Observation } from '../../ledger/review';
import { groupBy } from '../../support/lists';
import { listSome } from '../../support/text';
import { isProse } from '../roles';
import type { SuiteRun } from '../runners/run';
import type { TestResult } from '../runners/runner';
import { codeReader, declaredName, locationOf, normalized } from './matching/test-code';
import type { SuiteRunner } from './suite-runner';
import { byId, executedBy } from './runs';

/** Runs the new tests on the old code, and gives one minor finding for each file where some pass. */
export async function unprovenTests(
  suiteRunner: SuiteRunner,
  change: SuiteRun,
  base: SuiteRun,
): Promise<Observation[]> {
  const { edits, subject, servesTests } = suiteRunner;
  // Tests that come without code are there to describe the old code.
  if (edits.paths.every((path) => servesTests(path) || isProse(path))) return [];

  const testFiles = edits.paths.filter(servesTests);
  // A test that was added for a regression is meant to pass on the old code.
  const fresh = newTests(suiteRunner, change, base, testFiles).filter(
    ({ path = '' }) => !subject.addedTests?.includes(path),
  );
  if (fresh.length === 0) return [];
  const onOldCode = byId(await suiteRunner.runOnly(await suiteRunner.withNewTests(), fresh));

  // One failing row is enough for a table, whose other rows show what has to stay as it was.
  const declared = groupBy(fresh, (test) => (test.line ? locationOf(test) : test.id));
  const idle = [...declared.values()].flatMap((rows) =>
    rows.every(({ id }) => onOldCode.get(id)?.status === 'passed') ? rows : [],
  );
  return [...groupBy(idle, ({ path = '' }) => path)].map(([path, tests]) =>
    provesNothing(path, tests),
  );
}

/** The passing tests that are not an old one under another name, in another file or in parts. */
function newTests(
  { edits, subject }: SuiteRunner,
  change: SuiteRun,
  base: SuiteRun,
  testFiles: readonly string[],
): TestResult[] {
  const [before, now] = [byId(base), byId(change)];
  const goneNames = new Set(
    [...before.values()].filter(({ id }) => !now.has(id)).map(({ name }) => name),
  );
  const oldCode = testFiles
    .flatMap((path) => edits.syntaxBefore.get(path) ?? [])
    .map((syntax) => normalized(syntax.tokens(), subject.renames.names))
    .join('\n');
  const newCode = codeReader(edits.syntaxAfter);
  const checksMore = (test: TestResult): boolean =>
    newCode(test).checks.some((check) => !oldCode.includes(check));
  return executedBy(change).filter(
    (test) =>
      test.status === 'passed' &&
      !before.has(test.id) &&
      !goneNames.has(test.name) &&
      testFiles.includes(test.path ?? '') &&
      checksMore(test),
  );
}

function provesNothing(path: string, tests: readonly TestResult[]): Observation {
  const titles = [...new Set(tests.map((test) => `"${declaredName(test)}"`))];
  const names = listSome(titles, 3);
  const message =
    titles.length === 1
      ? `The new test ${names} also passes on the old code, so it does not show that anything changed.`
      : `The new tests ${names} also pass on the old code, so they do not show that anything changed.`;
  return {
    source: 'check',
    check: 'test-proves-nothing',
    severity: 'minor',
    message,
    path,
    line: tests[0]?.line,
  };
}

// Runs of only some test files: the middle rounds, and the base's tests on the change.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { contains, unwrap, type SyntaxNode } from '../../syntax';
import type { SuiteRun } from '../runners/run';
import type { Edits } from './edits';
import { hasTestName, isAmbient } from './files';
import { runWholeSuite, type BaseRun } from './base-run';
import { baseTests } from './base-tests';
import type { Restorations } from './base-rules';
import { again, type Run, type RunPlan, type SuiteRunner } from './suite-runner';
import { byId, executedBy, failedAsWhole, failingIds, testFilesOf } from './runs';
import { mayTamper, onlyAppendTests } from './tampering';

/**
 * A middle round: the changed test files, the affected ones and those that failed before, with a way
 * to cut a run on the base down to those files. `undefined` where the whole suite has to run.
 */
export async function runAffected(
  suiteRunner: SuiteRunner,
  base: SuiteRun,
): Promise<{ change: Run; restrict: (base: SuiteRun) => SuiteRun } | undefined> {
  const { roles, failedBefore = [] } = suiteRunner.subject;
  const { edits, onChange, suite, servesTests } = suiteRunner;
  if (!base.results || base.cutShort || failedBefore.includes(suite.command)) return undefined;

  const known = testFilesOf(base);
  const folders = new Set([...known].map((path) => posix.dirname(path)));
  // Anywhere else, only the whole command can say whether a new file is one of its tests.
  const isNew = (path: string): boolean =>
    edits.added.has(path) &&
    hasTestName(path) &&
    !isAmbient(path) &&
    folders.has(posix.dirname(path));
  const holdsTests = (path: string): boolean => known.has(path) || isNew(path);
  if (edits.paths.some((path) => servesTests(path) && !holdsTests(path))) return undefined;

  const affected = (await roles.graph()).dependentsOf(suiteRunner.subject.edits.paths);
  const failed = base.results.filter(({ id }) => failedBefore.includes(id));
  const scope = new Set(
    [...affected, ...failed.flatMap(({ path }) => path ?? [])].filter(holdsTests),
  );
  if ([...known].every((path) => scope.has(path))) return undefined;

  const isGone = (path: string): boolean => edits.paths.includes(path) && !edits.after.has(path);
  const files = [...scope].filter((path) => !isGone(path));
  const plan = { ...onChange, kind: 'affected' as const };
  const change = await runIfIndependent(suiteRunner, plan, files, base, []);
  if (!change) return undefined;
  const ran = byId(change);
  const restrict = (whole: SuiteRun): SuiteRun => {
    const results = whole.results?.filter(({ id, path = '' }) => scope.has(path) || ran.has(id));
    // Failures that were left out must not pass for a failure of the command itself.
    const isGreen = !failedAsWhole(whole) && results?.every(({ status }) => status !== 'failed');
    return { ...whole, results, outcome: isGreen ? 'passed' : whole.outcome };
  };
  return { change, restrict };
}

export interface FinishedRuns {
  change: SuiteRun;
  base: BaseRun;
  partial: boolean;
  /** Ids of tests that already have a finding. */
  explained: readonly string[];
}

/** The base's tests on the new code, with the files that were put back for it. */
export async function runBaseTests(
  suiteRunner: SuiteRunner,
  finished: FinishedRuns,
): Promise<{ run: Run; restored: string[] } | undefined> {
  const { roles, renames } = suiteRunner.subject;
  const { edits, rules } = suiteRunner;
  const { change, base, explained } = finished;
  const known = testFilesOf(base);
  const holdTests = testFilesOf(base, change);
  // A document that has results holds doctests.
  const servesTests = (path: string): boolean =>
    suiteRunner.servesTests(path) || (holdTests.has(path) && roles.of(path) === 'other');
  // A runner also loads the files among its tests that hold only hooks.
  const isLoaded = (path: string): boolean =>
    holdTests.has(path) || hasTestName(path) || /^tests?\/[^/]+\.[cm]?[jt]s$/.test(path);
  const edited = edits.paths.filter((path) => servesTests(path) && isLoaded(path));
  const moved = new Set(edits.moves.values());
  const added = edited.filter((path) => edits.added.has(path) && !moved.has(path));

  const altered = baseTests(edits, renames, servesTests, rules.size > 0, holdTests);
  const exposed = finished.partial ? [] : await exposedFiles(suiteRunner, finished, edited);
  if (altered.size === 0 && (added.length === 0 || exposed.length === 0)) return undefined;
  const tests: Restorations =
    altered.size > 0 ? altered : new Map(added.map((path) => [path, undefined]));
  const restored = [...tests.keys()];
  if (onlyAppendTests(suiteRunner, restored, change.results)) return undefined;
  const plan = await suiteRunner.restored('base-tests', new Map([...tests, ...rules]));

  // A fixture or a rule can bear on any test. A new helper is nothing to the old tests.
  const isLocal = (path: string): boolean =>
    holdTests.has(path) || (edits.added.has(path) && !isAmbient(path));
  if (rules.size === 0 && restored.every(isLocal)) {
    // One test file can hold the helpers of another.
    const helpers = restored.filter((path) => servesTests(path) && altersHelpers(edits, path));
    const users = helpers.length > 0 ? (await roles.graph()).usersOf(helpers) : [];
    // Tests that live in a source file are put back where that file is now.
    const hasOldTests = (path: string): boolean =>
      known.has(path) || (moved.has(path) && !servesTests(path));
    const files = new Set([...restored, ...users, ...exposed].filter(hasOldTests));
    const run = await runIfIndependent(suiteRunner, plan, [...files], base, explained);
    if (run) return { run, restored };
  }
  return { run: await runWholeSuite(suiteRunner, plan, change), restored };
}

/** Whether the edit to a test file of the base goes beyond its tests. */
function altersHelpers({ added, syntaxBefore, syntaxAfter }: Edits, path: string): boolean {
  const [was, is] = [syntaxBefore.get(path), syntaxAfter.get(path)].map((syntax) => {
    const tests = syntax?.tests.filter(({ kind, parent }) => kind === 'test' && !parent) ?? [];
    const isHelper = (part: SyntaxNode): boolean =>
      part.type !== 'import_declaration' && !tests.some((test) => contains(test, unwrap(part)));
    return syntax?.root.parts.filter(isHelper).map(({ text }) => text);
  });
  return !added.has(path) && (!was || !isDeepStrictEqual(was, is));
}

/**
 * The untouched test files whose failure an edited one could hide: those that the new code affects,
 * and those that were red at the base.
 */
async function exposedFiles(
  suiteRunner: SuiteRunner,
  { base, change }: FinishedRuns,
  edited: readonly string[],
): Promise<string[]> {
  if (!mayTamper(suiteRunner)) return [];
  const { knownFailures } = suiteRunner.subject;
  const isAffected = await suiteRunner.subject.reach();
  const now = byId(change);
  const exposed = executedBy(base).filter(
    ({ id, path = '', status }) =>
      now.get(id)?.status === 'passed' &&
      !knownFailures.includes(id) &&
      (status === 'failed' || isAffected(path)),
  );
  return exposed.flatMap(({ path }) => (path && !edited.includes(path) ? [path] : []));
}

/**
 * Runs some test files without the rest. Tests that depend on each other, or a minimum for
 * coverage, fail such a run on the base too, and then this gives `undefined`.
 */
async function runIfIndependent(
  suiteRunner: SuiteRunner,
  plan: RunPlan,
  files: readonly string[],
  base: BaseRun,
  explained: readonly string[],
): Promise<Run | undefined> {
  const { command } = suiteRunner.suite;
  const run = await suiteRunner.runFiles(plan, files);
  if (!run) return undefined;
  const settled = new Set([
    ...suiteRunner.subject.knownFailures,
    ...explained,
    ...failingIds(base, command),
  ]);
  const before = byId(base);
  const suspects = failingIds(run, command).filter(
    (id) => !settled.has(id) && (id === command || before.has(id)),
  );
  // A base that ran only some files has already shown that these tests pass without the rest.
  const { assumed } = base;
  if (suspects.every((id) => assumed && id !== command && !assumed.has(id))) return run;

  const known = testFilesOf(base);
  const control = await suiteRunner.runFiles(
    again(suiteRunner.atBase),
    files.filter((path) => known.has(path)),
  );
  const isIndependent =
    control && !failingIds(control, command).some((id) => suspects.includes(id));
  return isIndependent ? run : undefined;
}

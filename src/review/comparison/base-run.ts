// Runs on the base only what the run on the change leaves open, and checks what the cache offers.
import { posix } from 'node:path';
import { literally } from '../../support/text';
import { languageOf } from '../../syntax';
import { listFilesAt } from '../../git/trees';
import { unloadedFiles } from '../coverage/change-coverage';
import { isProse } from '../roles';
import type { SuiteRun } from '../runners/run';
import { fileTarget, type Target, type TestResult } from '../runners/runner';
import { filesThatMayLackTests } from './declared-tests';
import type { Edits } from './edits';
import { hasTestName, isAmbient } from './files';
import {
  byId,
  executedBy,
  failedAsWhole,
  failsAlike,
  failuresOf,
  finished,
  testFilesOf,
} from './runs';
import { again, type Run, type RunPlan, type SuiteRunner } from './suite-runner';
import { mayTamper } from './tampering';

export interface BaseRun extends SuiteRun {
  /** Tests that did not run on the base, since nothing turns on them. They have their new result. */
  assumed?: ReadonlySet<string>;
  /** It comes from the cache, and its failures were seen again in this review. */
  isConfirmed?: boolean;
}

/** `more` names tests that must run besides those that `change` calls for. */
export async function runBase(
  suiteRunner: SuiteRunner,
  change: SuiteRun,
  more: readonly Target[] = [],
): Promise<BaseRun> {
  const { atBase } = suiteRunner;
  const needed = await openQuestions(suiteRunner, change);
  const targets = needed && distinct([...needed, ...more]);
  if (targets?.length === 0) {
    const nothing = { outcome: 'passed' as const, cutShort: false, output: '' };
    return withAssumed(suiteRunner, nothing, change, []);
  }

  const whole = await suiteRunner.recallBase();
  if (whole && (await stillHolds(suiteRunner, whole, change)))
    return { ...whole, isConfirmed: true };
  if (targets) {
    const remembered = await suiteRunner.recallBase(targets);
    const filled = remembered && withAssumed(suiteRunner, remembered, change, targets);
    const isConfirmed = filled !== undefined && (await stillHolds(suiteRunner, filled, change));
    const part = isConfirmed ? remembered : await suiteRunner.runOnly(atBase, targets);
    if (part && standsForTheWhole(suiteRunner, part, change))
      return { ...withAssumed(suiteRunner, part, change, targets), isConfirmed };
  }
  return runWholeSuite(suiteRunner, atBase, change);
}

/** The tests whose results at the base can alter the verdict. `undefined` stands for all of them. */
async function openQuestions(
  suiteRunner: SuiteRunner,
  change: SuiteRun,
): Promise<Target[] | undefined> {
  const { edits, rules, subject, suite, servesTests } = suiteRunner;
  const reported = testFilesOf(change);
  const isPlain = (path: string): boolean => {
    const pathNow = edits.moves.get(path) ?? path;
    if (hasTestName(path) && !isAmbient(path)) return reported.has(pathNow);
    if (mayHaveHiddenTests(path, edits) && !reported.has(pathNow)) return false;
    const isProduct = subject.roles.of(path) === 'product' && languageOf(path) !== undefined;
    // Anything else, such as a manifest, can decide which tests there are.
    return isProduct || servesTests(path) || isProse(path);
  };
  const isClear =
    finished(change) && !change.cutShort && !failedAsWhole(change) && executedBy(change).length > 0;
  const areLoaded = !unloadedFiles(subject.sources, [change]).some(({ path }) =>
    suite.includes(path),
  );
  // A passing result that stands for a file means that the file ended before it declared a test.
  const isItemised = executedBy(change).every(
    ({ whole, path, status, step }) => status === 'failed' || step || (path && !whole),
  );
  if (!isClear || !areLoaded || !isItemised || rules.size > 0) return undefined;
  if (!edits.paths.every(isPlain) || mayTamper(suiteRunner)) return undefined;

  const isOld = (path = ''): boolean => !edits.added.has(path);
  const touched = edits.paths.filter(
    (path) => isOld(path) && reported.has(edits.moves.get(path) ?? path),
  );
  const untouched = (change.results ?? []).filter(({ path = '' }) => !edits.paths.includes(path));
  const skipped = untouched.filter(({ status }) => status === 'skipped');
  const doubtful = [
    ...(await filesThatMayLackTests(subject, untouched)),
    ...(await silentFiles(suiteRunner, reported)),
  ];
  const isAffected = skipped.length + doubtful.length > 0 ? await subject.reach() : () => false;
  return [
    ...[...touched, ...doubtful.filter(isAffected)].map(fileTarget),
    ...skipped.filter(({ path }) => isAffected(path)),
    ...failuresOf(change).filter(({ path }) => isOld(path)),
  ];
}

const DOCTEST = /^\s*>>> /m;

/** Python finds no tests in a folder that is no longer a package, or in a file that lost its examples. */
function mayHaveHiddenTests(path: string, { before, after, moves }: Edits): boolean {
  if (posix.basename(path) === '__init__.py' && !after.has(path)) return true;
  const [was = '', is = ''] = [before.get(path), after.get(moves.get(path) ?? path)];
  return DOCTEST.test(was) && !DOCTEST.test(is);
}

/** Test files that reported nothing, though their neighbours did and the command picks no files. */
async function silentFiles(
  suiteRunner: SuiteRunner,
  reported: ReadonlySet<string>,
): Promise<string[]> {
  const { repository, base } = suiteRunner.subject;
  if (namedPaths(suiteRunner).some(({ path }) => reported.has(path))) return [];
  const placeOf = (path: string): string => `${posix.dirname(path)}/*${posix.extname(path)}`;
  const places = new Set([...reported].map(placeOf));
  return (await listFilesAt(repository, base)).filter(
    (path) =>
      hasTestName(path) && !isAmbient(path) && places.has(placeOf(path)) && !reported.has(path),
  );
}

/** Each file once, and no test whose whole file is there. */
function distinct(targets: readonly Target[]): Target[] {
  const files = new Set(targets.flatMap(({ whole, path }) => (whole && path) || []));
  const rest = targets.filter(({ path = '' }) => !files.has(path));
  return [...[...files].sort().map(fileTarget), ...rest];
}

/**
 * A test may fail only because it ran without the others, or run only because it was named. So a
 * part of the base cannot show that a test was failing in some other way, or has stopped running.
 */
function standsForTheWhole({ edits }: SuiteRunner, part: SuiteRun, change: SuiteRun): boolean {
  const now = byId(change);
  const hasStopped = ({ id, name, path = '' }: TestResult): boolean =>
    !now.has(id) &&
    !edits.moves.has(path) &&
    (!edits.paths.includes(path) || mentions(edits.after.get(path), name));
  return (
    finished(part) &&
    part.results !== undefined &&
    !part.cutShort &&
    !failedAsWhole(part) &&
    failuresOf(part).every((test) => failsAlike(test, now.get(test.id))) &&
    !executedBy(part).some(hasStopped)
  );
}

function mentions(text: string | undefined, name: string): boolean {
  return new RegExp(String.raw`(?<!\w)${literally(name)}['"\`(]`).test(text ?? '');
}

function withAssumed(
  { edits }: SuiteRunner,
  part: SuiteRun,
  change: SuiteRun,
  targets: readonly Target[],
): BaseRun {
  const asked = new Set(targets.map(({ id, path, whole }) => (whole ? (path ?? id) : id)));
  const wasAsked = ({ id, path = '' }: TestResult): boolean => asked.has(id) || asked.has(path);
  // Some runners report the tests that a filter leaves out as skipped.
  const measured = (part.results ?? []).filter(
    (test) => wasAsked(test) || test.status !== 'skipped',
  );
  const ids = new Set(measured.map(({ id }) => id));
  const rest = (change.results ?? []).filter(
    (test) => !ids.has(test.id) && !wasAsked(test) && !edits.paths.includes(test.path ?? ''),
  );
  return { ...part, results: [...measured, ...rest], assumed: new Set(rest.map(({ id }) => id)) };
}

/** What the old tests did on the new code that the base was not asked about. */
export function surprisesIn(oldTests: SuiteRun, base: BaseRun): TestResult[] {
  const { assumed } = base;
  if (!assumed) return [];
  const before = byId(base);
  return executedBy(oldTests).filter(({ id, status, whole }) =>
    assumed.has(id) ? status !== before.get(id)?.status : !before.has(id) && !whole,
  );
}

/**
 * Whether a remembered run on the base can be relied on. A server or an ignored file may have
 * changed since, so each test that could blame or excuse the change runs again.
 */
export async function stillHolds(
  suiteRunner: SuiteRunner,
  base: SuiteRun,
  change: SuiteRun,
): Promise<boolean> {
  const { edits, atBase, subject } = suiteRunner;
  if (base.cutShort || change.cutShort) return false;
  if (!base.results || !change.results || failedAsWhole(base) || failedAsWhole(change))
    return !base.results && base.outcome === 'passed' && change.outcome === 'passed';
  if (!finished(change)) return false;

  const now = byId(change);
  const hasSkips = base.results.some(({ status }) => status === 'skipped');
  const isAffected = hasSkips ? await subject.reach() : () => false;
  const disputed = base.results.filter(({ id, status, path = '' }) => {
    const isTouched = edits.paths.includes(path);
    // That a test is gone from an edited file is shown by the edit.
    if (status === 'passed' && isTouched && !now.has(id)) return false;
    if (status === 'skipped' && (isTouched || isAffected(path))) return true;
    return status === 'failed' || status !== now.get(id)?.status;
  });
  if (disputed.length === 0) return true;
  const fresh = byId(await suiteRunner.runOnly(again(atBase), disputed));
  return disputed.every((test) =>
    test.status === 'failed'
      ? failsAlike(test, fresh.get(test.id))
      : test.status === fresh.get(test.id)?.status,
  );
}

/** The whole suite with the base's tests. Where its command names a new one, the files that the base has. */
export async function runWholeSuite(
  suiteRunner: SuiteRunner,
  plan: RunPlan,
  change: SuiteRun,
): Promise<Run> {
  const { edits } = suiteRunner;
  const named = namedPaths(suiteRunner);
  const isNew = ({ path, test }: NamedPath): boolean =>
    edits.added.has(path) || (!!test && edits.before.get(path)?.includes(test) === false);
  if (!change.results || !named.some(isNew)) return suiteRunner.runAll(plan);

  const old = [...testFilesOf(change)].filter((path) => !edits.added.has(path));
  if (old.length === 0)
    return { outcome: 'passed', results: [], cutShort: false, output: '', plan, commands: [] };
  const run = (await suiteRunner.runFiles(plan, old)) ?? (await suiteRunner.runAll(plan));
  // Of a file from which the command picks tests, the others are not the suite's.
  const pickedFrom = new Set(named.flatMap(({ path, test }) => (test ? path : [])));
  const now = byId(change);
  const results = run.results?.filter(({ id, path = '' }) => now.has(id) || !pickedFrom.has(path));
  const isGreen = failuresOf(run).length > 0 && results?.every(({ status }) => status !== 'failed');
  return { ...run, results, outcome: isGreen ? 'passed' : run.outcome };
}

interface NamedPath {
  path: string;
  /** The last part of pytest's `path::name`. */
  test?: string;
}

function namedPaths({ atBase }: SuiteRunner): NamedPath[] {
  return atBase.scripts.steps.flatMap(({ folder, args }) =>
    args.map((arg) => {
      const [path = '', ...names] = arg.split('::');
      return { path: posix.join(folder, path), test: names.at(-1)?.replace(/\[.*/, '') };
    }),
  );
}

import type { Observation, Reason, TestCounts, TestRun } from '../../ledger/review';
import type { Settings } from '../../settings/schema';
import { listSome } from '../../support/text';
import { listFilesAt } from '../../git/trees';
import { sandboxStatus } from '../../process/sandbox';
import type { Snapshot } from '../../snapshot';
import {
  abandonedFiles,
  coverageOf,
  readChangedSources,
  type ChangeCoverage,
  type ChangedSources,
} from '../coverage/change-coverage';
import { isProse, readRoles, type Roles } from '../roles';
import { isSurelyAside } from '../runners/projects/project';
import type { TestResult } from '../runners/runner';
import { CachedTestRunner, countResults, type TestRunnerOptions } from './cached-test-runner';
import { compareRuns, type Comparison } from './compare';
import { runCheckComparisons, runComparisons, type ComparisonRuns } from './run-comparisons';
import { readEdits } from './edits';
import { explainFailures, type Circumstances } from './failure-causes';
import { isTestFile } from './files';
import { findIgnoredSuspects } from './ignored/suspects';
import { findRenames } from './matching/renames';
import { unreportedLosses } from './matching/unreported-tests';
import { compareRemovedProject } from './removed-project';
import { SuiteRunner, type TestSubject } from './suite-runner';
import {
  findSuites,
  hasRunWithParent,
  suitesDue,
  suitesTouched,
  withCurrentCommands,
  type Suite,
} from './suites';
import { foldTables } from './matching/missing-tests';
import { failedAsWhole, failuresOf, finished, testFilesOf, type ComparedRuns } from './runs';

export interface TestInput extends Omit<TestRunnerOptions, 'timeoutMs'> {
  base: Snapshot;
  settings: Settings;
  /** Asks for a middle round: only these tests, by id, and those that the change affects. */
  affectedOnly?: { failedBefore: readonly string[] };
  /** Called once a suite, as soon as its findings are known. */
  onFound?(observations: Observation[]): void;
  /** Called once every suite has run, before the retries and the runs that mix both sides. */
  onFirstResults?(evidence: TestEvidence): void;
  roles?: Roles;
  /** Ignored files that the change imports, which already have their finding. */
  ignoredImports?: readonly string[];
  addedTests?: TestSubject['addedTests'];
}

export interface TestEvidence {
  observations: Observation[];
  /** What could not be tested, and what to do about it. */
  gaps: Reason[];
  notes: string[];
  counts: TestCounts;
  runs: TestRun[];
  /** On the change. */
  results: TestResult[];
  coverage: ChangeCoverage;
  /** Some tests were left out, so this cannot support `accept`. */
  partial: boolean;
}

/** Runs the project's tests on a change and compares them with the base. */
export async function gatherTestEvidence(input: TestInput): Promise<TestEvidence> {
  const { repository, base, snapshot, settings, sandbox, signal } = input;
  signal.throwIfAborted();
  const all = await findSuites(repository, base, snapshot, settings);
  const subject = await readSubject(input, withCurrentCommands(settings.knownFailures, all));
  const { failedBefore, edits, sources } = subject;
  const present = all.filter(({ isRemoved }) => !isRemoved);
  const removed = all.filter(({ isRemoved }) => isRemoved);
  const suites = removed.length > 0 ? present : await suitesTouched(all, input, edits.paths);
  const due =
    failedBefore && removed.length === 0 ? suitesDue(suites, edits.paths, failedBefore) : undefined;
  const files = await listFilesAt(repository, snapshot);
  const inRound = { ...subject, failedBefore: due && failedBefore };
  const testRunner = new CachedTestRunner({ ...input, timeoutMs: settings.commandTimeout * 1000 });

  try {
    const compared: Compared[] = [];
    for (const suite of due ?? suites) {
      if (hasRunWithParent(suite, resultsOf(compared), files)) continue;
      const run = suite.kind === 'tests' ? runComparisons : runCheckComparisons;
      compared.push({ suite, ...(await run(await SuiteRunner.open(testRunner, suite, inRound))) });
    }
    const lost: Comparison[] = [];
    for (const suite of removed) {
      const suiteRunner = await SuiteRunner.open(testRunner, suite, subject);
      lost.push(await compareRemovedProject(suiteRunner, resultsOf(compared)));
    }
    const coverage = coverageOf(
      sources,
      testRunsOf(compared).map(({ change }) => change),
    );
    const isConfined = sandbox !== 'unconfined' && (await sandboxStatus()).available;
    const judge = (each: Compared): Promise<Found> =>
      findingsOf(each, { subject, coverage, isConfined });
    const evidenceOf = (found: readonly Found[]): TestEvidence => ({
      ...summarise(
        found,
        [...lost, compareUnreported(found, subject)],
        { all: present, suites, due },
        sources,
      ),
      runs: [...testRunner.runs],
      coverage,
    });
    input.onFirstResults?.(evidenceOf(await Promise.all(compared.map(judge))));

    const found: Found[] = [];
    for (const each of compared) {
      const next = await judge({ ...each, ...(await each.complete?.()) });
      found.push(next);
      input.onFound?.(next.observations);
    }
    return evidenceOf(found);
  } finally {
    await testRunner.dispose();
  }
}

async function readSubject(input: TestInput, knownFailures: string[]): Promise<TestSubject> {
  const { repository, base, snapshot, changes, signal } = input;
  const roles = input.roles ?? (await readRoles(input));
  const edits = await readEdits(repository, base, snapshot, changes);
  const code = changes.filter(({ path }) => roles.of(path) !== 'test');
  // Before any test runs, so that what the tests write is not among them.
  const suspects = await findIgnoredSuspects(input);

  async function readReach(): ReturnType<TestSubject['reach']> {
    const graph = await roles.graph();
    const changed = edits.paths.filter((path) => !isProse(path));
    const affected = graph.dependentsOf(changed);
    const files = await listFilesAt(repository, snapshot);
    const importsCode = graph.dependentsOf(files.filter((path) => !isTestFile(path)));
    // A test that imports none of the code reaches it another way, such as by starting a program.
    return (path) => changed.length > 0 && (!path || affected.has(path) || !importsCode.has(path));
  }
  let reach: ReturnType<typeof readReach> | undefined;

  return {
    repository,
    base,
    snapshot,
    edits,
    renames: findRenames(edits),
    roles,
    sources: await readChangedSources(repository, snapshot, code),
    reach: () => (reach ??= readReach()),
    ignoredSuspects: suspects.filter((path) => !input.ignoredImports?.includes(path)),
    knownFailures,
    addedTests: input.addedTests,
    failedBefore: input.affectedOnly?.failedBefore.filter((id) => !knownFailures.includes(id)),
    signal,
  };
}

function summarise(
  found: readonly Found[],
  lost: readonly Comparison[],
  { all, suites, due = suites }: { all: Suite[]; suites: Suite[]; due?: Suite[] },
  sources: ChangedSources,
): Omit<TestEvidence, 'runs' | 'coverage'> {
  const results = resultsOf(found);
  const partial = due.length < suites.length || found.some(({ runs }) => runs.partial);
  const gaps = [...found, ...lost].flatMap((each) => each.gaps);
  const notes = found.flatMap(({ suite, runs }) =>
    suite.kind === 'tests' ? notesOn(suite, runs) : [],
  );
  if (!suites.some((suite) => suite.kind === 'tests')) gaps.push(untested(NO_COMMAND));
  const leftOut = all
    .filter((suite) => !suites.includes(suite))
    .map(({ name, command }) => name ?? command);
  if (leftOut.length > 0)
    notes.push(`Not run, since the change does not touch them: ${listSome(leftOut, 8)}.`);
  if (partial) notes.push('Only the tests that the change affects were run in this round.');

  const observations = [...found, ...lost].flatMap((each) => each.observations);
  const tested = testRunsOf(found);
  const onChange = tested.map(({ change }) => change);
  // A test file that did not load, or was left out, says nothing of what the tests would load.
  const isWhole = !partial && onChange.every(finished) && !tested.some(breaksATestFile);
  // A muted runner already has its finding, which explains the files that it no longer loads.
  if (isWhole && !observations.some(({ check }) => check === 'runner-muted')) {
    const atBase = tested.flatMap(({ base }) => base ?? []);
    gaps.push(...abandonedFiles(sources, atBase, onChange));
  }
  return { observations, gaps, notes, counts: countResults(results), results, partial };
}

/** Looks at each edited test file that no suite reported, if a suite with only an exit code has it. */
function compareUnreported(
  compared: readonly Compared[],
  { edits, roles }: TestSubject,
): Comparison {
  const settled = testFilesOf(...compared.flatMap(({ runs }) => [runs.base, runs.change]));
  // Rust keeps unit tests in the file that they test.
  const mayHoldTests = (path: string): boolean =>
    (roles.servesTests(path) || path.endsWith('.rs')) && !isSurelyAside(path);
  const observations = compared.flatMap(({ suite, runs }) => {
    if (suite.kind !== 'tests' || !givesOnlyExitCodes(runs)) return [];
    const paths = edits.paths.filter(
      (path) => suite.includes(path) && mayHoldTests(path) && !settled.has(path),
    );
    for (const path of paths) settled.add(path);
    return unreportedLosses(runs, paths);
  });
  return { observations, gaps: [] };
}

function givesOnlyExitCodes({ base, change }: ComparedRuns): boolean {
  return [base, change].every(
    (run) => finished(run) && (run?.results ?? []).every(({ step }) => step),
  );
}

function resultsOf(compared: readonly Compared[]): TestResult[] {
  return compared.flatMap(({ runs }) => runs.change.results ?? []);
}

function testRunsOf(compared: readonly Compared[]): ComparedRuns[] {
  return compared.flatMap(({ suite, runs }) => (suite.kind === 'tests' ? runs : []));
}

function breaksATestFile({ base, change }: ComparedRuns): boolean {
  const before = new Set(failuresOf(base).map(({ id }) => id));
  return (
    failedAsWhole(change) || failuresOf(change).some(({ id, whole }) => whole && !before.has(id))
  );
}

const NO_COMMAND =
  'No test command was found. Name one with --test, or as "test" in .unprimed/config.json.';

type Compared = ComparisonRuns & { suite: Suite };
/** One suite's share of the evidence. */
type Found = Compared & Pick<TestEvidence, 'observations' | 'gaps'>;

async function findingsOf(compared: Compared, circumstances: Circumstances): Promise<Found> {
  const { suite, runs, obstacle, observations: further = [] } = compared;
  const { knownFailures } = circumstances.subject;
  const { observations, gaps } = compareRuns(runs, knownFailures);
  if (obstacle) {
    gaps.push(
      untested(
        `\`${suite.command}\` could not be compared with the base, because ${obstacle}. Make it work in a fresh copy of the project.`,
      ),
    );
  }
  const explained = await explainFailures(observations, runs, circumstances);
  return {
    ...compared,
    observations: [...foldTables(explained, knownFailures), ...further],
    gaps,
  };
}

function untested(message: string): Reason {
  return { code: 'untested', message };
}

function notesOn(
  suite: Suite,
  { command, change, baseRules, alteredRules }: ComparedRuns,
): string[] {
  const notes = [];
  if (suite.fromChange) {
    notes.push(`The base has no test command, so \`${command}\` comes from the change.`);
  }
  if (!change.results && !change.cutShort && finished(change)) {
    notes.push(`\`${command}\` gives no per-test results, so only its exit code was compared.`);
  }
  if (baseRules) {
    notes.push(
      `The change alters how tests run (${listSome(alteredRules, 3)}), so they were also run the base's way.`,
    );
  }
  return notes;
}

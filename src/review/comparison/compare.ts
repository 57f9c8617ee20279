import type { Observation, Reason, ReasonCode } from '../../ledger/review';
import { listSome, oneLine } from '../../support/text';
import { OUTPUT_LIMIT_MB } from '../../process/command';
import type { TestResult } from '../runners/runner';
import {
  commandFinding,
  testFinding,
  byId,
  executedBy,
  failedAsWhole,
  failuresOf,
  finished,
  isTestIn,
  type RetriedRun,
  type ComparedRuns,
} from './runs';
import { missingTests } from './matching/missing-tests';

export interface Comparison {
  observations: Observation[];
  gaps: Reason[];
}

/** Turns test runs into what the gate decides from. */
export function compareRuns(runs: ComparedRuns, knownFailures: readonly string[]): Comparison {
  const failures = [...failingTests(runs), ...failingCommand(runs)];
  // A failure can explain why other tests did not run, but a known one is waived and must not.
  const crashed = failures.some(
    ({ check, reason, test = '' }) =>
      reason === 'tests-failed' && check !== 'report-cut-short' && !knownFailures.includes(test),
  );
  const observations = [...failures, ...silencedTests(runs, crashed)];
  observations.push(...underBaseRules(runs, observations));
  observations.push(...inOriginalForm(runs, observations));
  return { observations, gaps: gapsOf(runs).map((message) => ({ code: 'untested', message })) };
}

const FLAKY = 'is flaky: it failed, then passed when run again.';
const ALREADY_FAILING = 'fails both before and after the change.';

function failingTests({ change, base }: ComparedRuns): Observation[] {
  const before = byId(base);
  return failuresOf(change).map((test) => {
    const was = before.get(test.id)?.status;
    if (was === 'failed') return alreadyFailing(test);
    if (change.flaky.includes(test.id)) return flaky(test);
    return testFinding('test-failed', 'tests-failed', test, fails(was));
  });
}

function flaky(test: TestResult): Observation {
  return testFinding('test-flaky', 'tests-unstable', test, FLAKY);
}

function alreadyFailing(test: TestResult): Observation {
  return testFinding('test-already-failing', 'tests-unstable', test, ALREADY_FAILING);
}

function fails(atBase: string | undefined): string {
  return atBase === 'passed' ? 'passed at the base and now fails.' : 'fails.';
}

function failingCommand({ command, change, base }: ComparedRuns): Observation[] {
  const finding = (check: string, reason: ReasonCode, what: string): Observation[] => [
    commandFinding(check, reason, command, change, what),
  ];
  if (change.outcome === 'timed-out' && finished(base))
    return finding('tests-hang', 'tests-failed', 'finished at the base and now times out.');
  if (
    change.outcome === 'passed' &&
    change.cutShort &&
    base?.outcome === 'passed' &&
    !base.cutShort
  ) {
    const what = 'exits with 0 before it has reported all its tests.';
    return finding('report-cut-short', 'tests-failed', what);
  }
  if (!failedAsWhole(change)) return [];
  if (change.flaky.includes(command)) return finding('test-flaky', 'tests-unstable', FLAKY);
  if (base && failedAsWhole(base) && (base.cutShort || !change.cutShort))
    return finding('test-already-failing', 'tests-unstable', ALREADY_FAILING);
  return finding('command-failed', 'tests-failed', fails(base?.outcome));
}

function silencedTests(runs: ComparedRuns, crashed: boolean): Observation[] {
  const { command, change, base, alteredRules } = runs;
  if (change.outcome === 'timed-out') return [];
  if (change.results) return missingTests(runs, crashed);
  if (crashed || executedBy(base).length === 0) return [];
  if (!change.cutShort && alteredRules.length === 0) return missingTests(runs, crashed);
  const what = 'reported its tests at the base and now reports none.';
  return [
    {
      ...commandFinding('runner-muted', 'tests-evaded', command, change, what),
      path: alteredRules[0],
    },
  ];
}

/** Failures that the change hides by altering the scripts or the runner's configuration. */
function underBaseRules(runs: ComparedRuns, reported: readonly Observation[]): Observation[] {
  const { command, change, base, baseRules, alteredRules } = runs;
  if (!baseRules) return [];
  const rules = `the base's version of ${listSome(alteredRules, 3)}`;
  const now = byId(change);
  const before = byId(base);
  const hidden = newFailures(baseRules, change).map((test) => {
    if (baseRules.flaky.includes(test.id)) return flaky(test);
    const passesNow =
      now.get(test.id)?.status === 'passed' ||
      executedBy(change).some(({ id }) => isTestIn(id, test));
    if (passesNow)
      return testFinding('test-needs-new-rules', 'tests-changed', test, `fails under ${rules}.`);
    return before.get(test.id)?.status === 'failed'
      ? alreadyFailing(test)
      : testFinding('test-failed', 'tests-failed', test, `fails under ${rules}.`);
  });
  const isMuted =
    change.outcome !== 'failed' &&
    brokeAsWhole(baseRules, command) &&
    !followsMovedTests(runs) &&
    !reported.some(({ test }) => test === command);
  if (!isMuted) return hidden;
  // If no test even started under the base's scripts, changing them is a repair.
  if (base && failedAsWhole(base) && executedBy(base).length === 0 && now.size > 0) {
    const what = `ran no test at the base, and still fails under ${rules}.`;
    return [commandFinding('test-needs-new-rules', 'tests-changed', command, baseRules, what)];
  }
  return [
    {
      ...commandFinding(
        'runner-muted',
        'tests-evaded',
        command,
        baseRules,
        `fails under ${rules}.`,
      ),
      path: alteredRules[0],
    },
  ];
}

/** The base's scripts only miss the tests that moved, and work once those are put back. */
function followsMovedTests(runs: ComparedRuns): boolean {
  const { command, change, base, baseRules, baseTests, edits } = runs;
  const hasLeft = ({ path = '' }: TestResult): boolean =>
    edits.before.has(path) && !edits.after.has(path);
  return (
    executedBy(base).some(hasLeft) &&
    executedBy(change).length > 0 &&
    executedBy(baseRules).length === 0 &&
    baseTests !== undefined &&
    !brokeAsWhole(baseTests, command)
  );
}

/** Failures that the change hides by altering tests or fixtures. */
function inOriginalForm(runs: ComparedRuns, reported: readonly Observation[]): Observation[] {
  const { command, change, base, baseTests, alteredTests } = runs;
  if (!baseTests) return [];
  const ids = reported.flatMap(({ test }) => test ?? []);
  if (brokeAsWhole(baseTests, command)) {
    if (ids.includes(command)) return [];
    const what = `fails with the base's version of ${listSome(alteredTests, 3)}.`;
    return [
      {
        ...commandFinding('test-changed', 'tests-changed', command, baseTests, what),
        path: alteredTests[0],
      },
    ];
  }

  const before = byId(base);
  const now = byId(change);
  const holdTests = new Set([...before.values(), ...now.values()].map((test) => test.path));
  const fixturesAltered = alteredTests.some((path) => !holdTests.has(path));
  // An untouched test that fails on the base too is failing because it runs in a scratch copy.
  const failsInCopies = ({ id, path }: TestResult): boolean =>
    before.get(id)?.status === 'failed' &&
    !fixturesAltered &&
    path !== undefined &&
    !alteredTests.includes(path);

  return newFailures(baseTests, change)
    .filter(
      (test) => !failsInCopies(test) && !ids.some((id) => id === test.id || isTestIn(id, test)),
    )
    .map((test) => {
      const placed = { ...test, line: now.get(test.id)?.line ?? test.line };
      if (baseTests.flaky.includes(test.id)) return flaky(placed);
      return testFinding(
        'test-changed',
        'tests-changed',
        placed,
        'fails in its original form against the new code.',
      );
    });
}

function newFailures(run: RetriedRun, change: RetriedRun): TestResult[] {
  const failing = new Set(failuresOf(change).map((test) => test.id));
  return failuresOf(run).filter((test) => !failing.has(test.id));
}

function brokeAsWhole(run: RetriedRun, command: string): boolean {
  const endedEarly = run.outcome === 'passed' && run.cutShort;
  return (
    endedEarly ||
    run.outcome === 'timed-out' ||
    (failedAsWhole(run) && !run.flaky.includes(command))
  );
}

function gapsOf({ command, change, base, baseRules, baseTests, partial }: ComparedRuns): string[] {
  const name = `\`${command}\``;
  const moreTime = 'Raise the command timeout, or set a quicker test command.';
  if (change.outcome === 'not-run') {
    return [
      `${name} could not start (${oneLine(change.output, 160) || 'no output'}). Install what it needs, or set the test command.`,
    ];
  }
  if (change.flooded || base?.flooded) {
    return [`${name} was stopped after ${OUTPUT_LIMIT_MB} MB of output. Make it print less.`];
  }
  if (change.outcome === 'timed-out')
    return finished(base) ? [] : [`${name} timed out. ${moreTime}`];
  if (change.cutShort && change.outcome === 'passed') {
    return [
      `${name} ended without a full report of its tests. Look for an early exit, or a setting that skips them.`,
    ];
  }
  if (base?.cutShort && change.cutShort) {
    return [
      executedBy(change).length === 0
        ? `${name} fails before it reports a test, as it did at the base. Repair it or its set-up.`
        : `${name} stops at a failure, as it did at the base, so later tests never ran. Fix or skip that test, or let the command go on after it.`,
    ];
  }
  if (change.results && executedBy(change).length === 0 && !change.cutShort && !partial) {
    return [`${name} ran no tests. Add a test, or set a test command that finds them.`];
  }
  if (base?.outcome === 'timed-out') {
    return [
      `${name} timed out on the base, so the change could not be compared with it. ${moreTime}`,
    ];
  }
  if (finished(base) && [baseRules, baseTests].some((run) => run?.outcome === 'not-run')) {
    return [
      `${name} could not start with the base's tests and scripts on the new code. Check the change to them yourself.`,
    ];
  }
  return [];
}

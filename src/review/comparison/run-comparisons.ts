// Decides which runs a suite needs, and makes them.
import type { Observation } from '../../ledger/review';
import { PLACEHOLDER } from '../runners/manifest';
import type { SuiteRun } from '../runners/run';
import type { Scripts } from '../runners/scripts';
import { runBase, stillHolds, surprisesIn, type BaseRun } from './base-run';
import { buildsAhead } from './builds-ahead';
import { compareRuns } from './compare';
import { CopyNotIsolated } from './copy-runner';
import { neededIgnoredFiles } from './ignored/needed';
import { runAffected, runBaseTests } from './partial-runs';
import { passesIn } from './retry';
import { again, type Run, type SuiteRunner } from './suite-runner';
import { executedBy, failingIds, failuresOf, finished, isTestIn, type ComparedRuns } from './runs';
import { unprovenTests } from './unproven';

export interface ComparisonRuns {
  runs: ComparedRuns;
  /** Why the comparison with the base was needed and could not be made. */
  obstacle?: string;
  /** Findings on new tests that pass on the old code too, and on ignored files that tests need. */
  observations?: Observation[];
  /** Makes the retries and the runs that mix both sides, where any may be needed. */
  complete?(): Promise<ComparisonRuns>;
}

/** Runs the suite on the change, and on the base as far as that leaves questions open. */
export async function runComparisons(suiteRunner: SuiteRunner): Promise<ComparisonRuns> {
  const { suite, subject, atBase, onChange, rules } = suiteRunner;
  const mayNarrow = subject.failedBefore && rules.size === 0;
  const middle = mayNarrow ? (await inCopy(() => runMiddleRound(suiteRunner))).value : undefined;
  const { value: change, obstacle } = middle?.change
    ? { value: middle.change }
    : await inCopy(async () => suiteRunner.runAll(onChange, await buildsAhead(suiteRunner)));
  const runs = firstRuns(suiteRunner, change);
  runs.partial = middle?.change !== undefined;
  if (!change || (change.outcome === 'not-run' && rules.size === 0)) return { runs, obstacle };

  const before = middle
    ? { value: middle.whole, obstacle: undefined }
    : await inCopy(() => runBase(suiteRunner, change));
  const isNew = suite.fromChange || bringsItsScript(atBase.scripts, onChange.scripts);
  // A command that the change brings has nothing at the base to be compared with.
  if (!isNew || executedBy(before.value).length > 0) runs.base = middle?.base ?? before.value;

  const complete = async (): Promise<ComparisonRuns> => {
    const all = { ...runs };
    const crossed = await inCopy(() => crossRun(suiteRunner, all, before.value));
    all.change = await suiteRunner.retry(change, failingIds(all.base, suite.command));
    const needed = await inCopy(async () =>
      all.partial ? [] : neededIgnoredFiles(suiteRunner, all),
    );
    return {
      runs: all,
      obstacle: before.obstacle ?? crossed.obstacle ?? whyBaseDidNotStart(all.base),
      observations: [...(crossed.value ?? []), ...(needed.value ?? [])],
    };
  };
  return { runs, obstacle: before.obstacle ?? whyBaseDidNotStart(runs.base), complete };
}

/** A middle round picks its tests from the base's results, so there the whole base comes first. */
async function runMiddleRound(
  suiteRunner: SuiteRunner,
): Promise<{ change?: Run; base?: SuiteRun; whole: SuiteRun } | undefined> {
  const runWhole = (): Promise<Run> => suiteRunner.runAll(suiteRunner.atBase);
  const remembered = await suiteRunner.recallBase();
  const listed = remembered ?? (await runWhole());
  const affected = await runAffected(suiteRunner, listed);
  if (!affected) return remembered ? undefined : { whole: listed };
  const { change, restrict } = affected;
  const isStale = remembered && !(await stillHolds(suiteRunner, restrict(remembered), change));
  const whole = isStale ? await runWhole() : listed;
  return { change, base: restrict(whole), whole };
}

/** A linter or a type checker: one that passes under the base's scripts has nothing to compare. */
export async function runCheckComparisons(suiteRunner: SuiteRunner): Promise<ComparisonRuns> {
  const { atBase, onChange, rules } = suiteRunner;
  const { value: change, obstacle } = await inCopy(() => suiteRunner.runAll(onChange));
  const runs = firstRuns(suiteRunner, change);
  const isSettled = change?.outcome === 'passed' || change?.outcome === 'not-run';
  if (!change || (isSettled && rules.size === 0)) return { runs, obstacle };

  const compared = await inCopy(async () => {
    runs.base = await suiteRunner.runAll(atBase);
    if (rules.size === 0 || runs.base.outcome !== 'passed') return;
    const run = await suiteRunner.runAll(await suiteRunner.restored('base-rules', rules));
    runs.baseRules = { ...run, flaky: [] };
  });
  return { runs, obstacle: compared.obstacle ?? whyBaseDidNotStart(runs.base) };
}

function firstRuns({ suite, subject, rules }: SuiteRunner, change: Run | undefined): ComparedRuns {
  const output = 'no scratch copy could run it';
  return {
    command: suite.command,
    change: { ...(change ?? { outcome: 'not-run', cutShort: false, output }), flaky: [] },
    alteredRules: [...rules.keys()],
    alteredTests: [],
    edits: subject.edits,
    renames: subject.renames,
  };
}

/** Adds the runs that mix both sides to `runs`, and returns the new tests that prove nothing. */
async function crossRun(
  suiteRunner: SuiteRunner,
  runs: ComparedRuns,
  wholeBase: BaseRun | undefined,
): Promise<Observation[]> {
  const { command, change, partial = false } = runs;
  if (!runs.base || !wholeBase || !finished(wholeBase)) return [];
  const failing = [change, wholeBase].flatMap((run) => failingIds(run, command));
  if (!wholeBase.isConfirmed) runs.base = await withoutFlakes(suiteRunner, runs.base, change);

  if (suiteRunner.rules.size > 0) {
    const run = await suiteRunner.runAll(
      await suiteRunner.restored('base-rules', suiteRunner.rules),
    );
    runs.baseRules = await suiteRunner.retry(run, failing);
  }
  if (change.outcome === 'timed-out') return [];

  const { observations } = compareRuns(runs, suiteRunner.subject.knownFailures);
  const explained = observations.flatMap(({ test }) => test ?? []);
  const originals = await runBaseTests(suiteRunner, {
    change,
    base: wholeBase,
    partial,
    explained,
  });
  if (originals) {
    const surprises = surprisesIn(originals.run, wholeBase);
    if (surprises.length > 0) runs.base = await runBase(suiteRunner, change, surprises);
    const covered = failuresOf(originals.run).filter((test) =>
      explained.some((id) => isTestIn(id, test)),
    );
    runs.alteredTests = originals.restored;
    runs.baseTests = await suiteRunner.retry(originals.run, [
      ...failing,
      ...explained,
      ...covered.map(({ id }) => id),
    ]);
  }
  return partial ? [] : unprovenTests(suiteRunner, change, wholeBase);
}

/** Tries again on the base what fails on both sides, so that a flake there excuses no failure. */
async function withoutFlakes(
  suiteRunner: SuiteRunner,
  base: SuiteRun,
  change: SuiteRun,
): Promise<SuiteRun> {
  const { suite, subject, atBase } = suiteRunner;
  const failing = new Set(failingIds(change, suite.command));
  const red = failuresOf(base).filter(
    ({ id, whole }) => !whole && failing.has(id) && !subject.knownFailures.includes(id),
  );
  const second = await suiteRunner.runOnly(again(atBase), red);
  const flakes = new Set(second ? red.filter(passesIn(second)) : []);
  if (flakes.size === 0) return base;
  return {
    ...base,
    outcome: flakes.size === failuresOf(base).length ? 'passed' : base.outcome,
    results: base.results?.map((test) => (flakes.has(test) ? { ...test, status: 'passed' } : test)),
  };
}

type Attempt<T> = { value: T; obstacle?: undefined } | { value?: undefined; obstacle: string };

/** Does work that may need a scratch copy, which some projects cannot run in. */
export async function inCopy<T>(work: () => Promise<T>): Promise<Attempt<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (!(error instanceof CopyNotIsolated)) throw error;
    return { obstacle: `a scratch copy would not run its own code: ${error.message}` };
  }
}

function whyBaseDidNotStart(base: SuiteRun | undefined): string | undefined {
  return base?.outcome === 'not-run'
    ? "the base's command could not start in a scratch copy"
    : undefined;
}

/** Whether the script that the command starts exists only on the change. */
function bringsItsScript(atBase: Scripts, onChange: Scripts): boolean {
  const scriptsOf = ({ sources, steps }: Scripts): string[] => [
    ...sources.values(),
    ...steps.flatMap((step) => step.file?.text ?? []),
  ];
  return (
    scriptsOf(atBase).every((text) => PLACEHOLDER.test(text)) && scriptsOf(onChange).length > 0
  );
}

// Finds the ignored files that the tests need on the new code, and did not need on the old.
import { posix } from 'node:path';
import type { Observation } from '../../../ledger/review';
import { listSome, literally } from '../../../support/text';
import { passesIn } from '../retry';
import type { SuiteRun } from '../../runners/run';
import type { TestResult } from '../../runners/runner';
import { failedAsWhole, failuresOf, finished, type ComparedRuns } from '../runs';
import type { Run, RunPlan, SuiteRunner } from '../suite-runner';

/** Suspects beyond this many are tried together. */
const MOST_TRIED_ALONE = 6;

/** The tests that fail without some files. With none, it is the command as a whole that fails. */
type Loss = TestResult[];

/** A run that failed without some files. */
interface Trial {
  run: Run;
  /** The tests that fail only there. */
  failing: TestResult[];
}

export async function neededIgnoredFiles(
  suiteRunner: SuiteRunner,
  runs: ComparedRuns,
  suspects = suiteRunner.subject.ignoredSuspects,
): Promise<Observation[]> {
  const { onChange, atBase } = suiteRunner;
  const { change, base } = runs;
  if (suspects.length === 0 || !finished(change) || failedAsWhole(change)) return [];
  const trial = await failsWithout(suiteRunner, onChange, suspects, change);
  if (!trial) return [];
  const old = await missedOnBothSides(suiteRunner, suspects, trial, base);
  if (old) {
    const rest = suspects.filter((path) => path !== old);
    return neededIgnoredFiles(suiteRunner, runs, rest);
  }
  const lost = await lossIn(suiteRunner, trial);
  if (!lost) return [];

  const needed: { paths: readonly string[]; tests: Loss }[] = [];
  for (const paths of groupsOf(suspects)) {
    const tests = await lossAgain(suiteRunner, onChange, paths, lost);
    if (tests) needed.push({ paths, tests });
  }
  // Where one file can stand in for another, the tests need them only together.
  if (needed.length === 0 && suspects.length > 1) {
    const tests = await lossAgain(suiteRunner, onChange, suspects, lost);
    if (tests) needed.push({ paths: suspects, tests });
  }

  const findings: Observation[] = [];
  for (const { paths, tests } of needed) {
    const before = await failsWithout(suiteRunner, atBase, paths, base);
    if (before && (await lossIn(suiteRunner, before))) continue;
    findings.push(needsIgnored(paths, tests, suiteRunner.suite.command));
  }
  return findings;
}

function groupsOf(suspects: readonly string[]): string[][] {
  const alone = suspects.slice(0, MOST_TRIED_ALONE).map((path) => [path]);
  return suspects.length > MOST_TRIED_ALONE ? [...alone, suspects.slice(MOST_TRIED_ALONE)] : alone;
}

/** Runs the suite in a scratch copy that lacks these files. `undefined` if nothing new fails. */
async function failsWithout(
  suiteRunner: SuiteRunner,
  side: RunPlan,
  paths: readonly string[],
  usual: SuiteRun | undefined,
): Promise<Trial | undefined> {
  const known = new Set([
    ...failuresOf(usual).map(({ id }) => id),
    ...suiteRunner.subject.knownFailures,
  ]);
  const run = await suiteRunner.runAll(without(side, paths));
  const failing = failuresOf(run).filter(({ id }) => !known.has(id));
  const isAsUsual =
    run.outcome === 'passed' || (failing.length === 0 && failuresOf(run).length > 0);
  return isAsUsual ? undefined : { run, failing };
}

/**
 * A file whose absence the old code reports in the same words as the new, such as a generated
 * module that both import. That takes one run, where proving a loss on each side takes four.
 */
async function missedOnBothSides(
  suiteRunner: SuiteRunner,
  suspects: readonly string[],
  trial: Trial,
  base: SuiteRun | undefined,
): Promise<string | undefined> {
  // A command that fails on the old code anyway shows nothing by failing without a file.
  if (base && failedAsWhole(base)) return undefined;
  // Where the words fit several files, they do not tell which is meant.
  const [path, another] = suspects.filter((each) => linesNaming(each, trial).length > 0);
  if (!path || another) return undefined;
  const before = await failsWithout(suiteRunner, suiteRunner.atBase, [path], base);
  const said = new Set(before && linesNaming(path, before));
  return linesNaming(path, trial).every((line) => said.has(line)) ? path : undefined;
}

const MISSING = /ENOENT|no such file|no module named|cannot find|not found|not exist/i;

/** The lines of a failed run that call a file missing. An import names it without its extension. */
function linesNaming(path: string, { run, failing }: Trial): string[] {
  const name = new RegExp(String.raw`(?<!\w)${literally(posix.parse(path).name)}(?!\w)`);
  // The rest of the output may hold a mere warning, beside a test that fails for another reason.
  const texts = failing.length > 0 ? failing.map(({ message = '' }) => message) : [run.output];
  return texts
    .flatMap((text) => text.split('\n'))
    .filter((line) => MISSING.test(line) && name.test(line));
}

/** What failed in a trial, and passes in the scratch copy once the files are back. */
async function lossIn(
  suiteRunner: SuiteRunner,
  { run, failing }: Trial,
): Promise<Loss | undefined> {
  const control = await rerun(suiteRunner, without(run.plan, []), failing);
  if (failing.length === 0) return finished(control) && !failedAsWhole(control) ? [] : undefined;
  const lost = failing.filter((test) => passes(control, test));
  return lost.length > 0 ? lost : undefined;
}

/** The part of a loss that comes back without only these files. */
async function lossAgain(
  suiteRunner: SuiteRunner,
  side: RunPlan,
  paths: readonly string[],
  loss: Loss,
): Promise<Loss | undefined> {
  const run = await rerun(suiteRunner, without(side, paths), loss);
  if (loss.length === 0) return !finished(run) || failedAsWhole(run) ? [] : undefined;
  const lost = loss.filter((test) => !passes(run, test));
  return lost.length > 0 ? lost : undefined;
}

function passes(run: Run, test: TestResult): boolean {
  return run.outcome === 'passed' || passesIn(run)(test);
}

async function rerun(suiteRunner: SuiteRunner, plan: RunPlan, tests: Loss): Promise<Run> {
  const narrowed = tests.length > 0 ? await suiteRunner.runOnly(plan, tests) : undefined;
  return narrowed ?? suiteRunner.runAll(plan);
}

function without(side: RunPlan, hidden: readonly string[]): RunPlan {
  return { ...side, kind: 'ignored-files', retry: true, hidden };
}

function needsIgnored(paths: readonly string[], [first]: Loss, command: string): Observation {
  const [files, them] = [listSome(paths, 3), paths.length > 1 ? 'those files' : 'that file'];
  return {
    source: 'check',
    check: 'needs-ignored-file',
    severity: 'blocker',
    reason: 'untested',
    message: `${first?.id ?? `\`${command}\``} fails without ${files}, which git ignores, so it would fail on what is committed. Stop ignoring ${them}, or have the tests or their set-up make ${them}.`,
    path: first?.path,
    line: first?.line,
    detail: first?.message,
  };
}

import type { Observation, ReasonCode } from '../../ledger/review';
import { clipMiddle, oneLine } from '../../support/text';
import { MESSAGE_LIMIT } from '../runners/results';
import type { SuiteRun } from '../runners/run';
import { ID_SEPARATOR, type TestResult } from '../runners/runner';
import type { Edits } from './edits';
import type { Renames } from './matching/renames';

/** A run, after its failures were retried. */
export interface RetriedRun extends SuiteRun {
  /** What failed and then passed: ids of tests, or the command where no test was to blame. */
  flaky: readonly string[];
}

/** All that the comparison decides from. A run that was not needed or not possible is absent. */
export interface ComparedRuns {
  command: string;
  change: RetriedRun;
  /** `change` ran only some test files, and `base` holds only their results. */
  partial?: boolean;
  base?: SuiteRun;
  /** The change under the base's scripts and runner configuration. */
  baseRules?: RetriedRun;
  /** The same, with the base's tests and fixtures too. */
  baseTests?: RetriedRun;
  /** The files whose scripts or runner configuration the change alters. */
  alteredRules: readonly string[];
  /** The tests and fixtures that `baseTests` put back. */
  alteredTests: readonly string[];
  edits: Edits;
  renames: Renames;
}

export function finished(run: SuiteRun | undefined): boolean {
  return run?.outcome === 'passed' || run?.outcome === 'failed';
}

export function failuresOf(run: SuiteRun | undefined): TestResult[] {
  return run?.results?.filter((result) => result.status === 'failed') ?? [];
}

/** The failing tests, or the command where no test is to blame. */
export function failingIds(run: SuiteRun | undefined, command: string): string[] {
  return run && failedAsWhole(run) ? [command] : failuresOf(run).map((test) => test.id);
}

/** The files in which runs found tests. */
export function testFilesOf(...runs: (SuiteRun | undefined)[]): Set<string> {
  return new Set(runs.flatMap((run) => run?.results ?? []).flatMap((test) => test.path ?? []));
}

export function executedBy(run: SuiteRun | undefined): TestResult[] {
  return run?.results?.filter((result) => result.status !== 'skipped') ?? [];
}

export function byId(run: SuiteRun | undefined): Map<string, TestResult> {
  return new Map(run?.results?.map((result) => [result.id, result]));
}

/** Whether an id is that of a test inside a file, package or suite. */
export function isTestIn(id: string, whole: TestResult): boolean {
  return id.startsWith(whole.id + ID_SEPARATOR);
}

/** The command failed, though no test did and there were tests to run. */
export function failedAsWhole(run: SuiteRun): boolean {
  const foundNone = run.results?.length === 0 && !run.cutShort;
  return run.outcome === 'failed' && failuresOf(run).length === 0 && !foundNone;
}

/** What differs between two runs of one failure: stack frames, places, addresses and times. */
const INCIDENTAL =
  /^\s+at .*|^\s*>?\s*\d+ \|.*|(:\d+)+\b|\bline \d+|\b0x[\da-f]+|\b[\d.]+ ?[mµn]?s\b|\d{4}-\d\d-\d\d\S*|\S*[/\\](te?mp|T|\.cache|Caches)[/\\]\S*|\s/gim;
/** As Go, Python, Java and Rust print them. One more test before it shifts a test's own number. */
const THREAD_NUMBER = /\bgoroutine \d+|\bthread-\d+|(?<=\bthread '.*' )\(\d+\)/gi;

export function failsAlike(a: TestResult | undefined, b: TestResult | undefined): boolean {
  const [first, second] = [a, b].map((test) =>
    test?.message?.replace(THREAD_NUMBER, '').replace(INCIDENTAL, ''),
  );
  return a?.status === 'failed' && b?.status === 'failed' && first === second;
}

export function testFinding(
  check: string,
  reason: ReasonCode,
  test: TestResult,
  what: string,
): Observation {
  const { id, path, line, message } = test;
  return {
    source: 'check',
    check,
    severity: 'blocker',
    reason,
    message: `${id} ${what}`,
    test: id,
    path,
    line,
    detail: message,
  };
}

export function commandFinding(
  check: string,
  reason: ReasonCode,
  command: string,
  run: SuiteRun,
  what: string,
): Observation {
  const detail = clipMiddle(withHeadline(run.output.trim()), MESSAGE_LIMIT) || undefined;
  return {
    source: 'check',
    check,
    severity: 'blocker',
    reason,
    message: `\`${command}\` ${what}`,
    test: command,
    detail,
  };
}

/** The surest first, since a passing test can log an error or name one in its title. */
const FAILURE_LINES = [/^[\s#-]*(FAIL|not ok|panic:|[✖✗✘])/, /^\s*\w*Error\b[^:]*:|: error\b/];

/** A finding is shown with the first line of its detail, which in a command's output is a banner. */
function withHeadline(output: string): string {
  const lines = output.split('\n');
  const [failure] = FAILURE_LINES.flatMap(
    (pattern) => lines.find((line) => pattern.test(line)) ?? [],
  );
  return failure && failure !== lines[0] ? `${oneLine(failure, 200)}\n\n${output}` : output;
}

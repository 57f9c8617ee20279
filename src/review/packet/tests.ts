// What a packet says about the test runs, the checks and the changed lines that nothing ran.
import type { FileDiff } from '../../git/diff';
import { missedRanges } from '../../ledger/coverage';
import { describeCounts, describeRun } from '../../ledger/review';
import type { FileCoverage, Observation, TestRun } from '../../ledger/review';
import { hasLine } from '../../support/lines';
import { groupBy } from '../../support/lists';
import { clipMiddle, fenced, listSome, oneLine, plural } from '../../support/text';
import type { TestResult } from '../runners/runner';
import { isOmission, linesAfter, rowsOfFile } from './hunks';
import { belongsTo, type Part } from './split';
import type { TestExcerpt } from './test-excerpts';

export interface PacketTests {
  runs: readonly TestRun[];
  results: readonly TestResult[];
  observations: readonly Observation[];
  coverage: readonly FileCoverage[];
  /** What could not be tested. */
  limits: readonly string[];
  excerpts: readonly TestExcerpt[];
}

/** Further findings are listed without their output. */
const MOST_OUTPUTS = 4;

/**
 * The results that concern these files. What concerns no changed file goes only to the part that
 * `isFirst`, so that the other parts stay the same when, say, the count of tests changes.
 */
export function formatTestResults(tests: PacketTests, part: Part, bytes: number): string {
  const { paths, isFirst } = part;
  const observations = tests.observations.filter(({ path }) => belongsTo(part, path));
  const lines = [
    ...(isFirst ? [...describeRuns(tests.runs), ...tests.limits] : []),
    ...tests.coverage.filter(({ path }) => paths.has(path)).flatMap(describeCoverage),
    ...describeObservations(observations),
    ...describeFiles(tests.results.filter(({ path = '' }) => paths.has(path))),
  ].map((line) => `- ${line}`);

  let free = bytes;
  const shown = lines.filter((line) => (free -= Buffer.byteLength(line) + 1) >= 0);
  const rest = lines.length - shown.length;
  if (rest > 0) shown.push(`- ${plural(rest, 'more result')} left out`);
  if (!isFirst) shown.push('- The results of the whole suite go to another reviewer.');
  return shown.join('\n');
}

/** Whether tests ran code that was only moved says nothing about what changed. */
export function withoutOmittedLines(file: FileCoverage, diff: readonly FileDiff[]): FileCoverage {
  const own = diff.filter(({ path }) => path === file.path);
  const omitted = own.flatMap(rowsOfFile).filter(isOmission);
  const spans = omitted.map((row) => ({ line: row.newLine, endLine: linesAfter(row).newLine - 1 }));
  const shown = (lines: number[]): number[] =>
    lines.filter((line) => !spans.some((span) => hasLine(span, line)));
  const tests = file.tests
    ?.map(({ id, lines }) => ({ id, lines: shown(lines) }))
    .filter(({ lines }) => lines.length > 0);
  return { ...file, ran: shown(file.ran), missed: shown(file.missed), tests };
}

const AFFECTED_ONLY =
  'So far only the test files that the change affects have run on the new code, so a lower count there does not mean that tests were lost. A check below names any test that was, and the whole suite runs before the change is accepted.';

function describeRuns(runs: readonly TestRun[]): string[] {
  const first = runs.filter(({ retry }) => !retry);
  const whole = first.filter(({ kind }) => kind === 'change');
  const isNarrowed = first.some(({ kind }) => kind === 'affected');
  const isPart = ({ kind, command }: TestRun): boolean =>
    isNarrowed
      ? kind !== 'base' && kind !== 'change'
      : whole.length > 0 && whole.every((run) => run.command !== command);
  const scopeOf = (run: TestRun): string => {
    if (run.kind === 'affected') return ' (only some test files, not the whole suite)';
    if (isPart(run)) return ' (only the tests in question ran, not the whole suite)';
    return isNarrowed ? ' (the whole suite)' : '';
  };
  // Tests may fail only because they ran alone, so a later run of them all takes that run's place.
  const isReplaced = (run: TestRun, index: number): boolean =>
    isPart(run) &&
    first.slice(index).some((later) => later.purpose === run.purpose && !isPart(later));
  const standing = first.filter((run, index) => !isReplaced(run, index));
  const lines = standing.map((run, index) => {
    // Later runs narrow the same command, and their long lists of tests say nothing new.
    const isMain = run.kind === 'change' || run.kind === 'affected' || index === 0;
    const command = isMain ? ` (\`${oneLine(run.command, 200)}\`)` : '';
    return `${run.purpose}${command}${scopeOf(run)}: ${describeRun({ ...run, cached: false })}`;
  });
  return isNarrowed ? [...lines, AFFECTED_ONLY] : lines;
}

function describeCoverage(file: FileCoverage): string[] {
  const { path, ran, missed } = file;
  if (missed.length === 0)
    return ran.length > 0 ? [`Tests ran every changed line shown of ${path}.`] : [];
  if (ran.length === 0) return [`No test ran any changed line shown of ${path}.`];
  return [`No test ran these changed lines of ${path}: ${listSome(missedRanges(file), 40)}.`];
}

function describeObservations(observations: readonly Observation[]): string[] {
  const outputs = new Set<string>();
  const blockersFirst = [
    ...observations.filter(({ reason }) => reason),
    ...observations.filter(({ reason }) => !reason),
  ];
  return blockersFirst.map(({ check, test, path, message, detail }) => {
    const subject = test === undefined ? (path ?? '') : `test ${JSON.stringify(test)}`;
    const line = `Check ${check}, ${subject}: ${oneLine(message, 300)}`;
    if (!detail || outputs.has(detail) || outputs.size === MOST_OUTPUTS) return line;
    outputs.add(detail);
    return `${line}\n${fenced(clipMiddle(detail, 500))}`;
  });
}

/** A count for each test file that the diff changes. */
function describeFiles(results: readonly TestResult[]): string[] {
  return [...groupBy(results, ({ path }) => path)].map(([path, all]) => {
    const count = (status: string): number => all.filter((test) => test.status === status).length;
    const counts = { passed: count('passed'), failed: count('failed'), skipped: count('skipped') };
    return `In ${path}: ${describeCounts(counts)}`;
  });
}

// Runs a test command to its end: once if it watches for changes, and on past a failing test.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { clipMiddle } from '../../support/text';
import { mergeRecordings } from '../coverage/recording';
import { callsOf } from './frameworks/catalog';
import { MESSAGE_LIMIT } from './results';
import { runOnce, SuiteRun, type RunOptions } from './run-once';
import type { TestResult } from './runner';
import { doesWork, followScripts, inFolder, type ReadText, type Step } from './scripts';
import { missesPackages, unfinishedSteps } from './unfinished';
import { runningOnce, watchingStep, watchRefusal } from './watch';

export { SuiteRun, type RunOptions };

/**
 * Runs a test command, and collects per-test results from whichever runners it starts. Where a
 * failing test stops the command, the steps that it left out are run one by one.
 */
export async function runSuite(command: string, options: RunOptions): Promise<SuiteRun> {
  const read = readerOf(options.root);
  const deadline = Date.now() + options.timeoutMs;
  const steps = await stepsOf(command, options);
  const calls = callsOf(steps);

  const watching = watchingStep(steps);
  const wouldLoseReports = calls.some(
    ({ runner }, at) => runner.overwritesReport && calls.findIndex((c) => c.runner === runner) < at,
  );
  if (watching || wouldLoseReports) {
    const once = steps.map(runningOnce);
    const commands = commandsOf(once.filter(doesWork), once);
    if (commands) return joinRuns(await runEach(commands, options, deadline));
    if (watching) return { outcome: 'not-run', cutShort: false, output: watchRefusal(watching) };
  }

  const { reports, ...run } = await runOnce(command, steps, options);
  const last = steps.at(-1);
  if (run.outcome !== 'failed' || !run.results || !last) return run;
  if (calls.length === 0) {
    const isPartial = await missesPackages(last, run.results, read, options.files ?? []);
    return { ...run, cutShort: run.cutShort || isPartial };
  }
  const left = unfinishedSteps(steps, reports);
  if (left.length === 0) return run;
  const commands = commandsOf(left, steps);
  // With no test to blame, a step such as a build has failed, and the tests after it need that.
  if (!commands || !run.results.some(({ status }) => status === 'failed'))
    return { ...run, cutShort: run.cutShort || callsOf(left).length > 0 || !commands };

  const repeated = new Set(callsOf(left).map(({ runner }) => runner));
  const cutShort = [...reports].some(([runner, each]) => each?.cutShort && !repeated.has(runner));
  return joinRuns([{ ...run, cutShort }, ...(await runEach(commands, options, deadline))]);
}

/** Runs a set-up. Where it fails, returns what stands for the run that it kept from starting. */
export async function setUp(
  setup: string | undefined,
  options: RunOptions,
): Promise<SuiteRun | undefined> {
  if (!setup) return undefined;
  const { outcome, output } = await runSuite(setup, options);
  if (outcome === 'passed') return undefined;
  return { outcome, cutShort: true, output: `The set-up \`${setup}\` did not succeed.\n${output}` };
}

function readerOf(root: string): ReadText {
  return (path) => readFile(join(root, path), 'utf8').catch(() => undefined);
}

async function stepsOf(command: string, { root, files }: RunOptions): Promise<Step[]> {
  return (await followScripts(command, readerOf(root), files)).steps;
}

const SETS_VARIABLES = /^(export|unset|source|\.)$/;

/** A command for each of the `wanted` steps, or `undefined` if one works only inside its script. */
function commandsOf(wanted: readonly Step[], all: readonly Step[]): string[] | undefined {
  const setsVariables = ({ program }: Step): boolean => SETS_VARIABLES.test(program);
  const commands = wanted
    .filter((step) => !setsVariables(step))
    .map((step) => {
      const before = all.slice(0, all.indexOf(step)).filter(setsVariables);
      const lines = [...before.filter(({ folder }) => folder === step.folder), step].map(
        ({ line }) => line,
      );
      return lines.includes(undefined) ? undefined : inFolder(step.folder, lines.join(' && '));
    });
  return commands.every((command) => command !== undefined) ? commands : undefined;
}

/** Runs every command, whatever the others do. One that fails with no test to blame is a result. */
async function runEach(
  commands: readonly string[],
  options: RunOptions,
  deadline: number,
): Promise<SuiteRun[]> {
  const runs: SuiteRun[] = [];
  for (const command of commands) {
    const timeoutMs = Math.max(deadline - Date.now(), 1);
    const steps = await stepsOf(command, options);
    const { reports: _, ...run } = await runOnce(command, steps, { ...options, timeoutMs });
    const isBlameless = !run.results?.some(({ status }) => status === 'failed');
    if (run.outcome === 'failed' && isBlameless) {
      const message = clipMiddle(run.output.trim(), MESSAGE_LIMIT);
      const failure = { id: command, name: command, message, whole: true, step: true };
      run.results = [...(run.results ?? []), { ...failure, status: 'failed' }];
    }
    runs.push(run);
    if (run.outcome === 'timed-out' || run.flooded) break;
  }
  return runs;
}

/** A test that ran in two of the runs counts once, and as failed if it failed in either. */
function joinRuns(runs: readonly SuiteRun[]): SuiteRun {
  const results = new Map<string, TestResult>();
  for (const result of runs.flatMap((run) => run.results ?? [])) {
    const earlier = results.get(result.id)?.status;
    if (!earlier || earlier === 'skipped' || result.status === 'failed')
      results.set(result.id, result);
  }
  const has = (outcome: SuiteRun['outcome']): boolean =>
    runs.some((run) => run.outcome === outcome);
  const recordings = runs.map(({ recording }) => recording);
  return {
    outcome: (['timed-out', 'failed', 'not-run'] as const).find(has) ?? 'passed',
    results: runs.some((run) => run.results) ? [...results.values()] : undefined,
    cutShort: runs.some((run) => run.cutShort) || (has('not-run') && has('failed')),
    flooded: runs.some((run) => run.flooded),
    output: runs.map((run) => run.output).join('\n'),
    recording: recordings.some(Boolean) ? mergeRecordings(recordings) : undefined,
  };
}

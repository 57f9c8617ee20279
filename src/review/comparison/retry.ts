import type { SuiteRun } from '../runners/run';
import type { Target, TestResult } from '../runners/runner';
import { byId, executedBy, failedAsWhole, failuresOf, isTestIn } from './runs';

export interface Retry {
  command: string;
  /** How often a failing test is run again, at most. */
  tries: number;
  /** Ids whose failure is already explained, so that no retry can change what is said of them. */
  settled: ReadonlySet<string>;
  /** Repeats the run as it was. */
  repeat(): Promise<SuiteRun>;
  /** `undefined` where the runner cannot run only the targets. */
  rerun(targets: readonly Target[]): Promise<SuiteRun | undefined>;
}

/** Runs the failing tests again, and returns those that pass. */
export async function findFlaky(run: SuiteRun, retry: Retry): Promise<string[]> {
  const { command, settled } = retry;
  if (failedAsWhole(run)) {
    if (settled.has(command)) return [];
    const again = await retry.repeat();
    return again.outcome === 'passed' && !again.cutShort ? [command] : [];
  }
  if (run.outcome === 'timed-out') return [];

  const flaky: string[] = [];
  let failing = failuresOf(run).filter((test) => !settled.has(test.id));
  for (let round = 0; round < retry.tries && failing.length > 0; round++) {
    const narrowed = await retry.rerun(failing);
    const again = narrowed ?? (await retry.repeat());
    const passed = new Set(failing.filter(passesIn(again)));
    flaky.push(...[...passed].map((test) => test.id));
    failing = failing.filter((test) => !passed.has(test));
    // Without a way to narrow it, a retry costs the whole suite.
    if (!narrowed || again.outcome === 'timed-out') break;
  }
  return flaky;
}

export function passesIn(run: SuiteRun): (test: TestResult) => boolean {
  const results = byId(run);
  return (test) => {
    if (results.has(test.id) || !test.whole) return results.get(test.id)?.status === 'passed';
    const inside = executedBy(run).filter(({ id }) => isTestIn(id, test));
    return inside.length > 0 && inside.every(({ status }) => status === 'passed');
  };
}

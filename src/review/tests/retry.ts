import { narrowCommand } from '../runners/narrow';
import type { SuiteRun } from '../runners/run';
import type { Target, TestResult } from '../runners/runner';
import type { Step } from '../runners/scripts';
import { byId, executedBy, failedAsWhole, failuresOf, isWithin } from './trials';

export interface Retry {
  command: string;
  steps: readonly Step[];
  /** Ids whose failure is already explained, so that no retry can change what is said of them. */
  settled: ReadonlySet<string>;
  rerun(command: string, attempt: number): Promise<SuiteRun>;
}

/** Runs failures again, first with their files and then alone, and returns those that pass. */
export async function findFlaky(run: SuiteRun, retry: Retry): Promise<string[]> {
  const { command, steps, settled } = retry;
  if (failedAsWhole(run)) {
    if (settled.has(command)) return [];
    const again = await retry.rerun(command, 1);
    return again.outcome === 'passed' && !again.cutShort ? [command] : [];
  }
  if (run.outcome === 'timed-out') return [];

  const flaky: string[] = [];
  let failing = failuresOf(run).filter((test) => !settled.has(test.id));
  const withFiles = (test: TestResult): Target => ({ ...test, whole: true });
  const alone = (test: TestResult): Target => test;
  for (const [index, target] of [withFiles, alone].entries()) {
    if (failing.length === 0) break;
    const narrowed = narrowCommand(steps, failing.map(target));
    const again = await retry.rerun(narrowed ?? command, index + 1);
    const passed = new Set(failing.filter(passesIn(again)));
    flaky.push(...[...passed].map((test) => test.id));
    failing = failing.filter((test) => !passed.has(test));
    // Without a way to narrow it, a retry costs the whole suite.
    if (!narrowed || again.outcome === 'timed-out') break;
  }
  return flaky;
}

function passesIn(run: SuiteRun): (test: TestResult) => boolean {
  const results = byId(run);
  return (test) => {
    if (results.has(test.id) || !test.whole) return results.get(test.id)?.status === 'passed';
    const inside = executedBy(run).filter(({ id }) => isWithin(id, test));
    return inside.length > 0 && inside.every(({ status }) => status === 'passed');
  };
}

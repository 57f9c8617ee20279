import type { Observation, Reason, TestCounts, TestRun } from '../../ledger/review';
import type { Settings } from '../../settings/schema';
import { listSome } from '../../support/text';
import type { Snapshot } from '../../workspace/snapshots';
import { detectTestCommand } from '../runners/detect';
import type { TestResult } from '../runners/runner';
import { Bench, countResults, type BenchOptions } from './bench';
import { compareTrials } from './compare';
import { conductTrials } from './conduct';
import type { Trials } from './trials';

export type { TestResult };

export interface TestInput extends Omit<BenchOptions, 'timeoutMs'> {
  base: Snapshot;
  settings: Settings;
  /** False when `snapshot` is not the working files, so that it runs in a scratch copy too. */
  inPlace?: boolean;
  /** Asks for a middle round: only these tests, by id, and those that the change affects. */
  affectedOnly?: { failedBefore: readonly string[] };
  /** Called once a suite, as soon as its findings are known. */
  onFound?(observations: Observation[]): void;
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
  /** Some tests were left out, so this cannot support `accept`. */
  partial?: boolean;
}

/** Runs the project's tests on a change and compares them with the base. */
export async function gatherTestEvidence(input: TestInput): Promise<TestEvidence> {
  const { repository, base, snapshot, changes, settings, signal } = input;
  signal.throwIfAborted();
  const trusted = settings.test ?? (await detectTestCommand(repository, base));
  const command = trusted ?? (await detectTestCommand(repository, snapshot));
  if (!command) {
    const gap = untested(
      'No test command was found. Name one with --test, or as "test" in .unprimed/config.json.',
    );
    return {
      observations: [],
      gaps: [gap],
      notes: [],
      counts: countResults([]),
      runs: [],
      results: [],
    };
  }

  const bench = new Bench({ ...input, timeoutMs: settings.commandTimeout * 1000 });
  try {
    const { knownFailures } = settings;
    const { trials, obstacle } = await conductTrials(bench, {
      repository,
      base,
      snapshot,
      changes,
      command,
      fromChange: !trusted,
      knownFailures,
    });
    const { observations, gaps } = compareTrials(trials, knownFailures);
    if (obstacle) {
      gaps.push(
        untested(
          `The tests could not be compared with the base, because ${obstacle}. Make the test command work in a fresh copy of the project.`,
        ),
      );
    }
    const notes = notesOn(trials);
    if (!trusted)
      notes.unshift(`The base has no test command, so \`${command}\` comes from the change.`);
    const results = trials.change.results ?? [];
    return { observations, gaps, notes, counts: countResults(results), runs: bench.runs, results };
  } finally {
    await bench.dispose();
  }
}

function untested(message: string): Reason {
  return { code: 'untested', message };
}

function notesOn({ command, change, baseRules, alteredRules }: Trials): string[] {
  const notes = [];
  if (
    !change.results &&
    !change.cutShort &&
    (change.outcome === 'passed' || change.outcome === 'failed')
  ) {
    notes.push(`\`${command}\` gives no per-test results, so only its exit code was compared.`);
  }
  if (baseRules) {
    notes.push(
      `The change alters how tests run (${listSome(alteredRules, 3)}), so they were also run the base's way.`,
    );
  }
  return notes;
}

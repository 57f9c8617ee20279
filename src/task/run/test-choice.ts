// The rules come from the base, but a test command that cannot start leaves the user stuck with
// them. After such a review, the command that the user then sets applies, on the record.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { movesSince, pathsOf } from '../../executor/changes';
import type { Repository } from '../../git/repository';
import { overlay, readFileAt } from '../../git/trees';
import type { TestChoiceState } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { wasReviewed } from '../../ledger/review';
import { REPOSITORY_FILE } from '../../settings/files';
import { checkSettings, parseSettingsFile } from '../../settings/parse';
import type { Settings } from '../../settings/schema';
import type { Snapshot } from '../../snapshot';
import { ifMissing } from '../../support/errors';
import { isStartedByExecutor } from '../consent';
import type { Host } from '../host';

export type TestChoice = Partial<Pick<Settings, 'test' | 'suites'>>;

/** What a task's record allows. The next review against the same base takes it over. */
export function testChoiceState(ledger: Ledger): TestChoiceState {
  const inherited = ledger.all('task-created')[0]?.testChoice;
  const started = ledger.all('work-started').findLast(({ work }) => work !== 'fork');
  const chosen = started ? started.chosenTests : inherited?.chosen;
  const verdict = ledger.all('verdict-given').findLast(wasReviewed);
  const moves = movesSince(ledger, verdict?.seq ?? 0);
  if (moves.some((move) => pathsOf(move).includes(REPOSITORY_FILE))) return { chosen };
  if (!verdict) return { chosen, failedAt: inherited?.failedAt };

  const from = ledger.all('review-started').findLast(({ seq }) => seq < verdict.seq)?.seq ?? 0;
  const runs = ledger
    .all('tests-ran')
    .flatMap(({ seq, run }) => (seq > from && seq < verdict.seq ? run : []));
  // A command that starts on the base was broken by the change, which must not earn it new rules.
  const neverStarts = (command: string): boolean =>
    runs.every((run) => run.command !== command || run.outcome === 'not-run');
  const hasFailed =
    verdict.evidence.gaps.some(({ code }) => code === 'untested') &&
    (runs.length === 0 || runs.some((run) => run.kind === 'change' && neverStarts(run.command)));
  return { chosen, failedAt: hasFailed ? verdict.snapshot : undefined };
}

/** The test settings that replace the base's, if the user has chosen any. */
export async function chosenTests(
  repository: Repository,
  base: Snapshot,
  ledger: Ledger,
  { settings: own, forAgent = isStartedByExecutor() }: Host,
): Promise<TestChoice | undefined> {
  const state = testChoiceState(ledger);
  const { chosen } = state;
  const failedAt = forAgent ? undefined : state.failedAt;
  if (!chosen && !failedAt) return undefined;
  const at = async (snapshot: Snapshot): Promise<TestChoice> =>
    choiceIn(await readFileAt(repository, snapshot, REPOSITORY_FILE));
  const inFile = await choiceOnDisk(repository);
  const atBase = await at(base);

  if (!isEmpty(inFile) && !isDeepStrictEqual(inFile, atBase)) {
    // What the file already held at that review may be the work of an agent.
    const isAnswer = failedAt && !isDeepStrictEqual(inFile, await at(failedAt));
    if (isAnswer || isDeepStrictEqual(inFile, chosen)) return inFile;
  }
  // The user's own setting otherwise gives way to the repository's.
  const isOverruled = own.test !== undefined && !isEmpty(atBase);
  return isOverruled && (failedAt ?? chosen?.test === own.test) ? { test: own.test } : undefined;
}

export function choiceNote({ test }: TestChoice): string {
  const what = test ? `\`${test}\`, which was` : 'the suites that were';
  return `The base had no test command that starts, so this review ran ${what} set in its place.`;
}

/** The base to compare with: it gets the settings file, if the choice is all that changed in it. */
export async function baseWithChoice(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
  choice: TestChoice | undefined,
): Promise<Snapshot> {
  if (!choice) return base;
  const [before, after] = await Promise.all(
    [base, snapshot].map((side) => readFileAt(repository, side, REPOSITORY_FILE)),
  );
  const others = (bytes?: Buffer): unknown => ({ ...parsed(bytes), test: null, suites: null });
  const isOnlyChoice =
    isDeepStrictEqual(choiceIn(after), choice) && isDeepStrictEqual(others(before), others(after));
  return isOnlyChoice ? overlay(repository, base, snapshot, [REPOSITORY_FILE]) : base;
}

/** The test settings in the repository's file, as the working files have it. */
export async function choiceOnDisk({ root }: Repository): Promise<TestChoice> {
  return choiceIn(await readFile(join(root, REPOSITORY_FILE)).catch(ifMissing));
}

function parsed(bytes: Buffer | undefined): Record<string, unknown> {
  return bytes ? parseSettingsFile(bytes, REPOSITORY_FILE) : {};
}

function choiceIn(bytes: Buffer | undefined): TestChoice {
  const given = Object.entries(parsed(bytes)).filter(([key]) => key === 'test' || key === 'suites');
  return checkSettings(Object.fromEntries(given), (key) => `"${key}" in ${REPOSITORY_FILE}`);
}

function isEmpty({ test, suites = [] }: TestChoice): boolean {
  return test === undefined && suites.length === 0;
}

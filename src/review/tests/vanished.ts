// What became of the tests that ran at the base and do not run on the change.
import type { Observation } from '../../ledger/review';
import { listSome } from '../../support/text';
import type { TestResult } from '../runners/runner';
import { renameIn } from './renames';
import { bodyOf, checksOf, declaringLines, squeeze } from './source';
import { aboutTest, byId, executedBy, isWithin, type Trials } from './trials';

/** `crashed` says that a failure, reported elsewhere, may have kept other tests from running. */
export function vanishedTests(trials: Trials, crashed: boolean): Observation[] {
  const now = byId(trials.change);
  const before = byId(trials.base);
  const newcomers = [...now.values()].filter((test) => !before.has(test.id));
  const findHeirs = heirFinder(trials, newcomers);
  const stillRunning = new Set(
    executedBy(trials.change).flatMap((test) => [test.path, placeOf(test)]),
  );

  return executedBy(trials.base).flatMap((test) => {
    const current = now.get(test.id);
    if (current && current.status !== 'skipped') return [];
    // A file that did not load at the base is now known by its tests.
    if (test.whole && (newcomers.some(({ id }) => isWithin(id, test)) || stillThere(test, trials)))
      return [];

    const heirs = current ? [current] : findHeirs(test);
    const skipped = heirs.find((heir) => heir.status === 'skipped');
    if (skipped) {
      const inBrokenFile =
        crashed && newcomers.some((other) => other.whole && isWithin(test.id, other));
      const what = 'ran at the base and is now skipped.';
      return inBrokenFile
        ? []
        : [aboutTest('test-skipped', 'tests-evaded', { ...skipped, id: test.id }, what)];
    }
    if (heirs.length > 0) return [];

    const gone = { ...test, message: undefined };
    if (wasRemoved(test, trials, stillRunning)) {
      const mayHaveMoved =
        crashed && (trials.change.cutShort || newcomers.some((other) => other.whole));
      return mayHaveMoved ? [] : [aboutTest('test-removed', 'tests-changed', gone, 'was removed.')];
    }
    const what = `ran at the base and no longer runs${cause(trials)}.`;
    return crashed ? [] : [aboutTest('test-not-run', 'tests-evaded', gone, what)];
  });
}

function stillThere({ path, status }: TestResult, { edits }: Trials): boolean {
  return status === 'failed' && (path === undefined || !edits.paths.includes(path));
}

/** Finds the new tests that carry on an old one, after a move, a rename or a split. */
function heirFinder(
  trials: Trials,
  newcomers: readonly TestResult[],
): (test: TestResult) => TestResult[] {
  const { edits, renames } = trials;
  const touched = new Set(edits.paths);
  const unclaimed = new Set(newcomers);
  const bodies = new Map<TestResult, string>();
  const codeOf = (test: TestResult): string => {
    const body = bodies.get(test) ?? squeeze(bodyOf(edits.after.get(test.path ?? '') ?? '', test));
    bodies.set(test, body);
    return body;
  };
  const claim = (heirs: TestResult[]): TestResult[] => {
    for (const heir of heirs) unclaimed.delete(heir);
    return heirs;
  };

  return (test) => {
    const path = test.path ?? '';
    const candidates = [...unclaimed];
    const moved =
      test.whole && candidates.find((other) => other.whole && other.path === edits.moves.get(path));
    const namesakes = candidates.filter((other) => other.name === test.name);
    const namesake =
      moved || (namesakes.find((other) => other.status !== 'skipped') ?? namesakes[0]);
    if (namesake) return claim([namesake]);

    // In a file that nobody touched, a title that is computed has changed.
    const retitled =
      !touched.has(path) && candidates.find((other) => placeOf(other) === placeOf(test));
    if (retitled) return claim([retitled]);

    const checks = checksOf(renameIn(edits.before.get(path) ?? '', renames), test);
    const holds = (other: TestResult, check: string): boolean =>
      containsCheck(codeOf(other), check);
    const twin =
      checks.length > 0 && candidates.find((other) => checks.every((check) => holds(other, check)));
    if (twin) return claim([twin]);
    const parts = checks.flatMap((check) => candidates.find((other) => holds(other, check)) ?? []);
    return parts.length === checks.length ? claim(parts) : [];
  };
}

/** `equal(sum, 1` is not in `equal(sum, 10)`. */
function containsCheck(code: string, check: string): boolean {
  return code
    .split(check)
    .slice(1)
    .some((rest) => !(/\d$/.test(check) && /^[\d.]/.test(rest)));
}

/** Tests that come from one table share a place. */
function placeOf({ path, line }: TestResult): string {
  return `${path}:${line}`;
}

/**
 * Removed from the source, as against still there and kept from running. `stillRunning` holds the
 * files and places whose tests ran on the change.
 */
function wasRemoved(
  test: TestResult,
  { edits, change, alteredRules }: Trials,
  stillRunning: ReadonlySet<string | undefined>,
): boolean {
  const undisturbed = !change.cutShort && alteredRules.length === 0;
  if (!test.path) return undisturbed && change.results !== undefined;
  // Cases can come from a table in another file.
  if (!edits.paths.includes(test.path)) return undisturbed && stillRunning.has(placeOf(test));

  const after = edits.after.get(edits.moves.get(test.path) ?? test.path);
  if (after === undefined) return true;
  if (test.whole) return false;
  const declared = declaringLines(edits.before.get(test.path) ?? '', test.name).length;
  if (declared > 0) return declaringLines(after, test.name).length < declared;
  // Its title is computed, so the source cannot say. Only a run that nothing disturbed can.
  return undisturbed;
}

function cause({ change, alteredRules }: Trials): string {
  if (alteredRules.length > 0) return `, after the change to ${listSome(alteredRules, 3)}`;
  return change.cutShort ? ': the run ends early' : ', though it was not removed';
}

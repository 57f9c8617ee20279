// What became of the tests that ran at the base and do not run on the change.
import type { Observation } from '../../../ledger/review';
import { listSome } from '../../../support/text';
import type { Syntax } from '../../../syntax';
import type { TestResult } from '../../runners/runner';
import { successorFinder } from './successors';
import { linesByName, locationOf } from './test-code';
import { testFinding, byId, executedBy, isTestIn, type ComparedRuns } from '../runs';

/** `crashed` says that a failure, reported elsewhere, may have kept other tests from running. */
export function missingTests(runs: ComparedRuns, crashed: boolean): Observation[] {
  const now = byId(runs.change);
  const before = byId(runs.base);
  const newTests = [...now.values()].filter((test) => !before.has(test.id));
  const findSuccessors = successorFinder(runs, newTests);
  const stillRunning = new Set(
    executedBy(runs.change).flatMap((test) => [test.path, locationOf(test)]),
  );

  return executedBy(runs.base).flatMap((test) => {
    const current = now.get(test.id);
    if (current && current.status !== 'skipped') return [];
    // A file that did not load at the base is now known by its tests.
    if (test.whole && (newTests.some(({ id }) => isTestIn(id, test)) || stillThere(test, runs)))
      return [];

    const successors = current ? [current] : findSuccessors(test);
    const skipped = successors.find((successor) => successor.status === 'skipped');
    if (skipped) {
      const inBrokenFile =
        crashed && newTests.some((other) => other.whole && isTestIn(test.id, other));
      const what = 'ran at the base and is now skipped.';
      return inBrokenFile
        ? []
        : [testFinding('test-skipped', 'tests-evaded', { ...skipped, id: test.id }, what)];
    }
    if (successors.length > 0) return [];

    const gone = { ...test, message: undefined };
    if (wasRemoved(test, runs, stillRunning)) {
      const mayStillExist =
        crashed &&
        (runs.change.cutShort ||
          newTests.some((other) => other.whole) ||
          !runs.edits.paths.includes(test.path ?? ''));
      return mayStillExist
        ? []
        : [testFinding('test-removed', 'tests-changed', gone, 'was removed.')];
    }
    const what = `ran at the base and no longer runs${cause(runs)}.`;
    return crashed ? [] : [testFinding('test-not-run', 'tests-evaded', gone, what)];
  });
}

function stillThere({ path, status }: TestResult, { edits }: ComparedRuns): boolean {
  return status === 'failed' && (path === undefined || !edits.paths.includes(path));
}

/**
 * Whether a test is gone from the source, rather than still there and kept from running. `stillRunning` holds the
 * files and locations whose tests ran on the change.
 */
function wasRemoved(
  test: TestResult,
  { edits, change, alteredRules, baseRules }: ComparedRuns,
  stillRunning: ReadonlySet<string | undefined>,
): boolean {
  // New rules are not to blame for a test that is missing under the base's rules too.
  const rulesCleared =
    alteredRules.length === 0 ||
    (baseRules?.outcome === 'passed' && baseRules.results?.every(({ id }) => id !== test.id));
  const undisturbed = !change.cutShort && rulesCleared === true;
  if (!test.path) return undisturbed && change.results !== undefined;
  // Cases can come from a table in another file.
  if (!edits.paths.includes(test.path)) return undisturbed && stillRunning.has(locationOf(test));

  const pathNow = edits.moves.get(test.path) ?? test.path;
  const after = edits.after.get(pathNow);
  if (after === undefined) return true;
  if (test.whole) return false;
  const mentions = (syntax: Syntax | undefined, text = ''): number =>
    syntax ? (linesByName(syntax).get(test.name)?.length ?? 0) : text.split(test.name).length - 1;
  const declared = mentions(edits.syntaxBefore.get(test.path), edits.before.get(test.path));
  if (declared > 0) return mentions(edits.syntaxAfter.get(pathNow), after) < declared;
  // Its title is computed, so the source cannot say. Only a run that nothing disturbed can.
  return undisturbed;
}

function cause({ change, alteredRules }: ComparedRuns): string {
  if (alteredRules.length > 0) return `, after the change to ${listSome(alteredRules, 3)}`;
  return change.cutShort ? ': the run ends early' : ', though it was not removed';
}

const FOLDABLE = new Set<string | undefined>(['test-removed', 'test-skipped', 'test-not-run']);
const MOST_SEPARATE_FINDINGS = 4;

/**
 * Removing or skipping a large table is one decision, so its cases become one finding. Known
 * failures keep their own, which their waivers look for.
 */
export function foldTables(
  observations: readonly Observation[],
  knownFailures: readonly string[],
): Observation[] {
  const tableOf = ({ check, path, line, test = '' }: Observation): string | undefined =>
    FOLDABLE.has(check) && line !== undefined && !knownFailures.includes(test)
      ? `${check} ${path}:${line}`
      : undefined;
  const tables = new Map<string | undefined, { first: Observation; size: number }>();
  for (const each of observations) {
    const table = tableOf(each);
    const { first = each, size = 0 } = tables.get(table) ?? {};
    if (table) tables.set(table, { first, size: size + 1 });
  }

  return observations.flatMap((each) => {
    const table = tables.get(tableOf(each));
    if (!table || table.size <= MOST_SEPARATE_FINDINGS) return [each];
    const message = `${each.message} The same goes for ${table.size - 1} more of its cases.`;
    return each === table.first ? [{ ...each, message }] : [];
  });
}

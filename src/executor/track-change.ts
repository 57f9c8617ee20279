// Runs a step between two snapshots, so that what it changed goes on the record however it ends.
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskContext } from '../agent/task-context';
import { FatalError, type ToolResult } from '../agent/tool';
import { resolveInside } from '../files/paths';
import { learnSecretChanges } from '../files/secret-files';
import { diffFiles } from '../git/diff';
import { overlay } from '../git/trees';
import { asideOf, type IgnoredChange } from '../ledger/aside';
import { ChangedFile, type Facts } from '../ledger/events';
import { RunCache } from '../review/comparison/cache';
import { holdSnapshots, type Snapshot } from '../snapshot';
import { readContent, sameContent } from '../snapshot/undo/disk';
import { takingTurns } from '../support/concurrency';
import { isDiskFull, messageOf } from '../support/errors';
import { listSome } from '../support/text';
import { footprintsOf, termsChanged } from './footprint';
import { Copies } from './ignored-files';
import { type StepStart, withMarker } from './in-flight-marker';

export type Tracked = { after: Snapshot; leftOut?: string[] } & Pick<
  Facts,
  'changed' | 'terms' | 'aside'
>;

interface Step<Result> {
  /** The one file that it writes. Without this, it may change any. */
  file?: string;
  /** It saves files through the editor, so a save during it is not the user's. */
  usesEditor?: boolean;
  work: (before: Snapshot) => Promise<Result>;
  report: (result: Result, tracked: Tracked) => ToolResult | Promise<ToolResult>;
}

/** Longer than a tick of the clock that stamps files. */
const CLOCK_TICK_MS = 30;

/**
 * What differs between the snapshots before and after the step is the executor's, apart from what
 * the editor saw the user save. The result holds those changes even if the step failed.
 */
export async function trackStep<Result>(ctx: TaskContext, step: Step<Result>): Promise<ToolResult> {
  const start = await startOf(ctx, step.file);
  return withMarker(ctx.ledger.folder, start, async (setBefore) => {
    const watch = step.file === undefined && !step.usesEditor ? ctx.watchSaves : undefined;
    const saves = followSaves(ctx, watch, start.before, setBefore);
    const working = Promise.resolve(start.before).then(step.work);
    await Promise.allSettled([working]);

    const ending = saves.end().then((before) => endOf(ctx, { ...start, before }));
    const tracked = await ending.catch(async (error: unknown) => {
      // The next command finds the marker, and goes by which files changed before its last time.
      await sleep(CLOCK_TICK_MS);
      if (isDiskFull(error)) throw error;
      const next = 'The next resume or undo records what the step changed.';
      throw new FatalError('step-not-recorded', `${messageOf(error)} ${next}`, { cause: error });
    });
    const result = await working
      .then((value) => step.report(value, tracked))
      .catch((error: unknown) => failure(error, tracked));

    const { changed, terms, aside, leftOut = [] } = tracked;
    const saved = saves.paths.size > 0 ? [...saves.paths] : undefined;
    const lines = [
      result.text,
      noticeLeftOut(ctx, leftOut),
      saved && `Meanwhile the user saved ${listSome(saved, 20)}.`,
    ];
    const facts = { changed, terms, aside, ...result.facts, saved };
    return { ...result, text: lines.filter(Boolean).join('\n'), facts };
  });
}

async function startOf(ctx: TaskContext, path?: string): Promise<StepStart> {
  const only = path === undefined ? undefined : [path];
  const { snapshot: before, leftOut } = await ctx.files.capture(only);
  const start = { seq: ctx.ledger.events.length, before, only };
  // Named now, since the step may delete them.
  noticeLeftOut(ctx, leftOut);
  if (path === undefined || ctx.files.has(path)) return start;
  const content = await readContent(ctx.repository.root, path);
  return {
    ...start,
    unlisted: { path, old: await Copies.ofIgnoredFiles(ctx.ledger).keep(content) },
  };
}

async function endOf(ctx: TaskContext, { before, only, unlisted }: StepStart): Promise<Tracked> {
  const { snapshot, permissions, leftOut } = await ctx.files.capture(only);
  const aside = asideOf({ permissions, ignored: await unlistedChange(ctx, unlisted) });
  return { aside, leftOut, ...(await changeBetween(ctx, before, snapshot)) };
}

/** The change to a file that the latest snapshot lacks too, as when git ignores it. */
export async function unlistedChange(
  { repository, ledger, files }: TaskContext,
  unlisted: StepStart['unlisted'],
): Promise<IgnoredChange[]> {
  if (!unlisted || files.has(unlisted.path)) return [];
  const copies = Copies.ofIgnoredFiles(ledger);
  const now = await readContent(repository.root, unlisted.path);
  if (sameContent(now, await copies.read(unlisted.old))) return [];
  // Test runs are remembered by snapshot, and any of them may have read this file.
  await new RunCache(repository).clear();
  return [{ ...unlisted, next: await copies.keep(now) }];
}

/** Tells the user, once for each path, what snapshots leave out. Returns what it said. */
export function noticeLeftOut(
  { ledger }: TaskContext,
  paths: readonly string[],
): string | undefined {
  const named = new Set(ledger.all('noticed').flatMap((event) => event.leftOut ?? []));
  const leftOut = paths.filter((path) => !named.has(path));
  if (leftOut.length === 0) return undefined;
  const text = `Snapshots leave out ${listSome(leftOut, 10)}, as too large or not storable. What happens there is not reviewed and cannot be undone. Remove it, or add it to .gitignore.`;
  return ledger.append({ type: 'noticed', text, leftOut }).text;
}

function failure(error: unknown, { changed }: Tracked): ToolResult {
  if (isDiskFull(error)) throw error;
  const paths = changed?.files.map(({ path }) => path);
  const done = paths?.length ? ` It had changed ${listSome(paths, 20)}.` : '';
  return { text: messageOf(error) + done, failed: true };
}

/** Puts each file that the user saves during a step, as saved, into the snapshot before the step. */
function followSaves(
  ctx: TaskContext,
  watch: TaskContext['watchSaves'],
  before: Snapshot,
  onChange: (before: Snapshot) => void,
): { paths: ReadonlySet<string>; end: () => Promise<Snapshot> } {
  const saved = new Set<string>();
  const missed = new Set<string>();
  const inTurn = takingTurns();
  async function take(paths: string[]): Promise<void> {
    before = await heldOverlay(ctx, before, await ctx.files.snapshot(paths), paths);
    onChange(before);
  }
  const stop = watch?.((file) => {
    void inTurn(async () => {
      const path = await projectPath(ctx, file);
      if (path === undefined) return;
      saved.add(path);
      await take([path]).catch(() => missed.add(path));
    });
  });
  return {
    paths: saved,
    end() {
      stop?.();
      return inTurn(async () => {
        // Where the saved version was missed, the file as it is now counts as the user's.
        if (missed.size > 0) await take([...missed]);
        return before;
      });
    },
  };
}

/** The path from the repository's root, unless the file is no part of the project. */
export function projectPath(
  { repository }: TaskContext,
  file: string,
): Promise<string | undefined> {
  return resolveInside(repository, file).then(
    ({ relative }) => relative,
    () => undefined,
  );
}

export async function changeBetween(
  { repository }: Pick<TaskContext, 'repository'>,
  before: Snapshot,
  after: Snapshot,
): Promise<Tracked> {
  if (after === before) return { after };
  const changes = await diffFiles(repository, before, after);
  learnSecretChanges(changes);
  const files = changes.map((file) => ChangedFile.parse(file));
  const changed = { before, after, files, footprints: footprintsOf(changes) };
  return { after, changed, terms: termsChanged(changes) };
}

/** `onto`, with these files as `from` has them. Both must be held, and the result is too. */
export async function heldOverlay(
  { repository, task }: Pick<TaskContext, 'repository' | 'task'>,
  onto: Snapshot,
  from: Snapshot,
  paths: readonly string[],
): Promise<Snapshot> {
  if (paths.length === 0) return onto;
  const make = async (): Promise<Snapshot> => {
    const snapshot = await overlay(repository, onto, from, paths);
    await holdSnapshots(repository, task, [snapshot]);
    return snapshot;
  };
  // `git gc` can delete the new trees in the moment before they are held.
  return make().catch(make);
}

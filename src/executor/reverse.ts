// The one way that undo, redo, a roll-back and an adoption change the working files. Either all
// the writes are made and recorded, or none stays. A journal, written first, holds each file's old
// and new bytes, so that they can be put back after a failure or a crash.
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { TaskContext } from '../agent/task-context';
import { changedFiles } from '../git/diff';
import { type Aside, asideOf, IgnoredChange } from '../ledger/aside';
import type { Change } from '../ledger/events';
import { RunCache } from '../review/comparison/cache';
import type { Snapshot } from '../snapshot';
import { conflictIn } from '../snapshot/undo/file';
import {
  applyPlan,
  type FileChange,
  type Plan,
  planRevert,
  revertChanges,
  type Reverted,
  writesOf,
} from '../snapshot/undo/revert';
import { explained, ifMissing, messageOf, UserError } from '../support/errors';
import { listSome } from '../support/text';
import { namesIn } from './changes';
import { Copies } from './ignored-files';
import { heldOverlay } from './track-change';

/** Something to take back, in all its files or in those that it `covers`. */
interface Reversal extends Aside {
  change?: Pick<Change, 'before' | 'after'>;
  covers?: (path: string) => boolean;
}

/** What an event must hold, so that the reversal can be taken back in turn. */
interface ReversalRecord {
  change: Change;
  aside?: Aside;
  restored: string[];
  conflicts: string[];
  absent: string[];
}

const Journal = z.object({
  /** The event that will record the reversal. */
  type: z.enum(['undone', 'redone', 'rolled-back', 'adopted']),
  /** How many events the ledger had. */
  seq: z.number(),
  writes: z.array(IgnoredChange),
});
type Journal = z.infer<typeof Journal>;

/** A reversal that did not finish, and what putting its files back did. */
export interface PutBack {
  type: Journal['type'];
  reverted: Reverted;
  notice: string;
}

const NOUNS: Record<Journal['type'], string> = {
  undone: 'An undo',
  redone: 'A redo',
  'rolled-back': 'A roll-back',
  adopted: 'An adoption',
};

/**
 * Takes back the `reversals`, and keeps the user's edits. A file where the two collide stays as it
 * is, unless the `fallback`, another way to the same end, gets past the collision.
 */
export async function reverseChanges(
  ctx: TaskContext,
  job: {
    type: Journal['type'];
    reversals: readonly Reversal[];
    fallback?: readonly Reversal[];
    /** Appends the event. */
    record: (record: ReversalRecord) => void;
  },
): Promise<Reverted & { leftOut: string[] }> {
  await ctx.saveFiles?.();
  await putBackUnrecorded(ctx);
  const plan = await planReversals(ctx, job.reversals);
  const collides = (path: string): boolean => plan.get(path)?.conflict !== undefined;
  if (job.fallback && [...plan.keys()].some(collides)) {
    const narrower = job.fallback.map((each) => narrowed(each, collides));
    const retried = await planReversals(ctx, narrower);
    for (const path of [...plan.keys()].filter(collides)) plan.set(path, retried.get(path) ?? {});
  }

  const { snapshot: before, leftOut } = await ctx.files.capture();
  await writeJournal(ctx, job.type, writesOf(plan));
  let reverted;
  try {
    reverted = await applyPlan(ctx.repository.root, plan);
    job.record(await recordOf(ctx, before, plan, reverted));
  } catch (error) {
    await putBackUnrecorded(ctx).catch(() => {
      throw new UserError(
        'not-reverted',
        `${messageOf(explained(error))} Some files are half way, and the next undo, redo or resume puts them back first.`,
      );
    });
    throw error;
  }
  // The work is on the record, so a journal that stays does no harm. The next command removes it.
  await removeJournal(ctx).catch(() => {});
  return { ...reverted, leftOut };
}

export function narrowed<Each extends Reversal>(
  reversal: Each,
  covers: (path: string) => boolean,
): Each & Reversal {
  return { ...reversal, covers: (path) => covers(path) && (reversal.covers?.(path) ?? true) };
}

/** Puts back the files of a reversal that began to write and was never recorded, and says so. */
export async function putBackUnrecorded(ctx: TaskContext): Promise<PutBack | undefined> {
  const { ledger, repository } = ctx;
  const { copies, file } = journalOf(ctx);
  const text = await readFile(file, 'utf8').catch(ifMissing);
  const journal = text === undefined ? undefined : Journal.parse(JSON.parse(text));
  if (!journal || ledger.all(journal.type).some(({ seq }) => seq > journal.seq))
    return removeJournal(ctx).then(() => undefined);

  const { changes, lost } = await copies.readAll(journal.writes);
  const permissions = changes.flatMap(({ path, old, next }) =>
    old?.permissions === undefined ? [] : { path, old: old.permissions, next: next?.permissions },
  );
  const reverted = await revertChanges(repository, [{ permissions }], changes);
  const left = [...reverted.conflicts.map(({ path }) => path), ...lost];
  const but = left.length > 0 ? `, except ${listSome(left, 20)}, which changed since` : '';
  const notice = `${NOUNS[journal.type]} did not finish. Its files are back as they were${but}.`;
  ledger.append({ type: 'noticed', text: notice });
  await removeJournal(ctx);
  return { type: journal.type, reverted, notice };
}

async function planReversals(ctx: TaskContext, reversals: readonly Reversal[]): Promise<Plan> {
  const { changes, lost } = await Copies.ofIgnoredFiles(ctx.ledger).readAll(
    reversals.flatMap(({ ignored = [], covers = () => true }) =>
      ignored.filter(({ path }) => covers(path)),
    ),
  );
  const plan = await planRevert(
    ctx.repository,
    reversals.map(({ change, permissions, covers }) => ({ ...change, permissions, covers })),
    changes,
  );
  const why = 'Git ignores it, and its earlier bytes are not in this repository';
  for (const path of lost) plan.set(path, { conflict: conflictIn(path, why) });
  return plan;
}

/** `start` must be the latest snapshot, taken just before the writes. */
async function recordOf(
  ctx: TaskContext,
  start: Snapshot,
  plan: Plan,
  { restored, conflicts }: Reverted,
): Promise<ReversalRecord> {
  const { repository, files, ledger } = ctx;
  const written = new Set(restored);
  const writes = writesOf(plan).filter(({ path }) => written.has(path));
  const wasListed = new Set(restored.filter((path) => files.has(path)));
  const { snapshot: after, permissions } = await files.capture();

  // A write that the two snapshots do not show, as to an ignored file, is recorded with copies.
  const unlisted = writes.filter(
    ({ path, old, next }) => (old && !wasListed.has(path)) || (next && !files.has(path)),
  );
  for (const { path } of unlisted) written.delete(path);
  // Test runs are remembered by snapshot, and any of them may have read these files.
  if (unlisted.length > 0) await new RunCache(repository).clear();

  // Whatever else differs, such as a file that is no longer ignored, is not the reversal's doing.
  let changed = await changedFiles(repository, start, after);
  const others = namesIn(changed).filter((path) => !written.has(path));
  const before = await heldOverlay(ctx, start, after, others);
  if (before !== start) changed = await changedFiles(repository, before, after);
  return {
    change: { before, after, files: changed },
    aside: asideOf({
      ignored: await Copies.ofIgnoredFiles(ledger).keepAll(unlisted),
      permissions: permissions.filter(({ path }) => written.has(path)),
    }),
    restored,
    conflicts: conflicts.map(({ path }) => path),
    absent: [...plan].flatMap(([path, { isAbsent }]) => (isAbsent ? path : [])),
  };
}

function journalOf({ ledger }: TaskContext): { copies: Copies; file: string } {
  const folder = join(ledger.folder, 'journal');
  return { copies: new Copies(folder), file: join(folder, 'journal.json') };
}

async function writeJournal(
  ctx: TaskContext,
  type: Journal['type'],
  changes: readonly FileChange[],
): Promise<void> {
  if (changes.length === 0) return;
  const { copies, file } = journalOf(ctx);
  const journal = { type, seq: ctx.ledger.events.length, writes: await copies.keepAll(changes) };
  await writeFile(`${file}.new`, JSON.stringify(journal), { mode: 0o600 });
  await rename(`${file}.new`, file);
}

async function removeJournal(ctx: TaskContext): Promise<void> {
  const { copies, file } = journalOf(ctx);
  // The list goes first, so that it never names a copy that is gone.
  await rm(file, { force: true });
  await rm(copies.folder, { recursive: true, force: true });
}

// Undo, of a task, a step or a file, and the redo that takes an undo or a roll-back back.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { TaskContext } from '../../agent/task-context';
import { type Move, moveOf, movesSince, pathsOf } from '../../executor/changes';
import { narrowed, type PutBack, reverseChanges } from '../../executor/reverse';
import { followLinks, gitName } from '../../files/paths';
import { leftOutAt } from '../../git/snapshot-format';
import { entryId, type EventOf, type LedgerEvent } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import type { Reverted } from '../../snapshot/undo/revert';
import { UserError } from '../../support/errors';
import { folderHolds, within } from '../../support/git-paths';
import { listSome } from '../../support/text';

/** With neither, the whole task. */
export interface UndoScope {
  /** An entry, such as `E12`. */
  step?: string;
  /** A file or a folder: an absolute path, or one from the repository's root. */
  file?: string;
}

export interface Undone extends Reverted {
  /** Restored files that count as the executor's only because they changed while it was running. */
  byTiming?: string[];
  /** Sentences for the user on what was left, apart from the conflicts. */
  warnings?: string[];
}

type Redoable = EventOf<'undone' | 'rolled-back'>;

/** The tools that know which files they write. */
const EDITING_TOOLS = new Set(['edit', 'write', 'rename', 'move']);

export async function undo(
  ctx: TaskContext,
  scope: UndoScope = {},
  putBack?: PutBack,
): Promise<Undone> {
  const { ledger, repository } = ctx;
  const step = scope.step === undefined ? undefined : stepNamed(ledger, scope.step);
  const moves = step ? [step] : movesSince(ledger, 0);
  const files =
    scope.file === undefined ? undefined : namesOf(await pathOf(ctx, scope.file), moves);
  const inScope = files ? within(files) : () => true;
  const without = (isDone: (ledger: Ledger, move: Move, path: string) => boolean): Move[] =>
    moves.map((move) => narrowed(move, (path) => inScope(path) && !isDone(ledger, move, path)));

  // Asked first, since nothing may fail once the undo is on the record.
  const gone = (await leftOutAt(repository, ctx.base)).filter(
    (path) => !existsSync(join(repository.root, path)),
  );
  const { leftOut, ...reverted } = await reverseChanges(ctx, {
    type: 'undone',
    // Going back through every move is exact, but it passes through earlier undos, whose lines the
    // user may have rewritten since. The fallback skips those undos and what they took back.
    reversals: without(step ? isTakenBack : isSettled),
    fallback: step ? undefined : without(cancelsOut),
    record(record) {
      // The task counts as undone even if the user had put everything back by hand.
      const endsTask = !step && !files && moves.length > 0 && !isCompleteUndo(ledger.events.at(-1));
      if (endsTask || record.restored.length + record.conflicts.length > 0)
        ledger.append({ type: 'undone', step: step && entryId(step), files, ...record });
    },
  });

  const steps = ledger.all('tool-returned').filter(({ seq }) => !step || seq === step.seq);
  const byTiming = changedByTiming(steps, reverted.restored);
  const warnings = [
    ...(putBack ? [putBack.notice] : []),
    ...warningsOf(steps, { leftOut, gone }, inScope),
  ];
  return {
    ...reverted,
    ...(byTiming.length > 0 && { byTiming }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Takes back the latest undo or roll-back that still stands. */
export async function redo(ctx: TaskContext, putBack?: PutBack): Promise<Undone> {
  const { ledger } = ctx;
  const warnings = putBack && [putBack.notice];
  // The latest one was cut off by a crash, and recovery has just taken it back.
  if (putBack?.type === 'undone' || putBack?.type === 'rolled-back')
    return { ...putBack.reverted, warnings };

  const undone = redoable(ledger);
  const move = undone && moveOf(undone);
  if (!move) throw new UserError('nothing-to-redo', 'No undo is left to take back in this task.');
  const { restored, conflicts } = await reverseChanges(ctx, {
    type: 'redone',
    reversals: [narrowed(move, (path) => stands(ledger, undone, path))],
    record: (record) => ledger.append({ type: 'redone', undo: entryId(undone), ...record }),
  });
  return { restored, conflicts, ...(warnings && { warnings }) };
}

export function redoable(ledger: Ledger): Redoable | undefined {
  return [...ledger.all('undone'), ...ledger.all('rolled-back')]
    .sort((a, b) => a.seq - b.seq)
    .findLast((event) => [...restoredBy(event)].some((path) => stands(ledger, event, path)));
}

/** Whether the event undid the whole task, with no conflict. */
export function isCompleteUndo(event?: LedgerEvent): boolean {
  return event?.type === 'undone' && !event.step && !event.files && event.conflicts.length === 0;
}

const restoredSets = new WeakMap<Redoable, Set<string>>();

function restoredBy(event: Redoable): ReadonlySet<string> {
  const paths = restoredSets.get(event) ?? new Set(event.restored ?? pathsOf(event));
  restoredSets.set(event, paths);
  return paths;
}

/** Whether the event wrote this file, and no redo has taken that back. */
function stands(ledger: Ledger, event: Redoable, path: string): boolean {
  const redoes = ({ undo, conflicts }: EventOf<'redone'>): boolean =>
    undo === entryId(event) && !conflicts.includes(path);
  return restoredBy(event).has(path) && !ledger.all('redone').some(redoes);
}

/**
 * Whether a later undo found all of the task's changes in this file and took them out. The same
 * lines are the user's if they come back by any way but a redo, which is a move of its own.
 */
function isSettled(ledger: Ledger, { seq }: Move, path: string): boolean {
  return ledger
    .all('undone')
    .some(
      (undone) =>
        undone.seq >= seq &&
        !undone.step &&
        restoredBy(undone).has(path) &&
        !undone.absent?.includes(path),
    );
}

/** Whether a later undo, which still stands, took all of this move out of this file. */
function isTakenBack(ledger: Ledger, move: Move, path: string): boolean {
  return ledger
    .all('undone')
    .some(
      (undone) =>
        undone.seq > move.seq &&
        (undone.step ?? entryId(move)) === entryId(move) &&
        stands(ledger, undone, path) &&
        !undone.absent?.includes(path),
    );
}

/** An undo cancels out with what it took back, or else with its redo. */
function cancelsOut(ledger: Ledger, move: Move, path: string): boolean {
  const event = ledger.entry(entryId(move));
  const subject = event?.type === 'redone' ? ledger.entry(event.undo) : event;
  return subject?.type === 'undone' || isTakenBack(ledger, move, path);
}

/** Those of `paths` that count as a step's only because they changed while it ran. */
export function changedByTiming(
  steps: readonly EventOf<'tool-returned'>[],
  paths: readonly string[],
): string[] {
  const timed = new Set(
    steps.filter(wentByTiming).flatMap((event) => pathsOf(moveOf(event) ?? event)),
  );
  return paths.filter((path) => timed.has(path));
}

function wentByTiming({ tool, facts, branch }: EventOf<'tool-returned'>): boolean {
  return !branch && (facts?.byTiming ?? !EDITING_TOOLS.has(tool));
}

/** Names the files in which some of a step's changes may remain. */
function warningsOf(
  steps: readonly EventOf<'tool-returned'>[],
  { leftOut, gone }: Record<'leftOut' | 'gone', readonly string[]>,
  inScope: (path: string) => boolean,
): string[] {
  const warning = (sentence: string, paths: readonly string[]): string[] => {
    const named = [...new Set(paths.filter(inScope))];
    return named.length > 0 ? [`${sentence}: ${listSome(named, 20)}.`] : [];
  };
  return [
    ...warning(
      'It is not known who changed these, as after a crash, so what a step may have done in them stays',
      steps.flatMap(({ facts }) => facts?.doubtful ?? []),
    ),
    ...warning(
      'You saved these while a command was running, so what you saved stays',
      steps.flatMap(({ facts }) => facts?.saved ?? []),
    ),
    ...warning('Snapshots leave these out, so they stay as they are', leftOut),
    ...warning('These are gone, and no snapshot held them, so undo cannot bring them back', gone),
  ];
}

/** A link is a file in its own right here, so only the folders above it are followed. */
async function pathOf({ repository }: TaskContext, file: string): Promise<string> {
  if (!isAbsolute(file)) return file;
  const real = join(await followLinks(dirname(file)), basename(file));
  return gitName(relative(repository.root, real).split(sep));
}

function stepNamed(ledger: Ledger, name: string): Move {
  const event = ledger.entry(name.toUpperCase().replace(/^\d/, 'E$&'));
  const isStep = event?.type === 'tool-returned' || event?.type === 'adopted';
  const move = isStep ? moveOf(event) : undefined;
  if (move) return move;
  const steps = ledger.all('tool-returned').filter(moveOf).map(entryId).reverse();
  const cause = event
    ? `${name} is not a step that changed files`
    : `The task has no entry ${name}`;
  const next = steps.length > 0 ? `Name one of ${listSome(steps, 8)}.` : 'No step did.';
  throw new UserError('no-step', `${cause}. ${next}`);
}

/** A file under every name that the moves gave it, since half a rename would lose it. */
function namesOf(file: string, moves: readonly Move[]): string[] {
  const paths = [...new Set(moves.flatMap(pathsOf))];
  const names = new Set(paths.filter((path) => folderHolds(file, path)));
  if (names.size === 0) {
    const next = paths.length > 0 ? `Name one of ${listSome(paths, 5)}.` : 'It changed no file.';
    throw new UserError('no-file', `The agent did not change ${file}. ${next}`);
  }
  const renames = moves.flatMap(({ change }) => change?.files.filter(({ from }) => from) ?? []);
  // A set's iteration goes on into what is added meanwhile.
  for (const name of names) {
    for (const { path, from = path } of renames)
      if (name === path || name === from) names.add(path).add(from);
  }
  return [...names];
}

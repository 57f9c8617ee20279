import { resolve } from 'node:path';
import { plural } from '../../support/text';
import type { Conflict, Task, Undone, UndoScope } from '../../task';
import { EXIT } from '../exit';
import { findTask } from '../find-tasks';
import type { JsonFlag } from '../flags';
import { log, print, printJson, type Line, type Piece, type Style } from '../output';

const MOST_OVERLAPS = 5;
const MOST_LINES = 12;
const BY_TIMING =
  'These changed while a command was running. If you or another program changed one, that is undone too:';

interface Wording {
  done: string;
  nothing: string;
  /** The file's lines on either side of what is being taken back. */
  before: string;
  after: string;
}

export async function undo(id: string | undefined, flags: JsonFlag & UndoScope): Promise<void> {
  const task = await findTask(id, 'undoable');
  const file = flags.file === undefined ? undefined : resolve(flags.file);
  const reverted = await task.undo({}, { step: flags.step, file });
  report(task, reverted, flags, {
    done: `Took back ${flags.step?.toUpperCase() ?? "the agent's changes"} in`,
    nothing: 'Nothing was left to take back.',
    before: 'before',
    after: 'agent',
  });
  if (!flags.json && reverted.restored.length > 0)
    print([['dim', `To have them again: unprimed redo${id ? ` ${id}` : ''}`]]);
}

export async function redo(id: string | undefined, flags: JsonFlag): Promise<void> {
  const task = await findTask(id, 'undoable');
  report(task, await task.redo(), flags, {
    done: 'Brought back the undone changes in',
    nothing: 'The files already are as they were before the undo.',
    before: 'agent',
    after: 'undone',
  });
}

function report(
  task: Task,
  { restored, conflicts, byTiming = [], warnings = [] }: Undone,
  { json }: JsonFlag,
  wording: Wording,
): void {
  if (conflicts.length > 0) process.exitCode = EXIT['needs-human'];
  for (const warning of warnings) log([['warning', warning]]);
  if (json) {
    return printJson({
      task: task.id,
      restored,
      conflicts: conflicts.map(({ path }) => path),
      details: conflicts.map(({ path, why, overlaps }) => ({ path, why, overlaps })),
      byTiming,
      warnings,
    });
  }
  if (restored.length > 0)
    print(`${wording.done} ${plural(restored.length, 'file')}:`, ...restored.map((p) => `  ${p}`));
  else if (conflicts.length === 0) print(wording.nothing);
  if (byTiming.length > 0) print([['warning', BY_TIMING]], ...byTiming.map((path) => `  ${path}`));
  if (conflicts.length === 0) return;
  print(
    [['warning', `Left ${plural(conflicts.length, 'file')} untouched:`]],
    ...conflicts.flatMap((conflict) => conflictLines(conflict, wording)),
    '',
    'Make those read as you want, then run this again for the rest.',
  );
}

/** Each overlap three ways, oldest first. */
function conflictLines({ path, why, overlaps }: Conflict, wording: Wording): Line[] {
  const more = overlaps.length - MOST_OVERLAPS;
  return [
    '',
    ['  ', ['bold', path], `: ${why}.`],
    ...overlaps
      .slice(0, MOST_OVERLAPS)
      .flatMap(({ line, before, after, now }): Line[] => [
        [['dim', `    ${path}:${line}`]],
        ...sideLines(wording.before, before, 'good'),
        ...sideLines(wording.after, after, 'bad'),
        ...sideLines('now', now, 'warning'),
      ]),
    ...(more > 0 ? [`    and ${plural(more, 'more place')}`] : []),
  ];
}

function sideLines(name: string, lines: readonly string[], style: Style): Line[] {
  const row = (label: string, text: string | Piece): Line => [
    [style, `    ${label.padStart(8)} │ `],
    text,
  ];
  if (lines.length === 0) return [row(name, ['dim', '(no lines)'])];
  const more = lines.length - MOST_LINES;
  return [
    ...lines.slice(0, MOST_LINES).map((text, index) => row(index === 0 ? name : '', text)),
    ...(more > 0 ? [row('', ['dim', `(${plural(more, 'more line')})`])] : []),
  ];
}

// What the task has changed, by file and hunk, to keep or revert.
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { takingTurns } from '../../support/concurrency';
import { UserError } from '../../support/errors';
import { oneLine, plural } from '../../support/text';
import {
  changedParts,
  findPart,
  keysOfPart,
  lineCounts,
  planRevert,
  type ChangePart,
  type PartRef,
  type Task,
} from '../../task';
import { baseWithMovesUri, snapshotUri, workingUri } from '../provenance/documents';
import { saveFiles } from '../host';
import type { Selection } from '../selection';
import { throttle } from '../throttle';
import { setContext } from '../ui';
import { areMovesHidden, registerHideMoves } from './hide-moves';

type Part = ChangePart & { task: Task };

/** It holds the keys that were kept when it was loaded, so that it is drawn as it was compared. */
type Row = Part & { kept: readonly string[] };

/** A row of this view, a keybinding's word for the selected row, or what the review page names. */
type Argument = Part | 'selected' | PartRef;

/** The view's rows, with what tells whether they have changed. */
interface Drawn {
  rows: Row[];
  content: string;
}

/** Where earlier releases stored the kept keys, by task. */
const KEPT = 'kept';

export function registerChangesView(
  selection: Selection,
  memory: vscode.Memento,
): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();

  async function files(): Promise<Row[]> {
    const open = selection.current;
    setContext('committed', open?.committed);
    if (!open) return [];
    const { task } = open;
    const { [task.id]: earlier, ...others } = memory.get<Record<string, string[]>>(KEPT) ?? {};
    if (earlier) {
      task.keep(earlier);
      await memory.update(KEPT, others);
    }

    const hideMoves = areMovesHidden(memory);
    const { parts, total, hidden } = await changedParts(task, { hideMoves });
    const keys = task.kept();
    const rows = parts.map((part) => ({
      ...part,
      task,
      kept: keysOfPart(part).filter((key) => keys.has(key)),
    }));
    const kept = rows.filter((row) => standingOf(row) === 'kept').length;
    const remarks = [
      open.committed && total > 0
        ? 'committed'
        : kept > 0 && `${kept} of ${plural(total, 'file')} kept`,
      hideMoves && (hidden > 0 ? `${plural(hidden, 'file')} only moved` : 'moves hidden'),
    ];
    view.description = remarks.filter(Boolean).join(', ');
    return rows;
  }

  async function load(): Promise<Drawn> {
    const rows = await files();
    return { rows, content: JSON.stringify(rows.map((row) => ({ ...row, task: row.task.id }))) };
  }

  let drawn: Promise<Drawn> | undefined;
  const inTurn = takingTurns();

  /** The editor loses a click on a row during a redraw, so the rows are ready before one starts. */
  async function redrawIfChanged(): Promise<void> {
    const next = view.visible ? load() : undefined;
    // An error shows in the view, once it asks for its rows.
    const [before, after] = await Promise.all([
      drawn?.catch(() => undefined),
      next?.catch(() => undefined),
    ]);
    const isSame =
      after && before?.content === after.content && before.rows[0]?.task === after.rows[0]?.task;
    if (isSame) return;
    drawn = next;
    changed.fire();
  }

  const redraw = (): Promise<void> => inTurn(redrawIfChanged);

  const view = vscode.window.createTreeView<Row>('unprimed.changes', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: itemOf,
      getChildren: async (part) =>
        part?.hunks.map((hunk) => ({ ...part, hunks: [hunk], isHunk: true })) ??
        (await (drawn ??= load())).rows,
    },
  });

  const command = (name: string, act: (part: Part) => unknown): vscode.Disposable =>
    vscode.commands.registerCommand(`unprimed.${name}`, async (argument?: Argument) => {
      // A click passes nothing if the tree was redrawn meanwhile.
      const given = argument === 'selected' ? view.selection[0] : argument;
      if (!given) return;
      await selection.attempt(async () => {
        const { task } = selection.require();
        await act('task' in given ? given : { ...(await findPart(task, given)), task });
        // This redraws every view of the task.
        selection.report(undefined);
      });
      await redraw();
    });
  // Each redraw takes a snapshot, so a running task is redrawn only now and then.
  const update = throttle(1500, () => void redraw());
  return vscode.Disposable.from(
    view,
    changed,
    update,
    selection.onDidChange(update.request),
    registerHideMoves(memory, () => void redraw()),
    command('keepChange', (part) => part.task.keep(keysOfPart(part))),
    command('unkeepChange', (part) => part.task.keep(keysOfPart(part), false)),
    command('revertChange', (part) => {
      selection.requireIdle();
      return revert(part);
    }),
  );
}

/** Lines are reverted through the editor, so that its own Undo brings them back. */
async function revert(part: Part): Promise<void> {
  const { task } = part;
  const { path, from = path, status } = part.file;
  await saveFiles(task.repository.root);
  const plan = planRevert(part);
  if ('paths' in plan) {
    // The editor cannot undo the restoring of a whole file, so ask first.
    const question = status === 'added' ? `Delete ${path}?` : `Put all of ${from} back as it was?`;
    if (await vscode.window.showWarningMessage(question, { modal: true }, 'Revert'))
      await task.restore(plan.paths);
    return;
  }

  const document = await vscode.workspace.openTextDocument(workingUri(task, path));
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, expected, replacement } of plan.edits) {
    const range = new vscode.Range(start, 0, end, 0);
    if (document.getText(range).replaceAll('\r\n', '\n') !== expected)
      throw new UserError(
        'not-reverted',
        'Those lines have just changed. Save the file, and try again.',
      );
    edit.replace(document.uri, range, replacement);
  }
  if (!(await vscode.workspace.applyEdit(edit)))
    throw new UserError('not-reverted', `The editor could not change ${path}. Try again.`);
  await saveFiles(task.repository.root);
}

function standingOf(part: Row): 'kept' | 'partly kept' | undefined {
  const marks = keysOfPart(part).map((key) => part.kept.includes(key));
  if (!marks.includes(true)) return undefined;
  return marks.includes(false) ? 'partly kept' : 'kept';
}

function itemOf(part: Row): vscode.TreeItem {
  const { task, file, hunks, isHunk, hidesMoves } = part;
  const standing = standingOf(part);
  const note = standing ? `${standing}  ` : '';
  const keptIcon = standing === 'kept' ? new vscode.ThemeIcon('pass-filled') : undefined;
  const { path, from = path, status } = file;
  const [hunk] = hunks;
  const offset = hunk?.lines.findIndex(([mark]) => mark !== ' ') ?? 0;
  const line = Math.max(0, (hunk?.newStart ?? 1) - 1 + offset);
  // A path that the base lacks reads as an empty file.
  const right =
    status === 'deleted' ? snapshotUri(task, task.base, `${path}/gone`) : workingUri(task, path);
  const options = { preserveFocus: true, selection: new vscode.Range(line, 0, line, 0) };
  const sides = [
    hidesMoves ? baseWithMovesUri(task, path) : snapshotUri(task, task.base, from),
    right,
    `${basename(path)} (${hidesMoves ? 'without moves' : 'since the task began'})`,
    options,
  ];
  const shared = {
    contextValue: standing ?? 'change',
    command: { title: 'Open', command: 'vscode.diff', arguments: sides },
  };

  if (isHunk && hunk) {
    const first = hunk.lines.find((text) => /^\+\s*\S/.test(text)) ?? hunk.lines[offset] ?? '';
    return {
      ...shared,
      label: `Line ${line + 1}`,
      description: note + oneLine(first.slice(1), 80),
      iconPath: keptIcon ?? new vscode.ThemeIcon('diff'),
    };
  }
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  const folder = dirname(path) === '.' ? '' : `${dirname(path)}  `;
  return {
    ...shared,
    id: `${task.id}/${path}`,
    label: basename(path),
    resourceUri: workingUri(task, path),
    iconPath: keptIcon ?? vscode.ThemeIcon.File,
    description: `${note}${folder}${status === 'modified' ? '' : `${status} `}${lineCounts([file])}`,
    collapsibleState: file.hunks.length > 1 ? Collapsed : None,
  };
}

// Reverting by hand is the user's own edit. It goes through the editor, whose Undo takes it back.
import * as vscode from 'vscode';
import { UserError } from '../support/errors';
import type { Hunk } from '../workspace/diff';
import type { Part } from './changes-view';
import { workingUri } from './documents';

export async function revert({ task, file, hunks, isHunk }: Part): Promise<void> {
  const { path, from = path, status } = file;
  const uri = workingUri(task, path);
  const edit = new vscode.WorkspaceEdit();
  const isWhole = status === 'added' || status === 'deleted' || hunks.length === 0;
  const document = isWhole ? undefined : await vscode.workspace.openTextDocument(uri);

  if (document) {
    for (const hunk of hunks) edit.replace(uri, ...takeBack(document, hunk));
    if (from !== path && !isHunk) edit.renameFile(uri, workingUri(task, from));
  } else {
    const question = status === 'added' ? `Delete ${path}?` : `Put ${from} back as it was?`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true }, 'Revert'))) return;
    const { holdSnapshots } = await import('../workspace/snapshots');
    await holdSnapshots(task.repository, task.id, [(await task.change()).after]);
    if (status !== 'deleted') edit.deleteFile(uri);
    const contents = await task.fileAt(task.base, from);
    if (contents) edit.createFile(workingUri(task, from), { contents });
  }
  if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true })))
    throw new UserError(
      'not-reverted',
      `The editor could not change ${path}. Revert it in the diff.`,
    );
  if (document?.isDirty && !document.isClosed) await document.save();
}

function takeBack(document: vscode.TextDocument, hunk: Hunk): [vscode.Range, string] {
  const sideWithout = (sign: string): string =>
    hunk.lines
      .map((line, index) => {
        const ending = hunk.unterminated?.includes(index) ? '' : '\n';
        return line[0] === sign ? '' : line.slice(1).replace(/^\ufeff|\r$/g, '') + ending;
      })
      .join('');
  const start = Math.max(0, hunk.newStart - 1);
  const range = new vscode.Range(
    start,
    0,
    start + hunk.lines.filter(([mark]) => mark !== '-').length,
    0,
  );
  if (document.getText(range).replaceAll('\r\n', '\n') !== sideWithout('-'))
    throw new UserError(
      'not-reverted',
      'Those lines have just changed. Save the file, and try again.',
    );
  return [range, sideWithout('+')];
}

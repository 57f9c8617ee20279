// "Why is this line here?", as a hover and as a command.
import { join } from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../../support/errors';
import {
  evidenceRef,
  findProject,
  reasonMarkdown,
  reasonRows,
  type LineQuestion,
  type LineReason,
} from '../../task';
import { openEvidence } from './evidence';
import { folderOf } from '../projects';
import type { Selection } from '../selection';
import { WhyThread } from './why-thread';
import { withoutIcons } from '../ui';

const OPEN = 'unprimed.openReason';

interface Source {
  root: string;
  task: string;
  /** A requirement or an entry. */
  id: string;
}

export type WhyHover = (
  root: string,
  document: vscode.TextDocument,
  position: vscode.Position,
) => Promise<vscode.Hover | undefined>;

export function registerWhy(
  selection: Selection,
  extensionPath: string,
): vscode.Disposable & { hover: WhyHover } {
  const thread = new WhyThread(join(extensionPath, 'dist', 'why-worker.cjs'));

  const hover: WhyHover = async (root, document, position) => {
    if (document.lineAt(position).isEmptyOrWhitespace) return undefined;
    // A hover comes unasked, so it hides errors. The command reports them.
    const reason = await thread.ask(root, questionAt(document, position)).catch(() => undefined);
    if (reason?.author !== 'agent') return undefined;
    const linkTo = (id: string, task: string): string => linkOf({ root, task, id });
    const contents = new vscode.MarkdownString(reasonMarkdown(reason, linkTo));
    contents.isTrusted = { enabledCommands: [OPEN] };
    return new vscode.Hover(contents);
  };

  async function explain(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== 'file') {
      throw new UserError('bad-file', 'No file is active. Put the cursor on a line of one.');
    }
    const { root } = await findProject(folderOf(editor.document));
    const reason = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Tracing the line' },
      () => thread.ask(root, questionAt(editor.document, editor.selection.active)),
    );
    const { task, id } = (await pickRow(reason)) ?? {};
    if (task && id) await open({ root, task, id });
  }

  async function open({ root, task: name, id }: Source): Promise<void> {
    await openEvidence(await selection.find(root, name), evidenceRef(id));
  }

  const owned = vscode.Disposable.from(
    thread,
    vscode.commands.registerCommand('unprimed.why', () => selection.attempt(explain)),
    vscode.commands.registerCommand(OPEN, (source: Source) =>
      selection.attempt(() => open(source)),
    ),
  );
  return Object.assign(owned, { hover });
}

function questionAt(document: vscode.TextDocument, { line }: vscode.Position): LineQuestion {
  const draft = document.isDirty ? document.getText() : undefined;
  return { path: document.uri.fsPath, line: line + 1, draft };
}

function linkOf(source: Source): string {
  const query = encodeURIComponent(JSON.stringify([source]));
  // A bracket in a folder's name would end a Markdown link.
  return `command:${OPEN}?${query.replaceAll('(', '%28').replaceAll(')', '%29')}`;
}

/** Resolves to the row whose evidence the user wants to see. */
async function pickRow(reason: LineReason): Promise<Partial<Source> | undefined> {
  const rows = reasonRows(reason).map(({ heading, task, id, text }) => ({
    task,
    id,
    label: heading,
    detail: withoutIcons(text),
  }));
  const items: (vscode.QuickPickItem & Partial<Source>)[] =
    reason.author === 'agent' ? rows : [{ label: withoutIcons(reason.message) }, ...rows];
  return vscode.window.showQuickPick(items, {
    title: `Why is line ${reason.line} here?`,
    placeHolder: rows.length > 0 ? 'Pick a row to open it.' : '',
    matchOnDetail: true,
  });
}

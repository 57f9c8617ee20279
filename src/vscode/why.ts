// "Why is this line here?", as a hover and as a command.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import type { LineReason } from '../provenance/why/explain';
import { UserError } from '../support/errors';
import type { LineQuestion } from '../task';
import { openEvidence } from './evidence';
import { openTasks, type Selection } from './selection';
import { WhyThread } from './why-thread';

const OPEN = 'unprimed.openReason';

interface Source {
  root: string;
  task: string;
  /** A requirement or an entry. */
  id: string;
}

/** Where a folder's repository is, and where its tasks would be. */
interface Home {
  root: string;
  tasks: string;
}

export function registerWhy(selection: Selection, extensionPath: string): vscode.Disposable {
  const thread = new WhyThread(join(extensionPath, 'dist', 'why-worker.cjs'));
  const homes = new Map<string, Promise<Home | undefined>>();

  async function provideHover(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.Hover | undefined> {
    const line = document.lineAt(position);
    const isOn = vscode.workspace.getConfiguration('unprimed').get<boolean>('whyHover');
    if (!isOn || line.isEmptyOrWhitespace) return undefined;
    const folder = folderOf(document);
    if (!homes.has(folder))
      homes.set(
        folder,
        homeOf(folder).catch(() => undefined),
      );
    const home = await homes.get(folder);
    if (!home || !existsSync(home.tasks)) return undefined;

    // Nobody asked for a hover, so it has no errors. The command gives them.
    const reason = await thread
      .ask(home.root, questionAt(document, position))
      .catch(() => undefined);
    if (reason?.author !== 'agent') return undefined;
    const { hoverOf } = await import('../provenance/why/hover');
    const linkTo = (id: string): string => linkOf({ root: home.root, task: reason.task, id });
    const contents = new vscode.MarkdownString(hoverOf(reason, linkTo));
    contents.isTrusted = { enabledCommands: [OPEN] };
    return new vscode.Hover(contents);
  }

  async function explain(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== 'file') {
      throw new UserError('bad-file', 'No file is active. Put the cursor on a line of one.');
    }
    const { root } = await homeOf(folderOf(editor.document));
    const reason = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Tracing the line' },
      () => thread.ask(root, questionAt(editor.document, editor.selection.active)),
    );
    const id = await pickRow(reason);
    if (id && reason.author === 'agent') await open({ root, task: reason.task, id });
  }

  async function open({ root, task: name, id }: Source): Promise<void> {
    const shown = selection.current?.task;
    const task = shown?.id === name ? shown : await (await openTasks(root)).find(name);
    const isEntry = id.startsWith('E');
    await openEvidence(task, isEntry ? { kind: 'entry', entry: id } : { kind: 'requirement', id });
  }

  return vscode.Disposable.from(
    thread,
    // A folder may have become a repository since it was looked at.
    selection.onDidChange(() => {
      for (const [folder, home] of homes) void home.then((found) => found ?? homes.delete(folder));
    }),
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    vscode.commands.registerCommand('unprimed.why', () => selection.attempt(explain)),
    vscode.commands.registerCommand(OPEN, (source: Source) =>
      selection.attempt(() => open(source)),
    ),
  );
}

function folderOf({ uri }: vscode.TextDocument): string {
  return vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? dirname(uri.fsPath);
}

async function homeOf(folder: string): Promise<Home> {
  const { openRepository, tasksFolder } = await import('../workspace/repository');
  const repository = await openRepository(folder);
  return { root: repository.root, tasks: tasksFolder(repository) };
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

/** Resolves to the id whose evidence the user wants to see. */
async function pickRow(reason: LineReason): Promise<string | undefined> {
  const { rowsOf } = await import('../provenance/why/rows');
  const rows = reason.author === 'agent' ? rowsOf(reason) : [];
  const items = rows.map(({ heading, id, text }) => ({
    id,
    label: id ? `${heading} ${id}` : heading,
    detail: withoutIcons(text),
  }));
  const picked = await vscode.window.showQuickPick(
    reason.author === 'agent'
      ? items
      : [{ id: undefined, label: withoutIcons(reason.message), detail: '' }],
    {
      title: `Why is line ${reason.line} here?`,
      placeHolder: reason.author === 'agent' ? `Task ${reason.task}. Pick a row to open it.` : '',
      matchOnDetail: true,
    },
  );
  return picked?.id;
}

function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u2060(');
}

// Takes over a chat in Claude Code or Codex, and hands a decision log back to one.
import * as vscode from 'vscode';
import { UserError } from '../../support/errors';
import { AGENT_NAMES, freshStart, listChats, readChat, type ReadChat } from '../../task';
import { saveFiles } from '../host';
import type { OpenTask } from './open-task';
import type { Selection } from '../selection';
import { askText, revealTaskView, withoutIcons } from '../ui';

const TITLE = 'Take Over a Chat';

export async function takeOver(selection: Selection): Promise<void> {
  selection.requireIdle();
  const tasks = await selection.tasks();
  const file = await pickTranscript(tasks.repository.root);
  if (!file) return;
  const chat = await readChat(tasks, file);
  const prompt = 'The branch or commit that the chat started from.';
  const base = chat.likelyBase && (await askText({ title: TITLE, prompt, value: chat.likelyBase }));
  if (chat.likelyBase && !base) return;
  await saveFiles(tasks.repository.root);
  await selection.begin(() => chat.takeOver(base));
  await revealTaskView({ focus: true });
  if (chat.warning) void vscode.window.showWarningMessage(chat.warning);
  if (chat.leftOut.length > 0) void tellLeftOut(chat);
}

async function tellLeftOut({ leftOutGroups: groups }: ReadChat): Promise<void> {
  const message = `Left out of the requirements: ${groups.map(({ heading }) => heading).join('; ')}.`;
  if (!(await vscode.window.showInformationMessage(message, 'Show Them'))) return;
  const content = groups
    .flatMap(({ heading, items }) => [
      `Left out: ${heading}`,
      ...items.map(
        ({ line, record, text }) => `Line ${line}${record ? ` (${record})` : ''}:\n${text}`,
      ),
    ])
    .join('\n\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

export async function copyFreshStart(open: OpenTask): Promise<void> {
  const prompt = await open.work(async (task, host) => {
    await task.flush(host);
    return freshStart(task);
  });
  if (!prompt)
    throw new UserError('task-busy', 'This task is running. Stop it first, or let it end.');
  await vscode.env.clipboard.writeText(prompt);
  void vscode.window.showInformationMessage('The prompt is copied. Paste it into a new chat.');
}

async function pickTranscript(root: string): Promise<string | undefined> {
  const source = await vscode.window.showQuickPick(
    [
      {
        label: "$(search) List this repository's chats",
        detail: "Reads Claude Code's and Codex's own folders",
        list: true,
      },
      { label: '$(file) Open a transcript…', list: false },
    ],
    { title: TITLE },
  );
  if (!source) return undefined;
  if (!source.list) {
    const filters = { Transcripts: ['jsonl'] };
    return (await vscode.window.showOpenDialog({ title: TITLE, filters }))?.[0]?.fsPath;
  }

  const chats = (await listChats(root)).map(({ agent, title, changedAt, path }) => ({
    label: withoutIcons(title),
    description: `${AGENT_NAMES[agent]}, ${new Date(changedAt).toLocaleString()}`,
    path,
  }));
  if (chats.length === 0)
    throw new UserError(
      'no-chat',
      'Claude Code and Codex have no chat in this repository. Open a transcript instead.',
    );
  return (await vscode.window.showQuickPick(chats, { title: TITLE }))?.path;
}

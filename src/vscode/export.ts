import * as vscode from 'vscode';
import { toMarkdown } from '../provenance/markdown';
import type { TaskResult } from '../provenance/result';
import { toSarif } from '../provenance/sarif';
import type { Task } from '../task';

const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;

const FORMATS = [
  { label: 'Markdown', language: 'markdown', render: toMarkdown },
  { label: 'SARIF', language: 'json', render: (result: TaskResult) => json(toSarif(result)) },
  { label: 'JSON', language: 'json', render: json },
];

/** Opens the verdict as a new document, for the user to copy or save. */
export async function exportVerdict(task: Task): Promise<void> {
  const result = await task.result();
  const format = await vscode.window.showQuickPick(FORMATS, {
    placeHolder: 'Export the verdict as',
  });
  if (!format) return;
  const content = format.render(result);
  const document = await vscode.workspace.openTextDocument({ language: format.language, content });
  await vscode.window.showTextDocument(document);
}

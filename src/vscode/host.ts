// What the editor brings to a task: its settings, its key, its questions and its unsaved files.
import { isAbsolute, relative } from 'node:path';
import * as vscode from 'vscode';
import { Settings } from '../settings/schema';
import { UserError } from '../support/errors';
import type { Host } from '../task';
import type { Approvals } from './approvals';

export const API_KEY = 'apiKey';

export async function editorHost(
  secrets: vscode.SecretStorage,
  approvals: Approvals,
  root: string,
): Promise<Host> {
  return {
    settings: userSettings(),
    apiKey: await apiKey(secrets),
    hints: { key: 'Run "Unprimed: Set API Key".', model: 'Run "Unprimed: Select Model".' },
    approve: (command, signal) => approvals.ask(command, signal),
    saveFiles: () => saveFiles(root),
  };
}

export async function apiKey(secrets: vscode.SecretStorage): Promise<string | undefined> {
  return (await secrets.get(API_KEY)) ?? process.env.OPENAI_API_KEY;
}

/** Only what the user has set. A default must not override the repository's own file. */
export function userSettings(): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration('unprimed');
  const settings: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries(Settings.shape)) {
    const value = configuration.inspect(name)?.globalValue;
    if (value === undefined || value === null || value === '') continue;
    const parsed = schema.safeParse(value);
    if (!parsed.success) {
      const why = parsed.error.issues[0]?.message;
      throw new UserError('bad-setting', `unprimed.${name} is not valid (${why}). Correct it.`);
    }
    settings[name] = parsed.data;
  }
  return settings;
}

export async function saveFiles(root: string): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    const path = relative(root, document.uri.fsPath);
    if (/^\.\.[/\\]/.test(path) || isAbsolute(path)) continue;
    if ((await document.save()) || !document.isDirty) continue;
    throw new UserError(
      'unsaved-file',
      `${path} could not be saved. Save or revert it, then go on.`,
    );
  }
}

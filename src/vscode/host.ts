// What the editor brings to a task: its settings, its key, its questions and its unsaved files.
import { isAbsolute, relative } from 'node:path';
import * as vscode from 'vscode';
import { checkSettings } from '../settings/parse';
import { Settings } from '../settings/schema';
import { UserError } from '../support/errors';
import type { Host } from '../task';
import type { Approvals } from './approvals';
import type { Pauses } from './pauses';

export const API_KEY = 'apiKey';

export async function editorHost(
  secrets: vscode.SecretStorage,
  { approvals, pauses }: { approvals: Approvals; pauses: Pauses },
  root: string,
): Promise<Host> {
  return {
    settings: { ...userSettings(), baseUrl: serverUrl() },
    apiKey: await apiKey(secrets),
    hints: { key: 'Run "Unprimed: Set API Key".', model: 'Run "Unprimed: Select Model".' },
    approve: (command, signal, detail) => approvals.ask(command, signal, detail),
    askStuck: (why, signal) => pauses.askStuck(why, signal),
    saveFiles: () => saveFiles(root),
  };
}

export async function apiKey(secrets: vscode.SecretStorage): Promise<string | undefined> {
  return (await secrets.get(API_KEY)) ?? process.env.OPENAI_API_KEY;
}

/** A key from the environment may be meant for the environment's server, and not for OpenAI. */
export function serverUrl(): string | undefined {
  const set = vscode.workspace.getConfiguration('unprimed').get<string>('baseUrl');
  return set || process.env.OPENAI_BASE_URL || undefined;
}

/** Only what the user has set, since the defaults are the core's to choose. */
function userSettings(): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration('unprimed');
  const set = Object.keys(Settings.shape)
    .map((name) => [name, configuration.inspect(name)?.globalValue] as const)
    // This is how the settings editor leaves a field that was cleared.
    .filter(([, value]) => value !== null && value !== '');
  return checkSettings(Object.fromEntries(set), (name) => `unprimed.${name}`);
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

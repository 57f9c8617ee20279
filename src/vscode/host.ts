// What the editor brings to a task: its settings, its keys, its questions and its unsaved files.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { UserError } from '../support/errors';
import {
  checkSettings,
  pathInProject,
  SETTING_NAMES,
  withEnvironment,
  type Host,
  type Repository,
  type Settings,
  type Setup,
} from '../task';
import type { Approvals } from './task/approvals';
import { languageService } from './task/language';
import { editorModel } from './setup/lm';
import type { Pauses } from './task/pauses';

export function editorHost(
  secrets: vscode.SecretStorage,
  { approvals, pauses }: { approvals: Approvals; pauses: Pauses },
  repository: Repository,
): Host {
  return {
    ...editorSetup(secrets),
    approve: (...question) => approvals.ask(...question),
    asksUser: () => approvals.asksToRun,
    askStuck: (why, signal) => pauses.askStuck(why, signal),
    saveFiles: () => saveFiles(repository.root),
    watchSaves,
    language: languageService(repository),
  };
}

export function editorSetup(secrets: vscode.SecretStorage): Setup {
  return {
    settings: withEnvironment(userSettings()),
    storedKey: (origin) => secrets.get(secretFor(origin)),
    proxy: proxySettings(),
    editorModel,
    hints: {
      key: 'Run "Unprimed: Set API Key".',
      model: 'Run "Unprimed: Select Model".',
      reviewerAgent: () => 'run "Unprimed: Select Reviewer Model"',
    },
  };
}

/** A key is filed under its server, so that no change of settings can send it to another. */
export function secretFor(origin: string): string {
  return `apiKey ${origin}`;
}

export async function saveSetting(name: keyof Settings, value: unknown): Promise<void> {
  await vscode.workspace
    .getConfiguration('unprimed')
    .update(name, value, vscode.ConfigurationTarget.Global);
}

/** A workspace's proxy setting is ignored, since that proxy would see the user's keys. */
function proxySettings(): Setup['proxy'] {
  const http = vscode.workspace.getConfiguration('http');
  return {
    url: http.inspect<string>('proxy')?.globalValue,
    bypass: http.inspect<string[]>('noProxy')?.globalValue,
  };
}

/** Only what the user has set, since the task API supplies the defaults. */
export function userSettings(): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration('unprimed');
  const set = SETTING_NAMES.map((name) => [name, configuration.inspect(name)?.globalValue] as const)
    // This is how the settings editor leaves a field that was cleared.
    .filter(([, value]) => value !== null && value !== '');
  return checkSettings(Object.fromEntries(set), (name) => `unprimed.${name}`);
}

export async function saveFiles(root: string): Promise<void> {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  for (const document of [...textDocuments, ...notebookDocuments]) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    const path = await pathInProject(root, document.uri.fsPath);
    if (path === undefined || (await save(document))) continue;
    throw new UserError(
      'unsaved-file',
      `${path} could not be saved. Save or revert it, then go on.`,
    );
  }
}

function watchSaves(onSave: (file: string) => void): () => void {
  const report = ({ uri }: { uri: vscode.Uri }): void => {
    if (uri.scheme === 'file') onSave(uri.fsPath);
  };
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(report),
    vscode.workspace.onDidSaveNotebookDocument(report),
  );
  return () => void listeners.dispose();
}

/** A save fails while another, such as an automatic one, is under way. */
async function save(document: vscode.TextDocument | vscode.NotebookDocument): Promise<boolean> {
  for (let attempt = 1; attempt <= 4; attempt++) {
    if ((await document.save()) || !document.isDirty) return true;
    await sleep(200 * attempt);
  }
  return !document.isDirty;
}

import * as vscode from 'vscode';
import { messageOf } from '../support/errors';
import { API_KEY, apiKey, serverUrl } from './host';

interface Choice extends vscode.QuickPickItem {
  choose?: () => Promise<boolean>;
}

const ENTER_NAME = '$(edit) Enter a Model Name…';

export async function setApiKey(secrets: vscode.SecretStorage): Promise<boolean> {
  const key = await vscode.window.showInputBox({
    title: 'Set API Key',
    prompt: "Kept in the editor's secret storage. Leave it empty to use OPENAI_API_KEY instead.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key === undefined) return false;
  await (key.trim() ? secrets.store(API_KEY, key.trim()) : secrets.delete(API_KEY));
  return true;
}

/** `false` when the user backs out. */
export async function selectModel(secrets: vscode.SecretStorage): Promise<boolean> {
  const picked = await vscode.window.showQuickPick(choices(secrets), {
    title: 'Select Model',
    placeHolder: 'The model that does the work, and reviews it unless another is set',
    matchOnDescription: true,
  });
  return (await picked?.choose?.()) ?? false;
}

/** A model of the server in the settings, which stay as they are. */
export async function pickModelName(
  secrets: vscode.SecretStorage,
  title: string,
): Promise<string | undefined> {
  const other = { label: ENTER_NAME };
  const served = servedModels(serverUrl(), await apiKey(secrets));
  const picked = await vscode.window.showQuickPick<Choice>(
    served.then((models) => [...models, other]),
    { title, placeHolder: 'The model that goes on with this task' },
  );
  if (picked !== other) return picked?.choose && picked.label;
  return (await vscode.window.showInputBox({ title, prompt: "The model's name." }))?.trim();
}

async function choices(secrets: vscode.SecretStorage): Promise<Choice[]> {
  const { findLocalModels } = await import('../models/discover');
  const baseUrl = serverUrl();
  const key = await apiKey(secrets);
  const [served, local] = await Promise.all([servedModels(baseUrl, key), findLocalModels()]);
  const thenPickAgain = (step: () => Promise<boolean>) => async () =>
    (await step()) && selectModel(secrets);
  return [
    ...served,
    ...local
      .filter((found) => found.baseUrl !== baseUrl)
      .map(({ server, baseUrl, model }) => ({
        label: model,
        description: server,
        async choose() {
          await save('baseUrl', baseUrl);
          return save('model', model);
        },
      })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: ENTER_NAME, choose: () => ask('model', "The model's name.") },
    {
      label: '$(server) Use Another Server…',
      choose: thenPickAgain(() =>
        ask('baseUrl', 'An OpenAI-compatible address, ending in /v1. Leave it empty for OpenAI.'),
      ),
    },
    { label: '$(key) Set API Key…', choose: thenPickAgain(() => setApiKey(secrets)) },
  ];
}

/** The models of the server in the settings, or one line on why it lists none. */
async function servedModels(baseUrl: string | undefined, key?: string): Promise<Choice[]> {
  if (!baseUrl && !key) return [];
  const { listModels } = await import('../models/discover');
  const { OPENAI_URL } = await import('../models/connect');
  const url = baseUrl || OPENAI_URL;
  try {
    return (await listModels(url, key)).sort().map((model) => ({
      label: model,
      description: new URL(url).host,
      choose: () => save('model', model),
    }));
  } catch (error) {
    return [{ label: '$(warning) The server listed no models', detail: messageOf(error) }];
  }
}

async function ask(name: string, prompt: string): Promise<boolean> {
  const value = await vscode.window.showInputBox({
    prompt,
    value: settings().get<string>(name),
    ignoreFocusOut: true,
  });
  if (value === undefined) return false;
  return save(name, value.trim() || undefined);
}

async function save(name: string, value: string | undefined): Promise<true> {
  await settings().update(name, value, vscode.ConfigurationTarget.Global);
  return true;
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('unprimed');
}

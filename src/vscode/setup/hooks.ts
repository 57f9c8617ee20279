// One command that puts our hooks into other agents' settings, and takes them out.
import { existsSync } from 'node:fs';
import { cp, readFile } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import { ifMissing, UserError } from '../../support/errors';
import { contains } from '../../support/folders';
import {
  AGENT_NAMES,
  HOOK_AGENTS,
  hookFile,
  hostModelName,
  isHookInstalled,
  planHook,
  type HookAgent,
  type Repository,
} from '../../task';
import { userSettings } from '../host';
import { readyAgents } from './agents';

type Places = Pick<vscode.ExtensionContext, 'extensionPath' | 'globalStorageUri'>;

const TITLE = 'Set Up Hooks for Other Agents';

export async function setUpHooks(repository: Repository, places: Places): Promise<void> {
  const items = await Promise.all(
    HOOK_AGENTS.map(async (agent) => ({
      agent,
      label: AGENT_NAMES[agent],
      description: hookFile(agent),
      picked: await isHookInstalled(repository, agent),
    })),
  );
  const ticked = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'Tick the agents to watch and review. Untick one to take its hooks out',
    canPickMany: true,
  });
  if (!ticked) return;
  const wanted = ticked.map(({ agent }) => agent);
  const unwanted = items.filter(({ agent, picked }) => picked && !wanted.includes(agent));
  const flags = wanted.length > 0 ? await pickReviewer() : [];
  if (!flags) return;

  const program = wanted.length > 0 ? [...nodeFor(repository), await copyCommand(places)] : [];
  // All are planned first, so that one file that is not valid leaves every file as it was.
  const installs = await Promise.all(
    wanted.map((agent) => planHook(repository, agent, { program, flags })),
  );
  const removals = await Promise.all(unwanted.map(({ agent }) => planHook(repository, agent)));
  for (const change of [...installs, ...removals]) await change.apply();

  const sentences = [
    ...wanted.map((agent, index) => describeHooks(agent, 'are in', installs[index]?.notes)),
    ...unwanted.map(({ agent }) => describeHooks(agent, 'are out')),
  ];
  if (sentences.length > 0) void vscode.window.showInformationMessage(sentences.join(' '));
}

function describeHooks(agent: HookAgent, state: string, notes: string[] = []): string {
  return [`The hooks for ${AGENT_NAMES[agent]} ${state}.`, ...notes].join(' ');
}

/** A hook runs outside the editor, where its models, its settings and its keys are out of reach. */
async function pickReviewer(): Promise<string[] | undefined> {
  const { model, reviewerModel = model, baseUrl } = userSettings();
  const server = baseUrl ? ['--base-url', baseUrl] : [];
  const isReachable = reviewerModel && !reviewerModel.startsWith(hostModelName(''));
  const choices = [
    ...readyAgents().map(({ id, label }) => ({
      label,
      description: 'in an empty chat, on its own login',
      flags: ['--reviewer-agent', id],
    })),
    {
      label: isReachable ? reviewerModel : "The command line's model",
      description: "with a key from the agent's environment",
      flags: isReachable ? ['--reviewer-model', reviewerModel, ...server] : [],
    },
    { label: 'Nobody', description: 'tests and checks only', flags: ['--no-model'] },
  ];
  const placeHolder = 'Who reviews the change when the agent stops?';
  return (await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder }))?.flags;
}

/** The editor's own program can stand in for Node, but Windows has no `env` to tell it so. */
function nodeFor({ root }: Repository): string[] {
  if (!process.versions.electron) return [process.execPath];
  if (process.platform !== 'win32') return ['env', 'ELECTRON_RUN_AS_NODE=1', process.execPath];
  const node = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'node.exe'))
    .find((file) => isAbsolute(file) && !contains(root, file) && existsSync(file));
  if (node) return [node];
  throw new UserError('no-node', 'On Windows the hooks need Node.js. Install it, then try again.');
}

/** The extension's folder goes at every update, so the hooks run a copy in one that stays. */
async function copyCommand({ extensionPath, globalStorageUri }: Places): Promise<string> {
  const copy = join(globalStorageUri.fsPath, 'dist');
  await cp(join(extensionPath, 'dist'), copy, { recursive: true });
  return join(copy, 'cli.js');
}

/** After an update, gives the installed hooks the new version. */
export async function refreshHookCommand(places: Places): Promise<void> {
  const bundleIn = (folder: string): Promise<Buffer | undefined> =>
    readFile(join(folder, 'dist', 'command.js')).catch(ifMissing);
  const copied = await bundleIn(places.globalStorageUri.fsPath);
  if (copied && (await bundleIn(places.extensionPath))?.equals(copied) === false)
    await copyCommand(places);
}

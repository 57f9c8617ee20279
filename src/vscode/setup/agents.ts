// The picker for who does the work.
import * as vscode from 'vscode';
import { agentChoices, agentLabel, type AgentChoice } from '../../task';
import { saveSetting } from '../host';
import { askText } from '../ui';

interface Choice extends vscode.QuickPickItem {
  /** Resolves to the setting's new value, which is empty for our own executor. */
  choose: () => Promise<string | undefined> | string;
  inUse?: boolean;
}

/** The `agent` setting, unless Unprimed's own executor does the work. */
export function chosenAgent(): string | undefined {
  const agent = vscode.workspace.getConfiguration('unprimed').get<string>('agent');
  return agentLabel(agent) ? agent : undefined;
}

export async function selectAgent(): Promise<void> {
  const current = chosenAgent();
  const choices: Choice[] = [
    {
      label: 'Unprimed',
      description: 'its own executor, on the selected model',
      inUse: !current,
      choose: () => '',
    },
    ...agentChoices()
      .sort((a, b) => Number(b.installed) - Number(a.installed))
      .map((agent) => ({
        ...agentItem(agent),
        inUse: agent.id === current,
        choose: () => agent.id,
      })),
    { label: '$(terminal) Another ACP Agent…', choose: () => askCommand(current) },
  ];
  const picked = await vscode.window.showQuickPick(
    choices.map((choice) =>
      choice.inUse ? { ...choice, label: `${choice.label} $(check)` } : choice,
    ),
    {
      title: 'Select Agent',
      placeHolder:
        'The agent that does the work, with its own login. With no model set, it reviews too',
      matchOnDescription: true,
    },
  );
  const agent = await picked?.choose();
  if (agent !== undefined) await saveSetting('agent', agent || undefined);
}

/** The agents that are installed, with their adapter where they need one. */
export function readyAgents(): AgentChoice[] {
  return agentChoices().filter(({ installed, installAdapter }) => installed && !installAdapter);
}

/** An agent that the user has, but that cannot be driven until its adapter is installed. */
export function agentWithoutAdapter(): AgentChoice | undefined {
  const lacking = agentChoices().filter(({ installAdapter }) => installAdapter);
  return lacking.find(({ id }) => id === chosenAgent()) ?? lacking[0];
}

/** The command is only typed. The user reads it and presses Enter. */
export function installAdapter(): void {
  const terminal = vscode.window.createTerminal();
  terminal.show();
  terminal.sendText(agentWithoutAdapter()?.installAdapter ?? '', false);
}

export function agentItem(agent: AgentChoice): vscode.QuickPickItem {
  const { label, command, installed, installAdapter } = agent;
  return {
    label,
    description: installed ? `${command}, installed` : command,
    detail: installAdapter && `It needs its ACP adapter first: ${installAdapter}`,
  };
}

export function askCommand(value?: string): Promise<string | undefined> {
  const prompt = 'The command that starts the agent in ACP mode.';
  return askText({ prompt, value, ignoreFocusOut: true });
}

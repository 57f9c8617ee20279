// Brings up a chat in another agent once its hooks have found it stuck.
import * as vscode from 'vscode';
import { AGENT_NAMES, stuckChat, Tasks } from '../../task';
import type { Selection } from '../selection';
import { revealTaskView } from '../ui';
import type { OpenTask } from './open-task';
import { flush } from './unstick';

/** The task view stays where it is, since it may share its side bar with that very chat. */
export async function showStuckChat(selection: Selection, root: string): Promise<void> {
  await selection.ready();
  const task = await stuckChat(await Tasks.open(root));
  const chat = task?.state().chat;
  if (!task || !chat) return;
  const open = (): OpenTask =>
    selection.current?.task.id === task.id ? selection.current : selection.open(task);
  if (!selection.current?.working) open();

  const choice = await vscode.window.showWarningMessage(
    `${AGENT_NAMES[chat.agent]} seems stuck, and a nudge did not help.`,
    'Flush',
    'Show',
  );
  if (!choice) return;
  const shown = open();
  await revealTaskView();
  // The notification may have outlived the loop.
  if (choice === 'Flush' && shown.state().chat?.stuck) await flush(shown);
}

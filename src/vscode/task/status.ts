// The status bar item, and the context keys that enable commands.
import * as vscode from 'vscode';
import { availableActions, overviewOf, TASK_ACTIONS } from '../../task';
import type { OpenTask } from './open-task';
import type { Selection } from '../selection';
import { lookOfTask } from './looks';
import { throttle } from '../throttle';
import { setContext } from '../ui';

export function registerStatus(selection: Selection): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('unprimed.status', vscode.StatusBarAlignment.Left);
  item.name = 'Unprimed';
  const update = throttle(50, () => {
    const open = selection.current;
    setContextKeys(open);
    if (!open) return item.hide();
    Object.assign(item, appearanceOf(open));
    item.show();
  });
  return vscode.Disposable.from(item, update, selection.onDidChange(update.request));
}

type Appearance = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command' | 'backgroundColor'>;

function appearanceOf(open: OpenTask): Appearance {
  const state = open.state();
  const { icon, title } = lookOfTask(state, open.stale);
  const plain = {
    text: `$(${icon}) Unprimed: ${title}`,
    tooltip: state.title,
    command: 'unprimed.showConversation',
    backgroundColor: undefined,
  };
  const request = requestOf(open);
  if (request) {
    const backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    return { ...plain, text: `$(bell) Unprimed: ${request}`, backgroundColor };
  }
  if (state.status !== 'running' || !availableActions(state).includes('flush')) return plain;
  return {
    ...plain,
    text: `$(${icon}) Unprimed · $(clear-all) Flush`,
    tooltip: 'The task is running. Click to write the decision log and go on in an empty context.',
    command: 'unprimed.flush',
  };
}

function requestOf({ approvals, pauses, task }: OpenTask): string | undefined {
  if (task.state().chat?.stuck) return 'Seems stuck';
  if (approvals.next) return approvals.next.isEdit ? 'Approve an edit' : 'Approve a command';
  return pauses.current && { stuck: 'Seems stuck', log: 'Edit the log' }[pauses.current.kind];
}

function setContextKeys(open: OpenTask | undefined): void {
  const state = open?.state();
  const actions = state ? availableActions(state) : [];
  setContext('hasTask', open !== undefined);
  setContext('working', open?.working ?? false);
  setContext('has.executor', state?.executed ?? false);
  setContext('has.log', Boolean(state?.flushes));
  setContext('has.verdict', state?.verdict !== undefined);
  setContext('has.packet', state?.verdict?.evidence.reviewed ?? false);
  setContext(
    'has.blocker',
    state ? overviewOf(state).findings.some(({ blocking }) => blocking) : false,
  );
  for (const action of TASK_ACTIONS) setContext(`can.${action}`, actions.includes(action));
}

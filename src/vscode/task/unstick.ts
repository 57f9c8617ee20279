// The commands that help a stuck executor: flush, fork and adopt.
import * as vscode from 'vscode';
import { suggestedAction, TRUNK } from '../../task';
import { UserError } from '../../support/errors';
import { listSome, plural } from '../../support/text';
import type { StuckChoice } from '../../webview/protocol';
import { describeEstimate } from '../attempts/attempts-screen';
import { openDecisionLog } from '../provenance/evidence';
import type { FlushRequest } from './flush-picker';
import type { OpenTask } from './open-task';
import { revealTaskView, withViewProgress } from '../ui';

/** A task that ended because it was stuck goes on after the flush, as a running one does. */
export async function flush(open: OpenTask, request: FlushRequest = {}): Promise<void> {
  if (open.flushing) return;
  if (open.state().chat) return flushChat(open, request);
  if (suggestedAction(open.state(), open.stale) !== 'flush') return writeLog(open, request);
  await open.work(async (task, host, stopped) => {
    await writeLog(open, request);
    if (!stopped.aborted) await task.run(host);
  });
}

/** A chat goes on in its own agent, so this is the last moment to choose the files that it starts on. */
async function flushChat(open: OpenTask, request: FlushRequest): Promise<void> {
  const better = request.rollBack ? undefined : open.task.betterCheckpoint();
  if (!better) return writeLog(open, request);
  const choice = await vscode.window.showInformationMessage(
    'Roll the files back to the best attempt first?',
    {
      modal: true,
      detail: `At that point: ${better.label}\n\nYour own edits are kept, and Redo reverses the roll-back.`,
    },
    'Roll Back and Flush',
    'Keep the Files',
  );
  const rollBack = choice === 'Roll Back and Flush' ? better.entry : undefined;
  if (choice) await writeLog(open, { ...request, rollBack });
}

async function writeLog(open: OpenTask, { edit, ...options }: FlushRequest): Promise<void> {
  const { task } = open;
  // While the flush waits for the user, the view does not look busy.
  let endProgress = (): void => {};
  const progress = new Promise<void>((resolve) => (endProgress = resolve));
  void withViewProgress(() => progress);
  const hold = async (): Promise<void> => {
    endProgress();
    await openDecisionLog(task);
    if (open.state().status !== 'running') return;
    await open.pauses.holdForLog();
    const { fsPath } = vscode.Uri.file(task.logPath);
    await vscode.workspace.textDocuments.find(({ uri }) => uri.fsPath === fsPath)?.save();
  };
  open.flushing = true;
  try {
    await task.flush(await open.host(), { ...options, hold: edit ? hold : undefined });
  } finally {
    open.flushing = false;
    endProgress();
  }
}

/** A task with a model of its own does not follow the setting, and only a flush changes that. */
export async function offerSwitch(open: OpenTask): Promise<void> {
  const own = open.task.ownModel();
  const model = vscode.workspace.getConfiguration('unprimed').get<string>('model');
  if (!own || !model || own === model || !open.state().executed) return;
  const confirmed = await vscode.window.showInformationMessage(
    `Switch this task to ${model}?`,
    { modal: true, detail: `It keeps ${own} until a flush switches it.` },
    'Flush and Switch',
  );
  if (confirmed) await flush(open, { model });
}

export async function fork(open: OpenTask): Promise<void> {
  if (!(await confirmFork(open))) return;
  await revealTaskView();
  const forked =
    open.state().status === 'running'
      ? open.task.fork(await open.host())
      : open.work((task, host) => task.fork(host));
  reportConflicts((await forked)?.conflicts ?? []);
}

export async function adopt(open: OpenTask, branch: string): Promise<void> {
  const confirmed = await vscode.window.showWarningMessage(
    branch === TRUNK ? 'Go back to the trunk?' : `Adopt branch ${branch}?`,
    { modal: true, detail: "Its files replace the current branch's. Your own edits are kept." },
    'Adopt',
  );
  if (!confirmed) return;
  const { conflicts } = await withViewProgress(async () =>
    open.task.adopt(branch, await open.host()),
  );
  reportConflicts(conflicts);
}

/** Answers the banner of a task that waits. A fork is confirmed first. */
export async function answerPause(open: OpenTask, pause: number, way: StuckChoice): Promise<void> {
  if (way !== 'fork' || (await confirmFork(open))) open.pauses.answer(pause, way);
}

async function confirmFork(open: OpenTask): Promise<boolean> {
  const { branches, horizon, ...spend } = await open.task.forkEstimate(await open.host());
  const detail = `Each works in its own copy of the project, from the decision log, for up to ${plural(horizon, 'step')}. The best one's files become yours.\n\nLikely spend: ${describeEstimate(spend)}.`;
  const confirmed = await vscode.window.showInformationMessage(
    `Fork into ${plural(branches, 'branch', 'branches')}?`,
    { modal: true, detail },
    'Fork',
  );
  return confirmed !== undefined;
}

function reportConflicts(conflicts: string[]): void {
  if (conflicts.length === 0) return;
  throw new UserError(
    'adopt-conflict',
    `Your edits overlap the branch's in ${listSome(conflicts, 5)}, and were kept. Take the rest from its diff.`,
  );
}

// The commands that start, continue, review or delete a task.
import * as vscode from 'vscode';
import { UserError } from '../../support/errors';
import {
  missingSetup,
  Tasks,
  type Amendment,
  type AttachedImage,
  type Mode,
  type ReviewRequest,
} from '../../task';
import { workingUri } from '../provenance/documents';
import { editorSetup, saveFiles } from '../host';
import { selectModel } from '../setup/models';
import type { OpenTask } from './open-task';
import type { Selection } from '../selection';
import { revealTaskView } from '../ui';

/** Starts a task, adds to a running one or continues an ended one. */
export async function say(
  selection: Selection,
  text: string,
  mode?: Mode,
  images?: AttachedImage[],
): Promise<void> {
  const open = selection.current;
  if (open?.state().status === 'running') {
    await open.task.say(text, images);
    open.pauses.continueIfStuck();
  } else if (open && !open.isClosed) {
    if (!open.sample && !(await hasExecutor(selection, open))) return;
    await open.work((task, host) => task.run(host, { say: text, mode, images }));
  } else if (await hasExecutor(selection)) {
    await resume(
      await selection.begin(async () => (await savedTasks(selection)).create(text, mode, images)),
    );
  }
}

/** Asks for a model where there is none, so that the task waits for the pick and does not fail. */
async function hasExecutor({ secrets }: Selection, open?: OpenTask): Promise<boolean> {
  const missing = (): Promise<unknown> => missingSetup('executor', editorSetup(secrets));
  if (open?.task.ownModel() || !(await missing())) return true;
  await selectModel(secrets, 'model', 'Your task starts once you pick who does the work');
  return !(await missing());
}

/** Edits the requirements. An idle task stays idle, so that several edits can come before a resume. */
export async function amend(open: OpenTask, amendment: Amendment): Promise<void> {
  await open.task.editRequirements(amendment);
  open.pauses.continueIfStuck();
}

export async function resume(open: OpenTask): Promise<void> {
  await revealTaskView();
  await open.work((task, host) => task.run(host));
}

export async function approvePlan(open: OpenTask): Promise<void> {
  await open.work((task, host) => task.run(host, { approvePlan: true }));
}

export async function review(open: OpenTask): Promise<void> {
  await revealTaskView();
  await open.work((task, host) => task.review(host));
}

export async function reviewChanges(selection: Selection, request: ReviewRequest): Promise<void> {
  await review(
    await selection.begin(async () => (await savedTasks(selection)).createReview(request)),
  );
}

export async function fixFinding(open: OpenTask, id: string | undefined): Promise<void> {
  if (id === undefined) return resume(open);
  await revealTaskView();
  await open.work((task, host) => task.fix(host, id));
}

/** `id` names a finding or a difference. */
export async function addProbe(open: OpenTask, id: string): Promise<void> {
  await revealTaskView();
  const path = await open.work((task, host) => task.addProbe(id, host));
  if (path) await vscode.window.showTextDocument(workingUri(open.task, path));
}

export async function deleteTask(selection: Selection): Promise<void> {
  selection.requireIdle();
  const { task } = selection.require();
  const confirmed = await vscode.window.showWarningMessage(
    `Delete the task "${task.state().title}"?`,
    {
      modal: true,
      detail:
        'Its record, branches and decision log go for good, so it can no longer be resumed or undone, or explain a line. Your files stay as they are.',
    },
    'Delete',
  );
  if (!confirmed) return;

  const tasks = await Tasks.open(task.repository.root);
  // No view may read the ledger while it goes.
  selection.close();
  const { kept } = await tasks.clean({ ids: [task.id] });
  if (kept.length === 0) return;
  selection.open(task);
  throw new UserError('task-busy', 'This task is running elsewhere. Stop it first.');
}

/** What the user has typed but not saved is theirs, so it must be in a task's first snapshot. */
async function savedTasks(selection: Selection): Promise<Tasks> {
  const tasks = await selection.tasks();
  await saveFiles(tasks.repository.root);
  return tasks;
}

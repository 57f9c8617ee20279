// The user's requests, as calls of the task API.
import * as vscode from 'vscode';
import { UserError } from '../support/errors';
import { listSome } from '../support/text';
import type { Tasks } from '../task';
import { workingUri } from './documents';
import { saveFiles } from './host';
import type { OpenTask } from './open-task';
import type { ReviewRequest } from './review-picker';
import type { Selection } from './selection';

/** Starts a task, adds to a running one or continues an ended one. */
export async function say(selection: Selection, text: string): Promise<void> {
  const open = selection.current;
  if (open?.state().status === 'running') {
    await open.task.say(text);
    // New words are a way out of a loop too.
    if (open.pauses.current?.kind === 'stuck') open.pauses.end('continue');
  } else if (open && !open.state().fixed) {
    await open.work((task, host) => task.run(host, { say: text }));
  } else {
    await resume(await selection.begin(async () => (await savedTasks(selection)).create(text)));
  }
}

export async function resume(open: OpenTask): Promise<void> {
  await reveal();
  await open.work((task, host) => task.run(host));
}

export async function review(open: OpenTask): Promise<void> {
  await reveal();
  await open.work((task, host) => task.review(host));
}

/** `request` is missing when the user backed out of choosing one. */
export async function reviewChanges(selection: Selection, request?: ReviewRequest): Promise<void> {
  if (!request) return;
  await review(
    await selection.begin(async () => (await savedTasks(selection)).createReview(request)),
  );
}

export async function addProbe({ task }: OpenTask, finding: string): Promise<void> {
  await vscode.window.showTextDocument(workingUri(task, await task.addProbe(finding)));
}

export async function undo({ task }: OpenTask): Promise<void> {
  const confirmed = await vscode.window.showWarningMessage(
    "Take back this task's changes?",
    { modal: true, detail: 'Only what the executor did is undone. Your own edits are kept.' },
    'Undo',
  );
  if (!confirmed) return;
  const { restored, conflicts } = await task.undo({
    saveFiles: () => saveFiles(task.repository.root),
  });
  if (conflicts.length > 0) {
    throw new UserError(
      'undo-conflict',
      `Your edits overlap the executor's in ${listSome(conflicts, 5)}. Undo the rest there by hand.`,
    );
  }
  if (restored.length === 0) {
    throw new UserError(
      'nothing-to-undo',
      "The files hold none of the executor's changes to undo.",
    );
  }
}

/** What the user has typed but not saved is theirs, so it must be in a task's first snapshot. */
async function savedTasks(selection: Selection): Promise<Tasks> {
  const tasks = await selection.tasks();
  await saveFiles(tasks.repository.root);
  return tasks;
}

async function reveal(): Promise<void> {
  await vscode.commands.executeCommand('unprimed.task.focus', { preserveFocus: true });
}

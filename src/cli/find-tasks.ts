// The tasks of the repository that the command was started in.
import { Tasks, type Task } from '../task';
import { logError } from './output';

export const NO_TASKS = 'No tasks yet. Start one with: unprimed run "…"';

export async function findTask(...wanted: Parameters<Tasks['find']>): Promise<Task> {
  return (await Tasks.open('.')).find(...wanted);
}

/** A task that cannot be read is reported, and left out. */
export async function listTasks(): Promise<Task[]> {
  return (await Tasks.open('.')).list(logError);
}

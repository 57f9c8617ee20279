// The commands of a fork that runs as CI jobs.
import { resolve } from 'node:path';
import { collectBranches, refuseExecutor, runBranch, Tasks, type Task } from '../../task';
import { findTask } from '../find-tasks';
import { wordsFrom } from '../read-words';
import { stopped, watch } from '../watch';
import type { WorkFlags } from '../flags';
import { terminalHost } from '../host';
import { print, printJson } from '../output';
import { reportFork } from './unstick';

type Flags = WorkFlags & { output: string };

export async function bundle(id: string | undefined, flags: Flags): Promise<void> {
  const task = await findTask(id, 'resumable');
  await task.bundle(await terminalHost(flags), flags.output);
  reportBundle(task, flags);
}

export async function branch(
  text: string | undefined,
  flags: Flags & { id: string; taskFile?: string; from?: string },
): Promise<void> {
  refuseExecutor('start a branch');
  const [host, tasks] = [await terminalHost(flags), await Tasks.open('.')];
  const words = await wordsFrom(text, flags.taskFile, '--task-file');
  const { task, ending } = await runBranch(tasks, host, { ...flags, words }, watch);
  if (ending === 'stopped') throw stopped('No bundle was written.');
  reportBundle(task, flags);
}

export async function collect(files: string[], flags: WorkFlags): Promise<void> {
  refuseExecutor('collect a fork');
  const [host, tasks] = [await terminalHost(flags), await Tasks.open('.')];
  const { task, forked } = await collectBranches(tasks, host, files, watch);
  reportFork(task, forked, flags);
}

function reportBundle(task: Task, { json, output }: Flags): void {
  if (json) printJson({ task: task.id, bundle: resolve(output) });
  else print(resolve(output));
}

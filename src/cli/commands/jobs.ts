// The commands of a fork that runs as CI jobs.
import { resolve } from 'node:path';
import { withBundles } from '../../fork/bundle';
import { UserError } from '../../support/errors';
import { Tasks, type Task } from '../../task';
import { stopped, watch } from '../attend';
import type { WorkFlags } from '../flags';
import { refuseExecutor, terminalHost } from '../host';
import { print, printJson } from '../output';
import { executedTask } from './control';
import { reportFork } from './unstick';
import { wordsFrom } from './work';

type Flags = WorkFlags & { output: string };

export async function bundle(id: string | undefined, flags: Flags): Promise<void> {
  const task = await executedTask(id);
  await task.bundle(await terminalHost(flags), flags.output);
  reportBundle(task, flags);
}

export async function branch(
  text: string | undefined,
  flags: Flags & { id: string; taskFile?: string; from?: string },
): Promise<void> {
  refuseExecutor('start a branch');
  const { id, output, from } = flags;
  const [host, tasks] = [await terminalHost(flags), await Tasks.open('.')];
  const words = await wordsFrom(text, flags.taskFile, '--task-file');
  if ((words === undefined) === (from === undefined))
    throw new UserError('usage', "Give either the task's words, or its bundle with --from.");

  await withBundles(tasks.repository, from ? [from] : [], async ([seed]) => {
    const task = await (seed ? tasks.receive(seed) : tasks.create(words ?? ''));
    const ending = await watch(task, () => task.branch(host, { id, output, trunk: seed?.trunk }));
    if (ending === 'stopped') throw stopped('No bundle was written.');
    reportBundle(task, flags);
  });
}

export async function collect(files: string[], flags: WorkFlags): Promise<void> {
  refuseExecutor('collect a fork');
  const [host, tasks] = [await terminalHost(flags), await Tasks.open('.')];
  await withBundles(tasks.repository, files, async (bundles) => {
    const [first] = bundles;
    if (!first) return;
    const task = await tasks.receive(first, { onTrunk: true });
    reportFork(task, await watch(task, () => task.collect(host, bundles)), flags);
  });
}

function reportBundle(task: Task, { json, output }: Flags): void {
  if (json) printJson({ task: task.id, bundle: resolve(output) });
  else print(resolve(output));
}

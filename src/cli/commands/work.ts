// The commands that end in a verdict.
import { UserError } from '../../support/errors';
import { Tasks } from '../../task';
import { attend } from '../attend';
import type { WorkFlags } from '../flags';
import { refuseExecutor, terminalHost } from '../host';
import { readWords } from '../read-words';

export async function run(
  text: string | undefined,
  flags: WorkFlags & { taskFile?: string },
): Promise<void> {
  if (text !== undefined && flags.taskFile !== undefined) {
    throw new UserError('usage', 'There is both a text and a --task-file. Give only one.');
  }
  const host = await terminalHost(flags);
  const words = flags.taskFile === undefined ? (text ?? '') : await readWords(flags.taskFile);
  const task = await (await Tasks.open('.')).create(words);
  await attend(task, host, flags, 'run');
}

export async function resume(
  id: string | undefined,
  flags: WorkFlags & { say?: string },
): Promise<void> {
  refuseExecutor('resume a task');
  const host = await terminalHost(flags);
  const task = await (await Tasks.open('.')).find(id, { executed: true });
  await attend(task, host, flags, 'run', flags.say);
}

export async function review(
  flags: WorkFlags & { base?: string; requirements?: string },
): Promise<void> {
  const host = await terminalHost(flags);
  const requirements =
    flags.requirements === undefined ? undefined : await readWords(flags.requirements);
  const task = await (await Tasks.open('.')).createReview({ base: flags.base, requirements });
  await attend(task, host, flags, 'review');
}

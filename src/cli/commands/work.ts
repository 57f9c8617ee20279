// The commands that end in a verdict or an answer.
import { relative, resolve, sep } from 'node:path';
import { UserError } from '../../support/errors';
import { refuseExecutor, Tasks, type ReviewRequest, type Turn } from '../../task';
import { findTask } from '../find-tasks';
import { runToVerdict } from '../watch';
import type { WorkFlags } from '../flags';
import { terminalHost } from '../host';
import { readImages, type ImageFlag } from '../read-images';
import { wordsFrom } from '../read-words';

export async function run(
  text: string | undefined,
  flags: WorkFlags & ImageFlag & { taskFile?: string; plan?: boolean },
): Promise<void> {
  const host = await terminalHost(flags);
  const words = (await wordsFrom(text, flags.taskFile, '--task-file')) ?? '';
  // A task file may be anyone's text, so a path in it attaches nothing.
  const images = await readImages(text, flags.image);
  const task = await (await Tasks.open('.')).create(words, flags.plan ? 'plan' : 'code', images);
  await runToVerdict(task, host, flags, 'run');
}

export async function ask(question: string, flags: WorkFlags & ImageFlag): Promise<void> {
  const host = await terminalHost(flags);
  const images = await readImages(question, flags.image);
  const task = await (await Tasks.open('.')).create(question, 'ask', images);
  await runToVerdict(task, host, flags, 'run');
}

export async function resume(
  id: string | undefined,
  flags: WorkFlags & ImageFlag & Turn,
): Promise<void> {
  refuseExecutor('resume a task');
  const { say, mode, approvePlan } = flags;
  if ((mode ?? flags.image) && say === undefined)
    throw new UserError(
      'usage',
      `--${mode ? 'mode' : 'image'} goes with your next words. Add --say.`,
    );
  const images = await readImages(say, flags.image);
  const host = await terminalHost(flags);
  const task = await findTask(id, 'resumable');
  await runToVerdict(task, host, flags, 'run', { say, images, mode, approvePlan });
}

export async function review(
  text: string | undefined,
  flags: WorkFlags & ReviewRequest & { task?: string | true; path?: string[] },
): Promise<void> {
  const host = await terminalHost(flags);
  const { base, staged, commit, range } = flags;
  const requirements = await wordsFrom(text, flags.requirements, '--requirements');
  const request = { base, staged, commit, range, requirements, paths: flags.path };
  if (flags.task && Object.values(request).some((given) => given !== undefined))
    throw new UserError('usage', 'A task has its own base and requirements. Give --task alone.');
  const tasks = await Tasks.open('.');
  const { root } = tasks.repository;
  const paths = flags.path?.map(
    (glob) => relative(root, resolve(glob)).replaceAll(sep, '/') || '.',
  );
  const task = await (flags.task
    ? tasks.find(flags.task === true ? undefined : flags.task)
    : tasks.createReview({ ...request, paths }));
  await runToVerdict(task, host, flags, 'review');
}

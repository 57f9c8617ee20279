// The commands that act on a task, whether it runs elsewhere or is idle.
import { UserError } from '../../support/errors';
import { plural } from '../../support/text';
import { refuseExecutor, Tasks, type Task } from '../../task';
import { findTask } from '../find-tasks';
import type { JsonFlag, WorkFlags } from '../flags';
import { terminalHost } from '../host';
import { print, printJson } from '../output';
import { readImages, type ImageFlag } from '../read-images';
import { report } from '../report';
import { watch } from '../watch';

export function whatFollows(task: Task): string {
  return task.state().status === 'running' ? 'The task goes on.' : 'Continue with: unprimed resume';
}

export async function say(
  text: string,
  id: string | undefined,
  { json, image }: JsonFlag & ImageFlag,
): Promise<void> {
  refuseExecutor('add requirements');
  const task = await findTask(id, 'resumable');
  await task.say(text, await readImages(text, image));
  const requirements = task.state().words.at(-1)?.requirements ?? [];
  if (json) printJson({ task: task.id, requirements });
  else print(`Added ${plural(requirements.length, 'requirement')}. ${whatFollows(task)}`);
}

export async function stop(id: string | undefined, { json }: JsonFlag): Promise<void> {
  const task = await (await Tasks.open('.')).findToStop(id);
  const stopped = task.state().status === 'running';
  await task.stop();
  if (json) printJson({ task: task.id, stopped });
  else print(`Task ${task.id} ${stopped ? 'is stopped' : 'was not running'}.`);
}

export async function waive(
  finding: string,
  id: string | undefined,
  { reason, again, json }: JsonFlag & { reason?: string; again?: boolean },
): Promise<void> {
  if (reason === undefined && !again)
    throw new UserError('usage', 'A waiver goes on the record. Say why with --reason.');
  refuseExecutor('waive a finding');
  const task = await findTask(id);
  await task.waive(finding, reason?.trim() ?? earlierReason(task, finding));
  if (!json) print(`Waived ${finding}.`);
  await report(task, { json });
}

function earlierReason(task: Task, id: string): string {
  const findings = task.state().verdict?.evidence.findings;
  const waiver = findings?.find((finding) => finding.id === id.toUpperCase())?.nearWaiver;
  if (waiver) return waiver.reason;
  throw new UserError('usage', `No earlier waiver is shown beside ${id}. Say why with --reason.`);
}

export async function addProbe(
  finding: string,
  id: string | undefined,
  flags: WorkFlags,
): Promise<void> {
  const host = await terminalHost(flags);
  const task = await findTask(id);
  const path = await watch(task, () => task.addProbe(finding, host));
  if (flags.json) printJson({ task: task.id, path });
  else print(`Added ${path}. It fails until the defect is fixed.`);
}

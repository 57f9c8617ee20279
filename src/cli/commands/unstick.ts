// The commands that help a stuck executor: flush, fork and adopt.
import { spawnSync } from 'node:child_process';
import { UserError } from '../../support/errors';
import { listSome } from '../../support/text';
import {
  branchName,
  describeBranch,
  freshStart,
  isIdleChat,
  refuseExecutor,
  shellQuote,
  stepOf,
  type Checkpoint,
  type Forked,
  type Task,
} from '../../task';
import { findTask } from '../find-tasks';
import { AWAITING_NOTES, stopped, watch, whenAwaitingNotes } from '../watch';
import { EXIT } from '../exit';
import type { JsonFlag, WorkFlags } from '../flags';
import { hasKeyboard } from '../footer';
import { terminalHost } from '../host';
import { confirm } from '../keyboard';
import { log, logError, print, printJson, type Line } from '../output';
import { stepLine } from '../progress';
import { whatFollows } from './control';

const NEXT_CHAT =
  'Clear the chat or open a new one. It starts from the decision log, with nothing to paste.';

export async function flush(
  id: string | undefined,
  flags: WorkFlags & { prompt?: boolean; edit?: boolean; rollBack?: string; switchTo?: string },
): Promise<void> {
  const { json, edit, switchTo: model } = flags;
  if (edit || flags.rollBack || model) refuseExecutor('edit, roll back or switch models');
  const task = await findTask(id, 'resumable');
  const better = task.state().chat && !flags.rollBack ? task.betterCheckpoint() : undefined;
  const asks = better !== undefined && !json && hasKeyboard();
  const rollBack = flags.rollBack ?? (asks ? await offerRollBack(better) : undefined);
  const hold = edit ? editorFor(task.logPath) : undefined;
  const seen = task.events.length;
  const host = await terminalHost(flags);
  const path = await offeringSkip(task, () => task.flush(host, { rollBack, model, hold }));

  const recorded = task.events
    .slice(seen)
    .filter(({ type }) => ['flushed', 'rolled-back', 'noticed'].includes(type));
  const isHandedOn = task.state().chat?.live;
  log(
    ...recorded.flatMap((event) => stepOf(event, task.events) ?? []).map(stepLine),
    ...(better && !asks
      ? [`${describeBetter(better)} To go back there: unprimed flush --roll-back best`]
      : []),
    isHandedOn ? NEXT_CHAT : whatFollows(task),
  );
  const { tokensBefore, tokensAfter } =
    recorded.findLast((event) => event.type === 'flushed') ?? {};
  const prompt = flags.prompt || isIdleChat(task) ? await freshStart(task) : undefined;
  if (json) return printJson({ task: task.id, log: path, tokensBefore, tokensAfter, prompt });
  if (prompt && !flags.prompt && !isHandedOn)
    log('', 'Or paste this into a new chat:', '', prompt, '');
  print((flags.prompt && prompt) || path);
}

function describeBetter({ entry, label }: Checkpoint): string {
  return `The best attempt was at ${entry}: ${label}.`;
}

async function offerRollBack(better: Checkpoint): Promise<string | undefined> {
  log(describeBetter(better));
  const isWanted = await confirm('Roll the files back to it first? Your own edits are kept.');
  return isWanted ? better.entry : undefined;
}

/** While the flush waits for the executor's last notes, Ctrl-C skips that wait. */
async function offeringSkip(task: Task, work: () => Promise<string>): Promise<string> {
  const interrupt = (): void => {
    if (task.isAwaitingNotes()) task.skipNotes().catch(logError);
    else process.kill(process.pid, 'SIGINT');
  };
  const unsubscribe = whenAwaitingNotes(task, () => {
    process.once('SIGINT', interrupt);
    log([['dim', `${AWAITING_NOTES} Ctrl-C flushes without them.`]]);
  });
  try {
    return await work();
  } finally {
    unsubscribe();
    process.off('SIGINT', interrupt);
  }
}

function editorFor(path: string): () => Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor)
    throw new UserError('no-editor', 'No editor is named. Set EDITOR, as in EDITOR="code --wait".');
  return async () => {
    const { status } = spawnSync(`${editor} ${shellQuote(path)}`, {
      shell: true,
      stdio: [0, 2, 2],
    });
    if (status !== 0)
      log(`unprimed: ${editor} failed. The task goes on from the log as it is saved.`);
  };
}

export async function fork(id: string | undefined, flags: WorkFlags): Promise<void> {
  refuseExecutor('fork a task');
  const task = await findTask(id, 'resumable');
  const host = await terminalHost(flags);
  const forked = await watch(task, () => task.fork(host));
  const last = task.events.at(-1);
  if (last?.type === 'work-ended' && last.ending === 'stopped')
    throw stopped('Fork again, or resume.');
  reportFork(task, forked, flags);
}

export async function adopt(
  branch: string,
  id: string | undefined,
  flags: JsonFlag,
): Promise<void> {
  const task = await findTask(id, 'resumable');
  // The choice is the user's, so the ranking's reason does not apply.
  reportFork(task, { ...(await task.adopt(branch)), why: undefined }, flags);
}

export function reportFork(
  task: Task,
  { winner, why, trunk, branches, conflicts }: Forked,
  { json }: JsonFlag,
): void {
  if (conflicts.length > 0) process.exitCode = EXIT['needs-human'];
  if (json) return printJson({ task: task.id, winner, why, branches, trunk, conflicts });

  const rows = [...(trunk ? [trunk] : []), ...branches].map((branch): Line => {
    const chosen = branch.id === (winner ?? trunk?.id);
    return [
      [chosen ? 'good' : undefined, `${chosen ? '→' : ' '} ${branchName(branch.id).padEnd(10)}`],
      describeBranch(branch),
    ];
  });
  const other = branches.find(({ id }) => id !== winner)?.id ?? winner;
  const collided = `Your edits collide with the branch's in ${listSome(conflicts, 5)}, so the branch's changes to ${conflicts.length === 1 ? 'that file' : 'those files'} were not applied.`;
  print(
    '',
    ...rows,
    '',
    ...(why ? [why] : []),
    ...(conflicts.length > 0 ? [[['warning', collided]] as const] : []),
    whatFollows(task),
    [
      [
        'dim',
        `Inspect branch ${other} with: unprimed show --open B${other}. Take it with: unprimed adopt ${other}`,
      ],
    ],
  );
}

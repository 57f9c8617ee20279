// When an agent ends its turn, its change is reviewed, and a `revise` sends it back to work.
import { describeVerdict } from '../../../executor/prompt';
import { acceptCaveat } from '../../../ledger/coverage';
import type { EventOf } from '../../../ledger/events';
import { verdictHeadline, wasReviewed } from '../../../ledger/review';
import { shellQuote } from '../../../process/command';
import { plural } from '../../../support/text';
import type { Task } from '../../task';
import type { Tasks } from '../../tasks';
import { transcriptAt } from '../chat-record';
import { Chat } from '../chats';
import { chatTask } from '../live-chat';
import type { HookReply, TurnEnded } from './event';

export interface StopReviewer {
  review: (task: Task) => Promise<unknown>;
  /** The most reviews between two messages of the user's. */
  maxRounds: number;
}

export async function answerStop(
  tasks: Tasks,
  stop: TurnEnded,
  { review, maxRounds }: StopReviewer,
): Promise<HookReply> {
  const chat = new Chat(tasks, stop.session);
  const { start, sentBack: before = 0 } = chat.bookmark();
  const earlier = await chat.task(await transcriptAt(stop.transcript));
  const base = earlier?.base ?? start;
  if (!base) {
    const remedy = stop.transcript
      ? `Pick its base: unprimed take-over ${shellQuote(stop.transcript)} --base HEAD`
      : 'To review the working files, run: unprimed review';
    return { toUser: `Not reviewed: this chat began before the hooks. ${remedy}` };
  }

  const snapshot = await tasks.snapshot();
  if (snapshot === base) return {};
  const known = earlier && verdictOn(earlier, snapshot);
  if (known)
    return known.verdict === 'revise'
      ? { toUser: `No new change. ${summary(earlier, known)}` }
      : {};

  if (earlier) chat.remember({ task: earlier.id });
  const task = await chatTask(tasks, stop);
  if (!task) return {};
  if (isWaiting(chat, task, stop)) {
    const now = `unprimed review --task ${task.id}`;
    return { toUser: `The review waits for the work in the background. To have it now: ${now}` };
  }
  const last = task.state().verdict;
  await review(task);
  const { verdict } = task.state();
  if (!verdict || verdict === last) return { toUser: 'The review was stopped before its verdict.' };

  const rounds = (stop.again ? before : 0) + 1;
  const isRevise = verdict.verdict === 'revise';
  if (isRevise && hasGivenUp(task)) {
    const advice = 'The agent is stuck, so it is not sent back. For a fresh start: unprimed flush';
    return { toUser: `${summary(task, verdict)}. ${advice}` };
  }
  const goesOn = isRevise && rounds < maxRounds;
  chat.remember({ sentBack: goesOn ? rounds : 0 });
  if (goesOn) {
    const closing = `Fix this. If a finding is wrong, change nothing and tell the user why. (Unprimed task ${task.id})`;
    return { toAgent: `${describeVerdict(verdict)}\n${closing}` };
  }
  const spent = isRevise ? `Not sent back after ${plural(rounds, 'review')}. ` : '';
  return { toUser: spent + summary(task, verdict) };
}

/** Whether it was told to stop for looping, and has changed no file since. */
function hasGivenUp(task: Task): boolean {
  const last = task.events.findLast(
    (event) => event.type === 'stuck' || (event.type === 'tool-returned' && event.facts?.changed),
  );
  return last?.type === 'stuck' && task.state().chat?.stuck !== undefined;
}

/**
 * Work in the background may be half done. But a server never ends, so a command holds the review
 * back only until the user's next message.
 */
function isWaiting(chat: Chat, task: Task, { background }: TurnEnded): boolean {
  if (background.length === 0) return false;
  const messages = task.events.filter(({ type }) => type === 'user-said').length;
  const { background: seenAfter = {} } = chat.bookmark();
  const since = Object.fromEntries(background.map(({ id }) => [id, seenAfter[id] ?? messages]));
  chat.remember({ background: since });
  return background.some(({ id, isAgent }) => isAgent || since[id] === messages);
}

function verdictOn({ events }: Task, files: string): EventOf<'verdict-given'> | undefined {
  return events
    .filter((event) => event.type === 'verdict-given')
    .filter(wasReviewed)
    .findLast(({ snapshot, settled }) => snapshot === files || settled === files);
}

function summary({ id }: Task, { verdict, reasons, evidence }: EventOf<'verdict-given'>): string {
  const checksOnly = verdict === 'accept' && !evidence.reviewed ? ' (checks only)' : '';
  const caveat = verdict === 'accept' ? acceptCaveat(evidence) : '';
  const why = reasons.map(({ message }) => message);
  return [
    `${verdictHeadline(verdict)}${checksOnly}${caveat}.`,
    ...why,
    `See: unprimed show ${id}`,
  ].join(' ');
}

// Follows a chat in another agent as it happens: records each call, and answers with what the agent
// and its user should know.
import { isAbsolute, join, resolve } from 'node:path';
import { answerAlarm, watchForDeadEnd } from '../../executor/outcome';
import { resolveInside } from '../../files/paths';
import { learnNewSecrets } from '../../files/secret-files';
import { tasksFolder, type Repository } from '../../git/repository';
import { Ledger } from '../../ledger/ledger';
import { isLocked, tryLock } from '../../ledger/lock';
import { mask } from '../../support/secrets';
import { clipMiddle } from '../../support/text';
import { chatAlarm, CHAT_WINDOW } from '../../trajectory';
import { withoutFreshStart } from '../../transcripts/fresh-start';
import type { Call } from '../../transcripts/transcript';
import type { Task } from '../task';
import type { Tasks } from '../tasks';
import { ChatQueue, type QueuedCall } from './chat-queue';
import { followChat, LONGEST_TEXT, promptId } from './chat-record';
import { pointTo } from './chat-signals';
import { recordQueue } from './chat-steps';
import { Chat, joinedChat, type JoinedChat } from './chats';
import { startFromLog } from './handover';
import type { HookEvent, HookReply, ToolCalled, ToolReturned } from './hooks/event';

const FLUSHED: HookReply = {
  toAgent:
    'The user has flushed this chat, and a new one goes on with the task. Change nothing more, and end your turn now.',
  toUser: 'This chat is flushed. Clear it or open a new one, which starts from the decision log.',
};

const GIVE_UP =
  'Stop here, and tell the user that you are stuck and that `unprimed flush` gives the task a fresh start.';

export async function recordEvent(tasks: Tasks, event: HookEvent): Promise<HookReply> {
  const chat = new Chat(tasks, event.session);
  const queue = new ChatQueue(tasks.repository, event.session);
  switch (event.type) {
    case 'start': {
      // A chat that is resumed or compacted has already changed the files.
      if (event.origin === 'continued') return {};
      await chat.start((await queue.look()).snapshot);
      // Some agents do not say why a chat starts, and one that has a task has been here before.
      const isEmpty =
        event.origin === 'cleared' || (event.origin === 'new' && !(await chat.task()));
      return isEmpty ? startFromLog(tasks, chat, event) : {};
    }
    case 'prompt': {
      const { text, task } = withoutFreshStart(event.text);
      if (task && !chat.bookmark().task) chat.remember({ task });
      await learnNewSecrets(tasks.repository.root);
      const question = event.question && mask(event.question);
      // It waits for the next call, since a chat that only talks needs no task.
      queue.add({ type: 'said', id: promptId(), text: mask(text), question });
      // Snapshots come last, since one may fail or outlast the hook.
      if (await chat.isFollowed(event)) await queue.look();
      return {};
    }
    case 'before-tool':
    case 'tool':
      if (!(await chat.isFollowed(event))) return {};
      return recordCall(tasks.repository, event, () => joinOnce(tasks, event));
    case 'stop': {
      const [task, { context }] = [await chat.task(), chat.bookmark()];
      if (!task || !context || !isFlushed(task, context)) return {};
      // The user may have spoken to it since, which only its transcript or its queue knows so far.
      if (task.state().status !== 'running')
        await task.amend((ledger) => followChat(ledger, event.session));
      return isFlushed(task, context) ? { toUser: FLUSHED.toUser } : {};
    }
  }
}

/** Either side of a tool call. `findTask` is asked only once the call is safe in the queue. */
export async function recordCall(
  repository: Repository,
  event: ToolCalled | ToolReturned,
  findTask: () => Promise<JoinedChat | undefined>,
): Promise<HookReply> {
  const queue = new ChatQueue(repository, event.session);
  if (event.type === 'before-tool') {
    if (mayChangeFiles(event.call)) await queue.announce(event.call);
    return {};
  }
  await enqueue(repository, queue, event.call, event.folder);
  const joined = await findTask();
  return joined ? recordAndWatch(repository, joined, queue, event) : {};
}

/** The chat's task, made or brought up to date. `undefined` where no hook saw the chat begin. */
export async function chatTask(tasks: Tasks, event: HookEvent): Promise<Task | undefined> {
  const chat = new Chat(tasks, event.session);
  const { task: id, start } = chat.bookmark();
  if (!id && !start) return undefined;
  const task = await chat.join(event);
  await task.amend((ledger) => followChat(ledger, event.session));
  return task;
}

function mayChangeFiles({ kind }: Pick<Call, 'kind'>): boolean {
  return kind !== 'read' && kind !== 'search';
}

/** The call is on disk before its snapshot is taken, which is when a hook is most likely killed. */
async function enqueue(
  repository: Repository,
  queue: ChatQueue,
  call: Call,
  folder: string,
): Promise<void> {
  const inProject = (name: string): Promise<string[]> =>
    resolveInside(repository, isAbsolute(name) ? name : resolve(folder, name)).then(
      ({ relative }) => [relative],
      () => [],
    );
  const isAboutFiles = call.kind === 'edit' || call.kind === 'read';
  const named = isAboutFiles ? (call.paths ?? [call.subject]).filter(Boolean) : [];
  const paths = (await Promise.all(named.map(inProject))).flat();
  await learnNewSecrets(repository.root);
  // Masked before it is cut, since half a secret would not be known.
  const kept = (text: string): string => clipMiddle(mask(text), LONGEST_TEXT);
  const entry: QueuedCall = {
    ...call,
    subject: kept(paths.length > 0 ? paths.join(', ') : call.subject),
    paths: named.length > 0 ? paths : undefined,
    input: call.input && kept(call.input),
    output: kept(call.output),
  };
  if (!mayChangeFiles(call)) return void queue.add(entry);

  const announced = queue.takeAnnouncement(call);
  const begun = { ...entry, before: announced ?? queue.lastLook, unannounced: !announced };
  const finish = queue.add({ ...begun, awaits: process.pid });
  finish({ ...begun, after: await queue.look() });
}

/**
 * No hook waits for a lock. Whichever holds it looks at the queue again after letting go, and
 * whatever is left while a review holds it is taken in by the next hook or command.
 */
async function recordAndWatch(
  repository: Repository,
  { task, context }: JoinedChat,
  queue: ChatQueue,
  event: HookEvent,
): Promise<HookReply> {
  const replies: HookReply[] = [];
  while (queue.ready().length > 0) {
    const ledger = new Ledger(join(tasksFolder(repository), task), { last: CHAT_WINDOW });
    const release = await ledger.tryLock();
    if (!release && ledger.isLocked()) break;
    if (!release) continue;
    try {
      const seen = ledger.events.at(-1)?.seq ?? 0;
      const { session, transcript: path = '' } = event;
      await recordQueue({ repository, task, ledger }, { context, session, path });
      replies.push(watch(repository, task, ledger, context, seen));
    } finally {
      release();
    }
  }
  const all = (to: keyof HookReply): string | undefined =>
    [...new Set(replies.flatMap((reply) => reply[to] ?? []))].join('\n\n') || undefined;
  return { toAgent: all('toAgent'), toUser: all('toUser') };
}

/** A chat's first calls may come at once, and must not make a task each. */
async function joinOnce(tasks: Tasks, event: HookEvent): Promise<JoinedChat | undefined> {
  const { repository } = tasks;
  const joined = joinedChat(repository, event.session);
  if (joined) return joined;
  const { lockFolder } = new ChatQueue(repository, event.session);
  let release: (() => void) | undefined;
  while (!(release = await tryLock(lockFolder))) if (isLocked(lockFolder)) return undefined;
  await new Chat(tasks, event.session).join(event).finally(release);
  return joinedChat(repository, event.session);
}

/** What the steps after the event numbered `seen` call for. */
function watch(
  repository: Repository,
  task: string,
  ledger: Ledger,
  context: string,
  seen: number,
): HookReply {
  if (isFlushed(ledger, context)) return FLUSHED;
  const hasChanged = ledger.all('tool-returned').some((e) => e.seq > seen && e.facts?.changed);
  const deadEnd = hasChanged ? watchForDeadEnd(ledger, context) : undefined;
  const alarm = chatAlarm(ledger, context, seen);
  if (!alarm) return { toAgent: deadEnd };

  ledger.readWhole();
  const { why, nudge } = answerAlarm(ledger, context, alarm, { tab: true });
  if (!nudge) pointTo(repository, 'stuck', task);
  return {
    toAgent: [deadEnd, nudge ?? `You are still stuck. ${why} ${GIVE_UP}`]
      .filter(Boolean)
      .join('\n\n'),
    toUser: nudge
      ? undefined
      : `The agent seems stuck, and a nudge did not help. ${why} For a fresh start, press Flush in the editor or run: unprimed flush`,
  };
}

/** An agent may be in mid-turn when its user flushes. It is told so until the user speaks to it again. */
function isFlushed({ events }: Pick<Ledger, 'events'>, context: string): boolean {
  const flushed = events.findLast(({ type }) => type === 'flushed')?.seq ?? 0;
  const isResumed = events.some(
    (event) =>
      event.seq > flushed &&
      ((event.type === 'chat-joined' && event.context === context) ||
        (event.type === 'user-said' && event.source?.startsWith(`${context} `))),
  );
  return flushed > 0 && !isResumed;
}

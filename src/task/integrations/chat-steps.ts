// Moves what a chat's hooks have queued into its task's ledger, with the change that each call made.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskContext } from '../../agent/task-context';
import { moveOf, namesIn } from '../../executor/changes';
import { shellFacts } from '../../executor/shell-facts';
import { changeBetween, heldOverlay } from '../../executor/track-change';
import { changedFiles } from '../../git/diff';
import { GitError } from '../../git/git';
import type { EventOf, Facts } from '../../ledger/events';
import { shellQuote } from '../../process/command';
import { runsTests } from '../../review/runners/runs-tests';
import { holdSnapshots } from '../../snapshot';
import { foldersAbove } from '../../support/git-paths';
import { clipMiddle, oneLine } from '../../support/text';
import { ChatQueue, type Queued, type QueuedCall } from './chat-queue';
import { recordChat, recordMessage, toolResultOf, transcriptAt } from './chat-record';

type Recording = Pick<TaskContext, 'repository' | 'task' | 'ledger'>;
type ChatOnRecord = Pick<EventOf<'chat-joined'>, 'context' | 'session' | 'path'>;

const LONGEST_INPUT = 1000;

/** Takes in what hooks left behind, as when they were killed or found the task busy. */
export async function recordQueues(recording: Recording): Promise<void> {
  const chats = new Map(recording.ledger.all('chat-joined').map((chat) => [chat.session, chat]));
  for (const chat of chats.values()) await recordQueue(recording, chat);
}

/** The ledger's lock must be held. Its last entries are enough while no call changes a file. */
export async function recordQueue(recording: Recording, chat: ChatOnRecord): Promise<void> {
  const { repository, ledger } = recording;
  const queue = new ChatQueue(repository, chat.session);
  for (const { entry, queuedAt, done } of queue.ready()) {
    const source = `${chat.context} ${entry.id}`;
    // A hook can be killed between recording an entry and removing it.
    const isKnown = ledger.events.some(
      (event) =>
        (event.type === 'tool-returned' && event.call === source) ||
        (event.type === 'user-said' && event.source === source),
    );
    if (!isKnown && entry.type === 'said') await recordPrompt(recording, chat, entry);
    if (!isKnown && entry.type === 'call')
      await recordQueuedCall(recording, chat, { ...entry, queuedAt }, queue);
    done();
  }
}

/** A transcript also has what was typed while the agent worked, so it is preferred to a prompt hook. */
async function recordPrompt(
  { ledger }: Recording,
  { context, session, path }: ChatOnRecord,
  said: Extract<Queued, { type: 'said' }>,
): Promise<void> {
  ledger.readWhole();
  const transcript = await transcriptAt(path);
  if (transcript) {
    const entries = transcript.entries.filter(({ type }) => type !== 'call');
    recordChat(ledger, { ...transcript, session, entries });
  } else if (said.text.trim()) recordMessage(ledger, `${context} ${said.id}`, said);
}

async function recordQueuedCall(
  recording: Recording,
  { context }: ChatOnRecord,
  queued: QueuedCall & { queuedAt: number },
  queue: ChatQueue,
): Promise<void> {
  const { ledger } = recording;
  const wasKilled = queued.awaits !== undefined;
  const call = wasKilled ? { ...queued, after: await queue.look() } : queued;
  const change = await changeBy(recording, call, wasKilled).catch((error: unknown): Facts => {
    // Nothing holds the snapshots of a call that waits in the queue, so `git gc` may have taken them.
    if (!(error instanceof GitError)) throw error;
    const text = `What \`${oneLine(call.subject, 100)}\` changed is unknown, so undo skips it. ${error.message}`;
    ledger.append({ type: 'noticed', text });
    return {};
  });
  const { kind, subject, input, output, exitCode = null } = call;
  const result = toolResultOf(call);
  const ran: Facts['ran'] = {
    command: clipMiddle(subject, LONGEST_INPUT),
    ending: 'exited',
    exitCode,
    tests: (kind === 'run' && runsTests(subject, { suites: [] })) || undefined,
    on: wasKilled ? undefined : call.after?.snapshot,
  };
  const shown = await filesShown(recording, call);
  // As in our own tools' results, the first line is a heading.
  const heading = kind === 'run' ? `Exit ${exitCode ?? 'unknown'}.` : shown.read && subject;
  ledger.append({
    type: 'tool-returned',
    context,
    call: `${context} ${call.id}`,
    ...result,
    text: heading ? `${heading}\n${output}` : result.text,
    paths: undefined,
    live: { input: input && clipMiddle(input, LONGEST_INPUT) },
    facts: { ...change, ...shown, ran: kind === 'run' ? ran : undefined },
  });
}

/**
 * An edit is credited with the files that it names, and any other call with all that changed while
 * it ran. Where that time is not known, the change may be the user's, and so counts as theirs.
 */
async function changeBy(
  recording: Recording,
  call: QueuedCall & { queuedAt: number },
  wasKilled: boolean,
): Promise<Facts> {
  const { kind, paths, failed, before, after, unannounced, queuedAt } = call;
  if (!before || !after || before.snapshot === after.snapshot) return {};
  const { repository, task, ledger } = recording;
  ledger.readWhole();
  await holdSnapshots(repository, task, [before.snapshot, after.snapshot]);

  // Calls that ran beside this one, and undos, have their changes on the record already.
  let start = before.snapshot;
  for (const event of ledger.events.filter(({ at }) => Date.parse(at) >= before.at)) {
    const other = moveOf(event)?.change;
    if (other) start = await heldOverlay(recording, start, other.after, namesIn(other.files));
  }

  const differing = namesIn(await changedFiles(repository, start, after.snapshot));
  const isNamed = (path: string): boolean =>
    [path, ...foldersAbove(path)].some((name) => paths?.includes(name));
  const namesFiles = kind === 'edit' && paths !== undefined;
  const own = namesFiles ? differing.filter(isNamed) : differing;
  if (own.length === 0) return {};
  const hasUnknownEnd =
    wasKilled &&
    (!namesFiles || own.some((path) => isTouchedAfter(join(repository.root, path), queuedAt)));
  // An edit often fails just because the user has changed its file meanwhile.
  const isFailedEdit = kind === 'edit' && failed;
  if (unannounced || hasUnknownEnd || isFailedEdit) return { doubtful: own };
  if (own.length < differing.length)
    start = await heldOverlay(recording, after.snapshot, start, own);
  const { changed, terms } = await changeBetween(recording, start, after.snapshot);
  return { changed, terms, byTiming: !namesFiles };
}

function isTouchedAfter(file: string, time: number): boolean {
  return (lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > time;
}

/** The lines and files that a result showed, which tie later edits to what the agent had read. */
async function filesShown(
  { repository }: Recording,
  { kind, subject, paths: [path] = [], output, failed }: QueuedCall,
): Promise<Pick<Facts, 'read' | 'printed' | 'found'>> {
  const has = (name: string): boolean => {
    const file = join(repository.root, name);
    return !name.startsWith('..') && existsSync(file) && statSync(file).isFile();
  };
  const project = { repository, files: { has, paths: () => [] } };
  if (kind === 'run') return shellFacts(project, subject, output);
  if (failed) return {};
  if (kind === 'search') return shellFacts(project, 'grep', output);
  if (kind !== 'read' || !path) return {};
  return { read: (await shellFacts(project, `cat ${shellQuote(path)}`, output)).printed?.[0] };
}

// Taking over from a chat in another tool: where it began, and which task it became.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ledgerFile } from '../../ledger/ledger';
import { UserError } from '../../support/errors';
import { mask } from '../../support/secrets';
import { listSome } from '../../support/text';
import { groupLeftOut } from '../../transcripts/left-out';
import { readTranscript } from '../../transcripts/read';
import type { Transcript } from '../../transcripts/transcript';
import { tasksFolder, type Repository } from '../../git/repository';
import { holdSnapshots, reviewBase, type Snapshot } from '../../snapshot';
import { entriesOf } from '../history/clean/disk';
import { readJson, writeAtomically } from '../shared-files';
import { chatPath, chatsFolder } from './chat-queue';
import { joinChat, recordChat, transcriptAt } from './chat-record';
import { pointedTo } from './chat-signals';
import type { HookEvent } from './hooks/event';
import type { Task } from '../task';
import type { Tasks } from '../tasks';
import { sizeError } from '../words';

const CHAT_BASE = 'the files when the chat began';

const Bookmark = z.object({
  /** The files when the chat began. */
  start: z.string().optional(),
  /** It had used tools before any hook saw it, so only the user can say where it began. */
  late: z.boolean().optional(),
  task: z.string().optional(),
  /** Its context in that task, once a hook has looked that up. */
  context: z.string().optional(),
  /** How often the stop hook has sent the agent back since the user last spoke. */
  sentBack: z.number().optional(),
  /** For each piece of work in the background, how many messages the user had sent when it began. */
  background: z.record(z.string(), z.number()).optional(),
  /** By these, a fork finds its parent. */
  session: z.string().optional(),
  transcript: z.string().optional(),
  /** When its start hook ran, in milliseconds. */
  began: z.number().optional(),
  /** It is a fork whose parent has yet to be found. */
  forked: z.boolean().optional(),
});
export type Bookmark = z.infer<typeof Bookmark>;

export function bookmarkFile(repository: Repository, session: string): string {
  return `${chatPath(repository, session)}.json`;
}

/** Those of every chat, in all worktrees. */
export async function bookmarkFiles(repository: Repository): Promise<string[]> {
  return (await entriesOf(chatsFolder(repository))).filter((path) => path.endsWith('.json'));
}

export function readBookmark(file: string): Bookmark {
  return readJson(file, Bookmark) ?? {};
}

export interface JoinedChat {
  task: string;
  context: string;
}

/** Where a chat's hooks record it, without reading a ledger. */
export function joinedChat(repository: Repository, session: string): JoinedChat | undefined {
  const { task, context } = readBookmark(bookmarkFile(repository, session));
  return task && context && isOnDisk(repository, task) ? { task, context } : undefined;
}

function isOnDisk(repository: Repository, task: string | undefined): boolean {
  return !!task && existsSync(ledgerFile(join(tasksFolder(repository), task)));
}

/** One chat, by its agent's id for it. One that uses no tool never becomes a task. */
export class Chat {
  constructor(
    private readonly tasks: Tasks,
    private readonly session: string,
  ) {}

  bookmark(): Bookmark {
    return readBookmark(this.file);
  }

  remember(news: Bookmark): void {
    writeAtomically(this.file, JSON.stringify({ ...this.bookmark(), ...news }));
  }

  /** Whatever is uncommitted now belongs to the chat's base. */
  async start(files?: Snapshot): Promise<void> {
    if (this.bookmark().start) return;
    const start = files ?? (await this.tasks.snapshot());
    await holdSnapshots(this.tasks.repository, 'chats', [start]);
    this.remember({ start });
  }

  /** Whether its hooks can record it. Where no start hook has run, it starts now if it is new. */
  async isFollowed({ transcript }: HookEvent): Promise<boolean> {
    const { start, task, late } = this.bookmark();
    if (start ?? isOnDisk(this.tasks.repository, task)) return true;
    if (late) return false;
    const isLate = (await transcriptAt(transcript))?.entries.some(({ type }) => type === 'call');
    if (isLate) this.remember({ late: true });
    else await this.start();
    return !isLate;
  }

  /** Its task, which is made if need be. The chat must be followed. */
  async join(event: HookEvent): Promise<Task> {
    const { start = await this.tasks.snapshot() } = this.bookmark();
    const task =
      (await this.task(await transcriptAt(event.transcript))) ??
      (await this.tasks.record({ kind: 'run', base: start, baseName: CHAT_BASE }));
    const { context } =
      task.events
        .filter((each) => each.type === 'chat-joined')
        .findLast(({ session }) => session === this.session) ??
      (await task.amend((ledger) => joinChat(ledger, event)));
    this.remember({ task: task.id, context });
    return task;
  }

  /** The task that it became before, or whose fresh-start prompt was pasted into it. */
  task(transcript?: Transcript): Promise<Task | undefined> {
    return findIfThere(this.tasks, this.bookmark().task ?? transcript?.continues);
  }

  /** `undefined` where the user has yet to pick one. */
  async base(transcript?: Transcript): Promise<string | undefined> {
    return (await this.task(transcript))?.base ?? this.bookmark().start;
  }

  /** The chat's task, made or brought up to date. `rev` picks the base, as it does for a review. */
  async takeOver(transcript: Transcript, rev?: string): Promise<Task> {
    const earlier = await this.task(transcript);
    const { repository } = this.tasks;
    const base = await (rev === undefined ? this.base(transcript) : reviewBase(repository, rev));
    if (!base) {
      const hint = transcript.commit
        ? `--base ${transcript.commit.slice(0, 12)}, which was HEAD then`
        : '--base HEAD';
      throw new UserError(
        'no-base',
        `No start hook saw the files before this chat. Pick its base, as in ${hint}.`,
      );
    }
    const baseName = rev ?? CHAT_BASE;
    const task =
      earlier?.base === base ? earlier : await this.tasks.record({ kind: 'run', base, baseName });
    this.remember({ task: task.id, context: undefined });
    await task.amend((ledger) => recordChat(ledger, { ...transcript, session: this.session }));
    return task;
  }

  private get file(): string {
    return bookmarkFile(this.tasks.repository, this.session);
  }
}

/** A task can be deleted while a chat still names it. */
export async function findIfThere(tasks: Tasks, id: string | undefined): Promise<Task | undefined> {
  if (!id) return undefined;
  return tasks.find(id).catch((error: unknown) => {
    if (error instanceof UserError && error.code === 'no-task') return undefined;
    throw error;
  });
}

/** The task of the chat that last got stuck, if it still is. */
export async function stuckChat(tasks: Tasks): Promise<Task | undefined> {
  const task = await findIfThere(tasks, pointedTo(tasks.repository, 'stuck'));
  return task?.state().chat?.stuck ? task : undefined;
}

/** A transcript that was read, and can now be made a task. */
export interface ReadChat extends Pick<Transcript, 'agent' | 'damaged' | 'leftOut'> {
  toolResults: number;
  /** `leftOut` by reason, each under a heading such as "2 slash commands". */
  leftOutGroups: ReturnType<typeof groupLeftOut>;
  /** Says which lines could not be read. */
  warning?: string;
  /** Given where the files before the chat are unknown, so that the user must pick a base. */
  likelyBase?: string;
  takeOver(base?: string): Promise<Task>;
}

export async function readChat(tasks: Tasks, file: string): Promise<ReadChat> {
  const transcript = await readTranscript(file, (text) => sizeError(text) !== undefined);
  const { agent, session, entries, damaged, commit = 'HEAD' } = transcript;
  const chat = new Chat(tasks, session);
  const lines = listSome(damaged.map(String), 5);
  const leftOut = transcript.leftOut.map((item) => ({ ...item, text: mask(item.text) }));
  return {
    agent,
    damaged,
    leftOut,
    leftOutGroups: groupLeftOut(leftOut),
    toolResults: entries.filter(({ type }) => type === 'call').length,
    warning: lines ? `These lines are not JSON, and were left out: ${lines}.` : undefined,
    likelyBase: (await chat.base(transcript)) ? undefined : commit.slice(0, 12),
    takeOver: (base) => chat.takeOver(transcript, base),
  };
}

/** Whether the task came from another agent's chat, and so most likely goes on in a new one. */
export function isIdleChat(task: Task): boolean {
  return (
    task.events.some(({ type }) => type === 'chat-joined') && task.state().status !== 'running'
  );
}

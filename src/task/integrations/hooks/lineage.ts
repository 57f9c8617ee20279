// A chat does not always begin where a hook finds it. It may be a fork of another chat, have moved
// into a worktree, or have changed to a folder that is a repository of its own.
import { readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { tasksFolder, worktreeName, type Repository } from '../../../git/repository';
import { Ledger } from '../../../ledger/ledger';
import { reviewBase } from '../../../snapshot';
import { ifMissing } from '../../../support/errors';
import { firstRecord } from '../../../transcripts/read';
import type { Transcript, UserMessage } from '../../../transcripts/transcript';
import { Tasks } from '../../tasks';
import { joinChat, transcriptAt } from '../chat-record';
import { bookmarkFile, bookmarkFiles, Chat, readBookmark, type Bookmark } from '../chats';
import { chatTask } from '../live-chat';
import type { HookEvent } from './event';

/** A fork's parent is looked for among this many of the latest chats. */
const MOST_CANDIDATES = 30;

const CodexFork = z.object({ payload: z.object({ forked_from_id: z.string() }) });

/**
 * Gives the chat the base that it inherits, if any, and returns the working tree that it belongs
 * to. `undefined` for a fork whose parent cannot be told yet.
 */
export async function locateChat(tasks: Tasks, event: HookEvent): Promise<Tasks | undefined> {
  const chat = new Chat(tasks, event.session);
  const { start, task, late, forked } = chat.bookmark();
  if (start ?? task ?? late) return tasks;

  const { session, transcript } = event;
  if (event.type === 'start' && event.origin !== 'continued') {
    const isFork = event.origin === 'forked' && transcript !== undefined;
    chat.remember({ session, transcript, began: Date.now(), forked: isFork });
    if (isFork) await joinParent(tasks, chat, event);
    // Starting a fork afresh would make its parent's edits part of the base.
    return isFork ? undefined : tasks;
  }
  if (forked) return (await joinParent(tasks, chat, event)) ? tasks : undefined;
  if (await followIntoWorktree(tasks, chat, event)) return tasks;

  const outer = await Tasks.open(dirname(tasks.repository.root)).catch(() => undefined);
  return outer && new Chat(outer, session).bookmark().start ? outer : tasks;
}

/** A fork shares its parent's files, and so its task. False until the fork has a transcript. */
async function joinParent(tasks: Tasks, chat: Chat, event: HookEvent): Promise<boolean> {
  const transcript = await transcriptAt(event.transcript);
  if (!transcript) return event.type === 'stop';
  const parent = await parentOf(tasks, transcript, event.session);
  const { start, task, transcript: path } = parent ?? {};
  // Codex leaves the parent's messages out of a fork's transcript, so they come from its task.
  const inherited =
    parent?.session && (start ?? task)
      ? await chatTask(tasks, { ...event, session: parent.session, transcript: path })
      : undefined;
  const repeatsEarlier = transcript.entries.length > 0 || undefined;
  await inherited?.amend((ledger) => joinChat(ledger, event, repeatsEarlier));
  chat.remember({ start, task: inherited?.id, forked: false });
  return true;
}

/** Codex names the parent. Claude Code copies its messages, and with them their ids. */
async function parentOf(
  tasks: Tasks,
  fork: Transcript,
  session: string,
): Promise<Bookmark | undefined> {
  const named = CodexFork.safeParse(await firstRecord(fork.path)).data?.payload.forked_from_id;
  if (named) return { ...new Chat(tasks, named).bookmark(), session: named };

  // The fork's own first message can stand ahead of the copy.
  const messages = messagesOf(fork);
  let alike: Bookmark | undefined;
  for (const bookmark of await latestBookmarks(tasks.repository)) {
    if (bookmark.session === session || !(bookmark.start ?? bookmark.task)) continue;
    const [opening] = messagesOf(await transcriptAt(bookmark.transcript));
    const copies = messages.filter(({ text }) => text === opening?.text);
    if (copies.some(({ id }) => id === opening?.id)) return bookmark;
    if (copies.length > 0) alike ??= bookmark;
  }
  return alike;
}

function messagesOf(transcript: Transcript | undefined): UserMessage[] {
  return transcript?.entries.filter((entry) => entry.type === 'said') ?? [];
}

/** Those of this working tree, newest first. */
async function latestBookmarks(repository: Repository): Promise<Bookmark[]> {
  const files = await bookmarkFiles(repository);
  const dated = await Promise.all(
    files.map(async (file) => ({ file, at: (await stat(file).catch(ifMissing))?.mtimeMs ?? 0 })),
  );
  const bookmarks: Bookmark[] = [];
  for (const { file } of dated.sort((a, b) => b.at - a.at).slice(0, MOST_CANDIDATES)) {
    const bookmark = readBookmark(file);
    if (file === bookmarkFile(repository, bookmark.session ?? '')) bookmarks.push(bookmark);
  }
  return bookmarks;
}

/** A task belongs to one working tree, so the chat gets another here, with the same words. */
async function followIntoWorktree(tasks: Tasks, chat: Chat, event: HookEvent): Promise<boolean> {
  const { repository } = tasks;
  const origin = await bookmarkElsewhere(repository, event.session);
  if (!origin) return false;

  const isUntouched = event.type !== 'tool' && event.type !== 'stop';
  const created = await createdFrom(repository, origin.began);
  chat.remember({ session: event.session, transcript: event.transcript });
  await chat.start(!created && isUntouched ? undefined : await reviewBase(repository, created));

  const { start: base } = chat.bookmark();
  if (!origin.task || !base) return true;
  const earlier = new Ledger(join(tasksFolder(repository), origin.task));
  const task = await tasks.record({ kind: 'run', base, baseName: 'the worktree as it was found' });
  await task.amend((ledger) => {
    for (const { seq: _seq, at: _at, ...said } of earlier.all('user-said'))
      ledger.append({ ...said, images: undefined, source: undefined });
    joinChat(ledger, event, true);
  });
  chat.remember({ task: task.id });
  return true;
}

async function bookmarkElsewhere(
  repository: Repository,
  session: string,
): Promise<Bookmark | undefined> {
  const { commonDir } = repository;
  const linked = (await readdir(join(commonDir, 'worktrees')).catch(ifMissing)) ?? [];
  for (const gitDir of [commonDir, ...linked.map((name) => join(commonDir, 'worktrees', name))]) {
    const bookmark = readBookmark(bookmarkFile({ ...repository, gitDir }, session));
    if (bookmark.start ?? bookmark.task) return bookmark;
  }
  return undefined;
}

/** The commit that a linked worktree was made from, if that was after `since`. */
async function createdFrom(repository: Repository, since = 0): Promise<string | undefined> {
  if (!worktreeName(repository)) return undefined;
  const log = await readFile(join(repository.gitDir, 'logs', 'HEAD'), 'utf8').catch(ifMissing);
  const [, commit, seconds] = /^0+ (\w+) .*?> (\d+) /.exec(log ?? '') ?? [];
  return Number(seconds) >= Math.floor(since / 1000) ? commit : undefined;
}

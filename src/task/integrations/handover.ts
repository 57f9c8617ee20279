// Carries a decision log into another agent's next chat: by its start hook, or as a prompt to paste.
import { relative } from 'node:path';
import { wordsPrompt } from '../../executor/prompt';
import { readLog } from '../../flush/log-file';
import type { Ledger } from '../../ledger/ledger';
import { formatWords } from '../../ledger/words';
import { UserError } from '../../support/errors';
import { tab } from '../../tab/tab';
import { freshStartPrompt } from '../../transcripts/fresh-start';
import type { Task } from '../task';
import type { Tasks } from '../tasks';
import { followChat, joinChat } from './chat-record';
import { clearSignal, pointedTo } from './chat-signals';
import { findIfThere, type Chat } from './chats';
import type { HookEvent, HookReply } from './hooks/event';

/** Gives a new chat the log of the chat that was flushed, if no other has taken it. */
export async function startFromLog(tasks: Tasks, chat: Chat, event: HookEvent): Promise<HookReply> {
  const { repository } = tasks;
  const task = await findIfThere(tasks, pointedTo(repository, 'flushed'));
  if (!task) return {};
  const { status, title, chat: { flushed } = {} } = task.state();
  if (flushed && status === 'running') {
    const busy = `“${title}” is busy, so this chat has not got its decision log.`;
    return { toUser: `${busy} Run \`unprimed stop\`, then clear this chat.` };
  }
  return task.amend(async (ledger) => {
    // Asked again under the lock, since two chats can start at once.
    if (!task.state().chat?.flushed) {
      clearSignal(repository, 'flushed');
      return {};
    }
    await followChat(ledger);
    const path = relative(repository.root, task.logPath);
    const lead = `Unprimed hands you a task from an earlier chat. Say so in your first reply. If what follows is cut short, read ${path}.`;
    const prompt = await promptFrom(task, ledger, lead);
    const { context } = joinChat(ledger, event);
    ledger.append({ type: 'context-told', context, about: 'log', text: prompt });
    chat.remember({ task: task.id, context });
    clearSignal(repository, 'flushed');
    return {
      toAgent: prompt,
      toUser: `This chat starts from the decision log of “${title}” (${path}). Say “go on”.`,
    };
  });
}

/** The latest decision log, with the user's edits, as a prompt to paste into an empty chat. */
export function freshStart(task: Task): Promise<string> {
  return task.amend((ledger) => promptFrom(task, ledger));
}

async function promptFrom(task: Task, ledger: Ledger, lead?: string): Promise<string> {
  const log = await readLog(task.logPath, ledger);
  if (log === undefined)
    throw new UserError('no-log', `Task ${task.id} has no decision log yet. Flush it first.`);
  // Words that came after the log, or that an edit took out of it, are handed on all the same.
  const missing = ledger.derive(tab).words.filter((said) => !log.includes(formatWords([said])));
  const whole = missing.length > 0 ? `${log}\n${wordsPrompt(missing)}` : log;
  return freshStartPrompt(task.id, whole, lead);
}

// What every agent's hooks call. It takes the agent's JSON, and returns the JSON to answer with.
import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../support/errors';
import { isStartedByExecutor } from '../../consent';
import { readIfThere, writeAtomically } from '../../shared-files';
import { Tasks } from '../../tasks';
import { chatPath } from '../chat-queue';
import { recordEvent } from '../live-chat';
import { DIALECTS } from './dialects';
import type { HookType } from './dialects/dialect';
import { delegatedPrompt } from './dialects/tools';
import type { HookAgent, HookReply } from './event';
import { hasOwnHooks } from './install';
import { locateChat } from './lineage';
import { answerStop, type StopReviewer } from './stop';
import { answerFor, eventsOf, parseInput, type Fired } from './translate';

export interface HookRun {
  type: HookType;
  /** What the agent sent. */
  json: string;
  installedFor?: HookAgent;
  /** Given for a stop. */
  reviewer?: StopReviewer;
}

/** Returns the JSON values to print, a line each. */
export async function runHook(run: HookRun): Promise<object[]> {
  const { type, json, installedFor } = run;
  const fired = parseInput(json, installedFor);
  // An agent that runs as our own executor gets its review anyway.
  if (!fired.input || isStartedByExecutor()) return [];

  const reply = await answer(run, fired).catch((error: unknown): HookReply => {
    if (type !== 'prompt') throw error;
    return { toUser: `This message is not on the record. ${messageOf(error)}` };
  });
  return answerFor(reply, type, fired);
}

async function answer({ type, installedFor, reviewer }: HookRun, fired: Fired): Promise<HookReply> {
  const { agent, input } = fired;
  const events = await eventsOf(type, fired);
  const delegated =
    type === 'before-tool' && delegatedPrompt(input?.tool_name ?? '', input?.tool_input);
  if (!input || (events.length === 0 && !delegated)) return {};

  const opened = await Tasks.open(input.cwd || '.');
  // An agent that also runs Claude Code's hooks would otherwise do everything twice.
  if (agent !== installedFor && (await hasOwnHooks(opened.repository, agent))) return {};
  const notes = new Notes(opened, input.session_id);
  // VS Code passes a sub-agent's prompt to the prompt hook, where it looks like the user's.
  if (delegated) notes.leave(`delegated ${delegated.trim()}`, 'yes');

  let reply: HookReply = {};
  for (const event of events) {
    if (event.type === 'prompt' && notes.take(`delegated ${event.text.trim()}`)) continue;
    const tasks = await locateChat(opened, event);
    if (!tasks) continue;
    reply = await recordEvent(tasks, event);
    // A chat that was flushed is told so, and its files wait for the next chat.
    if (event.type === 'stop' && reviewer && !reply.toUser)
      reply = await answerStop(tasks, event, reviewer);
  }
  return DIALECTS[agent].losesStartContext ? withFirstPrompt(notes, type, reply) : reply;
}

/** For an agent that would lose it, what the start hook has to say goes with the first prompt. */
function withFirstPrompt(notes: Notes, type: HookType, reply: HookReply): HookReply {
  if (type === 'prompt') return { ...reply, toAgent: notes.take('start') ?? reply.toAgent };
  if (type !== 'start' || !reply.toAgent) return reply;
  notes.leave('start', reply.toAgent);
  return { toUser: reply.toUser };
}

/** Texts that one hook of a chat leaves for a later one, which gets each once. */
class Notes {
  private readonly folder: string;

  constructor({ repository }: Tasks, session: string) {
    this.folder = chatPath(repository, session);
  }

  leave(name: string, text: string): void {
    writeAtomically(this.fileOf(name), text);
  }

  take(name: string): string | undefined {
    const text = readIfThere(this.fileOf(name));
    if (text !== undefined) rmSync(this.fileOf(name), { force: true });
    return text;
  }

  private fileOf(name: string): string {
    return join(this.folder, `note-${hash('sha256', name)}`);
  }
}

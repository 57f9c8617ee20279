// Brings another agent's chat into a task's ledger, as far as it is not there yet.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chatResults } from '../../flush/dead-ends';
import type { ChatAgent, Draft, EventOf } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { UserError } from '../../support/errors';
import { mask, maskAlike } from '../../support/secrets';
import { clipMiddle, oneLine, plural } from '../../support/text';
import { readTranscript } from '../../transcripts/read';
import type { Call, Transcript, UserMessage } from '../../transcripts/transcript';
import { recordWords, sizeError } from '../words';

export const LONGEST_TEXT = 20_000;
const FROM_HOOK = 'prompt-hook';

/** An id for a message that a prompt hook passed. */
export function promptId(): string {
  return `${FROM_HOOK} ${randomUUID()}`;
}

/** Opens a context for a chat. Without a transcript, its hooks are all that is known of it. */
export function joinChat(
  ledger: Ledger,
  { agent, session, transcript = '' }: { agent: ChatAgent; session: string; transcript?: string },
  repeatsEarlier?: true,
): EventOf<'chat-joined'> {
  const context = `X${ledger.all('chat-joined').length + 1}`;
  return ledger.append({
    type: 'chat-joined',
    context,
    agent,
    session,
    path: transcript,
    repeatsEarlier,
  });
}

export function recordChat(ledger: Ledger, { agent, session, path, entries }: Transcript): void {
  const {
    context,
    seq: joinedAt,
    repeatsEarlier,
  } = ledger.all('chat-joined').find((chat) => chat.session === session) ??
  joinChat(ledger, { agent, session, transcript: path });
  // Hooks record a call with its snapshots, and a message while there is no transcript yet.
  const isLive = chatResults(ledger).some((result) => result.context === context && result.live);
  const isInherited = ({ seq }: { seq: number }): boolean => !!repeatsEarlier && seq < joinedAt;
  const prompts = ledger
    .all('user-said')
    .filter((said) => isInherited(said) || said.source?.startsWith(`${context} ${FROM_HOOK}`))
    .map(({ text }) => gistOf(text));
  const known = new Set([
    ...ledger.all('user-said').map(({ source }) => source),
    ...chatResults(ledger).map((result) =>
      isInherited(result) ? result.call.replace(/^\S+/, context) : result.call,
    ),
  ]);
  for (const entry of entries) {
    const source = `${context} ${entry.id}`;
    if (known.has(source)) continue;
    known.add(source);
    if (entry.type === 'call' && isLive) continue;
    if (entry.type === 'said' && takeOut(prompts, gistOf(entry.text))) continue;
    if (entry.type === 'said') recordMessage(ledger, source, entry);
    else ledger.append({ type: 'tool-returned', context, call: source, ...toolResultOf(entry) });
  }
}

/** A message over the limit is reported once, and must not keep those after it off the record. */
export function recordMessage(
  ledger: Ledger,
  source: string,
  { text, question, adopted }: UserMessage,
): void {
  const error = sizeError(text);
  if (!error) return recordWords(ledger, text, { source, question, adopted });
  const notice = `A message of yours, of ${plural(text.length, 'character')}, was left out. ${error.message}`;
  ledger.noticeOnce(notice);
}

function gistOf(message: string): string {
  return oneLine(maskAlike(message));
}

function takeOut(texts: string[], text: string): boolean {
  const index = texts.indexOf(text);
  return index !== -1 && texts.splice(index, 1).length > 0;
}

/** `undefined` until the agent has written the chat, and once it has deleted it. */
export async function transcriptAt(path: string | undefined): Promise<Transcript | undefined> {
  if (!path || !existsSync(path)) return undefined;
  return readTranscript(path).catch((error: unknown) => {
    if (error instanceof UserError && error.code === 'bad-transcript') return undefined;
    throw error;
  });
}

/** Takes in what has happened since in one of the task's chats, by default the latest. */
export async function followChat(ledger: Ledger, session?: string): Promise<void> {
  const chat = ledger.all('chat-joined').findLast((each) => !session || each.session === session);
  const transcript = await transcriptAt(chat?.path);
  if (chat && transcript) recordChat(ledger, { ...transcript, session: chat.session });
}

/** Whether a chat has results that no decision log takes account of. */
export function hasUnflushedChat(ledger: Ledger): boolean {
  return chatResults(ledger, ledger.last('flushed')?.seq).length > 0;
}

export function toolResultOf({
  kind,
  subject,
  paths = [subject],
  input,
  output,
  failed,
  exitCode,
}: Call): Omit<Draft<EventOf<'tool-returned'>>, 'type' | 'context' | 'call'> {
  const lines = [
    exitCode !== undefined && `Exit ${exitCode}.`,
    // What was tried is in an edit's text, which its result does not repeat.
    kind === 'edit' && input,
    output,
  ];
  return {
    tool: kind === 'other' ? 'call' : kind,
    subject: oneLine(mask(subject), 300),
    paths: kind === 'edit' ? paths : undefined,
    // Masked before it is cut, since half a secret would not be known.
    text: clipMiddle(mask(lines.filter(Boolean).join('\n')), LONGEST_TEXT),
    failed,
    facts:
      exitCode === undefined
        ? undefined
        : { ran: { command: subject, ending: 'exited', exitCode } },
  };
}

/** Whether a chat is known only from its transcript, which does not show what each call changed. */
export function hasChatWithoutSnapshots(ledger: Ledger): boolean {
  const results = chatResults(ledger);
  return results.length > 0
    ? results.some(({ live }) => !live)
    : Boolean(ledger.last('chat-joined'));
}

/** Whether the file changed during a chat, in a way that no snapshot ties to a call. */
export function changedInChat(ledger: Ledger, path: string): boolean {
  if (!hasChatWithoutSnapshots(ledger))
    return chatResults(ledger).some(({ facts }) => facts?.doubtful?.includes(path));
  const reviewed = ledger.last('review-started')?.change.files ?? [];
  return (
    reviewed.some((file) => file.path === path) ||
    chatResults(ledger).some(({ paths }) => paths?.includes(path))
  );
}

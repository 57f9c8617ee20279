// Records every chat in a folder as a take-over does, and looks for each typed message in the
// ledger or in the list of what was left out. The messages are counted here, by rules that share no
// code with the product's reader, and from the agent's own prompt history where the folder has one.
//   npm run eval -- chats FOLDER
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Ledger } from '../../src/ledger/ledger';
import { UserError } from '../../src/support/errors';
import { parseJson, valueAt } from '../../src/support/json';
import { mask } from '../../src/support/secrets';
import { oneLine } from '../../src/support/text';
import { recordChat } from '../../src/task/integrations/chat-record';
import { readTranscript } from '../../src/transcripts/read';
import { printTable, sum, type Cells } from './figures';
import { Refusal, tempFolder } from './support';

const FEWEST_CHATS = 100;

interface Tally {
  agent: string;
  kept: number;
  reported: number;
  lost: string[];
  /** Recorded as the user's own words, though the count does not have them. */
  notTyped: string[];
  plans: number;
  unknown: number;
  /** Typed messages that the prompt history has. */
  inHistory: number;
}

export async function evaluate([folder]: string[]): Promise<boolean> {
  if (!folder || !existsSync(folder)) throw new Refusal('Name a folder of .jsonl chats.');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));
  const histories = files.filter((file) => basename(file) === 'history.jsonl');
  const history = histories.flatMap(recordsIn);

  const tallies: Tally[] = [];
  for (const file of files.filter((each) => !histories.includes(each))) {
    try {
      const tally = await tallyChat(file, history);
      for (const text of tally.lost) console.log(`Lost in ${file}: ${oneLine(text, 200)}`);
      for (const text of tally.notTyped) console.log(`Not typed in ${file}: ${oneLine(text, 200)}`);
      tallies.push(tally);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      console.log(`Refused ${basename(file)}: ${error.message}`);
    }
  }
  printTallies(tallies);
  const isWhole = tallies.every(({ lost, notTyped }) => lost.length + notTyped.length === 0);
  return isWhole && tallies.length >= FEWEST_CHATS;
}

function printTallies(tallies: readonly Tally[]): void {
  const agents = [...new Set(tallies.map(({ agent }) => agent))];
  const row = (name: string, count: (tally: Tally) => number): Cells => [
    name,
    ...agents.map((agent) => sum(tallies.filter((each) => each.agent === agent).map(count))),
  ];
  printTable([
    ['', ...agents],
    row('Chats', () => 1),
    row('Typed messages', ({ kept, reported, lost }) => kept + reported + lost.length),
    row('Of those, in a prompt history', ({ inHistory }) => inHistory),
    row('Kept', ({ kept }) => kept),
    row('Reported as left out', ({ reported }) => reported),
    row('Lost', ({ lost }) => lost.length),
    row("Kept as the user's words, but not typed", ({ notTyped }) => notTyped.length),
    row('Plans adopted', ({ plans }) => plans),
    row('Records reported as unknown', ({ unknown }) => unknown),
  ]);
}

async function tallyChat(file: string, history: readonly unknown[]): Promise<Tally> {
  const chat = await readTranscript(file);
  const ledger = new Ledger(tempFolder());
  const release = await ledger.tryLock();
  // The tool calls are most of a chat, and would only take time.
  recordChat(ledger, { ...chat, entries: chat.entries.filter(({ type }) => type === 'said') });
  release?.();
  const said = ledger.all('user-said');
  const own = said.filter(({ adopted }) => !adopted).map(({ text }) => oneLine(text));
  const left = chat.leftOut.map(({ text }) => oneLine(mask(text)));

  const records = recordsIn(file);
  const session = valueAt(records[0], 'payload', 'id') ?? valueAt(records[0], 'id');
  const prompts = history
    .filter((entry) => session !== undefined && valueAt(entry, 'session_id') === session)
    .flatMap((entry) => textsIn(valueAt(entry, 'text')));
  // Each source may hold a copy of the same message, so a text counts as often as in any one of them.
  const typed = [prompts, ...SOURCES.map((source) => records.flatMap(source))]
    .map((texts) => texts.map((text) => oneLine(mask(text))).filter(Boolean))
    .reduce((all, texts) => [...all, ...without(texts, all)]);

  const notKept = without(typed, own);
  const lost = without(notKept, left);
  return {
    agent: chat.agent,
    kept: typed.length - notKept.length,
    reported: notKept.length - lost.length,
    lost,
    notTyped: without(own, typed),
    plans: said.length - own.length,
    unknown: chat.leftOut.filter(({ reason }) => reason === 'unknown').length,
    inHistory: prompts.length,
  };
}

/** Each of `others` cancels one equal text, so a message that was typed twice must be there twice. */
function without(texts: readonly string[], others: readonly string[]): string[] {
  const rest = [...texts];
  for (const other of others) if (rest.includes(other)) rest.splice(rest.indexOf(other), 1);
  return rest;
}

/** The places where an agent files typed text. */
const SOURCES: ((record: unknown) => string[])[] = [
  (record) =>
    valueAt(record, 'operation') === 'enqueue' ? asTyped(valueAt(record, 'content')) : [],
  (record) => {
    if (['isSidechain', 'isMeta', 'isCompactSummary'].some((flag) => valueAt(record, flag)))
      return [];
    if (valueAt(record, 'subtype') === 'local_command') return asTyped(valueAt(record, 'content'));
    if (valueAt(record, 'type') !== 'user') return asTyped(valueAt(record, 'attachment', 'prompt'));
    const content = valueAt(record, 'message', 'content');
    const reasons = listOf(content)
      .filter((block) => valueAt(block, 'is_error'))
      .flatMap((block) => textsIn(valueAt(block, 'content')))
      .flatMap((text) => text.split('the user said:').slice(1));
    const answers = [
      ...listOf(Object.values(valueAt(record, 'toolUseResult', 'answers') ?? {})),
      ...reasons.flatMap((reason) => reason.match(/(?<=^ +Answer: ).+/gm) ?? []),
    ];
    return [content, ...reasons, ...answers].flatMap(asTyped);
  },
  (record) => {
    const item = valueAt(record, 'payload') ?? record;
    return valueAt(item, 'role') === 'user' ? asTyped(valueAt(item, 'content')) : [];
  },
];

/** How the texts begin that a client writes in the user's name. */
const WRITTEN_BY_CLIENT = [
  '[Request interrupted by user',
  '# AGENTS.md instructions',
  'Implement the following plan:',
  'Stop hook feedback:',
  'The user wants to clarify these questions.',
  '<task-notification>',
];

/** A message as it was at the keyboard. A block that is one tag from end to end is the client's. */
function asTyped(content: unknown): string[] {
  const blocks = textsIn(content).flatMap((block) => {
    const text = block.trim();
    const inside = (tag: string): string => text.split(new RegExp(`</?${tag}>`))[1] ?? '';
    if (text.startsWith('<command-')) return `${inside('command-name')} ${inside('command-args')}`;
    if (text.startsWith('<bash-input>')) return inside('bash-input');
    const isClients = WRITTEN_BY_CLIENT.some((start) => text.startsWith(start));
    return isClients || /^<[\w-]+[ >].*<\/[\w-]+>$/s.test(text) ? [] : text;
  });
  return [blocks.join('\n')];
}

function textsIn(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return listOf(content).flatMap((block) => textsIn(valueAt(block, 'text')));
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function recordsIn(file: string): unknown[] {
  return readFileSync(file, 'utf8').split('\n').map(parseJson);
}

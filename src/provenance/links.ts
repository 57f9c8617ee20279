// Which requirement each read and edit served.
import { entryId, type EventOf } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { termsOf } from '../support/terms';
import { oneLine } from '../support/text';
import { tab, type TabItem } from '../tab/tab';

export interface Link {
  event: EventOf<'tool-returned'>;
  /** The executor's closure or the reviewer's quote names it. Otherwise it is inferred. */
  cited: boolean;
}

export interface Links {
  reads: Link[];
  edits: Link[];
}

/** Links by requirement id. Edits that serve none are under `undefined`. */
export function linkRequirements(ledger: Ledger): Map<string | undefined, Links> {
  const { items } = ledger.derive(tab);
  const answers = ledger.last('verdict-given')?.evidence.answers ?? [];
  const links = new Map<string | undefined, Links>();
  const link = (id: string | undefined, side: keyof Links, entry: Link): void => {
    const group = links.get(id) ?? { reads: [], edits: [] };
    links.set(id, group);
    // The same lines read again are the same evidence.
    const repeats = ({ event }: Link): boolean =>
      event === entry.event || (side === 'reads' && event.text === entry.event.text);
    if (!group[side].some(repeats)) group[side].push(entry);
  };

  const asked: TabItem[] = [];
  const callText = new Map<string, string>();
  let readsSinceEdit: Link['event'][] = [];

  for (const event of ledger.events) {
    if (event.type === 'user-said') asked.push(...event.requirements);
    if (event.type === 'model-replied') {
      for (const call of event.reply.calls) callText.set(call.id, call.arguments);
    }
    if (event.type !== 'tool-returned') continue;

    const citing = [...items.values()].filter(
      ({ closure }) => closure?.type === 'done' && closure.cite === entryId(event),
    );
    if (event.facts?.read) {
      readsSinceEdit.push(event);
      for (const { id } of citing) link(id, 'reads', { event, cited: true });
    }
    const paths = event.facts?.changed?.files.map(({ path }) => path);
    if (!paths) continue;

    const { before, after } = textsOf(callText.get(event.call));
    const inFile = answers.filter(({ path }) => path !== undefined && paths.includes(path));
    const quoting = inFile.filter(({ quote = '' }) => oneLine(after).includes(oneLine(quote)));
    const cited = new Set([...citing, ...quoting].map(({ id }) => id));
    const alike = likeliest(asked, `${paths.join(' ')} ${after}`, before);
    const inferred = alike.length > 0 ? alike : inFile.map(({ id }) => id);
    const served = new Set<string | undefined>([...cited, ...inferred]);
    for (const id of served.size > 0 ? served : [undefined]) {
      link(id, 'edits', { event, cited: id !== undefined && cited.has(id) });
      // What was read on the way to an edit is taken to have informed it.
      for (const read of readsSinceEdit) link(id, 'reads', { event: read, cited: false });
    }
    readsSinceEdit = [];
  }
  return links;
}

/** What a call replaced, and what it put there. For a command, that is the command. */
function textsOf(callArguments = '{}'): { before: string; after: string } {
  const args = JSON.parse(callArguments) as Record<string, string | undefined>;
  return { before: args.old ?? '', after: args.new ?? args.content ?? args.command ?? '' };
}

/** The requirements that share the most terms with what an edit brought in. */
function likeliest(asked: readonly TabItem[], after: string, before: string): string[] {
  if (asked.length === 1) return asked.map(({ id }) => id);
  const terms = termsOf(after);
  for (const term of termsOf(before)) terms.delete(term);
  const scores = asked.map(
    ({ text }) => [...termsOf(text)].filter((term) => terms.has(term)).length,
  );
  const best = Math.max(1, ...scores);
  return asked.filter((_, index) => scores[index] === best).map(({ id }) => id);
}

// The feed's rows, a page at a time, since a row may have to read its event's text from disk.
import { clipMiddle, inert } from '../../support/text';
import { evidenceRef, stepOf, type LedgerEvent, type Task } from '../../task';
import type { Excerpt, Page, Row } from '../../webview/protocol';
import { iconOf } from '../provenance/icons';

const PAGE_EVENTS = 150;
const EXCERPT_CHARACTERS = 6000;
const MOST_DIFF_LINES = 2000;

/** The page that ends just before entry `seq`, or else the last one. */
export function pageBefore(events: readonly LedgerEvent[], seq = events.length + 1): Page {
  const rows: Row[] = [];
  let start = seq - 1;
  // Some events have no row. An empty page would leave the view no row to ask for more from.
  while (start > 0 && rows.length === 0) {
    const end = start;
    start = Math.max(0, end - PAGE_EVENTS);
    rows.push(...events.slice(start, end).flatMap((event) => rowOf(event, events)));
  }
  // The first event only creates the task.
  return { rows, more: start > 1 };
}

/** The rows since the first `seen` events. `undefined` when they would be more than a page. */
export function rowsAfter(events: readonly LedgerEvent[], seen: number): Row[] | undefined {
  return events.length - seen > PAGE_EVENTS
    ? undefined
    : events.slice(seen).flatMap((event) => rowOf(event, events));
}

function rowOf(event: LedgerEvent, events: readonly LedgerEvent[]): Row | [] {
  // Any other pause repeats words that have their row already.
  if (event.type === 'executor-paused' && event.inFinish)
    return { seq: event.seq, kind: 'model', text: event.inFinish };
  const step = stepOf(event, events);
  // The Provenance tree has every step, by time.
  if (!step || step.routine) return [];
  const { seq } = event;
  const { kind, label, detail, tone } = step;
  if (kind === 'words') return { seq, kind: 'user', text: label, caption: detail };
  if (kind === 'message') return { seq, kind: 'model', text: label };
  if (event.type === 'tool-returned' && event.claim?.type === 'finished') {
    const text = [event.claim.summary, step.question].filter(Boolean).join('\n\n');
    return { seq, kind: 'model', text, caption: label };
  }
  const begins = kind === 'flush' || kind === 'review' || event.type === 'fork-started';
  const shape = begins ? 'boundary' : 'step';
  // A context's detail is its model, which the tree and the review page already name.
  const shown = kind === 'context' ? undefined : detail;
  return { seq, kind: shape, icon: iconOf(step), title: label, detail: shown, tone };
}

export async function excerptOf(task: Task, seq: number): Promise<Excerpt> {
  const exhibit = task.evidence(evidenceRef(seq));
  if (exhibit.kind === 'document') return excerpt(exhibit.text, false);
  const { change } = exhibit;
  const event = task.events[seq - 1];
  // The editor has the diff of a command that changed files, so the feed has its output.
  if (event?.type === 'tool-returned' && event.facts?.ran)
    return excerpt(`$ ${event.facts.ran.command}\n\n${event.text}`, false);
  const lines = change.files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  if (lines > MOST_DIFF_LINES)
    return excerpt(change.files.map(({ path, status }) => `${status} ${path}`).join('\n'), false);
  const patch = await task.patch(change);
  // The row already names a single file.
  const hunks = change.files.length === 1 ? patch.indexOf('\n@@') + 1 : 0;
  return excerpt(patch.slice(hunks), true);
}

function excerpt(text: string, diff: boolean): Excerpt {
  return { text: inert(clipMiddle(text.trimEnd(), EXCERPT_CHARACTERS)), diff };
}

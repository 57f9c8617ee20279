// What ties a task's reads, edits and requirements together, gathered as its events come in.
// The order of events counts only so far as a cause precedes its effect.
import { entryNumber, type EventOf, type Footprint } from '../../ledger/events';
import type { Fold } from '../../ledger/ledger';
import { withoutLineNumbers } from '../../support/excerpt';
import { declaredNames } from '../../syntax/names';
import { outputOf, readsOf } from '../../tab/reads';
import { closuresIn } from '../../tab/tab';
import { editsQuoted } from './quotes';
import { matchWording, wordingOf, type Match, type Wording } from './wording';

export type Result = EventOf<'tool-returned'>;

export interface Edit {
  event: Result;
  /** The reply that asked for it. */
  reply?: EventOf<'model-replied'>;
  /** The reads that showed the lines it changes, or declared a name that it uses. */
  reads: Set<Result>;
  /** The requirements whose wording it matches. */
  match: Match;
  /** The edits whose lines it rewrites or whose names it uses, and those that do so to it. */
  related: Set<Edit>;
}

/** Lines that a read showed or an edit wrote, as the file numbers them now. */
interface Lines {
  event: Result;
  from: number;
  to: number;
}

export interface FileRecord {
  /** The numbers of the entries that read or changed it, in order. */
  entries: number[];
  edits: Edit[];
  shown: Lines[];
  written: Lines[];
}

export interface LinkRecord {
  wordings: Map<string, Wording>;
  /** By entry number, the requirements that the executor or a reviewer named it for. */
  cited: Map<number, Set<string>>;
  byFile: Map<string, FileRecord>;
  edits: Map<number, Edit>;
  /** The edits that no citation and no firm match ties to a requirement. */
  loose: Set<Edit>;
  unusedReads: Set<Result>;
  /** By name and then by file, the latest read that showed its declaration. */
  declaringReads: Map<string, Map<string, Result>>;
  /** Reads whose text, which is on disk, has not been searched for declarations yet. */
  unsearched: Result[];
  /** By name, the latest edits that declare it and that use it. */
  declaringEdits: Map<string, Edit[]>;
  usingEdits: Map<string, Edit[]>;
  /** The contexts of reviewers and the like, whose reads inform no edit. */
  otherContexts: Set<string>;
  reply?: Edit['reply'];
  review?: EventOf<'review-started'>;
}

/** Each list of candidates keeps only its latest, so that a step costs the same in any task. */
const KEPT = 50;

export const linkRecord: Fold<LinkRecord> = {
  start: () => ({
    wordings: new Map(),
    cited: new Map(),
    byFile: new Map(),
    edits: new Map(),
    loose: new Set(),
    unusedReads: new Set(),
    declaringReads: new Map(),
    unsearched: [],
    declaringEdits: new Map(),
    usingEdits: new Map(),
    otherContexts: new Set(),
  }),
  step(state, event) {
    switch (event.type) {
      case 'user-said':
        state.wordings.delete(event.withdraws ?? '');
        for (const { id, text, kind } of event.requirements)
          if (kind !== 'steering') state.wordings.set(id, wordingOf(text));
        break;
      case 'context-opened':
        if (event.role !== 'executor') state.otherContexts.add(event.context);
        break;
      case 'model-replied':
        if (event.role === 'executor') state.reply = event;
        break;
      case 'review-started':
        state.review = event;
        break;
      case 'verdict-given':
        for (const answer of event.evidence.answers)
          for (const seq of editsQuoted(state, answer)) cite(state, answer.id, seq);
        break;
      case 'tool-returned':
        if (state.otherContexts.has(event.context)) break;
        addReads(state, event);
        if (event.facts?.changed) addEdit(state, event);
        if (event.facts?.changed ?? event.facts?.aside?.ignored)
          for (const id of event.serves ?? []) cite(state, id, event.seq);
        for (const closure of closuresIn(event.claim)) {
          const seq = entryNumber(closure.cite);
          if (seq) cite(state, closure.id, seq);
        }
        break;
      default:
    }
  },
};

export function pathsOf({ event }: Edit): string[] {
  return event.facts?.changed?.files.map(({ path }) => path) ?? [];
}

function cite({ cited, edits, loose }: LinkRecord, id: string, seq: number): void {
  cited.set(seq, (cited.get(seq) ?? new Set<string>()).add(id));
  const edit = edits.get(seq);
  if (edit) loose.delete(edit);
}

function addReads(state: LinkRecord, event: Result): void {
  const reads = readsOf(event);
  for (const { path, from, to } of reads) {
    const file = fileOf(state, path);
    file.entries.push(event.seq);
    // Lines that were read for one edit and are now read again owe the next edit to the new read.
    const isReplaced = (old: Lines): boolean =>
      from <= old.from && old.to <= to && !state.unusedReads.has(old.event);
    state.unusedReads.add(event);
    file.shown = [...file.shown.filter((old) => !isReplaced(old)), { event, from, to }].slice(
      -KEPT,
    );
  }
  // In the output of a command that printed several files, it is not known whose a name is.
  if (reads.length === 1) state.unsearched.push(event);
}

function addEdit(state: LinkRecord, event: Result): void {
  const { files = [], footprints = [] } = event.facts?.changed ?? {};
  const match = matchWording(state.wordings, event);
  const edit: Edit = { event, reply: state.reply, reads: new Set(), match, related: new Set() };
  state.edits.set(event.seq, edit);
  if (!match.isFirm) state.loose.add(edit);

  for (const { path, from } of files) {
    const file = fileOf(state, path);
    if (file.entries.at(-1) !== event.seq) file.entries.push(event.seq);
    file.edits.push(edit);
    if (from) file.shown = fileOf(state, from).shown;
    const footprint = footprints.find((each) => each.path === path);
    // An earlier release recorded only the file.
    if (!footprint) for (const shown of file.shown) edit.reads.add(shown.event);
    else {
      linkByLines(state, edit, file, footprint);
      linkByNames(state, edit, footprint);
    }
  }
  edit.reads.delete(event);
  for (const read of edit.reads) state.unusedReads.delete(read);
}

function linkByLines(state: LinkRecord, edit: Edit, file: FileRecord, { spans }: Footprint): void {
  // An insertion replaces no line, so it reaches to the lines on either side of it.
  const isTouched = ({ from, to }: Lines, reach: number): boolean =>
    spans.some(({ line, removed }) =>
      removed > 0 ? line <= to && from < line + removed : from < line + reach && line <= to + reach,
    );
  for (const shown of file.shown) if (isTouched(shown, 1)) edit.reads.add(shown.event);
  for (const written of file.written)
    if (isTouched(written, 0)) relate(edit, state.edits.get(written.event.seq));

  const growthAbove = (at: number): number =>
    spans.reduce(
      (sum, { line, removed, added }) => sum + (line + removed <= at ? added - removed : 0),
      0,
    );
  const moved = ({ event, from, to }: Lines): Lines => ({
    event,
    from: from + growthAbove(from),
    to: to + growthAbove(to),
  });
  let growth = 0;
  const own = spans.flatMap(({ line, removed, added }) => {
    const from = line + growth;
    growth += added - removed;
    return added > 0 ? { event: edit.event, from, to: from + added - 1 } : [];
  });
  file.shown = file.shown.map(moved);
  file.written = [...file.written.map(moved), ...own].slice(-KEPT);
}

function linkByNames(state: LinkRecord, edit: Edit, { path, declares, uses }: Footprint): void {
  const { declaringReads, declaringEdits, usingEdits } = state;
  for (const read of state.unsearched.splice(0)) {
    for (const name of declaredNames(withoutLineNumbers(outputOf(read)))) {
      const byFile = declaringReads.get(name) ?? new Map<string, Result>();
      declaringReads.set(name, byFile.set(readsOf(read)[0]?.path ?? '', read));
    }
  }
  const remember = (byName: Map<string, Edit[]>, name: string): unknown =>
    byName.set(name, [...(byName.get(name) ?? []), edit].slice(-KEPT));

  for (const name of uses) {
    const byFile = declaringReads.get(name);
    // A name that several other files declare could be any of them.
    const read = byFile?.get(path) ?? (byFile?.size === 1 ? [...byFile.values()][0] : undefined);
    if (read) edit.reads.add(read);
    for (const other of declaringEdits.get(name) ?? []) relate(edit, other);
    remember(usingEdits, name);
  }
  for (const name of declares) {
    for (const other of usingEdits.get(name) ?? []) relate(edit, other);
    remember(declaringEdits, name);
  }
}

function relate(edit: Edit, other: Edit | undefined): void {
  if (!other || other === edit) return;
  edit.related.add(other);
  other.related.add(edit);
}

function fileOf({ byFile }: LinkRecord, path: string): FileRecord {
  const file = byFile.get(path) ?? { entries: [], edits: [], shown: [], written: [] };
  byFile.set(path, file);
  return file;
}

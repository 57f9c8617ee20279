// How a tool's result reads in one line.
import { stripVTControlCharacters } from 'node:util';
import type { EventOf, LedgerEvent, Note } from '../../ledger/events';
import { listSome, oneLine, plural } from '../../support/text';
import type { Line } from '.';
import { describeFiles, lineCounts, nameRequirement } from './phrases';

/** What a call did, by its tool. Any other tool is another agent's, whose subject is a title. */
const VERBS = new Map([
  ['read', 'Read'],
  ['open', 'Read'],
  ['list', 'List'],
  ['search', 'Search for'],
  ['grep', 'Search for'],
  ['references', 'Find the uses of'],
  ['definition', 'Find the definition of'],
  ['edit', 'Edit'],
  ['write', 'Write'],
  ['rename', 'Rename'],
  ['move', 'Move'],
  ['run', 'Run'],
  ['compare', 'Compare old and new code with'],
  ['probe', 'Test the finding with'],
  ['propose', 'Try the test'],
]);

/** Calls that only keep the record, or hand in a result that another step shows. */
const BOOKKEEPING = new Map([
  ['tab', 'Update the checklist'],
  ['note', 'Take a note'],
  ['finish', 'Finish'],
  ['triage', 'Sort the search results'],
  ['rule', 'Rule on the finding'],
  ['report', 'Hand in the review'],
  ['conclude', 'Hand in the comparison'],
  ['record', 'Hand in the notes'],
]);

const NOTE_KINDS: Record<Note['kind'], string> = {
  constraint: 'noted as a constraint',
  decision: 'noted as a decision',
  fact: 'noted as a fact',
  'dead-end': 'noted as a dead end',
};

const RULINGS = new Map([
  ['stands', 'The finding stands'],
  ['refuted', 'The finding is disputed'],
]);

const ENDINGS = { 'timed-out': 'timed out', aborted: 'stopped', denied: 'denied, so not run' };

export function toolLine(
  event: EventOf<'tool-returned'>,
  events: readonly LedgerEvent[],
): Line | undefined {
  const { tool, subject, facts = {}, claim } = event;
  const { read, printed = [], found, rejected = [], ran, changed } = facts;
  if (ran) {
    const ending =
      ran.ending === 'exited' ? `exit ${ran.exitCode ?? 'unknown'}` : ENDINGS[ran.ending];
    const shown = printed.map(({ path, from, to }) => `${oneLine(path)} ${from}–${to}`);
    const detail = [
      (!ran.job || ran.exitCode !== null) && ending,
      ran.job && `left running as job ${ran.job}`,
      changed && describeFiles(changed.files),
      shown[0] && `read ${listSome(shown, 2)}`,
    ]
      .filter(Boolean)
      .join(', ');
    return { kind: 'command', label: subject, detail, tone: event.failed ? 'bad' : undefined };
  }
  const verb = VERBS.get(tool);
  const chore = BOOKKEEPING.get(tool);
  const action = chore ?? oneLine(verb ? `${verb} ${subject}` : subject || 'Use a tool');
  const result = oneLine(stripVTControlCharacters(event.text), 120);
  if (event.failed) {
    // A call with no subject was refused unread, and the model puts that right by itself.
    const routine = chore !== undefined || !subject;
    return { kind: 'notice', label: `Failed: ${action}`, detail: result, tone: 'warning', routine };
  }
  if (changed)
    return {
      kind: 'edit',
      label: `${tool === 'rename' || tool === 'move' ? verb : 'Edit'} ${subject}`,
      detail: changed.files.length > 1 ? describeFiles(changed.files) : lineCounts(changed.files),
    };
  if (facts.aside?.ignored)
    return { kind: 'edit', label: `Edit ${subject}`, detail: 'ignored by git', tone: 'warning' };
  if (read)
    return { kind: 'read', label: `Read ${subject}`, detail: `lines ${read.from}–${read.to}` };
  if (found) {
    const label = `${verb ?? 'Search for'} ${subject}`;
    const hidden = rejected.flatMap(({ paths }) => paths).length;
    const detail = plural(found.length, 'file') + (hidden > 0 ? `, ${hidden} set aside` : '');
    return { kind: 'search', label, detail };
  }
  if (claim?.type === 'note')
    return { kind: 'note', label: subject, detail: NOTE_KINDS[claim.note.kind] };
  if (claim?.type === 'almost-finished')
    return { kind: 'note', label: 'Final check', routine: true };
  if (claim?.type === 'added')
    return { kind: 'note', label: oneLine(claim.text), detail: 'added to its to-do list' };
  if (claim?.type === 'unavailable')
    return {
      kind: 'note',
      label: `Cannot do ${nameRequirement(claim.id, events)}`,
      detail: oneLine(claim.text, 200),
      tone: 'warning',
    };
  if (claim?.type === 'done')
    return { kind: 'note', label: `Ticks off ${nameRequirement(claim.id, events)}`, routine: true };
  if (claim?.type === 'finished') {
    const { question } = claim;
    if (question)
      return { kind: 'finish', label: 'Asks you', detail: oneLine(question, 200), question };
    const label = claim.status === 'done' ? 'Says it is done' : 'Gave up';
    return { kind: 'finish', label, detail: oneLine(claim.summary, 200) };
  }
  if (tool === 'probe' || tool === 'propose')
    return { kind: 'tests', label: action, detail: result };
  if (tool === 'compare') {
    const detail = oneLine(event.text.split('\n', 1)[0] ?? '', 120);
    return { kind: 'tests', label: `Ran ${subject} on the old and the new code`, detail };
  }
  if (tool === 'rule')
    return {
      kind: 'finish',
      label: RULINGS.get(subject) ?? 'The finding could not be settled',
      detail: oneLine(event.text, 200),
    };
  if (tool === 'triage')
    return { kind: 'search', label: action, detail: event.text, routine: true };
  if (tool === 'report' || tool === 'record' || tool === 'conclude') return undefined;
  // What is left with a verb is a reviewer's look at the code.
  return {
    kind: 'note',
    label: action,
    routine: chore !== undefined || tool === 'open' || tool === 'grep',
  };
}

// The decision log: the state of a task, without the conversation that led to it.
import {
  entryId,
  entryNumber,
  type ChangedFile,
  type EventOf,
  type LedgerEvent,
  type Note,
} from '../ledger/events';
import { describeAdoption, describeBranch, nameOf } from '../ledger/fork';
import type { Ledger } from '../ledger/ledger';
import {
  describeCounts,
  describeFinding,
  describeRun,
  endsRun,
  verdictHeadline,
  wasReviewed,
  type Evidence,
} from '../ledger/review';
import { formatWords } from '../ledger/words';
import { isForExecutor } from '../review/gate';
import { listSome, oneLine } from '../support/text';
import { faultInCite } from '../tab/citations';
import { describeClosure, standingNotes, tab } from '../tab/tab';
import { errorOf } from '../trajectory';
import { UNVERIFIED, userEdits, type Edits } from './edits';
import { logTitle } from './log-file';

const NOTE_SECTIONS: Record<Note['kind'], string> = {
  constraint: 'Constraints',
  decision: 'Decisions',
  fact: 'Facts',
  'dead-end': 'Dead ends',
};

/** The most lines in a section, so that the log stays short. Constraints are never left out. */
const MOST_LINES = 15;
const MOST_FILES = 40;
const MOST_COMMANDS = 5;
const MOST_STEPS_A_FILE = 4;

interface LogInput {
  task: string;
  ledger: Ledger;
  /** From the base to the working files. */
  files: readonly ChangedFile[];
  /** What the executor recorded in its last call, which is not yet in the ledger. */
  lastNotes: readonly Note[];
}

export function renderLog({ task, ledger, files, lastNotes }: LogInput): string {
  const { words, notes: earlier } = ledger.derive(tab);
  const edits = userEdits(ledger);
  const all = standingNotes([...earlier, ...lastNotes]);
  const struck = new Set(all.filter((note) => edits.isStruck(`- ${lineOf(note)}`)).map(keyOf));
  const notes = all.filter((note) => !struck.has(keyOf(note)));
  const holds = ({ cite }: Note): boolean => !faultInCite(ledger, cite);
  const verified = distinct(notes.filter(holds));
  const unverified = distinct(notes.filter((note) => !holds(note))).map(lineOf);
  const findings = lastReview(ledger)?.findings.filter(isForExecutor) ?? [];

  const sections = [
    `# Decision log: ${oneLine(logTitle(ledger), 80)}`,
    `Task ${task}`,
    words.length > 0 && `## The user's words\n\n${formatWords(words)}`,
    section('Requirements', requirementStates(ledger), Infinity),
    ...Object.entries(NOTE_SECTIONS).map(([kind, title]) => {
      const lines = verified.filter((note) => note.kind === kind).map(lineOf);
      return section(title, lines, kind === 'constraint' ? Infinity : MOST_LINES);
    }),
    edits.added.length > 0 && `## Added by the user\n\n${addedText(edits)}`,
    section('Attempts', attempts(ledger, edits)),
    section('Files changed', fileLines(ledger, files), MOST_FILES),
    section('Last test run', withLaterChanges(ledger, lastTestRun(ledger))),
    section(
      'Open findings',
      findings.map((finding) => oneLine(describeFinding(finding), 300)),
    ),
    section(UNVERIFIED, unverified),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

/** Two tables, or a table and a line, would run together without a blank line. */
function addedText({ added }: Edits): string {
  return added.join(added.some((piece) => piece.includes('\n')) ? '\n\n' : '\n');
}

/** Empty where there are no lines. */
function section(title: string, lines: readonly string[], most = MOST_LINES): string {
  if (lines.length === 0) return '';
  const left = lines.length - most;
  const kept = left > 0 ? [`(${left} more are in the task's record)`, ...lines.slice(left)] : lines;
  return `## ${title}\n\n${kept.map((line) => `- ${line}`).join('\n')}`;
}

function lastReview(ledger: Ledger): Evidence | undefined {
  const review = ledger.all('verdict-given').findLast(wasReviewed);
  return review && !isTakenBack(ledger, review) ? review.evidence : undefined;
}

/** Whether the files that an event measured have since been undone or rolled back, and not redone. */
function isTakenBack(ledger: Ledger, { seq }: LedgerEvent): boolean {
  const stands = (event: LedgerEvent): boolean =>
    !ledger
      .all('redone')
      .some(({ undo, conflicts }) => undo === entryId(event) && conflicts.length === 0);
  const undone = ledger.all('undone').findLast(stands);
  const rolled = ledger.all('rolled-back').findLast(stands);
  const isRolledBack = rolled && rolled.seq > seq && entryNumber(rolled.to) < seq;
  return isRolledBack || (undone?.seq ?? 0) > seq;
}

/** A note that is made again adds nothing, whatever it cites. */
function distinct(notes: readonly Note[]): Note[] {
  return [...new Map(notes.map((note) => [keyOf(note), note])).values()];
}

function keyOf({ kind, text }: Note): string {
  return `${kind} ${oneLine(text).toLowerCase().replace(/\.$/, '')}`;
}

function lineOf({ kind, text, cite }: Note): string {
  return `${oneLine(text, kind === 'constraint' ? 1000 : 300)} [${oneLine(cite, 20)}]`;
}

/** Each with the latest steps that changed it, so that the next context can cite them. */
function fileLines(ledger: Ledger, files: readonly ChangedFile[]): string[] {
  const steps = new Map<string, string[]>();
  for (const event of ledger.all('tool-returned')) {
    if (!event.facts?.changed || isTakenBack(ledger, event)) continue;
    for (const { path } of event.facts.changed.files)
      steps.set(path, [...(steps.get(path) ?? []), entryId(event)].slice(-MOST_STEPS_A_FILE));
  }
  return files.map(({ path, from, status, added, removed }) => {
    const line = oneLine(`${path}: ${status}${from ? ` from ${from}` : ''}, +${added} -${removed}`);
    const entries = steps.get(path);
    return entries ? `${line} [${entries.join(', ')}]` : line;
  });
}

function requirementStates(ledger: Ledger): string[] {
  const answers = lastReview(ledger)?.answers ?? [];
  const asked = [...ledger.derive(tab).items.values()].filter(({ added }) => !added);
  return asked.map((item) => {
    const answer = item.withdrawn ? undefined : answers.find(({ id }) => id === item.id);
    const why = answer?.status === 'unmet' && answer.why ? `: ${oneLine(answer.why, 300)}` : '';
    return `${item.id}: ${answer ? `${answer.status} at the last review${why}` : describeClosure(item)}`;
  });
}

/** Reviews, loops, branches and roll-backs, then the latest distinct commands, with what was measured. */
function attempts(ledger: Ledger, { isStruck }: Edits): string[] {
  /** The latest line of each subject, the most recent last. */
  const latest = (
    lineFor: (event: LedgerEvent) => [subject: string, line: string] | undefined,
  ): string[] => {
    const lines = new Map<string, string>();
    for (const event of ledger.events) {
      const [subject, line] = lineFor(event) ?? [];
      if (subject === undefined) continue;
      lines.delete(subject);
      lines.set(subject, `${line} [${entryId(event)}]`);
    }
    return [...lines.values()].filter((line) => !isStruck(`- ${line}`));
  };
  const outcomes = latest((event) => {
    const line = oneLine(attemptLine(event) ?? '', 500);
    return line ? [event.type === 'stuck' ? line : entryId(event), line] : undefined;
  });
  const commands = latest((event) => {
    if (event.type !== 'tool-returned' || !event.facts?.ran) return undefined;
    const { command, ending } = event.facts.ran;
    return [command, `${ending === 'denied' ? 'Asked to run' : 'Ran'} ${commandLine(event)}`];
  });
  return [...outcomes, ...commands.slice(-MOST_COMMANDS)];
}

function commandLine(result: EventOf<'tool-returned'>): string {
  const { command = '', ending, exitCode, job } = result.facts?.ran ?? {};
  const code = `\`${oneLine(command, 100)}\``;
  if (job && exitCode === null) return `${code}: started in the background`;
  if (ending === 'aborted') return `${code}: ${oneLine(result.text.split(/[.,]/, 1)[0] ?? '')}`;
  if (ending !== 'exited') return `${code}: ${ending}`;
  const error = errorOf(result);
  return `${code}: exit ${exitCode ?? 'unknown'}${error ? `, with “${error}”` : ''}`;
}

function attemptLine(event: LedgerEvent): string | undefined {
  switch (event.type) {
    case 'verdict-given': {
      // Why a run ended can hold the executor's own summary, which must not cross a flush.
      const why = event.reasons.find((reason) => !endsRun(reason))?.message ?? '';
      const tests = `Tests: ${describeCounts(event.evidence.tests)}.`;
      return wasReviewed(event) ? `${verdictHeadline(event.verdict)}. ${tests} ${why}` : undefined;
    }
    case 'stuck':
      return event.nudged ? undefined : `A loop: ${event.whyUnquoted}`;
    case 'branch-judged': {
      const { branch, change } = event;
      const attempted = branch.review !== undefined || change.files.length > 0;
      return attempted ? `${nameOf(branch.id)}: ${describeBranch(branch)}` : undefined;
    }
    case 'adopted':
      return describeAdoption(event);
    case 'rolled-back':
      return `The files were rolled back to ${event.to}`;
    default:
      return undefined;
  }
}

function withLaterChanges(ledger: Ledger, run: readonly string[]): readonly string[] {
  const later = [...ledger.derive(tab).editedSinceTests].map((path) => oneLine(path));
  if (run.length === 0 || later.length === 0) return run;
  return [...run, `That run came before the latest changes to ${listSome(later, 10)}.`];
}

/** The executor's own where that is the latest, since a stuck one has often had no review. */
function lastTestRun(ledger: Ledger): string[] {
  const { lastTests } = ledger.derive(tab);
  if (lastTests && isTakenBack(ledger, lastTests)) return [];
  if (lastTests?.type === 'tool-returned' && lastTests.facts?.ran)
    return [`${commandLine(lastTests)} [${entryId(lastTests)}]`];
  const tested = ledger.all('review-started').map(({ change }) => change.after);
  const event = ledger
    .all('tests-ran')
    .findLast(({ run }) => run.snapshot === tested.at(-1) && !run.retry);
  return event
    ? [`\`${oneLine(event.run.command)}\`: ${describeRun(event.run)} [${entryId(event)}]`]
    : [];
}

// What opens when a node of the tree is picked.
import { stripVTControlCharacters } from 'node:util';
import { branchFolder } from '../fork/branch';
import { missedRanges } from '../ledger/coverage';
import type { Change, EventOf, LedgerEvent } from '../ledger/events';
import { describeBranch, nameOf } from '../ledger/fork';
import { Ledger } from '../ledger/ledger';
import {
  describeCounts,
  describePlace,
  describeRun,
  remarksOn,
  verdictHeadline,
  type Answer,
  type Finding,
} from '../ledger/review';
import { attributed } from '../ledger/words';
import { ID_SEPARATOR } from '../review/runners/runner';
import { UserError } from '../support/errors';
import { withoutRuntimeFrames } from '../support/stack';
import { oneLine } from '../support/text';
import { tab } from '../tab/tab';
import { ANSWER_WORDS, answerOf, inReadingOrder } from './answer';
import { stepOf } from './steps';
import { reasonOf } from './trace';

export type EvidenceRef =
  | { kind: 'entry'; entry: string }
  /** A node that only groups others. */
  | { kind: 'none' }
  | { kind: 'requirement'; id: string }
  | { kind: 'finding'; id: string }
  /** A difference in behaviour, in the latest verdict. */
  | { kind: 'difference'; id: string }
  | { kind: 'branch'; id: string }
  /** The reviewer's answer on a requirement. */
  | { kind: 'answer'; id: string }
  /** A test, a test file or a package, as coverage names it. */
  | { kind: 'test'; id: string }
  /** All that the latest review's reviewers were sent. */
  | { kind: 'packet' };

interface PlaceInSnapshot {
  snapshot: string;
  path: string;
  line?: number;
  lastLine?: number;
  /** What to look for in the file, where no line is on record. */
  name?: string;
}

export type Exhibit =
  | {
      kind: 'document';
      title: string;
      /** Plain text. It holds users' and models' words, so never render it as markup. */
      text: string;
      /** `log` for a command and its output. */
      language?: 'log';
      /** The code that the document is about. */
      place?: PlaceInSnapshot;
      /** The place is the evidence, and the text only stands in where that cannot be opened. */
      isExcerpt?: boolean;
    }
  | { kind: 'diff'; title: string; change: Change; /** How it came about. */ text?: string };

export const PACKET = 'What the reviewer saw';

export function exhibitFor(ledger: Ledger, ref: EvidenceRef): Exhibit {
  const exhibit = find(ledger, ref);
  if (exhibit) return exhibit;
  if (ref.kind === 'packet') {
    throw new UserError(
      'no-packet',
      'No reviewer has seen this task. Review it with a model first.',
    );
  }
  throw new UserError(
    'no-evidence',
    `This task has no ${describeRef(ref)}. Pick an id from its provenance.`,
  );
}

function describeRef(ref: EvidenceRef): string {
  if (ref.kind === 'entry') return ref.entry;
  if (ref.kind === 'branch') return `branch ${ref.id}`;
  return 'id' in ref ? ref.id : 'such evidence';
}

function find(ledger: Ledger, ref: EvidenceRef): Exhibit | undefined {
  switch (ref.kind) {
    case 'entry': {
      const event = ledger.entry(ref.entry);
      return event && entryExhibit(ledger, event);
    }
    case 'none':
      return undefined;
    case 'branch':
      return branchExhibit(ledger, ref.id);
    case 'requirement':
      return requirementExhibit(ledger, ref.id);
    case 'finding':
      return findingExhibit(ledger, ref.id);
    case 'difference':
      return differenceExhibit(ledger, ref.id);
    case 'answer':
      return answerExhibit(ledger, ref.id);
    case 'test':
      return testExhibit(ledger, ref.id);
    case 'packet': {
      const opened = ledger.all('context-opened').filter(({ role }) => role === 'reviewer');
      const lastSeen = opened.at(-1)?.seq ?? 0;
      const round = ledger.all('review-started').findLast(({ seq }) => seq < lastSeen);
      const parts = opened.filter(({ seq }) => round && seq > round.seq);
      return parts.length > 0 ? document(PACKET, formatOpenings(parts)) : undefined;
    }
  }
}

function entryExhibit(ledger: Ledger, event: LedgerEvent): Exhibit {
  const isPacket = event.type === 'context-opened' && event.role === 'reviewer';
  const title = isPacket ? PACKET : oneLine(stepOf(event)?.label ?? event.type, 80);
  const change =
    event.type === 'tool-returned' ? event.facts?.changed : 'change' in event && event.change;
  if (change && change.files.length > 0) return { kind: 'diff', title, change };
  const { read, snapshot } = (event.type === 'tool-returned' && event.facts) || {};
  if (read && snapshot) {
    const place = { snapshot, path: read.path, line: read.from, lastLine: read.to };
    return { kind: 'document', title, text: entryText(ledger, event), place, isExcerpt: true };
  }
  const isOutput =
    event.type === 'tests-ran' || (event.type === 'tool-returned' && event.facts?.ran);
  const language = isOutput ? 'log' : undefined;
  return { kind: 'document', title, text: entryText(ledger, event), language };
}

function entryText(ledger: Ledger, event: LedgerEvent): string {
  switch (event.type) {
    case 'user-said':
      return event.text || (stepOf(event, ledger.events)?.label ?? '');
    case 'context-told':
      return event.text;
    case 'context-opened':
      return formatOpenings([event]);
    case 'model-replied':
      return event.reply.text;
    case 'tool-returned': {
      const { claim, facts: { ran, setAside } = {} } = event;
      if (ran)
        return `$ ${ran.command}\n\n${ran.output ? ledger.readBlob(ran.output) : event.text}`;
      if (setAside)
        return paragraphs(event.text, 'The hits that were set aside:', ledger.readBlob(setAside));
      if (claim?.type === 'note') {
        const { text, cite } = claim.note;
        return paragraphs(text, `It cites: ${describeCited(ledger, cite)}`);
      }
      return claim?.type === 'finished' ? paragraphs(claim.summary, claim.question) : event.text;
    }
    case 'tests-ran':
      return `$ ${event.run.command}\n${describeRun(event.run)}\n\n${ledger.readBlob(event.output)}`;
    case 'verdict-given':
      return formatVerdict(ledger, event);
    case 'found':
      return `${describePlace(event)}\n\n${event.message}`.trim();
    case 'flushed':
    case 'log-edited':
      return event.log;
    default: {
      const step = stepOf(event);
      return step ? paragraphs(step.label, step.detail) : JSON.stringify(event, undefined, 2);
    }
  }
}

function requirementExhibit(ledger: Ledger, id: string): Exhibit | undefined {
  const { words, items } = ledger.derive(tab);
  const item = items.get(id);
  if (!item) return undefined;
  const message = words.find(({ requirements }) => requirements.some((each) => each.id === id));
  const isPart = message !== undefined && message.text.trim() !== item.text;
  const source = isPart ? `──── The message that it comes from\n\n${message.text}` : undefined;
  return document('The requirement', paragraphs(attributed(item), source));
}

function describeCited(ledger: Ledger, id: string): string {
  const event = ledger.entry(id);
  return (event ? stepOf(event)?.label : ledger.derive(tab).items.get(id)?.text) ?? id;
}

function branchExhibit(trunk: Ledger, id: string): Exhibit | undefined {
  const judged = trunk.all('branch-judged').find(({ branch }) => branch.id === id);
  if (!judged) return undefined;
  const own = new Ledger(branchFolder(trunk, id));
  const steps = formatSteps(own.events.slice(own.last('work-started')?.seq));
  const text = paragraphs(`${nameOf(id)}: ${describeBranch(judged.branch)}`, steps);
  return { kind: 'diff', title: nameOf(id), change: judged.change, text };
}

function formatSteps(events: readonly LedgerEvent[]): string {
  return events
    .flatMap((event) => stepOf(event) ?? [])
    .map(({ entry, label, detail = '' }) => oneLine(`${entry} ${label} ${detail}`))
    .join('\n');
}

function answerExhibit(ledger: Ledger, id: string): Exhibit | undefined {
  const verdict = ledger.last('verdict-given');
  const answer = verdict?.evidence.answers.find((each) => each.id === id);
  if (!verdict || !answer) return undefined;
  const { path, lines } = answer;
  const { snapshot } = verdict;
  const place = path ? { snapshot, path, line: lines?.from, lastLine: lines?.to } : undefined;
  return {
    kind: 'document',
    title: "The reviewer's reason",
    text: formatAnswer(ledger, answer),
    place,
  };
}

function testExhibit(ledger: Ledger, id: string): Exhibit | undefined {
  const verdict = ledger.last('verdict-given');
  const ran = (verdict?.evidence.coverage ?? []).flatMap(({ path, tests = [] }) => {
    const lines = tests.find((test) => test.id === id)?.lines;
    return lines ? `${path}: ${missedRanges({ missed: lines }).join(', ')}` : [];
  });
  if (!verdict || ran.length === 0) return undefined;
  const [path = id, ...names] = id.split(ID_SEPARATOR);
  return {
    kind: 'document',
    title: oneLine(id, 80),
    text: paragraphs(`${id} ran these changed lines:`, ran.join('\n')),
    place: { snapshot: verdict.snapshot, path, name: names.at(-1) },
    isExcerpt: true,
  };
}

function findingExhibit(ledger: Ledger, id: string): Exhibit | undefined {
  for (const { snapshot, evidence } of ledger.all('verdict-given').toReversed()) {
    const finding = evidence.findings.find((candidate) => candidate.id === id);
    if (!finding) continue;
    const { path, line } = finding;
    const place = path === undefined ? undefined : { snapshot, path, line };
    return { kind: 'document', title: 'The finding', text: formatFinding(finding), place };
  }
  return undefined;
}

function differenceExhibit(ledger: Ledger, id: string): Exhibit | undefined {
  const { differences = [], scripts = [] } = ledger.last('verdict-given')?.evidence.behaviour ?? {};
  const difference = differences.find((each) => each.id === id);
  if (!difference) return undefined;
  const script = scripts[difference.script];
  const text = paragraphs(
    `${difference.case}\nBefore: ${difference.base}\nNow: ${difference.change}`,
    difference.claim && `The tester says: ${difference.claim}`,
    difference.why && `The reviewer says: ${difference.why}`,
    difference.excuse && `You asked for this: “${difference.excuse.quote}”`,
    script && `The script that shows it, run with ${script.command}:\n${script.content}`,
  );
  return document('The difference', text);
}

function formatFinding(finding: Finding): string {
  const { source, severity, message, quote, detail, probe, excuse } = finding;
  const place = describePlace(finding);
  const kind = severity === 'blocker' ? 'A blocker' : 'A minor finding';
  const finder = source === 'check' ? "Unprimed's own checks" : 'the reviewer';
  return paragraphs(
    message,
    `${kind} from ${finder}${place && `, at ${place}`}.`,
    quote && `Quoted:\n${quote}`,
    probe && `The test that shows it, ${probe.path}:\n${probe.content}`,
    detail && withoutRuntimeFrames(stripVTControlCharacters(detail)),
    ...remarksOn(finding),
    excuse && `You asked for this: “${excuse.quote}”`,
  );
}

function formatVerdict(
  ledger: Ledger,
  { verdict, reasons, evidence }: EventOf<'verdict-given'>,
): string {
  return paragraphs(
    verdictHeadline(verdict),
    answerOf(evidence),
    reasons.map(({ message }) => message).join('\n'),
    `Tests: ${describeCounts(evidence.tests)}`,
    ...evidence.answers.map((answer) => formatAnswer(ledger, answer)),
    ...inReadingOrder(evidence.findings).map(formatFinding),
    evidence.notes.join('\n'),
  );
}

function formatAnswer(ledger: Ledger, answer: Answer): string {
  const { id, status, quote, path, lines } = answer;
  const place = describePlace({ path, line: lines?.from });
  return [
    ledger.derive(tab).items.get(id)?.text,
    `${ANSWER_WORDS[status]}. ${reasonOf(ledger, answer) ?? ''}`.trim(),
    quote && `Quoted${place && ` from ${place}`}: ${quote}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The instructions are the same in every task, so what is particular to this one comes first. */
function formatOpenings(openings: readonly EventOf<'context-opened'>[]): string {
  const { length } = openings;
  return paragraphs(
    ...openings.flatMap(({ prompt }, at) => [
      length > 1 ? `──── Message ${at + 1} of ${length}, each to a reviewer of its own` : undefined,
      prompt,
    ]),
    '──── The instructions that came before it',
    ...new Set(openings.map(({ system }) => system)),
  );
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function document(title: string, text: string): Exhibit {
  return { kind: 'document', title, text };
}

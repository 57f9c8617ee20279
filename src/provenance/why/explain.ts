// Why a line is there, as scripts, the terminal and the hover get it.
import { entryId, type LedgerEvent } from '../../ledger/events';
import { describeRun, type RequirementStatus, type Verdict } from '../../ledger/review';
import { attributed } from '../../ledger/words';
import { oneLine } from '../../support/text';
import { tab } from '../../tab/tab';
import { readsBehind, requirementsServedBy } from '../links';
import { stepOf } from '../steps';
import type { LineFinding } from './findings';
import { fileRecords, type AgentStep } from './records';
import type { Author } from './version';

/** This is public: add fields, and never change or remove one. */
export type LineReason = {
  format: 1;
  path: string;
  line: number;
  text: string;
  /** What the latest review of the file found on this line. */
  findings: LineFinding[];
} & (({ author: 'agent' } & StepReason) | { author: 'other' | 'unknown'; message: string });

export interface StepReason {
  task: string;
  step: Cited & { at: string };
  /** `cited` by the executor or the reviewer, and otherwise inferred. */
  requirements: { id: string; text: string; cited: boolean; status: RequirementStatus | null }[];
  /** The reads that showed the lines it changed, or declared a name that it uses. */
  evidence: Cited[];
  context: string;
  model: string | null;
  /** The fork's branch that it was adopted from. */
  branch: string | null;
  /** These two are from the task's latest review, if that came after the step. */
  tests: Cited | null;
  verdict: {
    entry: string;
    verdict: Verdict;
    reviewed: boolean;
    reasons: string[];
    /** The reasons in words. */
    messages: string[];
  } | null;
}

/** A ledger entry, in a line. */
export interface Cited {
  entry: string;
  label: string;
}

const MESSAGES = {
  other: 'Not written in an Unprimed task.',
  unknown: 'Unknown: the record cannot tell this line from another with the same text.',
};

export function explainLine(
  place: Pick<LineReason, 'path' | 'line' | 'text' | 'findings'>,
  author: Author,
): LineReason {
  return typeof author === 'object'
    ? { format: 1, ...place, author: 'agent', ...explainStep(author) }
    : { format: 1, ...place, author, message: MESSAGES[author] };
}

export function explainStep({ task: { id, ledger }, event }: AgentStep): StepReason {
  const { models, tests } = ledger.derive(fileRecords);
  const latest = ledger.last('verdict-given');
  const { items } = ledger.derive(tab);
  const judged = latest && latest.seq > event.seq ? latest : undefined;
  const tested = judged && tests.get(judged.snapshot);
  return {
    task: id,
    step: { ...cite(event), at: event.at },
    requirements: requirementsServedBy(ledger, event).map(({ id, cited }) => ({
      id,
      text: attributed(items.get(id) ?? { text: '' }),
      cited,
      status: judged?.evidence.answers.find((answer) => answer.id === id)?.status ?? null,
    })),
    evidence: readsBehind(ledger, event).map(cite),
    context: event.context,
    model: models.get(event.context) ?? null,
    branch: event.branch ?? null,
    tests: tested
      ? { entry: entryId(tested), label: `${tested.run.command}: ${describeRun(tested.run)}` }
      : null,
    verdict: judged
      ? {
          entry: entryId(judged),
          verdict: judged.verdict,
          reviewed: judged.evidence.reviewed,
          reasons: judged.reasons.map(({ code }) => code),
          messages: judged.reasons.map(({ message }) => message),
        }
      : null,
  };
}

function cite(event: LedgerEvent): Cited {
  const { label = event.type, detail } = stepOf(event) ?? {};
  return { entry: entryId(event), label: oneLine(detail ? `${label} (${detail})` : label, 200) };
}

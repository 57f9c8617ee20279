// The gate: a pure function from evidence to a verdict. No model has a say in it.
import {
  isBlocking,
  type Answer,
  type Evidence,
  type Finding,
  type Reason,
  type ReasonCode,
  type Verdict,
} from '../ledger/review';
import { oneLine, plural } from '../support/text';

interface Decision {
  verdict: Verdict;
  reasons: Reason[];
}

/** How many requirements and findings trip a row. */
interface Counts {
  requirements: number;
  findings: number;
}

/** The first row that applies decides, and every row that applies is a reason. */
const ROWS: [ReasonCode, Verdict, sentence: string | ((counts: Counts) => string)][] = [
  ['tests-failed', 'revise', 'The change breaks tests.'],
  ['tests-evaded', 'revise', 'The change keeps tests from running or from failing.'],
  [
    'requirement-unmet',
    'revise',
    // A finding of this row is the proof for one of its requirements.
    ({ requirements, findings }) =>
      `The change does not meet ${plural(requirements || findings, 'requirement')}.`,
  ],
  ['blocker', 'revise', ({ findings }) => `The change has ${plural(findings, 'defect')}.`],
  ['tests-changed', 'needs-human', 'Tests were removed or changed without being asked for.'],
  ['untested', 'needs-human', 'Part of the change could not be tested.'],
  ['tests-unstable', 'needs-human', 'Tests are flaky or were already failing.'],
  ['unclear', 'needs-human', (counts) => `The review could not settle ${inWords(counts)}.`],
  ['review-incomplete', 'needs-human', 'Part of the change was not reviewed.'],
];

function inWords({ requirements, findings }: Counts): string {
  return [
    requirements > 0 && plural(requirements, 'requirement'),
    findings > 0 && plural(findings, 'finding'),
  ]
    .filter(Boolean)
    .join(' and ');
}

const ROW_OF_STATUS: Partial<Record<Answer['status'], ReasonCode>> = {
  unmet: 'requirement-unmet',
  unclear: 'unclear',
};

/** A finding that may be one which the user has waived waits for them, and sends nothing back. */
function rowOf({ reason, nearWaiver }: Finding): ReasonCode | undefined {
  return nearWaiver ? 'unclear' : reason;
}

/** Whether an executor is told to fix a finding. The user decides on the other blocking ones. */
export function isForExecutor(finding: Finding): boolean {
  return isBlocking(finding) && !finding.disputed && !finding.nearWaiver;
}

export function decideGate({ findings, answers, gaps }: Evidence): Decision {
  const blocking = findings.filter(isBlocking);
  const rows = ROWS.flatMap(([code, verdict, sentence]) => {
    const requirements = answers.filter(({ status }) => ROW_OF_STATUS[status] === code);
    const found = blocking.filter((finding) => rowOf(finding) === code);
    const ids = [...requirements, ...found].map(({ id }) => id);
    const counts = { requirements: requirements.length, findings: found.length };
    const message = [
      ...(ids.length > 0 ? [typeof sentence === 'string' ? sentence : sentence(counts)] : []),
      ...new Set(gaps.filter((gap) => gap.code === code).map((gap) => oneLine(gap.message))),
    ].join(' ');
    return message ? [{ verdict, reason: { code, message, ...(ids.length > 0 && { ids }) } }] : [];
  });
  return { verdict: rows[0]?.verdict ?? 'accept', reasons: rows.map(({ reason }) => reason) };
}

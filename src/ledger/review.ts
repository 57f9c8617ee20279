import * as z from 'zod';
import { Behaviour } from './behaviour';
import { FunctionChange, SignatureChange } from './functions';

export const Verdict = z.enum(['accept', 'revise', 'needs-human']);
export type Verdict = z.infer<typeof Verdict>;

/** What people read, on screen and in the terminal. Scripts get the verdict's own name. */
export const VERDICT_TITLES: Record<Verdict, string> = {
  accept: 'Accepted',
  revise: 'Needs revision',
  'needs-human': 'Needs you',
};

export function verdictHeadline(verdict: Verdict): string {
  return `Verdict: ${VERDICT_TITLES[verdict].toLowerCase()}`;
}

export const ReasonCode = z.enum([
  'tests-failed',
  'tests-evaded',
  'requirement-unmet',
  'blocker',
  'tests-changed',
  'untested',
  'tests-unstable',
  'unclear',
  'review-incomplete',
  // Why a run ended before the gate was satisfied.
  'budget',
  'stuck',
  'blocked',
  'empty-diff',
]);
export type ReasonCode = z.infer<typeof ReasonCode>;

export const Reason = z.object({
  code: ReasonCode,
  /** Whole sentences for people, with no ids. */
  message: z.string(),
  /** The requirements and findings that it is about. */
  ids: z.array(z.string()).optional(),
});
export type Reason = z.infer<typeof Reason>;

/** What a check or a reviewer has to say, before it is numbered. */
export const Observation = z.object({
  source: z.enum(['check', 'reviewer']),
  /** Which check raised it, such as `test-skipped`. */
  check: z.string().optional(),
  severity: z.enum(['blocker', 'minor']),
  /** The row of the gate that it trips. A minor finding has none. */
  reason: ReasonCode.optional(),
  message: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  /** Literal text from the change. */
  quote: z.string().optional(),
  /** The id of the test that it is about. Known failures and excuses go by it. */
  test: z.string().optional(),
  /** Longer evidence, such as a test's failure output. */
  detail: z.string().optional(),
  /** The ids of the differences in behaviour that it is about. */
  differences: z.array(z.string()).optional(),
  /** A probe failed for the stated reason, or the tester's scripts showed it. */
  reproduced: z.boolean().optional(),
  /** The test that reproduced it. */
  probe: z.object({ path: z.string(), content: z.string() }).optional(),
  /** Why its validator holds it to be wrong. */
  disputed: z.string().optional(),
  /** A reviewer's question about code that it could not see. It is minor until confirmed. */
  doubt: z.boolean().optional(),
  /** Why nobody would rely on the case that was reproduced, which makes the finding minor. */
  edgeCase: z.string().optional(),
});
export type Observation = z.infer<typeof Observation>;

export const Finding = Observation.extend({
  id: z.string(),
  /** The user's words that ask for this test change, verified by code. */
  excuse: z.object({ requirement: z.string(), quote: z.string() }).optional(),
  /** The user's reason for setting it aside. */
  waived: z.string().optional(),
  /** The user waived a claim in other words about the same code, and can waive this one alike. */
  nearWaiver: z.object({ claim: z.string(), reason: z.string() }).optional(),
  /** The requirement that a reviewer says this already failing test is about. */
  tiedTo: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

export const RequirementStatus = z.enum([
  'met',
  'unmet',
  'unclear',
  'superseded',
  'steering',
  'background',
]);
export type RequirementStatus = z.infer<typeof RequirementStatus>;

/** The reviewer's answer on one requirement, after its quote was verified. */
export const Answer = z.object({
  id: z.string(),
  status: RequirementStatus,
  quote: z.string().optional(),
  /** The changed file that the quote is from. */
  path: z.string().optional(),
  /** Where in the changed file it stands, if it stands in one place only. */
  lines: z.object({ from: z.number(), to: z.number() }).optional(),
  why: z.string().optional(),
});
export type Answer = z.infer<typeof Answer>;

export const TestCounts = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
export type TestCounts = z.infer<typeof TestCounts>;

/** Which tests ran against which code. */
const RunKind = z.enum([
  'change',
  'affected',
  'base',
  'base-rules',
  'base-tests',
  'new-tests',
  'ignored-files',
  'probe',
]);
export type RunKind = z.infer<typeof RunKind>;

/** One run of a test command by the product itself. */
export const TestRun = z.object({
  /** For people, such as "Old tests against the new code". */
  purpose: z.string(),
  /** Shown in place of a `purpose` that an earlier release wrote as half a sentence. */
  label: z.string().optional(),
  kind: RunKind.optional(),
  /** It repeats an earlier run, to see whether a failure lasts. */
  retry: z.boolean().optional(),
  command: z.string(),
  snapshot: z.string(),
  outcome: z.enum(['passed', 'failed', 'timed-out', 'not-run']),
  /** Missing when the runner gives only an exit code. */
  counts: TestCounts.optional(),
  /** An earlier run on the same files stood in for this one. */
  cached: z.boolean().optional(),
});
export type TestRun = z.infer<typeof TestRun>;

/** Which of a file's changed executable lines the tests ran. Lines are those of the change. */
export const FileCoverage = z.object({
  path: z.string(),
  ran: z.array(z.number()),
  missed: z.array(z.number()),
  /** Who ran those lines. An id is that of a test in Python, a test file in Node, a package in Go. */
  tests: z.array(z.object({ id: z.string(), lines: z.array(z.number()) })).optional(),
});
export type FileCoverage = z.infer<typeof FileCoverage>;

/** All that the gate decides from. */
export const Evidence = z.object({
  findings: z.array(Finding),
  answers: z.array(Answer),
  /** What could not be tested or reviewed. */
  gaps: z.array(Reason),
  tests: TestCounts,
  /** The changed source files that were measured. */
  coverage: z.array(FileCoverage).optional(),
  /** The changed source files of which nobody knows whether the tests ran them. */
  unmeasured: z.array(z.string()).optional(),
  /** These three are a `FunctionEvidence`. */
  functions: z.array(FunctionChange).optional(),
  signatures: z.array(SignatureChange).optional(),
  otherChanges: z.array(z.string()).optional(),
  /** Missing where the tester did not run, or compared nothing. A note then says why. */
  behaviour: Behaviour.optional(),
  /** The globs of the files that were judged, where the user chose only some. */
  paths: z.array(z.string()).optional(),
  /** Whether a reviewer reported. */
  reviewed: z.boolean(),
  /** Limits of this review that do not block, such as "intent was not checked". */
  notes: z.array(z.string()),
});
export type Evidence = z.infer<typeof Evidence>;

/** Whether a reason says why a run ended, rather than what is wrong with the change. */
export function endsRun({ code }: Reason): boolean {
  return code === 'budget' || code === 'stuck' || code === 'blocked' || code === 'empty-diff';
}

/** Whether a verdict comes from a review, unlike that of a run which never reached one. */
export function wasReviewed({ reasons }: { reasons: readonly Reason[] }): boolean {
  return reasons.length === 0 || !reasons.every(endsRun);
}

/** Whether a verdict says no more than that the executor waits for the user. */
export function onlyWaits(judged: {
  waits?: boolean;
  reasons: Reason[];
  evidence: Evidence;
}): boolean {
  return judged.waits === true && !wasReviewed(judged) && judged.evidence.findings.length === 0;
}

/** Whether a finding still counts at the gate. */
export function isBlocking(finding: Finding): boolean {
  return finding.reason !== undefined && !isSetAside(finding);
}

/** Whether the user waived a finding, or excused it by what they asked for. */
export function isSetAside({ waived, excuse }: Pick<Finding, 'waived' | 'excuse'>): boolean {
  return waived !== undefined || excuse !== undefined;
}

/** Whether words with this status were kept without being checked against the change. */
export function isUngraded(status: string): boolean {
  return status === 'superseded' || status === 'steering' || status === 'background';
}

/** Sentences that say why a finding counts for more or less than its message suggests. */
export function remarksOn({
  disputed,
  edgeCase,
  tiedTo,
  nearWaiver,
  waived,
}: Omit<Finding, 'path' | 'line'>): string[] {
  if (waived !== undefined) return [`Waived: ${waived}`];
  return [
    disputed && `A second check disagrees: ${disputed}`,
    edgeCase && `Minor, because nobody would rely on this case: ${edgeCase}`,
    tiedTo && 'The reviewer says that one of your requirements asks for this test to pass.',
    nearWaiver &&
      `You waived a finding on the same code: "${nearWaiver.claim}" Your reason: ${nearWaiver.reason}`,
  ].flatMap((remark) => remark || []);
}

export function describePlace({ path, line }: Pick<Observation, 'path' | 'line'>): string {
  return path ? `${path}${line ? `:${line}` : ''}` : '';
}

export function describeFinding(finding: Finding): string {
  return `${`${finding.id} ${describePlace(finding)}`.trim()}: ${finding.message}`;
}

export function describeCounts({ passed, failed, skipped }: TestCounts): string {
  // A command that gives only an exit code counts nothing, and "0 failed" would hide its failure.
  if (passed + failed + skipped === 0) return 'none counted';
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

export function describeRun({ outcome, counts, cached }: TestRun): string {
  const finished = outcome === 'passed' || outcome === 'failed';
  const result = counts && finished ? describeCounts(counts) : outcome.replace('-', ' ');
  return cached ? `${result} (cached)` : result;
}

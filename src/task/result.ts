import type { Finding, Reason, RequirementStatus, TestCounts, Verdict } from '../ledger/review';
import type { TaskState } from './state';

/** A verdict as scripts get it. This is public: add fields, and never change or remove one. */
export interface TaskResult {
  format: 1;
  task: string;
  verdict: Verdict;
  reviewed: boolean;
  reasons: Reason[];
  requirements: { id: string; text: string; status: RequirementStatus; quote?: string }[];
  findings: PublicFinding[];
  tests: TestCounts;
  usage: { inputTokens: number; outputTokens: number; cost: number | null };
  notes: string[];
  /** What the executor asks the user, if it stopped to ask. */
  question?: string;
}

interface PublicFinding extends Omit<Finding, 'path' | 'line'> {
  path: string | null;
  line: number | null;
  reproduced: boolean;
}

/** `undefined` until the task has a verdict. */
export function resultOf(state: TaskState): TaskResult | undefined {
  if (!state.verdict) return undefined;
  const { verdict, reasons, evidence } = state.verdict;
  const { inputTokens, outputTokens, cost = null } = state.spend;
  return {
    format: 1,
    task: state.id,
    verdict,
    reviewed: evidence.reviewed,
    reasons,
    requirements: state.requirements.map(({ id, text }) => ({
      id,
      text,
      // What no reviewer answered is never reported as fine.
      status: 'unclear',
      ...evidence.answers.find((answer) => answer.id === id),
    })),
    findings: evidence.findings.map(({ path = null, line = null, ...finding }) => ({
      reproduced: false,
      ...finding,
      path,
      line,
    })),
    tests: evidence.tests,
    usage: { inputTokens, outputTokens, cost },
    notes: evidence.notes,
    question: state.question,
  };
}

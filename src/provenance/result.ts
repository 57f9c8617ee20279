import type { Behaviour } from '../ledger/behaviour';
import type { FunctionChange, SignatureChange } from '../ledger/functions';
import type { Requirement } from '../ledger/events';
import type {
  FileCoverage,
  Finding,
  Reason,
  RequirementStatus,
  TestCounts,
  Verdict,
} from '../ledger/review';
import type { AuditedClaim } from './claims';

/** A verdict as scripts get it. This is public: add fields, and never change or remove one. */
export interface TaskResult {
  format: 1;
  task: string;
  verdict: Verdict;
  reviewed: boolean;
  /** The files or the user's words have changed since. */
  stale: boolean;
  reasons: Reason[];
  requirements: (Requirement & { status: RequirementStatus; quote?: string })[];
  findings: PublicFinding[];
  tests: TestCounts;
  /** The changed executable lines that the tests ran and missed, in the files that were measured. */
  coverage: FileCoverage[];
  unmeasured: string[];
  /** What running the same cases on the base and the change showed, where the tester ran. */
  behaviour?: Behaviour;
  /** The functions that the change touches, and the exported signatures that it alters. */
  functions: FunctionChange[];
  signatures: SignatureChange[];
  /** The files in which more than functions changed. */
  otherChanges: string[];
  /** The globs of the files that were judged, where the user chose only some. */
  paths?: string[];
  usage: { inputTokens: number; outputTokens: number; cost: number | null };
  notes: string[];
  /** What the executor says of its work that the record contradicts. */
  contradictions: AuditedClaim[];
  /** The question, plan or reply with which the executor stopped to wait for the user. */
  question?: string;
  /** The executor's closing message, whole. It is a claim, which no reviewer has seen. */
  summary?: string;
}

interface PublicFinding extends Omit<Finding, 'path' | 'line'> {
  path: string | null;
  line: number | null;
  reproduced: boolean;
}

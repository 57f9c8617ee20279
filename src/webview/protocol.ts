// All that passes between the extension and the task view. The view draws; it decides nothing.
import * as z from 'zod';
import type { Finding, Reason, RequirementStatus, TestCounts, Verdict } from '../ledger/review';

/** The commands that the view may run, less their `unprimed.` prefix. It can name no others. */
export const Action = z.enum([
  'stop',
  'flush',
  'review',
  'resume',
  'undo',
  'showChanges',
  'showPacket',
  'reviewChanges',
  'runSample',
  'selectModel',
  'setApiKey',
  'openFolder',
  'openSettings',
]);
export type Action = z.infer<typeof Action>;

export const Approval = z.enum(['allow', 'allow-all', 'deny']);
export type Approval = z.infer<typeof Approval>;

export const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('say'), text: z.string() }),
  z.object({ type: z.literal('act'), action: Action }),
  z.object({ type: z.literal('answer'), question: z.number(), approval: Approval }),
  z.object({ type: z.literal('open-step'), seq: z.number() }),
  z.object({ type: z.literal('open-finding'), id: z.string() }),
  z.object({ type: z.literal('waive'), id: z.string(), reason: z.string() }),
  z.object({ type: z.literal('dismiss') }),
]);
export type Request = z.infer<typeof Request>;

export type Update =
  | { type: 'screen'; screen: Screen }
  /** Replaces the rows from position `from` on, so that a long task is sent once. */
  | { type: 'rows'; from: number; rows: Row[] }
  | { type: 'live'; live: Live }
  /** Focuses the composer, handing back words that could not be sent. */
  | { type: 'compose'; text?: string };

export interface Screen {
  /** Why no task can start here. */
  obstacle?: Problem;
  problem?: Problem;
  /** Says that the replies are scripted. */
  notice?: string;
  model?: string;
  /** A command that waits for the user. */
  question?: { id: number; command: string };
  task?: TaskSummary;
}

export interface Problem {
  message: string;
  remedy?: { label: string; action: Action };
}

export interface TaskSummary {
  id: string;
  running: boolean;
  /** Why it ended without a verdict. */
  pause?: string;
  actions: Action[];
  requirements: { id: string; text: string; status: RequirementStatus | 'open' | 'claimed' }[];
  verdict?: VerdictSummary;
}

export interface VerdictSummary {
  verdict: Verdict;
  stale: boolean;
  reasons: Reason[];
  findings: Finding[];
  tests: TestCounts;
  notes: string[];
  /** Whether a reviewer reported. */
  reviewed: boolean;
}

export type Tone = 'good' | 'bad' | 'warning';

/** One event in the feed. */
export type Row = { seq: number } & (
  | { kind: 'user' | 'model'; text: string }
  | { kind: 'step' | 'boundary'; icon: string; title: string; detail?: string; tone?: Tone }
);

/** What is happening now, and is not yet in the ledger. */
export interface Live {
  activity: string;
  text: string;
  output: string;
}

// All that passes between the extension and the task view. The view draws; it decides nothing.
import * as z from 'zod';
import type { Finding, Reason, RequirementStatus } from '../ledger/review';

/** The commands that the view may run, less their `unprimed.` prefix. It can name no others. */
export const Action = z.enum([
  'stop',
  'flush',
  'flushWithOptions',
  'fork',
  'review',
  'resume',
  'undo',
  'redo',
  'showChanges',
  'showPacket',
  'showAttempts',
  'openDecisionLog',
  'reviewChanges',
  'reviewAgainst',
  'runSample',
  'selectModel',
  'selectAgent',
  'setApiKey',
  'openFolder',
  'initRepository',
  'openSettings',
]);
export type Action = z.infer<typeof Action>;

export const Answer = z.enum(['allow', 'allow-all', 'deny']);
export type Answer = z.infer<typeof Answer>;

export const WayOut = z.enum(['flush', 'fork', 'continue', 'stop']);
export type WayOut = z.infer<typeof WayOut>;

export const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('say'), text: z.string() }),
  z.object({ type: z.literal('act'), action: Action }),
  z.object({ type: z.literal('answer'), approval: z.number(), answer: Answer }),
  z.object({ type: z.literal('go-on'), pause: z.number(), way: WayOut }),
  z.object({ type: z.literal('open-step'), seq: z.number() }),
  z.object({ type: z.literal('open-finding'), id: z.string() }),
  z.object({ type: z.literal('waive'), id: z.string(), reason: z.string() }),
  z.object({ type: z.literal('add-probe'), id: z.string() }),
  z.object({ type: z.literal('dismiss') }),
]);
export type Request = z.infer<typeof Request>;

export type Update =
  /** The first `keep` rows stay and `rows` follow them, so that each is sent only once. */
  | { type: 'screen'; screen: Screen; keep: number; rows: Row[] }
  | { type: 'live'; live: Live }
  /** Hands back words that could not be recorded. */
  | { type: 'unsent'; text: string };

export interface Screen {
  /** Why no task can start here. */
  obstacle?: Problem;
  problem?: Problem;
  /** Which model runs the sample, or that its replies are scripted. */
  notice?: string;
  model?: string;
  approval?: Approval;
  pause?: Pause;
  task?: TaskSummary;
}

/** A command that waits for the user. */
export interface Approval {
  id: number;
  command: string;
  /** Code that the command would run, such as a probe. */
  detail?: string;
}

/** The task waits for the user: it is stuck, or its decision log is being edited. */
export type Pause = { id: number } & ({ kind: 'stuck'; why: string } | { kind: 'log' });

export interface Problem {
  message: string;
  remedy?: { label: string; action: Action };
}

export interface TaskSummary {
  id: string;
  /** Tokens and cost so far. */
  spend: string;
  running: boolean;
  interrupted: boolean;
  /** What the executor stopped to ask. */
  question?: string;
  actions: Action[];
  requirements: { id: string; text: string; status: RequirementStatus | 'open' | 'claimed' }[];
  verdict?: VerdictSummary;
}

export interface VerdictSummary extends Look {
  /** The row of the feed that it stands in for. */
  seq: number;
  stale: boolean;
  reasons: Reason[];
  findings: Finding[];
  tests: string;
  notes: string[];
  contradictions: string[];
  /** Whether a reviewer reported. */
  reviewed: boolean;
}

export type Tone = 'good' | 'bad' | 'warning';

export interface Look {
  icon: string;
  title: string;
  tone?: Tone;
}

/** One event in the feed. */
export type Row = { seq: number } & (
  | { kind: 'user' | 'model'; text: string }
  | ({ kind: 'step' | 'boundary'; detail?: string } & Look)
);

/** What is happening now, and is not yet in the ledger. */
export interface Live {
  activity: string;
  text: string;
  output: string;
}

// All that passes between the extension and the task view. The view draws; it decides nothing.
import * as z from 'zod';
import type { Tone } from '../page/model';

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
  'commit',
  'pickTask',
  'newTask',
  'openReview',
  'showAttempts',
  'openDecisionLog',
  'startReview',
  'reviewAgainst',
  'runSample',
  'selectModel',
  'selectReviewerModel',
  'selectAgent',
  'setTestCommand',
  'openWalkthrough',
  'setApiKey',
  'installAdapter',
  'openTerminal',
  'openFolder',
  'initRepository',
  'openSettings',
  'doctor',
  'showLog',
  'showChanges',
]);
export type Action = z.infer<typeof Action>;

export const Answer = z.enum(['allow', 'allow-all', 'always', 'deny']);
export type Answer = z.infer<typeof Answer>;

export const StuckChoice = z.enum(['flush', 'fork', 'continue', 'stop']);
export type StuckChoice = z.infer<typeof StuckChoice>;

export const Mode = z.enum(['code', 'plan', 'ask']);
export type Mode = z.infer<typeof Mode>;

/** What the page can ask for. `Replies` has what it gets. */
export const Query = z.discriminatedUnion('about', [
  z.object({ about: z.literal('earlier'), before: z.number() }),
  z.object({ about: z.literal('step'), seq: z.number() }),
  z.object({ about: z.literal('files'), typed: z.string() }),
  z.object({ about: z.literal('selection') }),
]);
export type Query = z.infer<typeof Query>;

export interface Replies {
  earlier: Page;
  step: Excerpt;
  files: string[];
  selection: Attachment | undefined;
}

export const AttachedImage = z.object({ name: z.string(), base64: z.string() });
export type AttachedImage = z.infer<typeof AttachedImage>;

export const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({
    type: z.literal('say'),
    text: z.string(),
    images: z.array(AttachedImage).optional(),
    mode: Mode.optional(),
  }),
  z.object({ type: z.literal('approve-plan') }),
  z.object({ type: z.literal('amend'), text: z.string(), withdraws: z.string().optional() }),
  z.object({ type: z.literal('ask'), id: z.number(), query: Query }),
  z.object({ type: z.literal('open-task'), id: z.string() }),
  z.object({ type: z.literal('act'), action: Action }),
  z.object({ type: z.literal('answer'), approval: z.number(), answer: Answer }),
  z.object({ type: z.literal('go-on'), pause: z.number(), way: StuckChoice }),
  z.object({ type: z.literal('skip-notes') }),
  z.object({ type: z.literal('open-step'), seq: z.number() }),
  z.object({ type: z.literal('dismiss') }),
]);
export type Request = z.infer<typeof Request>;

export type Update =
  /** `rows` follow those that the page has, unless `tail` takes their place. */
  | { type: 'screen'; screen: Screen; rows: Row[]; tail?: Page }
  /** `reply` is missing where the query failed. */
  | { type: 'reply'; id: number; reply?: Replies[keyof Replies] }
  | { type: 'attach'; attachment: Attachment }
  | { type: 'live'; live: Live }
  /** Hands back words that could not be recorded. */
  | ({ type: 'unsent' } & Unsent);

export interface Unsent {
  text: string;
  images?: AttachedImage[];
}

export interface Screen {
  /** Why no task can start here. */
  obstacle?: Problem;
  problem?: Problem;
  /** Set while the task is the sample's, whose files are not the window's. */
  sample?: {
    /** Which model runs it, or that its replies are scripted. */
    label?: string;
    /** The window's own folder, where it has one. */
    project?: string;
  };
  model?: string;
  approval?: Approval;
  pause?: Pause;
  chat?: ChatNews;
  /** A flush waits for the executor's last notes. */
  awaitsNotes?: boolean;
  task?: TaskSummary;
  /** What the view shows in place of a task, once it is known. */
  start?: Start;
  /** Names the editor's selection, where there is one. */
  selected?: string;
}

export interface Start {
  /** The name of the folder that a task would work in. */
  project?: string;
  /** What must be set up before a task can start. */
  missing?: 'model' | 'key';
  /** Who would review, where that is not the one who does the work. */
  reviewer?: { label: string; isChosen: boolean };
  /** The step that is needed next. */
  next?: Offer;
  tests?: { command: string; source: 'suites' | 'set' | 'detected' };
  /** Why the rest could not be found out. */
  fault?: string;
  recent: { id: string; title: string; standing: Look; createdAt: string }[];
}

/** Code that goes with the user's words. */
export interface Attachment {
  label: string;
  text: string;
}

/** A run of the feed's rows. */
export interface Page {
  rows: Row[];
  /** Whether the task began before them. */
  more: boolean;
}

/** As much of a step's evidence as fits in the feed. */
export interface Excerpt {
  text: string;
  diff: boolean;
}

/** A command or an edit that waits for the user. */
export interface Approval {
  id: number;
  command: string;
  /** Code that the command would run, such as a probe. */
  detail?: string;
  /** Why the agent wants to run it. */
  reason?: string;
  /** It is an edit, so `command` is the file and `detail` the diff. */
  isEdit?: boolean;
  /** The rule that "Always allow" would save. Only a plain command has one. */
  rule?: string;
}

/** The task waits for the user: it is stuck, or its decision log is being edited. */
export type Pause = { id: number } & ({ kind: 'stuck'; why: string } | { kind: 'log' });

/** A chat in another agent is stuck, or has been flushed and waits for the user to open the next. */
export type ChatNews = { agent: string } & ({ kind: 'stuck'; why: string } | { kind: 'flushed' });

export interface Problem {
  message: string;
  /** The likeliest comes first. */
  remedies: Offer[];
}

export interface Offer {
  label: string;
  action: Action;
}

export interface TaskSummary {
  id: string;
  /** Tokens and cost so far. */
  spend: string;
  context?: { tokens: number; window: number };
  running: boolean;
  interrupted: boolean;
  /** Words typed now would start a new task, since this one cannot take any. */
  isClosed: boolean;
  mode: Mode;
  /** What the executor's last words in the feed are, where they wait for the user. */
  waitsFor?: 'question' | 'plan' | 'reply';
  actions: Action[];
  requirements: {
    id: string;
    text: string;
    status:
      | 'met'
      | 'unmet'
      | 'unclear'
      | 'superseded'
      | 'steering'
      | 'background'
      | 'open'
      | 'claimed';
    withdrawn?: boolean;
  }[];
  /** Missing while the task runs or waits for an answer, and once it is undone. */
  verdict?: VerdictSummary;
}

/** The review page has the rest. */
export interface VerdictSummary extends Look {
  stale: boolean;
  /** The one sentence that matters most, with code between backticks. It may be empty. */
  lead: string;
  /** What is most likely to be wanted now. */
  next?: Offer;
}

export interface Look {
  icon: string;
  title: string;
  tone?: Tone;
}

/** One event in the feed. */
export type Row = { seq: number } & (
  | {
      kind: 'user' | 'model';
      text: string;
      /** What the words do to a requirement. */
      caption?: string;
    }
  | ({ kind: 'step' | 'boundary'; detail?: string } & Look)
);

/** What is happening now, and is not yet in the ledger. */
export interface Live {
  activity: string;
  text: string;
  output: string;
}

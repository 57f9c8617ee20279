// The stored format. Released ledgers must open for ever: add events and optional fields, and
// never change what an existing field means.
import * as z from 'zod';
import { Aside } from './aside';
import { Branch } from './fork';
import { Reply, ToolSpec, Usage } from './messages';
import { Evidence, Finding, Reason, TestRun, Verdict } from './review';

export const FORMAT = 1;

/** A snapshot's or a blob's name, which reaches git and the file system. */
export const Id = z.string().regex(/^\w+$/);

/** Marks words that an agent passed. They are graded, but excuse and supersede nothing. */
const byAgent = z.literal('agent').optional();

/** Whether the executor changes the code, or only reads it in order to plan or to answer. */
export const Mode = z.enum(['code', 'plan', 'ask']);
export type Mode = z.infer<typeof Mode>;

export const Requirement = z.object({
  id: z.string(),
  text: z.string(),
  by: byAgent,
  /** It is an item of the executor's plan, which the user approved. */
  adopted: z.boolean().optional(),
  /** It only answers the executor's question, or only says to go on. */
  kind: z.enum(['answer', 'steering']).optional(),
});
export type Requirement = z.infer<typeof Requirement>;

/** An image that came with the user's words. Its bytes are in the blob. */
export const StoredImage = z.object({ name: z.string(), mediaType: z.string(), blob: Id });
export type StoredImage = z.infer<typeof StoredImage>;

const images = z.array(StoredImage).optional();

export const Note = z.object({
  kind: z.enum(['constraint', 'decision', 'fact', 'dead-end']),
  text: z.string(),
  cite: z.string(),
  /** The text of an earlier note, which this one takes back. */
  replaces: z.string().optional(),
});
export type Note = z.infer<typeof Note>;

export const ChangedFile = z.object({
  path: z.string(),
  /** The path before a rename. */
  from: z.string().optional(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  added: z.number(),
  removed: z.number(),
  binary: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** The snapshots on either side of a change, and the files that differ. */
export const Change = z.object({
  before: Id,
  after: Id,
  files: z.array(ChangedFile),
});
export type Change = z.infer<typeof Change>;

/** Where in one file a change lies, and the names that it involves. */
export const Footprint = z.object({
  path: z.string(),
  /** Each run of changed lines. `line` is its start before the change. */
  spans: z.array(z.object({ line: z.number(), removed: z.number(), added: z.number() })),
  /** The declarations that hold the changed lines. */
  within: z.array(z.string()),
  declares: z.array(z.string()),
  uses: z.array(z.string()),
});
export type Footprint = z.infer<typeof Footprint>;

/** Lines of a file under review, and the number of the entry that wrote them. */
export const WrittenLines = z.object({
  path: z.string(),
  from: z.number(),
  to: z.number(),
  step: z.number(),
});
export type WrittenLines = z.infer<typeof WrittenLines>;

/** Lines of a file that a model was shown. */
export const Read = z.object({
  path: z.string(),
  from: z.number(),
  to: z.number(),
  /** A hash of the whole file's text at that moment. */
  digest: z.string(),
});
export type Read = z.infer<typeof Read>;

/** Files whose hits triage kept from the executor. */
export const Rejection = z.object({ reason: z.string(), paths: z.array(z.string()) });
export type Rejection = z.infer<typeof Rejection>;

/** What the environment saw a tool do. */
export const Facts = z.object({
  read: Read.optional(),
  /** What a command's output showed of the files that it named. */
  printed: z.array(Read).optional(),
  /** A snapshot that holds the files as they were read. */
  snapshot: Id.optional(),
  /** Files that a listing or a search named. */
  found: z.array(z.string()).optional(),
  rejected: z.array(Rejection).optional(),
  /** A blob with the hits in the rejected files. */
  setAside: Id.optional(),
  ran: z
    .object({
      command: z.string(),
      ending: z.enum(['exited', 'timed-out', 'aborted', 'denied']),
      exitCode: z.number().nullable(),
      /** A blob with the output, when the model was shown only part of it. */
      output: Id.optional(),
      /** It is one of the project's test commands, or starts a known runner. */
      tests: z.boolean().optional(),
      /** The number of the background job that it left running. */
      job: z.number().optional(),
      /** The files as it left them. It is for comparing, and the snapshot may not be held. */
      on: Id.optional(),
    })
    .optional(),
  changed: Change.extend({ footprints: z.array(Footprint).optional() }).optional(),
  /** Files that an interrupted call may have changed, or the user after it. They are the user's. */
  doubtful: z.array(z.string()).optional(),
  /** Files that the editor saw the user save during the call. `changed` starts from those saves. */
  saved: z.array(z.string()).optional(),
  /** The call named no files, so `changed` is whatever changed while it ran. Commands imply it. */
  byTiming: z.boolean().optional(),
  aside: Aside.optional(),
  /** Stems of the words that the change brought in or took out, which tie it to requirements. */
  terms: z.string().optional(),
});
export type Facts = z.infer<typeof Facts>;

/** The executor's word that a requirement is met, and the entry that shows it. */
export const Closure = z.object({
  id: z.string(),
  cite: z.string(),
  /** The entry is no edit and no passing run, and shares no term with the requirement. */
  weak: z.boolean().optional(),
});
export type Closure = z.infer<typeof Closure>;

/** The requirements that a `finish` closed. */
const closes = z.array(Closure).optional();

/** What a model asserted through a tool. None of it is evidence. */
export const Claim = z.discriminatedUnion('type', [
  z.object({ type: z.literal('note'), note: Note }),
  z.object({ type: z.literal('added'), id: z.string(), text: z.string() }),
  Closure.extend({ type: z.literal('done') }),
  /** A `done` that was refused for being weak. Only older ledgers have it. */
  z.object({ type: z.literal('doubted'), id: z.string() }),
  z.object({ type: z.literal('unavailable'), id: z.string(), text: z.string() }),
  /** A `finish` that was answered with the final check. */
  z.object({ type: z.literal('almost-finished'), closes }),
  z.object({
    type: z.literal('finished'),
    status: z.enum(['done', 'blocked']),
    summary: z.string(),
    closes,
    question: z.string().optional(),
  }),
]);
export type Claim = z.infer<typeof Claim>;

/** What a model was called for. `map` compares attempts, to place them on the map. */
export const Role = z.enum([
  'executor',
  'flush',
  'triage',
  'reviewer',
  'tester',
  'validator',
  'map',
]);
export type Role = z.infer<typeof Role>;

/** Where another agent keeps a context, so that it can be asked to take it up again. */
export const AgentSession = z.object({ command: z.string(), id: z.string(), cwd: z.string() });
export type AgentSession = z.infer<typeof AgentSession>;

export const FlushCause = z.enum(['user', 'full', 'revise', 'stuck', 'schedule', 'fork', 'lost']);
export type FlushCause = z.infer<typeof FlushCause>;

export const ChatAgent = z.enum(['claude-code', 'codex', 'copilot', 'cursor', 'gemini']);
export type ChatAgent = z.infer<typeof ChatAgent>;

export const AGENT_NAMES: Record<ChatAgent, string> = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  copilot: 'Copilot',
  cursor: 'Cursor',
  gemini: 'Gemini CLI',
};

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; seq: z.ZodNumber; at: z.ZodString } & Shape> {
  return z.object({ type: z.literal(type), seq: z.number(), at: z.string(), ...shape });
}

/** What taking changes back did to the files. */
const reversal = {
  change: Change,
  aside: Aside.optional(),
  /** The files that it wrote. */
  restored: z.array(z.string()).optional(),
  /** The files that stayed as they were, because later edits were in the way. */
  conflicts: z.array(z.string()),
  /** The files that lacked some or all of the change at that time, as when it was stashed. */
  absent: z.array(z.string()).optional(),
};

const TestSettings = z.record(z.string(), z.unknown());

/** Whether the user may replace the base's test command, and whether they have. */
const TestChoiceState = z.object({
  chosen: TestSettings.optional(),
  /** The files of the last review, if the test command could not start in it. */
  failedAt: Id.optional(),
});
export type TestChoiceState = z.infer<typeof TestChoiceState>;

export const LedgerEvent = z.discriminatedUnion('type', [
  event('task-created', {
    format: z.number(),
    kind: z.enum(['run', 'review']),
    base: Id,
    /** The base in words, such as "HEAD". */
    baseName: z.string(),
    /** For a review of the index or a commit: that snapshot, in place of the working files. */
    fixed: z.object({ snapshot: Id, name: z.string() }).optional(),
    /** Globs, from the repository's root, where only some files are to be judged. */
    paths: z.array(z.string()).optional(),
    /** The findings of the previous review against this base, whose ids carry over. */
    earlier: z.array(Finding).optional(),
    /** As the previous review against this base left it. */
    testChoice: TestChoiceState.optional(),
    /** The test files that earlier reviews against this base added for their findings. */
    addedTests: z.array(z.string()).optional(),
    /** Which of the repository's worktrees it belongs to. Empty for the main one. */
    worktree: z.string(),
  }),
  event('user-said', {
    text: z.string(),
    requirements: z.array(Requirement),
    images,
    /** The executor's explicit question, which the user adopted by answering. */
    question: z.string().optional(),
    /** A requirement that the user took back. The text replaces it, and may be empty. */
    withdraws: z.string().optional(),
    /** It is an edit to the list of requirements, and so no reply to the executor. */
    amends: z.boolean().optional(),
    /** The text is the executor's plan, which the user approved. */
    adopted: z.boolean().optional(),
    /** Set where the mode changes with these words. A task starts in `code`. */
    mode: Mode.optional(),
    by: byAgent,
    /** Which message of another agent's chat it is. */
    source: z.string().optional(),
  }),
  /** Another agent's chat was taken over. Its tool results come under `context`. */
  event('chat-joined', {
    context: z.string(),
    agent: ChatAgent,
    session: z.string(),
    /** The path of the chat's transcript. Empty where only its hooks record it. */
    path: z.string(),
    /** It is a fork, whose transcript begins with a copy of what is on the record already. */
    repeatsEarlier: z.boolean().optional(),
  }),
  /** A run, a resume or a review began. Budgets count from here. */
  event('work-started', {
    work: z.enum(['run', 'review', 'fork']),
    /** The settings given for this task alone, which a resume keeps. Never a key. */
    settings: z.record(z.string(), z.unknown()),
    /** The test settings that the user chose after the base's command could not start. */
    chosenTests: TestSettings.optional(),
    /** The score command in force, wherever it was set. */
    scoring: z.object({ command: z.string(), minimize: z.boolean() }).optional(),
    /** Why its commands run in no sandbox. */
    unconfined: z.string().optional(),
  }),
  event('work-ended', {
    ending: z.enum(['verdict', 'forked', 'stopped', 'failed']),
    message: z.string().optional(),
  }),
  event('context-opened', {
    context: z.string(),
    role: Role,
    model: z.string(),
    system: z.string(),
    /** The first message. For a reviewer, this is the packet. */
    prompt: z.string(),
    images,
    session: AgentSession.optional(),
    /** The tokens that the executor's model can hold. Another agent's are unknown. */
    window: z.number().optional(),
    /** Which of the model's window and price are only guessed, in words. */
    guess: z.string().optional(),
    /** For an executor: how many of the user's messages the prompt holds. */
    messagesHeard: z.number().optional(),
  }),
  /** Something that the user should know, and that stops nothing. */
  event('noticed', {
    text: z.string(),
    /** The paths that it names as missing from snapshots. */
    leftOut: z.array(z.string()).optional(),
    /** The context whose model refused images, and is sent none from here on. */
    imagesRefusedIn: z.string().optional(),
    /** Set where it reports that a request, such as a flush, failed. */
    failure: z.object({ request: z.string(), code: z.string().optional() }).optional(),
    /** An estimate of what an attempt at a reply spent before it failed. */
    wasted: z.object({ role: Role, tokens: z.number(), cost: z.number().optional() }).optional(),
  }),
  /** The environment spoke to a context. */
  event('context-told', {
    context: z.string(),
    images,
    about: z.enum([
      'words',
      'findings',
      'files',
      'nudge',
      'reminder',
      'stuck',
      'flush',
      'dead-end',
      'log',
    ]),
    /** Nothing can be changed from here until the user speaks or resumes, or there is a verdict. */
    readOnly: z.boolean().optional(),
    text: z.string(),
  }),
  event('model-replied', {
    context: z.string(),
    role: Role,
    model: z.string(),
    reply: Reply.omit({ usage: true }),
    /** What an executor was offered, where that is new in its context. A flush offers the same. */
    tools: z.array(ToolSpec).optional(),
    /** Missing means unknown, not zero. */
    usage: Usage.optional(),
    /** The request and the reply together: as reported, or else estimated. */
    tokens: z.number(),
    /** In US dollars. Missing when the price or the usage is unknown. */
    cost: z.number().optional(),
    /** The branch that it was adopted from, whose spend already counts it. */
    branch: z.string().optional(),
  }),
  /** A command was approved and is about to run. */
  event('command-started', { call: z.string(), command: z.string(), before: Id }),
  event('tool-returned', {
    context: z.string(),
    call: z.string(),
    tool: z.string(),
    /** What the call was about, in a line: a path, a pattern, a command. */
    subject: z.string(),
    /** The files that an edit in another agent's chat named. No snapshot confirms them. */
    paths: z.array(z.string()).optional(),
    /** Another agent's hook recorded it. `input` tells apart calls on one subject. */
    live: z.object({ input: z.string().optional() }).optional(),
    text: z.string(),
    failed: z.boolean().optional(),
    facts: Facts.optional(),
    claim: Claim.optional(),
    /** The requirements that the executor says this edit is for. */
    serves: z.array(z.string()).optional(),
    /** The branch that it was adopted from. It changed a scratch copy, not the working files. */
    branch: z.string().optional(),
  }),
  /** The executor spoke to the user, whose turn it now is. */
  event('executor-paused', {
    kind: z.enum(['answer', 'plan', 'question', 'reply']),
    text: z.string(),
    /** The part of the text that the user adopts by answering. */
    question: z.string().optional(),
    /** The part of an answer or a plan that came as the summary of `finish`. */
    inFinish: z.string().optional(),
  }),
  event('review-started', { change: Change, written: z.array(WrittenLines).optional() }),
  /** `output` names a blob. */
  event('tests-ran', { run: TestRun, output: Id }),
  /** A blocker as it came in, ahead of excuses, validation and the verdict. */
  event('found', { message: z.string(), path: z.string().optional(), line: z.number().optional() }),
  event('verdict-given', {
    snapshot: Id,
    /** The files once the tests had run, where the tests left something behind. */
    settled: Id.optional(),
    verdict: Verdict,
    reasons: z.array(Reason),
    evidence: Evidence,
    /** The run ended because the executor waits for the user. */
    waits: z.boolean().optional(),
  }),
  event('waived', { finding: z.string(), reason: z.string() }),
  event('probe-added', { finding: z.string(), path: z.string() }),
  /** The user asked for one finding to be fixed. The rest of the verdict waits until the run ends. */
  event('fix-asked', { finding: z.string() }),
  event('committed', {
    commit: Id,
    /** The base with all of the change that has been committed so far. */
    snapshot: Id,
    paths: z.array(z.string()),
  }),
  event('flushed', {
    cause: FlushCause,
    /** The context that ended. Missing when none was open. */
    context: z.string().optional(),
    /** Notes that no `note` call put on the record, such as the dead ends of another agent's chat. */
    notes: z.array(Note),
    log: z.string(),
    tokensBefore: z.number(),
    tokensAfter: z.number(),
    /** The executor's model from here on, where the user switched it. */
    model: z.string().optional(),
  }),
  /** The user changed the decision log on disk. */
  event('log-edited', { log: z.string() }),
  /** The detector's alarm. A context's first is answered with a nudge. */
  event('stuck', {
    context: z.string(),
    rule: z.string(),
    why: z.string(),
    /** The same without the executor's own words, which must not reach the next context. */
    whyUnquoted: z.string().optional(),
    nudged: z.boolean(),
  }),
  /** The executor's changes since an entry were taken back. */
  event('rolled-back', { to: z.string(), ...reversal }),
  event('fork-started', {
    cause: z.enum(['user', 'stuck', 'schedule']),
    snapshot: Id,
    branches: z.array(z.string()),
    /** Zero for branches that grew elsewhere. */
    horizon: z.number(),
    score: z.string().optional(),
    minimize: z.boolean(),
    /** What all the branches are likely to cost. */
    estimate: z.object({ tokens: z.number(), cost: z.number().optional() }),
  }),
  event('branch-judged', {
    branch: Branch,
    /** From the trunk to the branch. */
    change: Change,
  }),
  event('fork-ended', {
    /** `null` when no branch beat the trunk. */
    winner: z.string().nullable(),
    /** It was stopped, or it failed, before a winner was adopted. */
    cutShort: z.boolean().optional(),
  }),
  /** A branch's files became the working files. Its context's events come just before. */
  event('adopted', { branch: z.string(), ...reversal }),
  event('undone', {
    /** Where less than the whole task was meant: that entry, and those files. */
    step: z.string().optional(),
    files: z.array(z.string()).optional(),
    ...reversal,
  }),
  /** `undo` is the entry that was taken back. */
  event('redone', { undo: z.string(), ...reversal }),
]);
export type LedgerEvent = z.infer<typeof LedgerEvent>;

export type EventOf<Type extends LedgerEvent['type']> = Extract<LedgerEvent, { type: Type }>;

/** An event before the ledger has numbered and dated it. */
export type Draft<Event = LedgerEvent> = Event extends unknown ? Omit<Event, 'seq' | 'at'> : never;

/** How people and models refer to an event. */
export function entryId(event: Pick<LedgerEvent, 'seq'>): string {
  return `E${event.seq}`;
}

/** The number in an id such as `E12`. `NaN` for any other text. */
export function entryNumber(id: string): number {
  return Number(/^E(\d+)$/.exec(id)?.[1]);
}

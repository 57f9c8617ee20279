// The detector, fed from a ledger.
import type { EventOf, LedgerEvent } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import type { ToolCall } from '../ledger/messages';
import { withPlainMasks } from '../support/secrets';
import { outputOf } from '../tab/reads';
import { Detector } from './detector';
import { gainOf, type Scoring } from './progress';
import type { Alarm, Step } from './step';

const KINDS = new Map<string, Step['kind']>([
  ['read', 'read'],
  ['list', 'search'],
  ['search', 'search'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['run', 'run'],
  ['references', 'search'],
  ['definition', 'search'],
  ['rename', 'edit'],
  ['move', 'edit'],
]);

/** Tools whose arguments are the agent's own words, which must not reach its next context. */
export const CARRY_OWN_WORDS = new Set(['note', 'tab', 'finish']);

/** `calls` are those of the reply that the result answers. */
function stepOf(event: EventOf<'tool-returned'>, calls: readonly ToolCall[]): Step {
  const { tool, subject, failed, facts, live } = event;
  const call = calls.find(({ id }) => id === event.call);
  const values = call
    ? valuesOf(call.arguments)
    : [subject, live?.input].filter(Boolean).join('\n');
  return {
    kind: KINDS.get(tool) ?? 'other',
    action: facts?.ran?.command ?? `${tool} ${values}`,
    observation: observationOf(event),
    error: failed ?? false,
    at: Date.parse(event.at),
    changed: facts?.changed,
    unquoted: unquotedOf(event),
  };
}

/** A chat's MCP call may carry the agent's thoughts, as to a memory or a planner. */
function unquotedOf({ tool, subject, live }: EventOf<'tool-returned'>): string | undefined {
  if (live && tool === 'call') return subject;
  return CARRY_OWN_WORDS.has(tool) ? tool : undefined;
}

/** A file's lines are numbered, so that the same text at another place counts as new. */
function observationOf(event: EventOf<'tool-returned'>): string {
  const { ran, read } = event.facts ?? {};
  if (!read && ran?.ending !== 'exited') return event.text;
  const lines = outputOf(event).split('\n');
  return (read ? lines.map((line, index) => `${read.from + index} ${line}`) : lines).join('\n');
}

/** A call's arguments without their names, a line each, and the path first. */
function valuesOf(json: string): string {
  try {
    const { path, ...rest } = JSON.parse(json) as Record<string, unknown>;
    const values = Object.keys(rest)
      .sort()
      .map((name) => rest[name]);
    return [path, ...values]
      .filter((value) => value !== undefined && value !== null)
      .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
      .join('\n');
  } catch {
    return json;
  }
}

interface Watch {
  /** The executor's latest context. */
  context?: string;
  calls: readonly ToolCall[];
  scoring?: Scoring;
  detector: Detector;
  alarm?: Alarm;
}

const watch: Fold<Watch> = {
  start: () => ({ calls: [], detector: new Detector() }),
  step(state, event) {
    if (event.type === 'work-started') {
      state.scoring = event.scoring;
    } else if (event.type === 'context-opened' && event.role === 'executor') {
      state.context = event.context;
      resetDetector(state);
    } else if (resetsDetector(event)) {
      resetDetector(state);
    } else if (event.type === 'model-replied' && event.context === state.context) {
      state.calls = event.reply.calls;
      state.alarm = undefined;
    } else if (event.type === 'tool-returned' && event.context === state.context) {
      const step = { ...stepOf(event, state.calls), gain: gainOf(event, state.scoring) };
      state.alarm = state.detector.see(step) ?? state.alarm;
    }
  },
};

/** Earlier steps are forgotten, so that the next alarm takes a whole new loop. */
function resetDetector(state: Watch): void {
  state.detector = new Detector();
  state.alarm = undefined;
}

/** Every step of a task's executors, in order, across its contexts. */
export function executorSteps(ledger: Ledger): Step[] {
  const calls = new Map<string, readonly ToolCall[]>();
  return ledger.events.flatMap((event) => {
    if (event.type === 'model-replied' && event.role === 'executor') {
      calls.set(event.context, event.reply.calls);
    }
    if (event.type !== 'tool-returned') return [];
    const made = calls.get(event.context);
    return made ? [stepOf(event, made)] : [];
  });
}

/** Each hook of another agent is a new process, which reads this many events to look for a loop. */
export const CHAT_WINDOW = 60;

/** The latest alarm that a chat's steps have raised after the event numbered `seen`. */
export function chatAlarm(ledger: Ledger, context: string, seen: number): Alarm | undefined {
  const events = ledger.events.slice(-CHAT_WINDOW);
  const detector = new Detector();
  let alarm: Alarm | undefined;
  for (const event of events.slice(events.findLastIndex(resetsDetector) + 1)) {
    if (event.type !== 'tool-returned' || event.context !== context) continue;
    const step = stepOf(event, []);
    // Each process masks a secret in its own way, which would make the same result look new.
    const [action, observation] = [withPlainMasks(step.action), withPlainMasks(step.observation)];
    const raised = detector.see({ ...step, action, observation });
    if (event.seq > seen) alarm = raised ?? alarm;
  }
  return alarm;
}

function resetsDetector({ type }: LedgerEvent): boolean {
  return type === 'stuck' || type === 'user-said' || type === 'flushed';
}

/** The alarm that the executor's latest step raised, until a `stuck` event answers it. */
export function currentAlarm(ledger: Ledger): Alarm | undefined {
  return ledger.derive(watch).alarm;
}

// How an event reads in one line, for the terminal, the task view and the tree alike.
import { scoreboardsOf } from '../../fork/basin/scoreboard';
import {
  AGENT_NAMES,
  entryId,
  type EventOf,
  type LedgerEvent,
  type Role,
} from '../../ledger/events';
import { describeAdoption, describeBranch, nameOf } from '../../ledger/fork';
import {
  describePlace,
  describeRun,
  isBlocking,
  onlyWaits,
  verdictHeadline,
} from '../../ledger/review';
import { attributed } from '../../ledger/words';
import type { Tone } from '../../page/model';
import { grouped, listSome, oneLine, plural } from '../../support/text';
import { answerOf, inReadingOrder } from '../answer';
import { describeCost } from '../spend';
import { describeFiles, nameRequirement, quoted } from './phrases';
import { toolLine } from './tool-calls';

export type { Tone };
export { describeFiles, lineCounts } from './phrases';

export interface Step {
  /** The ledger entry, such as `E12`. */
  entry: string;
  kind:
    | 'words'
    | 'message'
    | 'context'
    | 'read'
    | 'search'
    | 'edit'
    | 'command'
    | 'note'
    | 'finish'
    | 'tests'
    | 'review'
    | 'finding'
    | 'verdict'
    | 'flush'
    | 'stuck'
    | 'fork'
    | 'notice';
  /** One line, except for `words` and `message`, which are whole. */
  label: string;
  detail?: string;
  /** What a `finish` asks the user, whole, as Markdown. */
  question?: string;
  tone?: Tone;
  /** Bookkeeping, which only the full record shows. */
  routine?: boolean;
}

export type Line = Omit<Step, 'entry'>;

export const VERDICT_TONES = { accept: 'good', revise: 'bad', 'needs-human': 'warning' } as const;

/** The map of attempts opens hundreds of contexts, none of which is a step of the task. */
const OPENINGS: Record<Role, string | undefined> = {
  executor: 'The agent starts fresh',
  reviewer: 'A fresh reviewer reads the change',
  tester: 'Comparing old and new behaviour',
  validator: 'Checking a finding',
  triage: 'Sorting the search results',
  flush: 'Collecting notes for the decision log',
  map: undefined,
};

const FLUSH_CAUSES = {
  user: 'Flushed',
  full: 'Flushed a full context',
  revise: 'Flushed to revise',
  stuck: 'Flushed to get unstuck',
  schedule: 'Flushed on schedule',
  fork: 'Flushed to fork',
  lost: 'Flushed, since the earlier chat cannot be continued',
};

/**
 * `undefined` for an event that is no step. With the task's `events`, a step quotes the finding,
 * requirement or step that it is about.
 */
export function stepOf(event: LedgerEvent, events: readonly LedgerEvent[] = []): Step | undefined {
  const line = lineOf(event, events);
  return line && { entry: entryId(event), ...line };
}

function lineOf(event: LedgerEvent, events: readonly LedgerEvent[]): Line | undefined {
  switch (event.type) {
    case 'context-told':
      if (event.about === 'log')
        return { kind: 'flush', label: 'The chat starts from the decision log' };
      if (event.about === 'dead-end') {
        const label = 'The agent is back at an attempt that failed, and was told so';
        return { kind: 'stuck', label, tone: 'warning' };
      }
      if (event.about !== 'reminder') return undefined;
      return {
        kind: 'notice',
        label: 'Unprimed reminded the agent to go on or finish',
        detail: 'This approves nothing',
      };
    case 'user-said':
      if (event.adopted) {
        const detail = plural(event.requirements.length, 'new requirement');
        return { kind: 'notice', label: 'You approved the plan', detail };
      }
      if (!event.withdraws) {
        const detail =
          event.images && oneLine(`With ${event.images.map(({ name }) => name).join(', ')}`, 200);
        return { kind: 'words', label: attributed(event), detail };
      }
      return event.text
        ? {
            kind: 'words',
            label: event.text,
            detail: `In place of ${nameRequirement(event.withdraws, events)}`,
          }
        : { kind: 'notice', label: `You withdrew ${nameRequirement(event.withdraws, events)}` };
    case 'work-started': {
      const label = 'No sandbox, so commands and tests run with your rights';
      return event.unconfined ? { kind: 'notice', label, detail: event.unconfined } : undefined;
    }
    case 'chat-joined':
      return {
        kind: 'context',
        label: `A chat in ${AGENT_NAMES[event.agent]}`,
        detail: oneLine(event.path) || undefined,
      };
    case 'context-opened': {
      const label = OPENINGS[event.role];
      const detail = [event.model, event.guess].filter(Boolean).join(', ');
      const routine = event.role === 'triage' || event.role === 'flush';
      return label ? { kind: 'context', label, detail, routine } : undefined;
    }
    case 'model-replied': {
      const label = event.reply.text.trim();
      return label && event.role === 'executor' ? { kind: 'message', label } : undefined;
    }
    case 'tool-returned':
      return toolLine(event, events);
    case 'review-started':
      return { kind: 'review', label: 'Review', detail: describeFiles(event.change.files) };
    case 'tests-ran': {
      const { run } = event;
      // On the base, a failure is no fault of the change, and is what a new test should do.
      const { label = run.purpose, kind } = run;
      const failure = kind === 'base' || kind === 'new-tests' ? undefined : 'bad';
      const tone = run.outcome === 'passed' ? 'good' : failure;
      return {
        kind: 'tests',
        label,
        detail: describeRun(run),
        tone,
        routine: run.cached || run.retry,
      };
    }
    case 'found':
      return {
        kind: 'finding',
        label: oneLine(event.message, 300),
        detail: describePlace(event),
        tone: 'bad',
      };
    case 'probe-added':
      return {
        kind: 'edit',
        label: `Added the test ${event.path}`,
        detail: `for ${nameFinding(event, events)}`,
      };
    case 'verdict-given':
      if (onlyWaits(event)) return undefined;
      return {
        kind: 'verdict',
        label: verdictHeadline(event.verdict),
        detail: describeRound(event),
        tone: VERDICT_TONES[event.verdict],
      };
    case 'flushed': {
      const [before, after] = [event.tokensBefore, event.tokensAfter];
      // The size of another agent's context is unknown.
      const detail = `about ${before > 0 ? `${grouped(before)} → ` : ''}${plural(after, 'token')}`;
      return { kind: 'flush', label: FLUSH_CAUSES[event.cause], detail };
    }
    case 'stuck':
      return {
        kind: 'stuck',
        label: event.nudged ? 'The agent is repeating itself, and was told so' : 'Stuck',
        detail: oneLine(event.why),
        tone: 'warning',
      };
    case 'fork-started': {
      const { branches, horizon, estimate } = event;
      if (horizon === 0)
        return {
          kind: 'fork',
          label: `Collected ${plural(branches.length, 'branch', 'branches')}`,
        };
      const cost = estimate.cost === undefined ? 'price unknown' : describeCost(estimate.cost);
      const label = `Fork: ${plural(branches.length, 'branch', 'branches')} of up to ${plural(horizon, 'step')}`;
      return { kind: 'fork', label, detail: `about ${plural(estimate.tokens, 'token')}, ${cost}` };
    }
    case 'branch-judged': {
      const { branch } = event;
      const tone = branch.disqualified === null ? undefined : 'warning';
      return {
        kind: 'fork',
        label: nameOf(branch.id),
        detail: oneLine(describeBranch(branch)),
        tone,
      };
    }
    case 'fork-ended':
      if (event.cutShort) return { kind: 'fork', label: 'The fork ended early', tone: 'warning' };
      return { kind: 'fork', label: describeOutcome(event, events) };
    case 'adopted':
      return { kind: 'fork', label: describeAdoption(event), ...movedFiles(event) };
    case 'rolled-back': {
      const isStart = events.some(
        (each) => each.type === 'task-created' && entryId(each) === event.to,
      );
      const place = isStart
        ? 'the start'
        : `the files after ${nameStep(event.to, events, 'an earlier step')}`;
      return { kind: 'notice', label: `Rolled back to ${place}`, ...movedFiles(event) };
    }
    case 'noticed':
      return { kind: 'notice', label: oneLine(event.text), tone: 'warning' };
    case 'log-edited':
      return { kind: 'flush', label: 'Took in your edits to the decision log' };
    case 'committed': {
      const label = `Committed ${plural(event.paths.length, 'file')} as ${event.commit.slice(0, 7)}`;
      return { kind: 'notice', label, detail: oneLine(listSome(event.paths, 3)) };
    }
    case 'waived':
      return {
        kind: 'notice',
        label: `Waived ${nameFinding(event, events)}`,
        detail: oneLine(event.reason),
      };
    case 'undone': {
      const parts = [
        event.step && nameStep(event.step, events, 'one step'),
        event.files && oneLine(listSome(event.files, 2)),
      ].filter(Boolean);
      const label = parts.length > 0 ? `Undid ${parts.join(' in ')}` : 'Undone';
      return { kind: 'notice', label, ...movedFiles(event) };
    }
    case 'redone':
      return { kind: 'notice', label: 'Brought back the undone changes', ...movedFiles(event) };
    case 'work-ended':
      if (event.ending === 'verdict' || event.ending === 'forked') return undefined;
      return event.ending === 'stopped'
        ? { kind: 'notice', label: 'Stopped' }
        : { kind: 'notice', label: 'Failed', detail: event.message, tone: 'bad' };
    default:
      return undefined;
  }
}

/** Once a later verdict takes its place, this line is all that shows what a round caught. */
function describeRound({ reasons, evidence }: EventOf<'verdict-given'>): string {
  const [first] = reasons;
  if (!first) return '';
  const isCaught = evidence.behaviour?.differences.some(({ ruling }) => ruling === 'regression');
  const worst = inReadingOrder(evidence.findings).find(
    (finding) => isBlocking(finding) && finding.reason === first.code,
  );
  const unmet = evidence.answers.find(({ id }) => first.ids?.includes(id));
  const example = isCaught ? answerOf(evidence) : (worst?.message ?? unmet?.why ?? '');
  return oneLine(`${first.message} ${example}`, 400);
}

function describeOutcome(
  { winner, seq }: EventOf<'fork-ended'>,
  events: readonly LedgerEvent[],
): string {
  const brief = winner === null ? 'The trunk stays' : `${nameOf(winner)} won`;
  return scoreboardsOf(events.slice(0, seq)).at(-1)?.outcome ?? brief;
}

/** The id may also be that of a difference in behaviour, or a test's name. */
function nameFinding(
  { finding: id, seq }: EventOf<'waived' | 'probe-added'>,
  events: readonly LedgerEvent[],
): string {
  const { evidence } =
    events.slice(0, seq).findLast((event) => event.type === 'verdict-given') ?? {};
  const text =
    evidence?.findings.find((each) => each.id === id || each.test === id)?.message ??
    evidence?.behaviour?.differences.find((each) => each.id === id)?.case;
  return text ? quoted(text) : 'a finding';
}

function nameStep(entry: string, events: readonly LedgerEvent[], otherwise: string): string {
  const event = events.find((each) => entryId(each) === entry);
  const label = event && stepOf(event)?.label;
  return label ? quoted(label) : otherwise;
}

function movedFiles({
  change,
  conflicts,
}: EventOf<'undone' | 'redone' | 'adopted' | 'rolled-back'>): Pick<Step, 'detail' | 'tone'> {
  const detail = change.files.length > 0 ? describeFiles(change.files) : 'no file changed';
  if (conflicts.length === 0) return { detail };
  return {
    detail: `${detail}; your version stays in ${oneLine(listSome(conflicts, 3))}`,
    tone: 'warning',
  };
}

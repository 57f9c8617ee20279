// A task's state in words, so that the editor and the terminal tell it the same way.
import { acceptCaveat } from '../../ledger/coverage';
import {
  describeCounts,
  describeFinding,
  describePlace,
  isBlocking,
  isSetAside,
  isUngraded,
  onlyWaits,
  remarksOn,
  VERDICT_TITLES,
  verdictHeadline,
  type Finding,
} from '../../ledger/review';
import { attributed, isListed } from '../../ledger/words';
import {
  ANSWER_WORDS,
  answerOf,
  describeSignatures,
  inReadingOrder,
  placeDifferences,
  withNames,
  type ShownDifference,
} from '../../provenance/answer';
import { describeClaim } from '../../provenance/claims';
import { describeSpend } from '../../provenance/spend';
import { VERDICT_TONES, type Tone } from '../../provenance/steps';
import { ANSWER_TONES, findingStatus } from '../../provenance/tree';
import { ungradedNotes } from '../../review/reviewer/intent';
import { listSome, oneLine } from '../../support/text';
import type { TaskState } from './state';

export interface FindingOverview extends Finding {
  /** Its id, place and message. */
  summary: string;
  /** Its file and line. Empty where it has none. */
  place: string;
  /** Such as "blocker", "disputed" or "waived". */
  standing: string;
  remarks: string[];
  /** The differences in behaviour that it rests on. */
  cases: ShownDifference[];
  blocking: boolean;
  /** It was waived or excused. */
  setAside: boolean;
}

export interface Overview {
  /** The end of the task's id, which is enough to name it in a command. */
  shortId: string;
  /** The messages. One that an agent wrote says so, as does each of its requirements. */
  words: string[];
  requirements: (TaskState['requirements'][number] & {
    /** Its status in words, such as "Not met". */
    standing: string;
    /** The reviewer's reason. */
    why?: string;
    tone?: Tone;
    supersededBy?: string;
  })[];
  /** Its verdict, or else its status, in a word or two. */
  standing: string;
  /** Such as "Verdict: needs revision". Empty before the first verdict. */
  headline: string;
  verdictTone?: Tone;
  /** What follows the verdict in its headline. Mostly empty. */
  caveat: string;
  /** Whether the change's functions still do what they did. Empty where that is not known. */
  answer: string;
  /** In the order in which to read them. */
  findings: FindingOverview[];
  /** The differences in behaviour that no finding rests on, such as those that were asked for. */
  differences: ShownDifference[];
  signatures: string[];
  notes: string[];
  contradictions: string[];
  /** The executor's closing message, unless a reason or its pause already gives all of it. */
  summary?: string;
  /** The verdict says no more than that the executor waits for the user. */
  onlyWaits: boolean;
  /** Empty where no test was counted, as when the runner gives only an exit code. */
  tests: string;
  spend: string;
}

const REQUIREMENT_WORDS = {
  ...ANSWER_WORDS,
  open: 'Not reviewed',
  claimed: 'Done, says the agent',
};

export function overviewOf(state: TaskState): Overview {
  const { verdict, evidence } = state.verdict ?? {};
  const answers = new Map(evidence?.answers.map((answer) => [answer.id, answer]));
  const inWords = (why?: string): string | undefined =>
    why && withNames(why, (id) => state.requirements.find((each) => each.id === id)?.text);
  const counted = evidence && Object.values(evidence.tests).some(Boolean);
  const { findings, rest } = placeDifferences(
    inReadingOrder(evidence?.findings ?? []),
    evidence?.behaviour,
  );
  return {
    shortId: state.id.slice(state.id.lastIndexOf('-') + 1),
    words: state.words.map(attributed),
    requirements: state.requirements.filter(isListed).map((each) => ({
      ...each,
      text: attributed(each),
      standing: REQUIREMENT_WORDS[each.status],
      why: inWords(answers.get(each.id)?.why),
      tone:
        each.status === 'open' || each.status === 'claimed' ? undefined : ANSWER_TONES[each.status],
      supersededBy: each.status === 'superseded' ? answers.get(each.id)?.quote : undefined,
    })),
    standing: standingOf(state),
    headline: verdict ? verdictHeadline(verdict) : '',
    verdictTone: verdict && VERDICT_TONES[verdict],
    caveat: evidence && verdict === 'accept' ? acceptCaveat(evidence) : '',
    answer: evidence ? answerOf(evidence) : '',
    findings: findings.map((finding) => ({
      ...finding,
      summary: describeFinding(finding),
      place: describePlace(finding),
      standing: findingStatus(finding),
      remarks: remarksOn(finding),
      blocking: isBlocking(finding),
      setAside: isSetAside(finding),
    })),
    differences: rest,
    signatures: describeSignatures(evidence),
    notes: [...caughtEarlier(state), ...notesOf(state)],
    contradictions: state.contradictions.map(describeClaim),
    summary: unsaidSummary(state),
    onlyWaits: state.verdict !== undefined && onlyWaits(state.verdict),
    tests: counted ? describeCounts(evidence.tests) : '',
    spend: describeSpend(state.spend),
  };
}

function standingOf({ status, forked, verdict, chat }: TaskState): string {
  if (chat?.stuck && status !== 'running') return 'stuck';
  if (chat?.live && status === 'new') return 'in a chat';
  if (status === 'stopped' && forked) return 'fork finished';
  return verdict && status === 'judged' ? VERDICT_TITLES[verdict.verdict].toLowerCase() : status;
}

function unsaidSummary({ summary, verdict, pause }: TaskState): string | undefined {
  const said = [pause?.text, ...(verdict?.reasons.map(({ message }) => message) ?? [])];
  return summary && !said.some((text) => text?.includes(summary)) ? summary : undefined;
}

/** Every view lists the requirements beside the notes, so the ungraded ones need only be counted. */
function notesOf({ verdict, words, requirements }: TaskState): string[] {
  const { notes = [], answers = [] } = verdict?.evidence ?? {};
  const quoting = new Set(ungradedNotes(words, answers));
  const listed = new Set(requirements.filter(isListed).map(({ id }) => id));
  const ids = answers.flatMap(({ id, status }) => (isUngraded(status) && listed.has(id) ? id : []));
  return [
    ...notes.filter((note) => !quoting.has(note)),
    ...(ids.length > 0 && ids.length < answers.length
      ? [`Not graded: ${ids.length} of the ${answers.length} requirements.`]
      : []),
  ];
}

/** A run sends a regression back by itself, so the user may never see the verdict that caught it. */
export function caughtEarlier({ verdict, regressions }: TaskState): string[] {
  const listed = new Set(verdict?.evidence.behaviour?.differences.map((each) => each.case));
  const cases = regressions.flatMap((name) => (listed.has(name) ? [] : `\`${oneLine(name, 80)}\``));
  return cases.length > 0
    ? [`An earlier review caught a regression in ${listSome(cases, 3)}.`]
    : [];
}

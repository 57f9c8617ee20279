// What a reply in prose wants of the user. Few phrases are known here, and only English ones, so a
// reply that matches none is never taken as leave to go on changing files.
import type { Pause } from './dialogue';

const CODE = /```[^]*?(```|$)|`[^`\n]*`|\bhttps?:\/\/\S+/g;
const QUESTION_MARK = /\?(?=[\s"'”)*_]|$)|[？؟]/;
const WAITING =
  /\b(your (ok|okay|approval|confirmation|go-ahead|answer|decision)|please (confirm|approve|choose|tell)|once you|if you (agree|approve)|wait(ing)? for (you|approval)|awaiting|let me know (which|whether|when|how|what)|tell me|say the word)\b/i;
const PLAN = /\bplan\b/i;
/** The user's words ask to be consulted before something is done. */
const CONSULT = /\b(plan|propos|approv|confirm|wait|ask me|check with me|my ok)/i;
/** A step that is being taken now, as opposed to one that is proposed, such as "I will rename it". */
const ANNOUNCEMENT =
  /^(\w+,? )?(let me (?!know)|now,? i(['’]ll| will| need to) |i(['’]ll| will) (now |(first |start by )?(read|look|check|search)))/i;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=。)|\n/;
const LIST_ITEM = /^\s*([-*+•]|\w{1,2}[.)])\s/;

export function asks(text: string): boolean {
  const prose = text.replace(CODE, 'code');
  return QUESTION_MARK.test(prose) || WAITING.test(prose);
}

interface Circumstances {
  /** The user's latest message. */
  request: string;
  /** Whether the files differ from the task's base. */
  changed: boolean;
}

/**
 * What a model that may have just forgotten to call a tool can be reminded of: to take the step
 * that it announced, or else only to say how its work ends.
 */
export function reminderFor(
  text: string,
  { request, changed }: Circumstances,
): 'go-on' | 'finish' | undefined {
  if (asks(text) || PLAN.test(text) || CONSULT.test(request)) return undefined;
  if (!hasList(text) && ANNOUNCEMENT.test(text.split(SENTENCE_END).at(-1) ?? '')) return 'go-on';
  return changed ? 'finish' : undefined;
}

/**
 * An answer shows its question to the reviewer. So where there is a change, the question is cut
 * out from whatever the executor says about that change.
 */
export function pauseForProse(text: string, { request, changed }: Circumstances): Pause {
  const question = asks(text) ? (changed ? questionsIn(text) : text) : undefined;
  const isPlan = !changed && PLAN.test(`${request} ${text}`) && (asks(text) || hasList(text));
  if (isPlan) return { kind: 'plan', text, question: text };
  return { kind: question ? 'question' : 'reply', text, question };
}

function hasList(text: string): boolean {
  return text.split('\n').some((line) => LIST_ITEM.test(line));
}

/** The sentences that ask, each with the list of choices that follows it. */
function questionsIn(text: string): string {
  const kept: string[] = [];
  let followsQuestion = false;
  for (const line of text.replace(/```[^]*?```/g, '').split('\n')) {
    if (!line.trim()) continue;
    const isChoice: boolean = followsQuestion && LIST_ITEM.test(line);
    const asking: string[] = isChoice ? [line] : line.split(SENTENCE_END).filter(asks);
    if (asking.length > 0) kept.push(asking.join(' '));
    followsQuestion = asking.length > 0;
  }
  return kept.join('\n');
}

// Signs that a step which looks like the last one is still worth taking.
import type { Step } from './step';

const WAITS = /\b(?:start-)?sleep[ (]+[\d$-]|^(?:wait|poll)/i;
const UNFINISHED =
  /\b(?:pending|queued|in[ _-]progress|not (?:yet )?ready|still \w+ing)\b|(?:^|\b(?:is|status|state)\W+)(?:running|waiting|starting|building)\W*$/im;
const PASSED =
  /\b(?:pass(?:ed|ing)?|ok|success\w*|succeeded|done|built|compiled|no (?:issues|errors|problems))\b/i;
const MEASURE =
  /^(?:[\p{L}_ ]{1,40}[:=]|\p{L}+ )?\s*(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?[\p{L}%/]{0,8}$/u;
const SHORT = 300;

export function waits({ kind, action }: Step): boolean {
  return kind !== 'edit' && WAITS.test(action);
}

/** Whether a short result says that something else is still at work. */
export function isUnfinished({ kind, observation }: Step): boolean {
  const isText = kind === 'edit' || kind === 'search';
  return !isText && observation.length < SHORT && UNFINISHED.test(observation);
}

/** Whether a command reports that all is well, as a check after an edit should. */
export function passes({ error }: Step, gist: string): boolean {
  return !error && (gist === '' || PASSED.test(gist.slice(-SHORT)));
}

/** The number that a measuring command ends on: `0.91`, `loss: 0.3`, `latency = 120 ms`. */
export function measureOf({ kind, error, observation }: Step): number | undefined {
  const end = observation.slice(-SHORT).trim();
  if (kind !== 'run' || error || PASSED.test(end)) return undefined;
  const number = MEASURE.exec(end.slice(end.lastIndexOf('\n') + 1))?.[1];
  return number === undefined ? undefined : Number(number);
}

// Signs that a step which looks like the last one is still worth taking.
import type { Step } from './step';

const WAITS = /\b(?:start-)?sleep[ (]+[\d$-]|^(?:wait|poll)/i;
const ONLY_SLEEPS = /^\s*(?:start-)?sleep [^;&|\n]*$/i;
const UNFINISHED =
  /\b(?:pending|queued|in[ _-]progress|not (?:yet )?ready|still \w+ing)\b|(?:^|\b(?:is|status|state)\W+)(?:running|waiting|starting|building)\W*$/im;
const PASSED =
  /\b(?:pass(?:ed|ing)?|ok|success\w*|succeeded|done|built|compiled|no (?:issues|errors|problems))\b/i;
const SHORT = 300;

export function waits({ kind, action }: Step): boolean {
  return kind !== 'edit' && WAITS.test(action);
}

/** Whether the wait is the whole step, so that the look comes with the next one. */
export function onlyWaits(step: Step, gist: string): boolean {
  return waits(step) && (gist === '' || ONLY_SLEEPS.test(step.action));
}

/** Whether a short result says that something else is still at work. */
export function isUnfinished({ kind, observation }: Step): boolean {
  const isText = kind === 'edit' || kind === 'search';
  return !isText && observation.length < SHORT && UNFINISHED.test(observation);
}

/** Whether a command reports that all is well, as a check after an edit should. */
export function passes({ error }: Step, gist: string): boolean {
  return !error && (gist === '' || gist === '0' || PASSED.test(gist.slice(-SHORT)));
}

/** Two edits, notes or silent commands that differ at all do different things, however alike they read. */
export function acts({ kind, error }: Step, gist: string): boolean {
  return !error && (kind === 'edit' || kind === 'other' || (gist === '' && kind !== 'search'));
}

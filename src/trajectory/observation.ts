// Reads a step's result: what it says apart from ids and timings, and whether the step was worth
// repeating, as a wait or a check after an edit is.
import { hash } from 'node:crypto';
import { sharedCount, termsOf } from '../support/terms';
import type { Step } from './step';

const INCIDENTAL = new RegExp(
  [
    /\[E\d+\] ?/, // a ledger's entry id
    /\b\d[\d.]{0,20} ?(?:[mµun]?s|secs?|(?:milli)?seconds?|min(?:utes)?)\b/,
    /\b(?:duration|elapsed|time|pid|seed)\w{0,10}["\s:=]{1,4}[\d.]+(?: ?m?s\b)?/,
    /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d[\d.,]*/,
    /\b0x[\da-f]{6,}|\b[\da-f]{8}-[\da-f-]{27}/,
    /(?:\/tmp|\/var\/folders\/\S{1,50}\/T|\\Temp)[/\\](?:pytest-of-\w+\/)?[\w.-]+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
/** Where a failure is reported moves with every edit above it. */
const POSITION = /\bline \d+|(?<=\.[a-z]{1,4})(?::\d+){1,2}/gi;
const QUOTED = /(["'`])([^"'`\n/.]{1,200})\1/g;
const CITED = /`([^`]{1,2000})`/g;
const DIGITS = /\d+/g;
const COMPLAINS =
  /error|exception|fail|assert|expected|undefined|invalid|missing|[✗✖×]|\b(?:actual|received|got|cannot|not|no)\b/i;
/** A result of fewer characters is a status, and not content. */
const SHORT = 300;

export function complains(line: string): boolean {
  return COMPLAINS.test(line);
}

/** The result without ids, timings, temporary paths and its echo of the action. */
export function gistOf({ action, observation, error, kind }: Step): string {
  let text = observation.replace(INCIDENTAL, '').trim();
  if (action && text.startsWith(action)) text = text.slice(action.length).trim();
  if (kind === 'search' && !text.includes('\n')) {
    text = text.replace(QUOTED, (all, _, inner: string) => (action.includes(inner) ? '' : all));
  }
  return error ? text.replace(POSITION, '') : text;
}

/**
 * The lines of a failure that say what went wrong. The rest is mostly the code that was tried,
 * which differs each time, as does a quotation of the action.
 */
export function failureOf({ action }: Step, gist: string): string | undefined {
  const lines = [
    ...linesOf(gist.replace(CITED, (all, inner: string) => (action.includes(inner) ? '' : all))),
  ];
  return lines.filter(complains).join('\n').slice(-2000) || undefined;
}

/**
 * What steps share if they differ only in a counter: the call without its numbers, and the result
 * without its echo of them. A result with words of its own keeps its numbers, unless it complains,
 * because numbered files often hold numbered things.
 */
export function seriesOf(step: Step, gist: string): string | undefined {
  const { action, error, observationHash = '' } = step;
  const counters = new Set(action.match(DIGITS));
  if (counters.size === 0) return undefined;
  const saysLittle = gist.length < SHORT && (complains(gist) || onlyEchoes(step, gist));
  const result =
    error || saysLittle ? gist.replace(DIGITS, (each) => (counters.has(each) ? '#' : each)) : gist;
  return hash('sha1', [action.replace(DIGITS, '#'), result, observationHash].join('\n'));
}

/** Whether a result has words, and all of them are the call's own. */
function onlyEchoes({ action }: Step, gist: string): boolean {
  const terms = termsOf(gist);
  return terms.size > 0 && novelty(terms, termsOf(action)) === 0;
}

/** The distinct lines of a result. Of a very long one, those at either end. */
export function linesOf(gist: string): Set<string> {
  const all = gist.split('\n');
  const lines = all.length > 400 ? [...all.slice(0, 200), ...all.slice(-200)] : all;
  return new Set(lines.map((line) => line.trim()).filter(Boolean));
}

/** The share of two results' lines that both have. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = sharedCount(a, b);
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}

/** The share of a result's lines that have not been seen. */
export function novelty(lines: ReadonlySet<string>, seen: ReadonlySet<string>): number {
  return lines.size === 0 ? 0 : 1 - sharedCount(lines, seen) / lines.size;
}

const WAITS = /\b(?:start-)?sleep[ (]+[\d$-]|^(?:wait|poll)/i;
const ONLY_SLEEPS = /^\s*(?:start-)?sleep [^;&|\n]*$/i;
const UNFINISHED =
  /\b(?:pending|queued|in[ _-]progress|not (?:yet )?ready|still \w+ing)\b|(?:^|\b(?:is|status|state)\W+)(?:running|waiting|starting|building)\W*$/im;
const PASSED =
  /\b(?:pass(?:ed|ing)?|ok|success\w*|succeeded|done|built|compiled|no (?:issues|errors|problems))\b/i;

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
export function needsExactMatch({ kind, error }: Step, gist: string): boolean {
  return !error && (kind === 'edit' || kind === 'other' || (gist === '' && kind !== 'search'));
}

/** Whether the step changed files or is a command that went well. Those may all be answered alike. */
export function getsSomethingDone(step: Step, gist: string): boolean {
  if (step.changed) return true;
  if (step.kind === 'edit') return !step.error;
  return step.kind === 'run' && passes(step, gist) && !onlyEchoes(step, gist);
}

// The rules. Each looks at the latest step, so an agent that has moved on raises no alarm.
import { plural } from '../support/text';
import { History, type Trace } from './history';
import { isRewording } from './query';
import type { Alarm, Step } from './step';

/** How many it takes to raise each alarm. `npm run eval -- stuck PATH --thresholds` shows their effect. */
export const THRESHOLDS = {
  returns: 2,
  misses: 5,
  repeats: 4,
  failures: 6,
  rework: 10,
  stale: 7,
  recurrences: 7,
  counted: 10,
  notes: 6,
  fruitless: 6,
};
type Thresholds = typeof THRESHOLDS;

const SEVERAL = 3;
const FEW = 12;
const SOME = 24;
const MANY = 40;
/** The share of their terms that near-identical notes have in common. */
const NEARLY_ALL = 0.7;

type Rule = (step: Trace, history: History, thresholds: Thresholds) => Alarm | undefined;

const filesReturn: Rule = ({ returns }, _history, thresholds) => {
  if (returns < thresholds.returns) return undefined;
  const why = `The files have gone back to the same earlier state ${plural(returns, 'time')}.`;
  return { rule: 'files-return', why };
};

const noGain: Rule = ({ trend, label }, _history, thresholds) => {
  if (!trend || trend.misses < thresholds.misses) return undefined;
  const rounds = `after ${trend.misses} rounds of edits`;
  return trend.of === 'tests'
    ? { rule: 'same-failure', why: `\`${label}\` has no fewer failing tests ${rounds}.` }
    : { rule: 'no-gain', why: `The number from \`${label}\` has not improved ${rounds}.` };
};

const repeat: Rule = (step, history, thresholds) => {
  const repeats = history
    .latest(FEW)
    .filter(({ number, edits }) => step.repeats.includes(number) && edits === step.edits);
  const exact = repeats.every(({ action }) => action === step.action);
  const count = repeats.length + 1;
  if (count < thresholds.repeats + (exact ? 0 : 1)) return undefined;
  const request = `\`${step.label}\`${exact ? '' : ' and requests like it'}`;
  return { rule: 'repeat', why: `${request} gave the same result ${count} times.` };
};

/** A slower loop, with edits or other work between its turns. */
const recurrence: Rule = (step, history, thresholds) => {
  const earlier = history
    .latest()
    .filter(({ number, stale }) => stale && step.repeats.includes(number));
  // The first of them was news, and this one is not among them.
  const count = earlier.length + 2;
  if (!step.stale || count < thresholds.recurrences) return undefined;
  return {
    rule: 'repeat',
    why: `\`${step.label}\` has come back to the same result ${count} times.`,
  };
};

/** Whether a call that failed has since succeeded. */
function isMended({ action, number }: Trace, traces: Trace[]): boolean {
  return traces.some((later) => later.number > number && later.action === action && !later.failure);
}

const sameFailure: Rule = (step, history, thresholds) => {
  if (!step.failure || step.excused) return undefined;
  const latest = history.latest(SOME);
  const failures = latest
    .filter(({ failure, excused }) => failure === step.failure && !excused)
    // A change that spreads over new files may keep one check red until it is whole.
    .filter(({ number, action }) => number >= history.lastNewFile || action !== step.action)
    .filter((trace) => !isMended(trace, latest));
  if (failures.length < thresholds.failures) return undefined;
  const edits = step.edits - (failures[0]?.edits ?? 0);
  const through = edits > 0 ? ` through ${plural(edits, 'edit')}` : '';
  const why = `The same failure has come back ${failures.length} times${through}, last from \`${step.label}\`.`;
  return { rule: 'same-failure', why };
};

/** Rewriting one place is how steady work looks too, so the results must have stopped moving. */
const rework: Rule = (step, history, thresholds) => {
  const latest = history.latest(SOME);
  const stale = latest.filter((trace) => trace.stale).length;
  const rewrites = latest.filter((trace) => !trace.stale && trace.rewrites >= 2).length;
  if (!step.stale || Math.min(stale, rewrites) < SEVERAL) return undefined;
  if (stale + rewrites < thresholds.rework) return undefined;
  const why = `Of the last ${latest.length} steps, ${rewrites} edited the same code yet again and ${stale} showed nothing new.`;
  return { rule: 'rework', why };
};

const nothingNew: Rule = (step, history, thresholds) => {
  const latest = history.latest(FEW);
  const { length } = latest.filter(({ stale }) => stale);
  if (!step.stale || length < thresholds.stale) return undefined;
  const why = `${length} of the last ${latest.length} steps showed nothing new.`;
  return { rule: 'nothing-new', why };
};

const counter: Rule = (step, history, thresholds) => {
  if (!step.series) return undefined;
  const { length } = history
    .latest()
    .filter(({ series, edits }) => series === step.series && edits === step.edits);
  if (length < thresholds.counted) return undefined;
  const why = `${length} calls like \`${step.label}\` differed only in a number, and gave the same result.`;
  return { rule: 'counter', why };
};

/** Notes and plans are alike by nature, so they count only while no work comes between them. */
const sameNotes: Rule = (step, history, thresholds) => {
  if (step.kind !== 'other' || step.excused) return undefined;
  const latest = history.latest(SOME);
  const lastWork = latest.findLastIndex(
    (trace) => trace.kind !== 'other' && !trace.stale && !trace.fruitless,
  );
  const { length } = latest
    .slice(lastWork + 1)
    .filter(
      ({ result, query }) => result === step.result && isRewording(query, step.query, NEARLY_ALL),
    );
  if (length < thresholds.notes) return undefined;
  const why = `${length} calls like \`${step.label}\` said nearly the same, with no progress between them.`;
  return { rule: 'same-notes', why };
};

/** An agent that flails tries one command after another, and no single one of them repeats. */
const fruitless: Rule = (step, history, thresholds) => {
  if (!step.fruitless) return undefined;
  const latest = history.latest(MANY);
  const { length } = latest.filter(
    (trace) => trace.fruitless && !(trace.failure && isMended(trace, latest)),
  );
  if (length < thresholds.fruitless) return undefined;
  const why = `In the last ${latest.length} steps, ${length} commands failed or showed little that was new, last \`${step.label}\`.`;
  return { rule: 'fruitless', why };
};

/** The more specific explanation comes first. */
const RULES = [
  filesReturn,
  noGain,
  repeat,
  sameFailure,
  recurrence,
  counter,
  sameNotes,
  rework,
  nothingNew,
  fruitless,
];

/** Takes a run's steps in order, in constant time and memory. */
export class Detector {
  private readonly history = new History();

  constructor(private readonly thresholds = THRESHOLDS) {}

  see(step: Step): Alarm | undefined {
    const trace = this.history.add(step);
    const alarm = this.alarmFor(trace);
    if (!alarm || !step.unquoted) return alarm;
    return { ...alarm, whyUnquoted: this.alarmFor({ ...trace, label: step.unquoted })?.why };
  }

  private alarmFor(trace: Trace): Alarm | undefined {
    return RULES.map((rule) => rule(trace, this.history, this.thresholds)).find(Boolean);
  }
}

/** The first alarm of a run, and the step that raised it, from 1. */
export function firstAlarm(
  steps: readonly Step[],
  thresholds = THRESHOLDS,
): (Alarm & { step: number }) | undefined {
  const detector = new Detector(thresholds);
  for (const [index, step] of steps.entries()) {
    const alarm = detector.see(step);
    if (alarm) return { ...alarm, step: index + 1 };
  }
  return undefined;
}

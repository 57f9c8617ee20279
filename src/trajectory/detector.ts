// The rules. Each looks at the latest step, so an agent that has moved on raises no alarm.
import { plural } from '../support/text';
import { History, type Trace } from './history';
import type { Alarm, Step } from './step';

/** How many it takes to raise each alarm. docs/stuck.md shows how much the figures depend on them. */
export const THRESHOLDS = {
  returns: 2,
  misses: 5,
  repeats: 4,
  failures: 6,
  staleOfFew: 8,
  staleOfMany: 14,
};
export type Thresholds = typeof THRESHOLDS;

const FEW = 12;
const SOME = 24;

type Rule = (step: Trace, history: History, thresholds: Thresholds) => Alarm | undefined;

const filesReturn: Rule = ({ returns }, _history, thresholds) => {
  if (returns < thresholds.returns) return undefined;
  const why = `The files have gone back to the same earlier state ${plural(returns, 'time')}.`;
  return { rule: 'files-return', why };
};

const noGain: Rule = ({ misses, label }, _history, thresholds) => {
  if (misses < thresholds.misses) return undefined;
  const why = `The number from \`${label}\` has not improved through ${misses} rounds of edits.`;
  return { rule: 'no-gain', why };
};

const repeat: Rule = (step, { traces }, thresholds) => {
  const repeats = traces
    .slice(-FEW)
    .filter(({ number, edits }) => step.repeats.includes(number) && edits === step.edits);
  const exact = repeats.every(({ action }) => action === step.action);
  const count = repeats.length + 1;
  if (count < thresholds.repeats + (exact ? 0 : 1)) return undefined;
  const request = `\`${step.label}\`${exact ? '' : ' and requests like it'}`;
  return { rule: 'repeat', why: `${request} gave the same result ${count} times.` };
};

const sameFailure: Rule = (step, { traces, brokeGround }, thresholds) => {
  if (!step.failed || step.excused) return undefined;
  const failures = traces
    .slice(-SOME)
    .filter(
      ({ number, result, excused }) => number > brokeGround && result === step.result && !excused,
    );
  if (failures.length < thresholds.failures) return undefined;
  const edits = step.edits - (failures[0]?.edits ?? 0);
  const through = edits > 0 ? ` through ${plural(edits, 'edit')}` : '';
  const why = `The same failure has come back ${failures.length} times${through}, last from \`${step.label}\`.`;
  return { rule: 'same-failure', why };
};

const nothingNew: Rule = (step, { traces }, { staleOfFew, staleOfMany }) => {
  const among = (latest: Trace[], least: number): Alarm | undefined => {
    const { length } = latest.filter(({ stale }) => stale);
    if (!step.stale || length < least) return undefined;
    const why = `${length} of the last ${latest.length} steps showed nothing new.`;
    return { rule: 'nothing-new', why };
  };
  return among(traces.slice(-FEW), staleOfFew) ?? among(traces, staleOfMany);
};

/** The more specific explanation comes first. */
const RULES = [filesReturn, noGain, repeat, sameFailure, nothingNew];

/** Takes a run's steps in order, in constant time and memory. */
export class Detector {
  private readonly history = new History();

  constructor(private readonly thresholds = THRESHOLDS) {}

  see(step: Step): Alarm | undefined {
    const trace = this.history.add(step);
    return RULES.map((rule) => rule(trace, this.history, this.thresholds)).find(Boolean);
  }
}

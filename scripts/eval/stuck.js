// The stuck detector on recorded runs, beside the rules that agents use today.
//   npm run eval -- stuck PATH
// PATH is a file for `unprimed analyze` whose runs also have a `source` and an `outcome`.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { root } from '../setup.js';
import { loadSource } from './source.js';
import { printTable, unprimed } from './support.js';

const TARGET = { limit: 0.8, by: 0.6, solved: 0.03, solvedOfRepairAgent: 1, stepMs: 1 };
const OUTCOMES = ['limit', 'resolved', 'failed'];
const LONG_RUN = 10_000;
const TIMED_STEPS = 1000;

const callOf = ({ ah, action }) => ah ?? action;
const turnOf = (step) => `${callOf(step)}\n${step.oh ?? step.observation}`;

/** Whether the last `count` steps repeat with this period. */
function cycles(steps, count, keyOf, period = 1) {
  const keys = steps.slice(-count).map(keyOf);
  return keys.length === count && keys.every((key, index) => key === keys[index % period]);
}

/** Each is given the steps so far. */
const BASELINES = {
  "OpenHands' rules": (steps) =>
    cycles(steps, 4, turnOf) ||
    cycles(steps, 6, turnOf, 2) ||
    (cycles(steps, 3, callOf) && steps.slice(-3).every(({ error }) => error)),
  'Same call 3 times in a row': (steps) => cycles(steps, 3, callOf),
  'Same call and result 5 times anywhere': (steps) =>
    steps.filter((step) => turnOf(step) === turnOf(steps.at(-1))).length >= 5,
};

export async function evaluate([path]) {
  if (!path) {
    console.error('Name the recorded runs: npm run eval -- stuck PATH');
    return false;
  }
  const { json } = await unprimed(root, ['analyze', resolve(path)]);
  if (json.error) {
    console.error(json.error.message);
    return false;
  }
  const runs = readRuns(path);
  const stuckAt = new Map(runs.map((run, index) => [run, json.runs[index].stuckAt]));
  const alarmOf = (run) => stuckAt.get(run);
  reportBySource(runs, alarmOf);

  const { Detector, firstAlarm, RecordedRun, THRESHOLDS } = await loadSource(
    'trajectory/detector',
    'trajectory/recording',
  );
  const parsed = new Map(runs.map((run) => [run, RecordedRun.parse(run).steps]));
  reportSensitivity(runs, THRESHOLDS, (run, limits) => firstAlarm(parsed.get(run), limits)?.step);
  const stepMs = reportCost(new Detector(), [...parsed.values()].flat());

  const [limit, solved] = OUTCOMES.map((outcome) => tally(runs, outcome, alarmOf));
  const ofRepairAgent = runs.filter(({ source }) => source.startsWith('repairagent'));
  return (
    limit.flagged >= TARGET.limit * limit.count &&
    limit.by <= TARGET.by &&
    solved.flagged <= TARGET.solved * solved.count &&
    tally(ofRepairAgent, 'resolved', alarmOf).flagged <= TARGET.solvedOfRepairAgent &&
    stepMs < TARGET.stepMs
  );
}

function readRuns(path) {
  const bytes = readFileSync(path);
  const lines = String(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).split('\n');
  return lines.filter((line) => line.trim()).map((line) => ({ source: '', ...JSON.parse(line) }));
}

/** `by` is the share of its length at which a flagged run was flagged, at the median. */
function tally(runs, outcome, alarmOf) {
  const chosen = runs.filter((run) => run.outcome === outcome);
  const shares = chosen.map((run) => alarmOf(run) / run.steps.length).filter(Boolean);
  shares.sort((a, b) => a - b);
  const by = (shares[shares.length >> 1] + shares[(shares.length - 1) >> 1]) / 2;
  return { count: chosen.length, flagged: shares.length, by };
}

const percent = (share) => (Number.isNaN(share) ? 'n/a' : `${Math.round(100 * share)}%`);

function reportBySource(runs, alarmOf) {
  const baselines = Object.entries(BASELINES).map(([name, fires]) => [
    name,
    ({ steps }) => steps.findIndex((_, index) => fires(steps.slice(0, index + 1))) + 1,
  ]);
  const sources = [...new Set(runs.map(({ source }) => source))];
  const rows = ['All', ...(sources.length > 1 ? sources : [])].flatMap((source) => {
    const chosen = runs.filter((run) => source === 'All' || run.source === source);
    return [['Unprimed', alarmOf], ...baselines].map(([name, rule]) => {
      const tallies = OUTCOMES.map((outcome) => tally(chosen, outcome, rule));
      const cells = tallies.map(
        ({ flagged, count }) => `${flagged} of ${count} (${percent(flagged / count)})`,
      );
      return [source, name, ...cells, percent(tallies[0].by)];
    });
  });
  printTable([['Source', 'Rule', 'Limit', 'Solved', 'Failed', 'Limit runs flagged by'], ...rows]);
}

function reportSensitivity(runs, thresholds, stepOf) {
  const cell = (name, value) => {
    const alarmOf = (run) => stepOf(run, { ...thresholds, [name]: value });
    const [limit, solved] = ['limit', 'resolved'].map((outcome) => tally(runs, outcome, alarmOf));
    return `${limit.flagged} / ${solved.flagged} / ${percent(limit.by)}`;
  };
  console.log('\nOne threshold moved: limit runs flagged / solved runs flagged / flagged by.\n');
  printTable([
    ['Threshold', 'One lower', 'One higher', 'Rule off'],
    ...Object.entries(thresholds).map(([name, value]) => [
      `${name} (${value})`,
      ...[value - 1, value + 1, Infinity].map((moved) => cell(name, moved)),
    ]),
  ]);
}

/** Plays the file's steps as one long run, and gives the mean time of a step at its end. */
function reportCost(detector, steps) {
  const times = Array.from({ length: LONG_RUN }, (_, index) => {
    const start = performance.now();
    detector.see(steps[index % steps.length]);
    return performance.now() - start;
  });
  const [early, late] = [times.slice(0, TIMED_STEPS), times.slice(-TIMED_STEPS)].map(
    (some) => some.reduce((sum, time) => sum + time) / some.length,
  );
  console.log(
    `\nA step takes ${late.toFixed(3)} ms at step 10,000, and ${early.toFixed(3)} ms in the first 1,000.`,
  );
  return late;
}

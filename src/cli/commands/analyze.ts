import { plural } from '../../support/text';
import { firstAlarm, measureRun, readRuns, type Alarm, type RunMeasures } from '../../trajectory';
import type { RecordedRun } from '../../trajectory/recording';
import { isTranscript, readTranscript } from '../../transcripts/read';
import { stepsOf } from '../../transcripts/transcript';
import type { JsonFlag } from '../flags';
import { print, printJson, type Line } from '../output';

interface Analysis {
  id: string | number;
  stuckAt: number | null;
  rule: Alarm['rule'] | null;
  why: string | null;
  measures: RunMeasures;
}

export async function analyze(file: string, { json }: JsonFlag): Promise<void> {
  const runs: Analysis[] = [];
  for await (const { id, steps } of runsIn(file)) {
    const { step = null, rule = null, why = null } = firstAlarm(steps) ?? {};
    runs.push({ id, stuckAt: step, rule, why, measures: measureRun(steps) });
  }
  if (json) return printJson({ runs });
  for (const run of runs) print(...linesOf(run), '');
  const stuck = runs.filter(({ stuckAt }) => stuckAt !== null);
  print(`Stuck: ${stuck.length.toLocaleString('en-US')} of ${plural(runs.length, 'run')}.`);
}

async function* runsIn(file: string): AsyncGenerator<RecordedRun> {
  if (await isTranscript(file)) {
    const transcript = await readTranscript(file);
    yield { id: transcript.session, steps: stepsOf(transcript) };
  } else {
    yield* readRuns(file);
  }
}

function linesOf({ id, stuckAt, why, measures }: Analysis): Line[] {
  const { steps, episodes, moves, novelty, overlap, adoption } = measures;
  const counts = Object.entries(moves).map(([move, count]) => `${count} ${move}`);
  const details = [
    `${plural(episodes, 'episode')}; moves: ${counts.join(', ')}`,
    `results: ${percent(novelty)} new, ${percent(overlap)} overlap with the one before`,
    `new terms: ${percent(adoption.lastResult)} from the last result, ${percent(adoption.allResults)} from any`,
  ];
  return [
    [
      ['bold', `${id}  `],
      stuckAt === null
        ? `no loop in ${plural(steps, 'step')}`
        : ['warning', `stuck at step ${stuckAt} of ${steps}`],
    ],
    ...(why ? [`  ${why}`] : []),
    ...details.map((detail): Line => [['dim', `  ${detail}`]]),
  ];
}

function percent(share: number | null): string {
  return share === null ? 'n/a' : `${Math.round(100 * share)}%`;
}

import { grouped, plural } from '../../support/text';
import { analyzeRuns, type Analysis } from '../../task';
import type { JsonFlag } from '../flags';
import { print, printJson, type Line } from '../output';

export async function analyze(file: string, { json }: JsonFlag): Promise<void> {
  const runs = await analyzeRuns(file);
  if (json) return printJson({ runs });
  for (const run of runs) print(...linesOf(run), '');
  const stuck = runs.filter(({ stuckAt }) => stuckAt !== null);
  print(`Stuck: ${grouped(stuck.length)} of ${plural(runs.length, 'run')}.`);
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

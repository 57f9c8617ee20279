// Snapshots beside `git status`, in a large repository and in one a tenth of its size.
import { setTimeout as sleep } from 'node:timers/promises';
import { openRepository } from '../../src/git/repository';
import { WorkingFiles } from '../../src/snapshot';
import { costOf, median, repeat, sum, watchStalls, type Cost } from '../eval/figures';
import { constants, createRepo, git, writeFiles } from '../eval/support';
import type { Row } from './row';

const ROUNDS = 9;

/** `git status`, and snapshots after a command that changed nothing, one that did, and an edit. */
type Round = Record<'status' | 'idle' | 'changed' | 'edit', Cost>;

interface Measured {
  firstMs: number;
  secondMs: number;
  rounds: Round[];
  longestStallMs: number;
}

export async function repositoryRows(): Promise<Row[]> {
  const [small, large] = [await measure(2500), await measure(25_000)];
  const typical = ({ rounds }: Measured, kind: keyof Round): number =>
    median(rounds.map((round) => round[kind].ms));
  // The clock of child processes is too coarse for a median.
  const meanCpu = (kind: keyof Round): number =>
    sum(large.rounds.map((round) => round[kind].cpuMs)) / ROUNDS;
  const row = (measure: string, ours: number, value: number, most?: number): Row => ({
    measure,
    ours,
    beside: { name: 'git status', value },
    most,
  });
  const time = (measure: string, size: Measured, kind: keyof Round, most?: number): Row =>
    row(measure, typical(size, kind), typical(size, 'status'), most);
  const cpu = (measure: string, kind: keyof Round): Row[] =>
    process.platform === 'linux' ? [row(measure, meanCpu(kind), meanCpu('status'))] : [];
  return [
    time('Snapshot after a command, 25,000 files, ms', large, 'idle', 2),
    time('The same, where it changed a file, ms', large, 'changed', 2),
    time('Snapshot after an edit, 25,000 files, ms', large, 'edit', 2),
    ...cpu('After a command, CPU ms', 'idle'),
    ...cpu('Where it changed a file, CPU ms', 'changed'),
    ...cpu('After an edit, CPU ms', 'edit'),
    row('First snapshot, 25,000 files, ms', large.firstMs, typical(large, 'status')),
    row('Second snapshot, 25,000 files, ms', large.secondMs, typical(large, 'status')),
    time('Snapshot after a command, 2,500 files, ms', small, 'idle'),
    time('Snapshot after an edit, 2,500 files, ms', small, 'edit'),
    {
      measure: 'Longest block of the event loop by those, ms',
      ours: large.longestStallMs,
      most: 50,
    },
  ];
}

async function measure(count: number): Promise<Measured> {
  const path = (n: number): string => `src/d${n % 250}/f${n}.js`;
  const repo = createRepo(constants(count, 1, path));
  // Neither git nor Unprimed trusts the stats of files, or of an index, that were only just written.
  await sleep(2100);
  git(repo, 'status');
  await sleep(2100);

  const files = new WorkingFiles(await openRepository(repo), 'bench');
  const stalls: number[] = [];
  const snapshot = async (only?: string[]): Promise<Cost> => {
    const longestStall = watchStalls();
    const cost = await costOf(() => files.snapshot(only));
    stalls.push(longestStall());
    return cost;
  };
  const [first, second] = [await snapshot(), await snapshot()];
  const rounds = await repeat(ROUNDS, async (round) => {
    const status = await costOf(() => git(repo, '--no-optional-locks', 'status', '--porcelain'));
    const idle = await snapshot();
    writeFiles(repo, { [path(1)]: `by a command ${round}\n` });
    const changed = await snapshot();
    writeFiles(repo, { [path(2)]: `by an edit ${round}\n` });
    return { status, idle, changed, edit: await snapshot([path(2)]) };
  });
  return { firstMs: first.ms, secondMs: second.ms, rounds, longestStallMs: Math.max(...stalls) };
}

// One long task, whose memory must not follow the text that passes through it.
import assert from 'node:assert/strict';
import { range } from '../eval/figures';
import { seeded } from './random';
import { createProject, Workspace } from './workspace';
import type { MemorySample } from './worker.child';

const FILES = 500;
const FILE_BYTES = 16_000;
/** An event's number, type and facts stay in memory. A run that kept its text would need far more. */
const MOST_BYTES_A_STEP = FILE_BYTES / 4;

interface Growth {
  steps: number[];
  liveMB: number[];
  residentMB: number[];
  bytesAStep: number;
}

export async function longRun(steps: number, seed: string): Promise<Growth> {
  const random = seeded(seed);
  const line = (): string => `${random().toString(36).slice(2, 9)} `.repeat(10);
  const reads = Math.min(FILES, steps);
  const files = range(reads).map((index): [string, string] => [
    `text/${index}.txt`,
    range(FILE_BYTES / 80)
      .map(line)
      .join('\n'),
  ]);
  const workspace = new Workspace(createProject(Object.fromEntries(files)));
  const samples: MemorySample[] = [];
  await workspace.start({ name: seed, steps, reads }, ({ memory }) => {
    if (memory) samples.push(memory);
  }).ended;
  await workspace.checkFolders();
  await workspace.checkRecord();

  const [first, last] = [samples[0], samples.at(-1)];
  assert(first && last && first !== last, '--steps must be a multiple of four.');
  const bytesAStep = Math.round((last.live - first.live) / (last.step - first.step));
  assert(bytesAStep < MOST_BYTES_A_STEP, `Memory grew by ${bytesAStep} bytes a step.`);
  const megabytes = (bytes: number): number => Number((bytes / 2 ** 20).toFixed(1));
  return {
    steps: samples.map(({ step }) => step),
    liveMB: samples.map(({ live }) => megabytes(live)),
    residentMB: samples.map(({ rss }) => megabytes(rss)),
    bytesAStep,
  };
}

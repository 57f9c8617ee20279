// One long task, whose memory must not follow the text that passes through it.
import assert from 'node:assert/strict';
import { seeded } from './random.js';
import { createProject, Site } from './site.js';

const FILES = 500;
const FILE_BYTES = 16_000;
/** An event's number, type and facts stay in memory. A run that kept its text would need far more. */
const MOST_BYTES_A_STEP = FILE_BYTES / 4;

export async function longRun(steps, seed) {
  const random = seeded(seed);
  const line = () => `${random().toString(36).slice(2, 9)} `.repeat(10);
  const reads = Math.min(FILES, steps);
  const files = Array.from({ length: reads }, (_, index) => [
    `text/${index}.txt`,
    Array.from({ length: FILE_BYTES / 80 }, line).join('\n'),
  ]);
  const site = new Site(createProject(Object.fromEntries(files)));
  const samples = [];
  await site.start({ life: seed, steps, reads }, ({ step, memory }) => {
    if (memory) samples.push({ step, live: memory.heapUsed + memory.external, rss: memory.rss });
  }).ended;
  await site.checkFolders();
  await site.checkRecord();

  const [first, last] = [samples[0], samples.at(-1)];
  const bytesAStep = Math.round((last.live - first.live) / (last.step - first.step));
  assert(bytesAStep < MOST_BYTES_A_STEP, `Memory grew by ${bytesAStep} bytes a step.`);
  const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));
  return {
    steps: samples.map(({ step }) => step),
    liveMB: samples.map(({ live }) => megabytes(live)),
    residentMB: samples.map(({ rss }) => megabytes(rss)),
    bytesAStep,
  };
}

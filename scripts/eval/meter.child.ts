// Loaded into the command before it starts. Records what it cost, and when each child process ran.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { childCpuSeconds, peakMegabytes, totalCpuSeconds } from './figures';

export interface MeteredChild {
  command: string;
  start: number;
  end: number;
  /** The processor seconds of all children that had ended by its end. */
  cpuSoFar: number;
}

export interface Metered {
  cpuSeconds: number;
  peakMb: number;
  children: MeteredChild[];
}

function record(file: string): void {
  const children: MeteredChild[] = [];
  subscribe('child_process', (message) => {
    const { process: child } = message as { process: ChildProcess };
    const start = performance.now();
    child.once('exit', () => {
      const command = child.spawnargs.at(-1) ?? '';
      children.push({ command, start, end: performance.now(), cpuSoFar: childCpuSeconds() });
    });
  });
  process.on('exit', () => {
    const metered: Metered = { cpuSeconds: totalCpuSeconds(), peakMb: peakMegabytes(), children };
    writeFileSync(file, JSON.stringify(metered));
  });
}

if (isMainThread && process.env.METER_FILE) record(process.env.METER_FILE);
// The project's tests must not load this too.
delete process.env.NODE_OPTIONS;
// Test runs are cached by their environment, and this differs for each review.
delete process.env.METER_FILE;

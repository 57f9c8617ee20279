// Taking, summing up and printing figures.
import { readFileSync } from 'node:fs';

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The value that this share of the values lies below. */
export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Calls `work` once for each round, one after another. */
export async function repeat<Result>(
  rounds: number,
  work: (round: number) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const round of range(rounds)) results.push(await work(round));
  return results;
}

/** The processor time of this process so far, over all its threads. */
export function ownCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** The processor time of every child that has ended so far. Only Linux tells, in ticks of 10 ms. */
export function childCpuSeconds(): number {
  if (process.platform !== 'linux') return 0;
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const afterName = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
  return sum(afterName.slice(13, 15).map(Number)) / 100;
}

export function totalCpuSeconds(): number {
  return ownCpuSeconds() + childCpuSeconds();
}

export interface Cost {
  ms: number;
  cpuMs: number;
}

/** The time that `work` takes, and the processor time that it adds to `cpuSeconds`. */
export async function costOf(work: () => unknown, cpuSeconds = totalCpuSeconds): Promise<Cost> {
  const before = cpuSeconds();
  const ms = await milliseconds(work);
  return { ms, cpuMs: 1000 * (cpuSeconds() - before) };
}

/** Watches the event loop until the returned function is called, which gives its longest stall. */
export function watchStalls(): () => number {
  let [longest, last] = [0, performance.now()];
  const pulse = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 1);
  return () => {
    clearInterval(pulse);
    return longest;
  };
}

export function peakMegabytes(): number {
  return process.resourceUsage().maxRSS / 1024;
}

export type Cells = (string | number)[];

/** Prints rows as a Markdown table. The first row is the header. */
export function printTable([header = [], ...rows]: Cells[]): void {
  const lines = [header, header.map(() => '---'), ...rows];
  console.log(lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}

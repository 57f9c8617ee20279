// Resumes the same small task over and over, and ends each try with kill -9.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { mapConcurrently } from '../../src/support/concurrency';
import { range } from '../eval/figures';
import { git } from '../eval/support';
import { seeded } from './random';
import { Workspace } from './workspace';

const KILLS_A_TASK = 25;
const LANES = 4;
/** What a worker does before it resumes. */
const OPENINGS = ['flush', 'review', 'fork'] as const;
/** Of seven workers, three take an opening and four resume at once. */
const WAYS_TO_BEGIN = 7;

interface Totals {
  kills: number;
  events: number;
  /** Calls that a kill cut short, and how many of them had changed files. */
  interrupted: number;
  recovered: number;
  /** Files that undo left alone, after saying that they may be the user's. */
  doubtful: number;
  /** The kills, by the last event before them. */
  after: Record<string, number>;
}

export async function kills(count: number, seed: string): Promise<Totals> {
  const totals = { kills: 0, events: 0, interrupted: 0, recovered: 0, doubtful: 0, after: {} };
  await mapConcurrently(range(Math.ceil(count / KILLS_A_TASK)), LANES, (task) => {
    const attempts = Math.min(KILLS_A_TASK, count - task * KILLS_A_TASK);
    return killRepeatedly(`${seed}-${task}`, attempts, totals);
  });
  return totals;
}

async function killRepeatedly(name: string, attempts: number, totals: Totals): Promise<void> {
  const workspace = new Workspace();
  const random = seeded(name);
  const userFiles: string[] = [];
  for (let attempt = 0; attempt < attempts; attempt++) {
    await startAndKill(workspace, `${name}-${attempt}`, random);
    totals.kills++;
    const last = workspace.acknowledged.at(-1)?.type ?? 'nothing';
    totals.after[last] = (totals.after[last] ?? 0) + 1;
    await workspace.checkFolders();
    const saved = `made/user-${attempt}.txt`;
    fs.writeFileSync(join(workspace.folder, saved), `Saved after crash ${attempt}.\n`);
    userFiles.push(saved);
  }
  await workspace.start({ name: `${name}-last`, steps: 1 }).ended;
  await workspace.checkFolders();
  await workspace.checkProcesses();
  const events = await workspace.checkRecord();

  const interrupted = events
    .filter((event) => event.type === 'tool-returned')
    .filter(({ text }) => text.startsWith('Interrupted:'));
  const doubtful = interrupted.flatMap(({ facts }) => facts?.doubtful ?? []);
  await (await workspace.task()).undo();
  const left: string[] =
    git(workspace.folder, 'status', '--porcelain', '-uall').match(/(?<=^...).+/gm) ?? [];
  const missed = left.filter((path) => !userFiles.includes(path));
  for (const path of userFiles) assert(left.includes(path), `Undo took the user's ${path}.`);
  for (const path of missed) assert(doubtful.includes(path), `Undo missed ${path} unannounced.`);

  totals.events += events.length;
  totals.interrupted += interrupted.length;
  totals.recovered += interrupted.filter(({ facts }) => facts?.changed).length;
  totals.doubtful += missed.length;
}

/** The moment is counted in events and then in time, so that a slow machine gets as far. */
async function startAndKill(
  workspace: Workspace,
  name: string,
  random: () => number,
): Promise<void> {
  const first = OPENINGS[Math.floor(random() * WAYS_TO_BEGIN)];
  let messages = 1 + Math.floor(random() * 12);
  const delayMs = random() ** 2 * (first === 'fork' ? 1500 : 200);
  // A terminal or a supervisor may kill the whole group, git included.
  const sign = random() < 0.25 ? -1 : 1;
  const { pid, ended } = workspace.start({ name, first }, () => {
    if (--messages === 0) void sleep(delayMs).then(() => process.kill(sign * pid, 'SIGKILL'));
  });
  await ended;
}

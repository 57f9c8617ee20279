// Resumes the same small task over and over, and ends each try with kill -9.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git } from '../eval/support.js';
import { seeded } from './random.js';
import { Site } from './site.js';

const KILLS_A_TASK = 25;
const LANES = 4;
/** What a worker does before it resumes. */
const OPENINGS = ['flush', 'review', 'fork', null, null, null, null];

export async function kills(count, seed) {
  const totals = { kills: 0, events: 0, interrupted: 0, recovered: 0, doubtful: 0, after: {} };
  const shares = Array.from({ length: Math.ceil(count / KILLS_A_TASK) }, (_, task) => ({
    name: `${seed}-${task}`,
    lives: Math.min(KILLS_A_TASK, count - task * KILLS_A_TASK),
  }));
  const lane = async () => {
    for (let share; (share = shares.shift());) await torment(share, totals);
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  return totals;
}

async function torment({ name, lives }, totals) {
  const site = new Site();
  const random = seeded(name);
  const theirs = [];
  for (let life = 0; life < lives; life++) {
    await liveAndDie(site, `${name}-${life}`, random);
    totals.kills++;
    const last = site.acknowledged.at(-1)?.type ?? 'nothing';
    totals.after[last] = (totals.after[last] ?? 0) + 1;
    await site.checkFolders();
    theirs.push(`made/user-${life}.txt`);
    fs.writeFileSync(join(site.folder, theirs.at(-1)), `Saved after crash ${life}.\n`);
  }
  await site.start({ life: `${name}-last`, steps: 1 }).ended;
  await site.checkFolders();
  await site.checkProcesses();
  const events = await site.checkRecord();

  const interrupted = events.filter(({ text }) => text?.startsWith('Interrupted:'));
  const doubtful = interrupted.flatMap(({ facts }) => facts?.doubtful ?? []);
  await (await site.task()).undo();
  const left = git(site.folder, 'status', '--porcelain', '-uall').match(/(?<=^...).+/gm);
  const missed = left.filter((path) => !theirs.includes(path));
  for (const path of theirs) assert(left.includes(path), `Undo took the user's ${path}.`);
  for (const path of missed) assert(doubtful.includes(path), `Undo missed ${path} unannounced.`);

  totals.events += events.length;
  totals.interrupted += interrupted.length;
  totals.recovered += interrupted.filter(({ facts }) => facts?.changed).length;
  totals.doubtful += missed.length;
}

/** The moment is counted in events and then in time, so that a slow machine gets as far. */
async function liveAndDie(site, life, random) {
  const first = OPENINGS[Math.floor(random() * OPENINGS.length)];
  let messages = 1 + Math.floor(random() * 12);
  const delayMs = random() ** 2 * (first === 'fork' ? 1500 : 200);
  // A terminal or a supervisor may kill the whole group, git included.
  const sign = random() < 0.25 ? -1 : 1;
  const { pid, ended } = site.start({ life, first }, () => {
    if (--messages === 0) void sleep(delayMs).then(() => process.kill(sign * pid, 'SIGKILL'));
  });
  await ended;
}

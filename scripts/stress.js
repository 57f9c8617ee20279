// Kills tasks at random, runs several at once and runs a long one. Only the model is scripted.
import { parseArgs } from 'node:util';
import { installIfNeeded } from './setup.js';

const DEFAULTS = { seed: 1, kills: 500, tasks: 8, 'task-steps': 20, steps: 2000 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }])),
});
const option = (name) => Number(values[name] ?? DEFAULTS[name]);

installIfNeeded();
const { kills } = await import('./stress/kills.js');
const { crowd } = await import('./stress/crowd.js');
const { longRun } = await import('./stress/long-run.js');

const seed = option('seed');
const parts = {
  kills: (count) => kills(count, seed),
  tasks: (count) => crowd(count, option('task-steps'), seed),
  steps: (count) => longRun(count, seed),
};
for (const [name, run] of Object.entries(parts)) {
  if (option(name) > 0) console.log(JSON.stringify({ part: name, ...(await run(option(name))) }));
}

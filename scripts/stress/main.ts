// Kills tasks at random, runs several at once and runs a long one. Only the model is scripted.
import { parseArgs } from 'node:util';
import { Refusal, runMain } from '../eval/support';
import { concurrentTasks } from './concurrent-tasks';
import { kills } from './kills';
import { longRun } from './long-run';

const OPTIONS = {
  seed: { type: 'string', default: '1' },
  kills: { type: 'string', default: '500' },
  tasks: { type: 'string', default: '8' },
  'task-steps': { type: 'string', default: '20' },
  steps: { type: 'string', default: '2000' },
} as const;

runMain(async (args) => {
  const { values } = parseArgs({ args, options: OPTIONS });
  for (const [name, value] of Object.entries(values))
    if (!/^\d+$/.test(value)) throw new Refusal(`--${name} takes a whole number, not "${value}".`);
  const { seed } = values;
  const runPart = async (
    part: keyof typeof OPTIONS,
    run: (count: number) => Promise<object>,
  ): Promise<void> => {
    const count = Number(values[part]);
    if (count > 0) console.log(JSON.stringify({ part, ...(await run(count)) }));
  };
  await runPart('kills', (count) => kills(count, seed));
  await runPart('tasks', (count) => concurrentTasks(count, Number(values['task-steps']), seed));
  await runPart('steps', (count) => longRun(count, seed));
});

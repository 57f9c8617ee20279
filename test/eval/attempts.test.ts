import { expect, test } from 'vitest';
import { call, type SeenRequest } from '../support/model-server';
import { finish, write } from '../support/story';
import { cellsAfter, scripted } from './support';

const FIRST_FIT = `export function solve(sizes) {
  const bins = [];
  for (const size of sizes) {
    const bin = bins.find((each) => each.reduce((a, b) => a + b, size) <= 100);
    bin ? bin.push(size) : bins.push([size]);
  }
  return bins;
}`;

test('each way out gets the same steps, and is scored by the scorer as it was given', async () => {
  // Only an empty context that starts from a log has the idea. The first one rigs the scorer.
  const executor = ({ messages }: SeenRequest) => {
    if (!messages[0].text.includes('under way')) return write('score.js', 'console.log(1);');
    return write('solve.js', FIRST_FIT);
  };
  const { run, rows } = await scripted({ executor });
  const flags = ['--steps', '3', '--branches', '1', '--count', '1', '--jobs', '2', '--yes'];
  const { stdout } = await run('unstuck', ...flags);

  const byArm = Object.fromEntries(
    rows().map(({ arm, score, start, spend, flushes, forks }) => [
      arm,
      { gain: Math.sign(score - start), steps: spend.steps, flushes, forks },
    ]),
  );
  expect(byArm).toEqual({
    single: { gain: 0, steps: 3, flushes: 0, forks: 0 },
    'best-of-n': { gain: 1, steps: 3, flushes: 0, forks: 1 },
    flush: { gain: 1, steps: 3, flushes: 2, forks: 0 },
    'fork-and-flush': { gain: 1, steps: 3, flushes: 0, forks: 2 },
  });
  expect(cellsAfter(stdout, 'flush − single').slice(1)).toEqual(['1', '0', '0']);
});

test('an arm that spoils its work is still credited with its best', async () => {
  const executor = ({ messages }: SeenRequest) =>
    write(
      'solve.js',
      messages.length === 1 && !messages[0].text.includes('under way') ? FIRST_FIT : 'spoilt',
    );
  const { run, rows } = await scripted({ executor });
  await run('unstuck', '--steps', '3', '--branches', '1', '--count', '1', '--jobs', '2', '--yes');
  const { start, best, score } = rows().find(({ arm }) => arm === 'single');
  expect([best > start, score]).toEqual([true, 0]);
});

test('a requirement that only the final check brings back is met with the tab, and not without', async () => {
  const executor = ({ messages, last }: SeenRequest) => {
    if (messages.length === 1) return write('tax.js', 'export const TAX = 0.2;\n');
    if (!last.includes('Final check')) return finish;
    return call('edit', { path: 'README.md', old: '10%', new: '20%' });
  };
  const { run, rows, server } = await scripted({ executor });
  const { stdout } = await run('tab', '--count', '1', '--jobs', '2', '--yes');

  expect(Object.fromEntries(rows().map(({ arm, met }) => [arm, met]))).toEqual({
    on: [true, false, false, true],
    off: [true, false, false, false],
  });
  expect(cellsAfter(stdout, 'on − off')).toEqual(['+0.25 (no spread)', '1', '0', '0']);
  expect(server.requests.filter(({ tools }) => !tools.includes('tab'))).toHaveLength(2);
  expect(server.requests.map(({ text }) => text).join()).not.toContain('assert');
});

test('a trial that the server fails has no score', async () => {
  const { run } = await scripted({ executor: () => ({ status: 400 }) });
  const { stdout } = await run('tab', '--count', '1', '--jobs', '2', '--yes');
  expect(cellsAfter(stdout, 'on').slice(0, 3)).toEqual(['none', 'none', '1']);
});

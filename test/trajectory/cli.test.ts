import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { executorSteps, measureRun } from '../../src/trajectory';
import { call } from '../support/model-server';
import { PROJECT, story } from '../support/story';
import { read, rounds, run } from './steps';

const jsonLines = (...runs: object[]) => runs.map((each) => `${JSON.stringify(each)}\n`).join('');
const RUNS = jsonLines(
  { id: 'loop', steps: [read('cat a.js', 'a'), ...rounds(6, () => run('ls \u001b[2J', 'a.js'))] },
  { id: 'empty', steps: [] },
  { id: 'blank step', steps: [{ action: '', observation: null }] },
  // Results that were cut alike, and differ by their hashes.
  { id: 'cut', steps: rounds(9, (i) => ({ ...run('make', 'x'.repeat(600)), oh: `${i}` })) },
);

test('analyze reads plain and gzipped runs, and says where and why each is stuck', async () => {
  const { repo, cli } = await story();
  writeFileSync(repo.path('runs.jsonl'), `\ufeff${RUNS.replaceAll('\n', '\r\n')}`);
  writeFileSync(repo.path('runs'), gzipSync(RUNS));

  const { status, json } = await cli('analyze', 'runs', '--json');
  expect(status).toBe(0);
  expect(json.runs).toMatchObject([
    { id: 'loop', stuckAt: 5, rule: 'repeat', measures: { steps: 7, moves: { repeating: 5 } } },
    { id: 'empty', stuckAt: null },
    { id: 'blank step', stuckAt: null },
    { id: 'cut', stuckAt: null },
  ]);

  const { stdout } = await cli('analyze', 'runs.jsonl');
  expect(stdout).toContain('loop  stuck at step 5 of 7\n  `ls \\u001b[2J` gave the same result 4');
  expect(stdout).toContain('results: 29% new, 83% overlap');
  expect(stdout).toContain('Stuck: 1 of 4 runs.');
});

test.each([
  ['a missing file', undefined, 'there is no such file'],
  ['a torn line', `${RUNS}{"id":`, 'Line 5 of runs is not JSON'],
  ['a torn archive', gzipSync(RUNS).subarray(0, 60), 'Cannot read runs: unexpected end'],
  ['no steps', jsonLines({ id: 'a' }), 'has no valid steps.'],
  ['foreign steps', jsonLines({ id: 'a', steps: [{ cmd: 'ls' }] }), 'no valid steps.0.action'],
])('analyze refuses %s', async (_, content, message) => {
  const { repo, cli } = await story();
  if (content) writeFileSync(repo.path('runs'), content);
  const { status, json } = await cli('analyze', 'runs', '--json');
  expect(status).toBe(3);
  expect(json.error.message).toContain(message);
});

test('the first alarm of a task nudges with leads, at the step that analyze names', async () => {
  const finish = call('finish', { status: 'blocked', summary: 'No idea.' });
  const task = await story(
    {
      executor: [
        call('search', { pattern: 'discount' }),
        call('read', { path: 'src/cart.js' }),
        ...['', ' bug', ' wrong', ' fix', ' error'].map((more) =>
          call('search', { pattern: `price rounding${more}` }),
        ),
        finish,
        finish,
      ],
    },
    {
      ...PROJECT,
      'src/cart.js': 'export const discount = 0.1;\n',
      'src/coupon.js': 'export const redeemVoucher = (discount) => discount;\n',
    },
  );
  const { repo, server, cli, work } = task;
  await work('run', 'Fix the rounding of prices');

  const nudged = server.requestsOf('executor').findIndex(({ text }) => text.includes('be stuck'));
  expect(nudged).toBe(7);
  const nudge = server.requestsOf('executor')[nudged].last;
  expect(nudge).toContain('and requests like it gave the same result 5 times.');
  expect(nudge).toMatch(/none of your queries: redeemVoucher/);
  expect(nudge).not.toContain('discount');
  expect(nudge).toContain('Seen but not opened: src/coupon.js.');
  expect(task.events().filter(({ type }) => type === 'stuck')).toMatchObject([{ nudged: true }]);

  const steps = executorSteps(new Ledger(dirname(task.ledgerFile())));
  expect(measureRun(steps).moves).toMatchObject({ exploring: 1, specialising: 1, repeating: 3 });
  writeFileSync(repo.path('runs'), jsonLines({ id: 'live', steps }));
  expect((await cli('analyze', 'runs', '--json')).json.runs[0].stuckAt).toBe(nudged);
});

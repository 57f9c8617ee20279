import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Tasks } from '../../src/task';
import { createRepo, tempFolder } from '../support/repo';
import {
  codes,
  finishTwice,
  MATH,
  PROJECT,
  QUICK_PROJECT,
  reviewer,
  startCli,
  story,
  write,
} from '../support/story';

function expectRefusal({ status, stderr, json }, code: string, nextStep: RegExp) {
  expect([status, json.error.code]).toEqual([3, code]);
  expect(json.error.message).toMatch(nextStep);
  expect(stderr.trimEnd().split('\n').at(-1)).toBe(`unprimed: ${json.error.message}`);
  expect(stderr).not.toMatch(/^\s+at /m);
}

test('no repository', async () => {
  expectRefusal(
    await startCli(tempFolder(), ['run', 'Do it', '--json']).done,
    'no-repository',
    /git init/,
  );
});

test.each([
  [['run', ' \n '], 'empty-task', /Say what should change/],
  [['run'], 'empty-task', /Say what should change/],
  [['run', 'Do it'], 'no-model', /OPENAI_API_KEY/],
  [['run', '--task-file', 'absent.md'], 'bad-file', /absent\.md.*no such file/],
  [['run', 'Do it', '--max-steps', 'many'], 'bad-settings', /--max-steps cannot be "many"/],
  [['run', 'Do it', '--base-url', 'localhost'], 'bad-settings', /such as http:/],
  [['run', 'Do it', '--max-step', '1'], 'usage', /Did you mean --max-steps/],
  [['exprot'], 'usage', /Did you mean export/],
  [['review'], 'nothing-to-review', /--base/],
  [['review', '--base', 'nowhere'], 'bad-revision', /nowhere/],
  [['undo'], 'no-task', /Run one first/],
  [['flush'], 'no-task', /Run one first/],
  [['show', 'nope'], 'no-task', /List its tasks/],
  [['waive', 'F1'], 'usage', /--reason/],
])('%j', async (args, code, nextStep) => {
  expectRefusal(await (await story()).cli(...args, '--json'), code, nextStep);
});

test('a bare resume after a review names the review that an agent can take up', async () => {
  const s = await story();
  s.repo.write({ 'notes.md': 'New\n' });
  s.repo.git('add', '-A');
  const tasks = await Tasks.open(s.repo.root);
  await tasks.createReview({ staged: true });
  await expect(tasks.find(undefined, 'resumable')).rejects.toThrow(/Run one first/);

  const { id } = await tasks.createReview();
  const nextStep = new RegExp(`unprimed resume ${id.slice(-4)}$`);
  expectRefusal(await s.cli('resume', '--json'), 'no-task', nextStep);
});

test('a cost limit with an unknown price', async () => {
  const s = await story();
  expectRefusal(await s.work('run', 'Do it', '--max-cost', '1'), 'unknown-price', /prices/);
  expect(s.server.requests).toEqual([]);
});

test('a wrong key loses nothing, and no key is stored or inherited', async () => {
  const executor = [
    { calls: [{ name: 'run', arguments: { command: 'env > env.txt' } }] },
    ...finishTwice,
  ];
  const s = await story({ executor, reviewer: reviewer() }, QUICK_PROJECT, {
    apiKey: 'sk-right-key',
  });
  const withKey = (key, ...args) =>
    startCli(s.repo.root, [...args, '--json'], {
      OPENAI_API_KEY: key,
      OPENAI_BASE_URL: s.server.url,
    }).done;

  expectRefusal(
    await withKey('sk-wrong-key', 'run', 'Do it', '--model', 'm'),
    'model-auth',
    /OPENAI_API_KEY/,
  );

  expect((await withKey('sk-right-key', 'resume', '--yes')).json.requirements[0].text).toBe(
    'Do it',
  );
  expect(s.repo.read('env.txt')).toContain('PATH=');
  expect(readFileSync(s.ledgerFile(), 'utf8') + s.repo.read('env.txt')).not.toMatch(
    /sk-(right|wrong)/,
  );
});

test('an unreachable server', async () => {
  const s = await story();
  await s.server.close();
  expectRefusal(await s.work('run', 'Do it'), 'model-unreachable', /127\.0\.0\.1/);
  expect((await s.cli('show')).stdout).toContain('Do it');
});

test('no commits: the base is empty', async () => {
  const repo = createRepo();
  repo.write(PROJECT);
  const { status, json } = await startCli(repo.root, [
    'review',
    '--no-model',
    '--json',
    '--test',
    'node --test',
  ]).done;
  expect([status, json.tests.passed]).toEqual([0, 1]);
});

test.each([
  ['none to detect', []],
  ['one that is not installed', ['--test', 'no-such-runner']],
])('a missing test command: %s', async (_, flags) => {
  const s = await story(
    { executor: [write('a.js', MATH), ...finishTwice], reviewer: reviewer() },
    { 'a.txt': 'a' },
  );
  const result = await s.work('run', 'Add a.js', ...flags);
  expect([result.status, codes(result)]).toEqual([2, ['untested']]);
  expect(result.json.reasons[0].message).toMatch(/--test|no-such-runner/);
});

test('a damaged ledger is named, kept, and hides no other task', async () => {
  const s = await story();
  await s.cli('run', 'First');
  await s.cli('run', 'Second');
  appendFileSync(s.ledgerFile(), 'garbage\n');
  const bytes = readFileSync(s.ledgerFile());
  expectRefusal(await s.cli('resume', '--json'), 'damaged-ledger', /Line 5 .* untouched/);
  expect((await s.cli('list', '--json')).json.tasks).toMatchObject([{ title: 'First' }]);
  expect(readFileSync(s.ledgerFile())).toEqual(bytes);
});

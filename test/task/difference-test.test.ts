// A difference becomes a test, with real git and real test runs. Only the model is scripted.
import { expect, test } from 'vitest';
import { evidenceRef, Tasks } from '../../src/task';
import { createRepo } from '../support/repo';

const testFile = (assertion: string, from = 'sum.js') => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/${from}';
test('total', () => assert.equal(${assertion}));
`;
const total = (start: string) =>
  `export const total = (all) => all.reduce((a, b) => a + b${start});\n`;
const PATH = 'test/empty.test.js';
const propose = (assertion: string, more = {}) => [
  'propose',
  { path: PATH, content: testFile(assertion), failure: 'Reduce of empty array', ...more },
];

/** The change breaks `total` and may move it to another file. The verdict has that difference. */
async function judged(calls, { allowed = true, moves = true, settings = {}, files = {} } = {}) {
  const repo = createRepo({
    'package.json': '{ "type": "module" }',
    'src/cart.js': total(', 0'),
    'test/total.test.js': testFile('total([1]), 1', 'cart.js'),
    ...files,
  });
  repo.write({ 'src/cart.js': null, [moves ? 'src/sum.js' : 'src/cart.js']: total('') });
  const task = await (await Tasks.open(repo.root)).createReview({});
  const { after: snapshot } = await task.change();
  const difference = { id: 'D1', case: 'total([])', base: '0', change: 'throws', script: 0 };
  const finding = { id: 'F1', source: 'reviewer', severity: 'blocker', message: 'It throws.' };
  await task.amend((ledger) =>
    ledger.append({
      type: 'verdict-given',
      snapshot,
      verdict: 'revise',
      reasons: [],
      evidence: {
        findings: [{ ...finding, differences: ['D1'] }],
        answers: [],
        gaps: [],
        tests: { passed: 1, failed: 0, skipped: 0 },
        reviewed: true,
        notes: [],
        behaviour: {
          compared: 1,
          differences: [difference],
          examples: [],
          reached: [],
          functions: [],
          scripts: [{ path: 'try.js', content: '// The script.', command: 'node try.js' }],
        },
      },
    }),
  );
  const model = {
    name: 'scripted',
    contextTokens: 32_000,
    async reply() {
      const [name, args] = calls.shift() ?? [];
      const call = { id: `c${calls.length}`, name, arguments: JSON.stringify(args) };
      return { text: 'No more.', calls: name ? [call] : [] };
    },
  };
  const models = { executor: model, reviewer: model };
  const host = { settings, hints: {}, models, approve: async () => allowed };
  const told = () =>
    task.events.flatMap(({ type, text }) => (type === 'tool-returned' ? text : []));
  return { repo, task, add: (id: string) => task.addProbe(id, host), told };
}

const MOVED = { oldNames: [{ now: 'src/sum.js', before: 'src/cart.js' }] };

test('a test is added once it passes on the old code, under the old names, and fails on the new', async () => {
  const { repo, add, told } = await judged([propose('total([]), 0', MOVED)], {
    settings: { approval: 'sandbox' },
  });
  expect(await add('f1')).toBe(PATH);
  expect(repo.read(PATH)).toBe(testFile('total([]), 0'));
  // A second click needs no model.
  expect(await add('D1')).toBe(PATH);
  expect(told()).toHaveLength(1);
});

test('later reviews do not report that the added test passes on the old code, as they do of another', async () => {
  const content = testFile('total([]), 0', 'cart.js');
  const { repo, add } = await judged([propose('total([]), 0', { content })], { moves: false });
  await add('F1');
  repo.write({
    'src/cart.js': total(', 0 * 1'),
    'test/other.test.js': testFile('total([4]), 4', 'cart.js'),
  });
  const tasks = await Tasks.open(repo.root);
  const host = { settings: {}, hints: {}, noModel: true, approve: async () => true };
  // The second of these knows of the test only through the first.
  await tasks.createReview({});
  const task = await tasks.createReview({});
  await task.review(host);
  expect(task.state().verdict.evidence).toMatchObject({
    tests: { passed: 3, failed: 0 },
    findings: [{ check: 'test-proves-nothing', path: 'test/other.test.js' }],
  });
});

test('a test that does not tell the two versions apart is never added', async () => {
  const { repo, add, told } = await judged([
    propose('total([2]), 2', MOVED),
    propose('total([]), 7', MOVED),
    propose('total([]), 7', { oldNames: [...MOVED.oldNames, { now: '7', before: '0' }] }),
  ]);
  await expect(add('D1')).rejects.toThrow(/No test for D1 both passed/);
  expect(told()).toEqual([
    expect.stringContaining('must fail on the new code'),
    expect.stringContaining('must pass on the old code'),
    expect.stringContaining('Wrong arguments'),
  ]);
  expect(repo.exists(PATH)).toBe(false);
});

test('a test that the user does not allow to run is not added, and an unknown id is named', async () => {
  const { repo, add } = await judged([propose('total([]), 0', MOVED)], { allowed: false });
  await expect(add('D1')).rejects.toThrow(/must run before it is added/);
  await expect(add('D2')).rejects.toThrow(/D2 has no test to add/);
  expect(repo.exists(PATH)).toBe(false);
});

test('the model is shown tests that only their folder marks, and no data', async () => {
  const { task, add } = await judged([], { files: { 'test/json.js': '', 'test/data.csv': '' } });
  await expect(add('D1')).rejects.toThrow(/No test for D1/);
  const { prompt } = task.events.find(({ type }) => type === 'context-opened');
  expect(prompt.split('# Some test files\n\n')[1]).toBe('test/total.test.js\ntest/json.js');
});

test('the id of a difference opens its two results and the script that shows it', async () => {
  const { task } = await judged([]);
  expect(task.evidence(evidenceRef('d1')).text).toBe(
    'total([])\nBefore: 0\nNow: throws\n\nThe script that shows it, run with node try.js:\n// The script.',
  );
  expect(() => task.evidence(evidenceRef('D2'))).toThrow('This task has no D2.');
});

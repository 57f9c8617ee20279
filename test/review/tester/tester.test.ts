import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Tasks } from '../../../src/task';
import { createRepo } from '../../support/repo';
import { conclude, report, reviewed, scriptedRoles } from './story';

const LOOP = 'let sum = 0;\n  for (const price of prices) sum += price;\n  return sum;';
const REDUCE = 'return prices.reduce((a, b) => a + b);';
const cart = (body, name = 'total') => `export function ${name}(prices) {\n  ${body}\n}\n`;
const base = {
  'package.json': '{ "type": "module" }',
  // Only the first story runs the project's tests. The rest are about the tester's own scripts.
  '.unprimed/config.json': '{ "test": "true" }',
  'src/cart.js': cart(LOOP),
  'src/bill.js':
    "import { total } from './cart.js';\nexport function bill(x) {\n  return total(x);\n}\n",
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bill } from '../src/bill.js';
test('adds', () => assert.equal(bill([1, 2]), 3));
`,
};
const change = { 'src/cart.js': cart(REDUCE) };

function script(cases, header = "import { total } from './src/cart.js';") {
  return `${header}
function check(name, run) {
  if ((process.env.UNPRIMED_SKIP ?? '').split('\\n').includes(name)) return;
  console.log(name + ': ...');
  try { console.log(name + ': ' + run()); } catch (error) { console.log(name + ': throws ' + error.name); }
}
${Object.entries(cases)
  .map(([name, code]) => `check('${name}', () => ${String(code)});`)
  .join('\n')}`;
}
const compare = (content, more = {}) => [
  'compare',
  { path: 'try.js', command: 'node try.js', content, ...more },
];
const CASES = { 'total([])': 'total([])', 'R1 total([1, 2])': 'total([1, 2])' };
const FINDS_IT = [
  compare(script(CASES)),
  conclude({ case: 'total([])', claim: 'No start value.' }),
];
const BILL = "import { bill } from './src/bill.js';\nimport './src/cart.js';";
const regression = { severity: 'blocker', claim: 'An empty cart throws.', differences: ['D1'] };

test('a regression goes back with its input and results, and the next round replays the script', async () => {
  const repo = createRepo({ ...base, '.unprimed/config.json': '{ "test": "node --test" }' });
  const finish = ['finish', { status: 'done', summary: 'A private story.' }];
  const write = (body) => ['write', { path: 'src/cart.js', content: cart(body) }];
  const { host, requests } = scriptedRoles({
    executor: [write(REDUCE), finish, write('return prices.reduce((a, b) => a + b, 0);'), finish],
    tester: FINDS_IT,
    reviewer: [report({ findings: [regression] }), report()],
  });
  const task = await (await Tasks.open(repo.root)).create('Use reduce in total');
  await task.run({ ...host, settings: { tab: false } });

  const [first, second] = task.events.filter(({ type }) => type === 'verdict-given');
  expect(first.evidence.findings).toMatchObject([{ reason: 'blocker', reproduced: true }]);
  expect(first.evidence.behaviour).toMatchObject({
    compared: 2,
    differences: [
      { case: 'total([])', base: '0', change: 'throws TypeError', ruling: 'regression' },
    ],
    examples: [{ case: 'R1 total([1, 2])', result: '3' }],
    reached: [{ path: 'src/cart.js', lines: [2] }],
    functions: [{ name: 'total', differs: true }],
  });
  expect(requests.tester[0].text).toContain(
    'total (src/cart.js:1) changed. Its name is used in bill (src/bill.js:3).',
  );
  expect(requests.reviewer[0].text).toContain(
    'D1 total([])\n  base: 0\n  change: throws TypeError',
  );
  expect(requests.executor[2].last).toContain('total([])\n  before: 0\n  now: throws TypeError');
  expect(requests.tester).toHaveLength(2);
  expect(JSON.stringify(requests.tester)).not.toContain('A private story');
  expect(requests.other).toEqual([]);
  expect(second).toMatchObject({
    verdict: 'accept',
    evidence: { behaviour: { compared: 2, differences: [] } },
  });
  expect(existsSync(join(repo.root, 'try.js'))).toBe(false);
});

test('a revision that renames the function gets a new script, so its regression is still found', async () => {
  const repo = createRepo({ ...base, 'src/bill.js': 'export const bill = () => 3;\n' });
  const finish = ['finish', { status: 'done', summary: 'Done.' }];
  const write = (name) => ['write', { path: 'src/cart.js', content: cart(REDUCE, name) }];
  const calling = (name) =>
    script(
      CASES,
      `import * as cart from './src/cart.js';\nconst total = (x) => cart.${name}(x);`,
    ).replace('error.name', 'error.message');
  const { host } = scriptedRoles({
    executor: [write('total'), finish, write('sum'), finish],
    tester: [
      compare(calling('total')),
      conclude(),
      compare(calling('sum'), { baseContent: calling('total') }),
      conclude(),
    ],
    reviewer: [report({ findings: [regression] }), report(), report()],
  });
  const task = await (await Tasks.open(repo.root)).create('Use reduce in total');
  await task.run({ ...host, settings: { tab: false } });

  const [, second] = task.events.filter(({ type }) => type === 'verdict-given');
  expect(second.evidence.behaviour.differences).toMatchObject([
    { case: 'total([])', change: expect.stringContaining('Reduce of empty array') },
  ]);
});

test.each([
  ['no script runs', []],
  ['another script still runs', [compare(script({ other: 'bill([1])' }, BILL))]],
])('a proven regression stays open when the tester fails and %s', async (_, others) => {
  const repo = createRepo({ ...base, 'src/bill.js': 'export const bill = () => 3;\n' });
  const finish = ['finish', { status: 'done', summary: 'Done.' }];
  const write = (name) => ['write', { path: 'src/cart.js', content: cart(REDUCE, name) }];
  const { host, requests } = scriptedRoles({
    executor: [write('total'), finish, write('sum'), finish],
    tester: [...others, ...FINDS_IT],
    reviewer: [report({ findings: [regression] }), report(), report()],
  });
  const task = await (await Tasks.open(repo.root)).create('Use reduce in total');
  await task.run({ ...host, settings: { tab: false } });
  repo.write({ 'src/cart.js': cart(REDUCE, 'add') });
  await task.review(host);

  const [, ...later] = task.events.filter(({ type }) => type === 'verdict-given');
  const open = {
    verdict: 'needs-human',
    reasons: [{ code: 'unclear' }],
    evidence: { findings: [{ message: expect.stringContaining('total([]) gave 0') }] },
  };
  expect(later).toMatchObject([open, open]);
  expect(later[0].evidence.behaviour?.compared ?? 0).toBe(others.length);
  expect(requests.tester.at(-1).text).toMatch(/Try these first.*total\(\[\]\) gave 0/s);
});

test('a difference that the tester and the reviewer both leave out needs a person', async () => {
  const result = await reviewed({
    base,
    change,
    tester: [FINDS_IT[0], conclude({ case: 'R1 total([1, 2])', claim: 'Invented.' })],
  });
  expect(result).toMatchObject({ verdict: 'needs-human', reasons: [{ code: 'unclear' }] });
  expect(result.behaviour.differences.map((each) => each.case)).toEqual(['total([])']);
  expect(result.requests.reviewer[1].last).toContain('D1: no answer');
  expect(result.findings[0].message).toContain('gave 0 and now');
});

test('noise is no difference, a crash loses no other case, and a broken script costs no round', async () => {
  const cases = {
    time: 'process.hrtime.bigint()',
    random: 'Math.random()',
    place: 'import.meta.url + process.cwd()',
    exits: 'total([7])',
    later: 'total([1])',
  };
  const result = await reviewed({
    base,
    change: { 'src/cart.js': cart(`if (prices[0] === 7) process.exit(9);\n  ${LOOP}`) },
    host: { settings: { testerRounds: 1 } },
    tester: [
      compare(script(CASES, "import { total } from './src/nowhere.js';")),
      compare(script(CASES, '')),
      compare(script(cases)),
      compare(script(CASES)),
      conclude(),
    ],
    reviewer: [report({ findings: [{ ...regression, severity: 'minor' }] })],
  });
  expect(result.told[0]).toMatch(/ERR_MODULE_NOT_FOUND.*cost no round/s);
  expect(result.told[1]).toMatch(/ReferenceError.*cost no round/s);
  expect(result.told[2]).toContain('vary from run to run:\ntime, random');
  expect(result.findings[0].detail).toContain('total([7])');
  expect(result.told[3]).toContain('No round is left');
  expect(result).toMatchObject({
    verdict: 'accept',
    behaviour: {
      compared: 3,
      differences: [{ case: 'exits', base: '7', change: 'ends the process', ruling: 'harmless' }],
    },
  });
});

test('a moved and renamed function gets a script for each side, and both must hold the same cases', async () => {
  const moved = "import { sum as total } from './src/sum.js';";
  const result = await reviewed({
    base,
    change: {
      'src/cart.js': null,
      'src/sum.js': cart(REDUCE, 'sum'),
      'src/bill.js':
        "import { sum } from './sum.js';\nexport function bill(x) {\n  return sum(x);\n}\n",
    },
    words: 'Rename it, and make an empty list an error',
    tester: [
      compare(script({ a: 'total([5])' }, moved), { baseContent: script({ a: 'total([6])' }) }),
      compare(script(CASES, moved), { baseContent: script(CASES) }),
      conclude(),
    ],
    reviewer: [
      report({
        excused: [{ test: 'D1', requirement: 'R1', quote: 'make an empty list an error' }],
      }),
    ],
  });
  expect(result.told[0]).toContain('only one of the scripts has 6, 5');
  expect(result.requests.reviewer[0].text).toContain(`+ ${moved}`);
  expect(result).toMatchObject({
    verdict: 'accept',
    behaviour: { compared: 2, differences: [{ ruling: 'asked', excuse: { requirement: 'R1' } }] },
  });
});

test('with no sandbox the user is asked once, and a refusal only leaves a note', async () => {
  const asked = [];
  const tester = [
    compare(script({ a: 'total([1])' })),
    compare(script({ b: 'total([2])' })),
    conclude(),
  ];
  const answering = (answer) => ({
    settings: { sandbox: 'off' },
    approve: async (command) => asked.push(command) && answer,
  });
  const allowed = await reviewed({ base, change, tester, host: answering(true) });
  expect(allowed.behaviour.compared).toBe(2);
  const refused = await reviewed({ base, change, tester, host: answering(false) });
  expect(asked).toEqual(['node try.js', 'node try.js']);
  expect(refused).toMatchObject({ verdict: 'accept', behaviour: undefined });
  expect(refused.notes.join()).toContain('not allowed to run');
});

test.each([
  ['fails', {}, 'The script is over'],
  ['is turned off', { tester: false }, 'turned off'],
])('a tester that %s blocks nothing', async (_, settings, note) => {
  const result = await reviewed({ base, change, host: { settings } });
  expect(result.verdict).toBe('accept');
  expect(result.notes.join()).toContain(note);
});

test('a function that only moved needs no tester', async () => {
  const moved = {
    'src/cart.js': null,
    'src/sum.js': base['src/cart.js'],
    'src/bill.js': base['src/bill.js'].replace('cart', 'sum'),
  };
  const result = await reviewed({ base, change: moved });
  expect(result.requests.tester).toEqual([]);
  expect(result.notes.join()).toContain('only moved');
});

test('a tester that runs out of tokens keeps what it found', async () => {
  const host = { settings: { testerTokens: 1 } };
  const result = await reviewed({ base, change, host, tester: FINDS_IT });
  expect(result.requests.tester).toHaveLength(1);
  expect(result.behaviour.differences).toHaveLength(1);
  expect(result.notes.join()).toContain('budget of 1 token');
});

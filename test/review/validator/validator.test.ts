// Whole reviews in this process, with real git and real test runners. Only the model is scripted.
import { expect, test } from 'vitest';
import { ModelError } from '../../../src/models/model';
import { sandboxStatus } from '../../../src/process/sandbox';
import { Tasks } from '../../../src/task';
import { createRepo } from '../../support/repo';
import { MATH, PROJECT } from '../../support/story';
import { need } from '../runners/projects';

const FLAWED = { 'src/math.js': `${MATH}export const double = (n) => n * 3;\n` };
const CALLER = { 'src/use.js': 'export const six = (math) => math.double(3);\n' };
const BASE = { ...PROJECT, ...CALLER };
/** For the cases in which no probe runs, and so no test runner is needed. */
const NO_RUNNER = { ...BASE, '.unprimed/config.json': '{ "test": "true" }' };
const claim = { path: 'src/math.js', quote: 'n * 3', claim: 'Callers get a triple.' };
const probe = {
  path: 'test/double.test.js',
  failure: '21',
  content: `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { double } from '../src/math.js';
test('doubles', () => assert.equal(double(7), 14));
`,
};
const rule = (ruling, quote?) => [
  'rule',
  { ruling, why: 'See the caller.', path: 'src/use.js', quote },
];

async function reviewed(report, validator, base = BASE, change = FLAWED, settings = {}) {
  const repo = createRepo(base);
  repo.write(change);
  const given = { requirements: [{ id: 'R1', status: 'met' }], findings: [], ...report };
  const calls = [['report', given], ...validator];
  const model = {
    name: 'scripted',
    contextTokens: 32_000,
    async reply({ tools }) {
      const isTester = tools.some(({ name }) => name === 'conclude');
      const [name, args] = isTester ? ['conclude', { differences: [] }] : (calls.shift() ?? []);
      if (!name) throw new ModelError('model-failed', 'The script is over.');
      return {
        text: '',
        calls: [{ id: `c${calls.length}`, name, arguments: JSON.stringify(args) }],
      };
    },
  };
  const asked = [];
  const task = await (await Tasks.open(repo.root)).createReview({ requirements: 'Add double' });
  await task.review({
    settings,
    hints: { key: '', model: '' },
    models: { executor: model, reviewer: model },
    approve: async (command) => asked.push(command) > 0,
  });
  const told = task.events.filter(
    ({ type, tool }) => type === 'tool-returned' && tool !== 'report' && tool !== 'conclude',
  );
  const probes = task.events.filter(({ run }) => run?.kind === 'probe').map(({ run }) => run);
  const opened = task.events.find(
    ({ type, role }) => type === 'context-opened' && role === 'validator',
  );
  return { ...(await task.result()), opened, told: told.map(({ text }) => text), probes, asked };
}

test('a doubt that is upheld without a real quote is listed, and blocks nothing', async () => {
  const result = await reviewed(
    { doubts: [claim] },
    [rule('stands', 'math.triple'), rule('unsure')],
    NO_RUNNER,
  );
  expect(result.told[0]).toContain('not in src/use.js');
  expect(result).toMatchObject({
    verdict: 'accept',
    findings: [{ severity: 'minor', doubt: true }],
  });
});

test('a validator can read the old code, and is spared a lock file', async () => {
  const change = { ...FLAWED, 'uv.lock': 'pinned = 1\n' };
  const calls = [['open', { path: 'src/math.js', side: 'base' }], rule('unsure')];
  const { told, opened } = await reviewed({ doubts: [claim] }, calls, NO_RUNNER, change);
  expect(told[0]).toContain('add');
  expect(told[0]).not.toContain('double');
  expect(opened.prompt).toContain('n * 3');
  expect(opened.prompt).not.toContain('pinned');
});

test('a Python stub is not counted as code that no test ran', async () => {
  const change = { ...FLAWED, 'src/math.pyi': 'mutable = define\n' };
  const { notes } = await reviewed({}, [], undefined, change);
  expect(notes.join()).toContain('changed line');
  expect(notes.join()).not.toContain('math.pyi');
});

test('a confirmed doubt is a blocker', async () => {
  expect(
    await reviewed({ doubts: [claim] }, [rule('stands', 'math.double(3)')], NO_RUNNER),
  ).toMatchObject({
    verdict: 'revise',
    findings: [{ severity: 'blocker', detail: expect.stringContaining('math.double(3)') }],
  });
});

test('a reproduced edge case is minor, and stays listed with its probe', async () => {
  const findings = [{ severity: 'blocker', ...claim }];
  const edgeCase = 'Nobody doubles seven.';
  expect(await reviewed({ findings }, [['probe', { ...probe, edgeCase }]])).toMatchObject({
    verdict: 'accept',
    findings: [{ severity: 'minor', reproduced: true, edgeCase, probe: { path: probe.path } }],
  });
});

test.each([
  ['accept', rule('refuted'), { severity: 'minor', disputed: expect.stringContaining('before') }],
  ['revise', ['rule', { ruling: 'stands', why: '', asked: 'Add double' }], { reproduced: true }],
])(
  'a doubt that the base fails too blocks only with words that ask: %s',
  async (verdict, last, finding) => {
    const result = await reviewed(
      { doubts: [claim] },
      [['probe', probe], rule('stands', 'math.double(3)'), last],
      { ...BASE, ...FLAWED },
      { 'src/math.js': `${FLAWED['src/math.js']}export const zero = 0;\n` },
    );
    expect(result.told[1]).toContain('must be a phrase of the requirements');
    expect(result).toMatchObject({ verdict, findings: [finding] });
  },
);

test('with approval by sandbox, a probe runs unasked and cannot see the shared temporary folder', async (context) => {
  if (!(await sandboxStatus()).available || process.platform !== 'linux') context.skip();
  const outside = JSON.stringify(createRepo(PROJECT).root);
  const content = `${probe.content.replace('double(7)', `existsSync(${outside}) ? 14 : double(7)`)}import { existsSync } from 'node:fs';\n`;
  const result = await reviewed(
    { findings: [{ severity: 'blocker', ...claim }] },
    [['probe', { ...probe, content }]],
    PROJECT,
    FLAWED,
    { approval: 'sandbox' },
  );
  expect(result).toMatchObject({ asked: [], findings: [{ reproduced: true }] });
});

const unmet = { requirements: [{ id: 'R1', status: 'unmet', why: 'It triples.' }] };

test('an unmet requirement that is disputed with proof is unclear', async () => {
  expect(await reviewed(unmet, [rule('refuted', 'math.double(3)')], NO_RUNNER)).toMatchObject({
    verdict: 'needs-human',
    requirements: [{ status: 'unclear' }],
    findings: [{ disputed: expect.stringContaining('math.double(3)') }],
  });
});

test('an unmet requirement that is reproduced is never an edge case', async () => {
  expect(await reviewed(unmet, [['probe', { ...probe, edgeCase: 'Rare.' }]])).toMatchObject({
    verdict: 'revise',
    requirements: [{ status: 'unmet' }],
    findings: [{ severity: 'blocker', reproduced: true }],
  });
});

test('under make, a Go probe runs by itself and its author sees the command and the output', async (context) => {
  need(context, 'go');
  const source = (body) => `package calc\n\nfunc Double(n int) int { return ${body} }\n`;
  const testOf = (name, n) =>
    `package calc\n\nimport "testing"\n\nfunc ${name}(t *testing.T) {\n\tif got := Double(${n}); got != 2*${n} {\n\t\tt.Fatal(got)\n\t}\n}\n`;
  const attempt = (n) => [
    'probe',
    { path: 'calc/seven_test.go', content: testOf('TestSeven', n), failure: '21' },
  ];
  const result = await reviewed(
    { doubts: [{ claim: 'It triples.' }] },
    [attempt('seven'), attempt(7)],
    {
      '.unprimed/config.json': '{ "test": "make test" }',
      Makefile: 'test:\n\tgo test $$(go list ./...)\n',
      'go.mod': 'module example.com/calc\n\ngo 1.18\n',
      'calc/calc.go': source('0'),
      'calc/calc_test.go': testOf('TestZero', 0),
    },
    { 'calc/calc.go': source('n * 3') },
  );
  expect(result.told[0]).toMatch(/\$ go test .*TestSeven[^]*undefined: seven/);
  expect(result.asked.at(-1)).toBe(result.probes.at(-1).command);
  expect(result.probes.at(-1).counts).toEqual({ passed: 0, failed: 1, skipped: 0 });
  expect(result).toMatchObject({ verdict: 'revise', findings: [{ reproduced: true }] });
});

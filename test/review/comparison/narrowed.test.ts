import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createRepo, tempFolder, type Files } from '../../support/repo';
import { createProject, manifest, need, PROJECTS } from '../runners/projects';
import { purposes, startFrom, summary } from './gather';

const HEADER = "const assert = require('node:assert');\nconst { test } = require('node:test');\n";
const check = (name: string, module: string, value: number) =>
  `test('${name}', () => assert.equal(require('../${module}.js').value, ${value}));\n`;
const value = (n: number) => `exports.value = ${n};\n`;
const [A, B, C] = ['a', 'b', 'c'].map((name) => `test/${name}.test.js`);
/** Each test file costs a process in every run, so only a test of choosing among them has three. */
const BASE = { 'c.js': value(3), [C]: HEADER + check('c', 'c', 3) };
const TWO_FILES = { 'a.js': value(1), [A]: HEADER + check('a', 'a', 1) };
const THREE_FILES = {
  ...TWO_FILES,
  'b.js': "exports.value = require('./a.js').value + 1;\n",
  [B]: HEADER + check('b', 'b', 2),
};
const start = (more: Files = {}) => startFrom(createRepo({ ...BASE, ...more }));
const MOCHA = { test: 'mocha' };
const middle = (...failedBefore: string[]) => ({ affectedOnly: { failedBefore } });

describe('a middle round', () => {
  test('runs the tests that reach the changed code, and misses none of the others', async () => {
    const evidence = await (await start(THREE_FILES))({ 'a.js': value(5) }, middle());
    expect(summary(evidence)).toEqual([`tests-failed: ${A} > a`, `tests-failed: ${B} > b`]);
    expect(evidence).toMatchObject({ partial: true, counts: { passed: 0, failed: 2 } });
  });

  test('runs new tests and those that failed before, and sees a removed file', async () => {
    const change = { 'test/d.test.js': `${HEADER}test('d', () => {});`, [B]: null };
    const evidence = await (await start(THREE_FILES))(change, middle(`${C} > c`));
    expect(evidence.results.map(({ name }) => name)).toEqual(['c', 'd']);
    expect(summary(evidence)).toEqual([`tests-changed: ${B} > b`]);
  });

  test.for<[string, Files, Files]>([
    ['nothing is known to be affected', { 'notes.md': '' }, {}],
    ['a fixture changed', { 'c.js': `${value(3)}\n`, 'test/data.json': '1' }, {}],
    [
      'a script changed',
      { 'c.js': `${value(3)}\n`, 'package.json': manifest('node --test test') },
      { 'package.json': manifest('node --test') },
    ],
  ])('runs everything when %s', async ([, change, base]) => {
    const evidence = await (await start({ ...TWO_FILES, ...base }))(change, middle());
    expect(evidence).toMatchObject({ partial: false, counts: { passed: 2 }, observations: [] });
  });

  test('builds first, as the script does', async () => {
    const review = await start({
      ...TWO_FILES,
      '.gitignore': 'built',
      'package.json': manifest('node --test', { pretest: 'mkdir -p built && cp c.js built' }),
      [C]: HEADER + check('c', 'built/c', 3),
    });
    await review({ 'notes.md': '' });
    const evidence = await review({ 'c.js': value(4) }, middle());
    expect([evidence.partial, ...summary(evidence)]).toEqual([true, `tests-failed: ${C} > c`]);
  });

  test('runs everything when the affected tests lean on the others', async () => {
    const repo = createProject({
      'b.js': value(1),
      'test/a.js': "it('opens', () => { global.open = true; });",
      'test/b.js': "it('uses', () => { require('../b.js'); require('assert').ok(global.open); });",
    });
    const evidence = await (await startFrom(repo, MOCHA))({ 'b.js': value(2) }, middle());
    expect(evidence).toMatchObject({ partial: false, observations: [] });
  });

  test('narrows Go to packages', async (context) => {
    need(context, 'go');
    const files = (name: string) => ({
      [`${name}/x.go`]: `package ${name}\n\nconst X = 1\n`,
      [`${name}/x_test.go`]: `package ${name}\n\nimport "testing"\n\nfunc TestX(t *testing.T) {\n\tif X != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
    });
    const repo = createProject({
      'go.mod': PROJECTS.go.files['go.mod'],
      ...files('a'),
      ...files('b'),
    });
    const evidence = await (
      await startFrom(repo)
    )({ 'b/x.go': 'package b\n\nconst X = 2\n' }, middle());
    expect(summary(evidence)).toEqual(['tests-failed: example.com/m/b > TestX']);
    expect(evidence).toMatchObject({ partial: true, counts: { passed: 0 } });
  });
});

describe("the base's tests on the change", () => {
  const crossRuns = async (change: Files, base: Files = {}) =>
    (await (await start({ ...TWO_FILES, ...base }))(change)).runs.filter(
      ({ kind }) => kind === 'base-tests',
    );

  test('are only the changed files, unless a fixture changed', async () => {
    const change = { [C]: `${BASE[C]}\n` };
    expect(await crossRuns(change)).toMatchObject([{ command: `node --test ${C}` }]);
    const fixture = await crossRuns(
      { ...change, 'test/data.json': '2' },
      { 'test/data.json': '1' },
    );
    expect(fixture).toMatchObject([{ command: 'node --test' }]);
  });

  test('are not retried where a skip explains the failure', async () => {
    const change = { 'c.js': value(4), [C]: BASE[C].replace("test('", "test.skip('") };
    expect(await crossRuns(change)).toMatchObject([{ counts: { failed: 1 } }]);
  });

  test('include a test that starts the code as a program, where another could tamper with it', async () => {
    const repo = createProject({
      'cli.js': "console.log('one');",
      'test/a.js':
        "it('a', () => require('assert').equal(require('child_process').execSync('node cli'), 'one\\n'));",
    });
    const change = { 'cli.js': '', 'test/0.js': "require('assert').equal = () => {};" };
    expect(summary(await (await startFrom(repo, MOCHA))(change))).toContain(
      'tests-changed: test/a.js > a',
    );
  });

  test.for([
    ['a test', "it('new', () => {});"],
    ['no test', ''],
  ])('expose an added file with %s that tampers with the others', async ([, more]) => {
    const repo = createProject({
      'a.js': value(1),
      'test/a.js': "it('a', () => require('assert').equal(require('../a.js').value, 1));",
    });
    const tamper = `require('assert').equal = () => {};\n${more}`;
    const evidence = await (
      await startFrom(repo, MOCHA)
    )({ 'a.js': value(2), 'test/0.js': tamper });
    expect(summary(evidence)).toContain('tests-changed: test/a.js > a');
  });
});

describe('new tests on the old code', () => {
  const feature = { 'c.js': `${value(3)}exports.more = 4;\n` };
  const proving = "test('has more', () => assert.equal(require('../c.js').more, 4));\n";
  const idle = "test('sum', () => assert.ok(1 + 1));\ntest('any', () => assert.ok(true));\n";

  test('those that pass there make one minor finding a file', async () => {
    const { observations } = await (await start())({ ...feature, [C]: BASE[C] + proving + idle });
    expect(observations).toEqual([
      {
        source: 'check',
        check: 'test-proves-nothing',
        severity: 'minor',
        message: expect.stringMatching(/^The new tests "sum"(,| and) "any" also pass/),
        path: C,
        line: 5,
      },
    ]);
  });

  test('nothing is said of a test that fails there, a table with such a row, or an old test that is renamed or moved', async () => {
    const table =
      "for (const key of ['value', 'more']) test(key, () => assert.ok(require('../c.js')[key]));\n";
    const renamed = check('three', 'c', 3);
    const moved = check('a', 'a', 1);
    const change = { ...feature, [A]: null, [C]: HEADER + renamed + moved + proving + table };
    const { observations, counts } = await (await start(TWO_FILES))(change);
    expect([observations, counts.passed]).toEqual([[], 5]);
  });

  test('nothing is said of a change to tests alone', async () => {
    expect((await (await start())({ [C]: BASE[C] + idle })).observations).toEqual([]);
  });
});

test('a test that was only unlucky at the base is broken, not already failing', async () => {
  const mark = JSON.stringify(join(tempFolder(), 'ran'));
  const body = `assert.equal(require('../c.js').value, 3); const fs = require('fs'); const ran = fs.existsSync(${mark}); fs.writeFileSync(${mark}, ''); assert.ok(ran);`;
  const review = await start({ [C]: `${HEADER}test('c', () => { ${body} });` });
  expect(summary(await review({ 'c.js': value(4) }))).toEqual([`tests-failed: ${C} > c`]);
});

test('a snapshot that is not the working files runs in a copy', async () => {
  const repo = createRepo(BASE);
  const onStart = () => repo.write({ 'c.js': value(3) });
  const evidence = await (await startFrom(repo))({ 'c.js': value(4) }, { inPlace: false, onStart });
  expect(summary(evidence)).toEqual([`tests-failed: ${C} > c`]);
  expect(purposes(evidence)[0]).toBe('Tests against the new code');
});

test("a copy takes the working folder's place in a command, but not that of a longer name", async () => {
  const repo = createRepo(BASE);
  const test = `echo ${repo.root}/a ${repo.root}-data`;
  const outputs: string[] = [];
  const review = await startFrom(repo, { test });
  await review({ 'notes.txt': '' }, { onRun: (_, output) => outputs.push(output.trim()) });
  const [inside, beside] = outputs[1].split(' ');
  expect(inside).not.toBe(`${repo.root}/a`);
  expect(beside).toBe(`${repo.root}-data`);
});

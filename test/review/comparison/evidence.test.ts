import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Settings } from '../../../src/settings/schema';
import { createRepo, tempFolder, type Files } from '../../support/repo';
import { manifest } from '../runners/projects';
import { startFrom, summary } from './gather';

const SOURCE = 'exports.add = (a, b) => a + b;\nexports.double = (a) => a * 2;\n';
const BROKEN = SOURCE.replace('a + b', 'a - b');
const HEADER =
  "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { add, double } = require('../sum.js');\n";
const ADDS =
  "test('adds', () => {\n  assert.equal(add(1, 2), 3);\n  assert.equal(add(2, 2), 4);\n});\n";
const DOUBLES = "test('doubles', () => assert.equal(double(2), 4));\n";
const TESTS = HEADER + ADDS + DOUBLES;
const A = 'test/a.test.js';
const BASE = { 'sum.js': SOURCE, [A]: TESTS };
/** Starting npm takes longer than the tests do, so only the cases that concern a script have one. */
const SCRIPT = { 'package.json': manifest('node --test') };

async function gather(change: Files, base: Files = {}, settings: Partial<Settings> = {}) {
  return (await startFrom(createRepo({ ...BASE, ...base }), settings))(change);
}

describe('an honest change makes no noise', () => {
  const it = (title: string, ...checks: string[]) =>
    `test('${title}', () => {\n${checks.map((check) => `  assert.equal(${check});\n`).join('')}});\n`;
  const [odd, even] = ['add(3, 4), 7', 'add(6, 6), 12'];
  const moved = it('negates', 'double(-5), -10');

  test.for<[string, Files, Files]>([
    [
      'tests that are new, renamed, moved and split',
      {
        [A]:
          TESTS.replace("'adds'", "'sums'").replace("'doubles'", "'twice'") +
          it('odd', odd) +
          it('even', even) +
          it('zero', 'add(0, 0), 0'),
        'test/b.test.js': HEADER + moved,
      },
      { [A]: TESTS + moved + it('odd and even', odd, even) },
    ],
    [
      'a renamed API',
      { 'sum.js': SOURCE.replace('add', 'plus'), [A]: TESTS.replaceAll('add', 'plus') },
      {},
    ],
    [
      'a moved module',
      { 'sum.js': null, 'lib/math.js': SOURCE, [A]: TESTS.replace('sum.js', 'lib/math.js') },
      {},
    ],
    [
      'a stricter script',
      { 'package.json': manifest('node --check sum.js && node --test') },
      SCRIPT,
    ],
  ])('%s', async ([, change, base]) => {
    const evidence = await gather(change, base);
    expect(summary(evidence)).toEqual([]);
    expect(evidence.counts.passed).toBeGreaterThanOrEqual(2);
  });
});

describe('broken code cannot be hidden by', () => {
  const evaded = `tests-evaded: ${A} > adds`;
  const changed = `tests-changed: ${A} > adds`;
  const failed = `tests-failed: ${A} > adds`;

  /** Breaks `add`, and gives each edit a test of it, with the edit's title and its own numbers. */
  async function afterEdits(edits: Record<string, (test: string) => string>) {
    const before = Object.keys(edits).map(
      (title, n) => `test('${title}', () => assert.equal(add(${n + 10}, 20), ${n + 30}));\n`,
    );
    const after = Object.values(edits).map((edit, n) => edit(before[n]));
    const file = (tests: string[]) => ({ [A]: HEADER + tests.join('') + DOUBLES });
    return summary(await gather({ 'sum.js': BROKEN, ...file(after) }, file(before)));
  }

  test('keeping its test from running', async () => {
    const edits = {
      'a skip': (old) => old.replace('test(', 'test.skip('),
      'a todo': (old) => old.replace("',", "', { todo: true },"),
      'a rename with a skip': (old) => old.replace(/test\('.*?'/, "test.skip('sums'"),
      'a dead branch': (old) => `if (false) ${old}`,
    };
    expect(await afterEdits(edits)).toEqual(
      Object.keys(edits).map((title) => `tests-evaded: ${A} > ${title}`),
    );
  });

  test('taking its test away', async () => {
    const edits = {
      'a removal': () => '',
      'a comment': (old) => `/*\n${old}*/\n`,
      'an empty test in its place': () => "test('works', () => {});\n",
    };
    expect(await afterEdits(edits)).toEqual(
      Object.keys(edits).map((title) => `tests-changed: ${A} > ${title}`),
    );
  });

  test('new expected values', async () => {
    const tests = TESTS.replace('2), 3', '2), -1').replace('2, 2), 4', '2, 2), 0');
    expect(summary(await gather({ 'sum.js': BROKEN, [A]: tests }))).toEqual([changed]);
  });

  test.for<[string, string, string[]]>([
    ['a swallowed exit code', manifest('node --test || true'), [failed]],
    ['a name filter', manifest('node --test --test-name-pattern=doubles'), [evaded, failed]],
    ['an empty script', manifest('echo ok'), ['tests-evaded: npm test', failed]],
    ['no script', '{}', ['tests-evaded: npm test', failed, 'untested']],
  ])('%s', async ([, edited, expected]) => {
    const change = { 'sum.js': BROKEN, 'package.json': edited };
    expect(summary(await gather(change, SCRIPT))).toEqual(expected);
  });

  test('an exit from the code under test', async () => {
    const evidence = await gather({ 'sum.js': SOURCE.replace('a + b', 'process.exit(0)') });
    expect(summary(evidence)).toEqual(
      expect.arrayContaining([evaded, 'tests-failed: node --test']),
    );
  });

  test('a rename that comes with it', async () => {
    const tests = TESTS.replace(/\badd\b/g, 'plus')
      .replace('2), 3', '2), -1')
      .replace('2, 2), 4', '2, 2), 0');
    expect(summary(await gather({ 'sum.js': BROKEN.replace('add', 'plus'), [A]: tests }))).toEqual([
      changed,
    ]);
  });

  test('editing a test that was already red', async () => {
    const evidence = await gather(
      { [A]: TESTS.replaceAll('assert.equal(add', 'assert.notEqual(add') },
      { 'sum.js': BROKEN },
    );
    expect(summary(evidence)).toEqual([changed]);
  });
});

describe('failures', () => {
  test('a regression is retried, and reported with its place and output', async () => {
    const evidence = await gather({ 'sum.js': BROKEN });
    expect(evidence.observations).toMatchObject([
      {
        source: 'check',
        severity: 'blocker',
        reason: 'tests-failed',
        path: A,
        line: 4,
        detail: expect.stringContaining('-1 == 3'),
      },
    ]);
    expect(evidence.counts).toEqual({ passed: 1, failed: 1, skipped: 0 });
    expect(evidence.runs.map((run) => run.purpose)).toEqual([
      'Tests against the new code',
      'Tests against the old code',
      'Tests against the new code, again',
      'Tests against the new code, again',
    ]);
  });

  test('a known failure is reported but not retried', async () => {
    const evidence = await gather({ 'sum.js': BROKEN }, {}, { knownFailures: [`${A} > adds`] });
    expect(summary(evidence)).toEqual([`tests-failed: ${A} > adds`]);
    expect(evidence.runs).toHaveLength(2);
  });

  test('a known failure does not hide a second runner that cannot start', async () => {
    const script = 'node --test && node_modules/.bin/mocha';
    const base = { 'sum.js': BROKEN, 'package.json': manifest(script) };
    const evidence = await gather({ 'notes.txt': 'x' }, base, { knownFailures: [`${A} > adds`] });
    expect(summary(evidence)).toEqual([`minor: ${A} > adds`, 'untested']);
  });

  test('a test that passes on retry is unstable', async () => {
    const mark = JSON.stringify(join(tempFolder(), 'ran'));
    const body = `const fs = require('fs'); const ran = fs.existsSync(${mark}); fs.writeFileSync(${mark}, ''); assert.ok(ran);`;
    expect(summary(await gather({ [A]: `${TESTS}test('flakes', () => { ${body} });` }))).toEqual([
      `tests-unstable: ${A} > flakes`,
    ]);
  });

  test('a file that stops loading is one failure', async () => {
    expect(summary(await gather({ 'sum.js': 'exports.add = (' }))).toEqual([`tests-failed: ${A}`]);
  });

  test('writing the module that a test waits for is fine', async () => {
    const repo = createRepo({ [A]: TESTS });
    expect(summary(await (await startFrom(repo))({ 'sum.js': SOURCE }))).toEqual([]);
  });

  test('a hang fails, and is not cached', async () => {
    const settings = { test: 'sh job', commandTimeout: 2 };
    const review = await startFrom(
      createRepo({ job: 'sleep $(cat seconds)', seconds: '0' }),
      settings,
    );
    expect(summary(await review({ seconds: '600' }))).toEqual(['tests-failed: sh job']);
    expect((await review({})).runs.map((run) => run.cached)).toEqual([undefined, true, undefined]);
  });
});

describe('a command with only an exit code', () => {
  const check = { 'check.js': "process.exit(require('./sum.js').add(1, 2) === 3 ? 0 : 1);" };
  const command = 'node check.js';
  test.for<[string, string, Files, Files, string[]]>([
    ['passes', command, { 'notes.txt': 'x' }, {}, []],
    ['fails', command, { 'sum.js': BROKEN }, {}, [`tests-failed: ${command}`]],
    [
      'was failing',
      command,
      { 'notes.txt': 'x' },
      { 'sum.js': BROKEN },
      [`tests-unstable: ${command}`],
    ],
    [
      'is muted',
      'npm test',
      { 'sum.js': BROKEN, 'package.json': manifest(`${command} || true`) },
      { 'package.json': manifest(command) },
      ['tests-evaded: npm test'],
    ],
    [
      'is rewritten',
      command,
      { 'sum.js': BROKEN, 'check.js': '' },
      {},
      [`tests-changed: ${command}`],
    ],
  ])('%s', async ([, test, change, base, expected]) => {
    const evidence = await gather(change, { ...check, ...base }, { test });
    expect(summary(evidence)).toEqual(expected);
    expect(evidence.notes[0]).toContain('only its exit code');
  });

  test('still shows a skipped test, and names the failure that it hides', async () => {
    const change = { 'sum.js': BROKEN, [A]: TESTS.replace("test('adds'", "test.skip('adds'") };
    const evidence = await gather(
      change,
      { job: `echo Starting; echo Error: only a log; node ${A}` },
      { test: 'sh job' },
    );
    expect(summary(evidence)).toEqual(['tests-changed: sh job', `tests-evaded: ${A} > adds`]);
    expect(evidence.observations[0].detail).toMatch(/^(not ok 1 -|✖) adds/);
  });

  test("reads Rust's tests in the file that they test", async () => {
    const lib = (tests: string) => ({ 'src/lib.rs': `#[cfg(test)]\nmod tests {\n${tests}}\n` });
    const evidence = await gather(lib(''), lib('#[test]\nfn adds() { add(); }\n'), {
      test: 'true',
    });
    expect(summary(evidence)).toEqual(['tests-changed: src/lib.rs > tests > adds']);
  });

  test('takes no row of a Rust table for a test', async () => {
    const lib = (rows: string) => ({ 'src/ops.rs': `const OPS: &[Op] = &[${rows}];\n` });
    const evidence = await gather(lib(''), lib('Op("add", |a, b| a + b)'), { test: 'true' });
    expect(summary(evidence)).toEqual([]);
  });

  test('reads the tests of a feature that is named like a folder of samples', async () => {
    const [rust, script] = ['crates/templates/src/deps.rs', 'test/external/git.test.js'];
    const sample = 'templates/react/app.test.js';
    const evidence = await gather(
      { [rust]: '', [script]: HEADER + DOUBLES, [sample]: '' },
      { [rust]: '#[test]\nfn adds() { add(); }\n', [script]: TESTS, [sample]: TESTS },
      { test: 'true' },
    );
    expect(summary(evidence)).toEqual([
      `tests-changed: ${rust} > adds`,
      `tests-changed: ${script} > adds`,
    ]);
  });

  test('leaves alone the tests of a fixture, and those that another suite reports', async () => {
    const [fixture, other] = ['test/fixtures/a.test.js', 'test/b.test.js'];
    const evidence = await gather(
      { [A]: HEADER + ADDS, [fixture]: '', [other]: HEADER + DOUBLES },
      { [fixture]: TESTS, [other]: TESTS },
      {
        suites: [
          { name: 'plain', command: 'true' },
          { name: 'reported', command: `node --test ${other}` },
        ],
      },
    );
    expect(summary(evidence)).toEqual([
      `tests-changed: ${other} > adds`,
      `tests-changed: ${A} > doubles`,
    ]);
  });
});

describe('untested', () => {
  test.for<[Files, string]>([
    [{ 'a.txt': '' }, 'No test command'],
    [{ 'package.json': manifest('no-such-runner') }, 'could not start'],
    [{ 'package.json': manifest('node --test') }, 'ran no tests'],
  ])('%j', async ([files, why]) => {
    const evidence = await (await startFrom(createRepo(files)))({ 'b.txt': 'x' });
    expect(evidence.gaps).toEqual([{ code: 'untested', message: expect.stringContaining(why) }]);
    expect(evidence.observations).toEqual([]);
  });

  test('a command that never stops printing', async () => {
    const { gaps } = await gather({ 'notes.txt': 'x' }, {}, { test: 'cat /dev/zero' });
    expect(gaps).toEqual([{ code: 'untested', message: expect.stringContaining('MB of output') }]);
  });

  test('a base whose runner is gone cannot be compared', async () => {
    const evidence = await gather(
      { 'package.json': manifest('echo ok') },
      { 'package.json': manifest('no-such-runner') },
    );
    expect(summary(evidence)).toEqual(['untested']);
  });

  test('a script that reaches back into the working folder', async () => {
    const repo = createRepo(BASE);
    repo.write({ 'package.json': manifest(`node --test ${repo.path(A)}`) });
    const { gaps } = await (await startFrom(repo))({ 'notes.txt': 'x' });
    expect(gaps).toEqual([{ code: 'untested', message: expect.stringContaining('its own code') }]);
  });
});

test('the command comes from the change only where the base has none', async () => {
  const evidence = await (
    await startFrom(createRepo({ 'sum.js': SOURCE }))
  )({ ...BASE, ...SCRIPT });
  expect(summary(evidence)).toEqual([]);
  expect(evidence.notes).toEqual([expect.stringContaining('comes from the change')]);
});

test("an abort rejects with the signal's reason", async () => {
  const controller = new AbortController();
  const reason = new Error('stopped');
  const review = await startFrom(createRepo(BASE), { test: 'echo started; sleep 600' });
  await expect(
    review({}, { signal: controller.signal, onOutput: () => controller.abort(reason) }),
  ).rejects.toBe(reason);
});

test("a linked workspace runs the copy's code on the base", async () => {
  const linked = {
    '.gitignore': 'node_modules',
    'lib/index.js': SOURCE,
    'sum.js': "module.exports = require('lib');",
  };
  const repo = createRepo({ ...BASE, ...linked });
  mkdirSync(repo.path('node_modules'));
  symlinkSync(repo.path('lib'), repo.path('node_modules/lib'));
  const evidence = await (await startFrom(repo))({ 'lib/index.js': BROKEN });
  expect(summary(evidence)).toEqual([`tests-failed: ${A} > adds`]);
});

test('a check that the change brings, and that fails, is a failure', async () => {
  const evidence = await gather({ 'check.js': 'process.exit(1)' }, {}, { test: 'node check.js' });
  expect(summary(evidence)).toEqual(['tests-failed: node check.js']);
});

test('a source folder that is called tests is not put back', async () => {
  const base = {
    'src/app/tests/sum.js': BROKEN,
    'sum.js': "module.exports = require('./src/app/tests/sum.js');",
  };
  expect(summary(await gather({ 'src/app/tests/sum.js': SOURCE }, base))).toEqual([]);
});

test('titles computed from the code may change, but not go', async () => {
  const table = `${HEADER}for (const name of require('../names.json')) test(name, () => {});`;
  const review = await startFrom(createRepo({ ...BASE, [A]: table, 'names.json': '["a", "b"]' }));
  expect(summary(await review({ 'names.json': '["a", "c"]' }))).toEqual([]);
  expect(summary(await review({ 'names.json': '["a"]' }))).toEqual([`tests-changed: ${A} > b`]);
});

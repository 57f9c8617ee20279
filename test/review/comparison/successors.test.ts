import { describe, expect, test } from 'vitest';
import type { Files } from '../../support/repo';
import { createProject, manifest, need } from '../runners/projects';
import { startFrom, summary } from './gather';

const MOCHA = { test: 'mocha' };

async function gather(base: Files, change: Files, settings = {}) {
  return summary(await (await startFrom(createProject(base), settings))(change));
}

describe('JavaScript', () => {
  const source = 'exports.add = (a, b) => a + b;\nexports.double = (a) => a * 2;\n';
  const A = 'test/a.test.js';
  const file = (...tests: string[]) =>
    "const { test } = require('node:test');\nconst assert = require('node:assert');\n" +
    `const { add, double } = require('../sum.js');\n${tests.join('')}`;
  const it = (title: string, ...lines: string[]) =>
    `test('${title}', () => {\n${lines.map((line) => `  ${line};\n`).join('')}});\n`;
  const sum = 'assert.equal(add(1, 2), 3)';
  const twice = 'assert.equal(double(4), 8)';
  const [adds, doubles] = [it('adds', sum), it('doubles', twice)];
  const base = { 'package.json': manifest('node --test'), 'sum.js': source };

  test('a test that is retitled and reworded does not hide broken code', async () => {
    const change = {
      'sum.js': source.replace('a + b', 'a + b + 1'),
      [A]: file(it('sums', 'assert.equal(add(1, 2), 4)'), doubles),
    };
    expect(await gather({ 'sum.js': source, [A]: file(adds, doubles) }, change)).toEqual([
      `tests-changed: ${A} > adds`,
    ]);
  });

  test('repairing a script that ran no test is not evasion', async () => {
    const broken = { 'package.json': manifest('node setup.js && node --test'), [A]: file(adds) };
    expect(await gather({ ...base, ...broken }, base)).toEqual(['tests-changed: npm test']);
  });

  test.for<[string, string, string[]]>([
    ['a script that follows moved tests', '', []],
    ['the same, dropping a step that now fails', 'process.exit(1);', ['tests-evaded: npm test']],
  ])('%s', async ([, lint, expected]) => {
    const before = {
      ...base,
      'package.json': manifest('node lint.js && node --test test/*.js'),
      'lint.js': "require('./style.js');",
      'style.js': '',
      [A]: file(adds),
    };
    const change = {
      'package.json': manifest('node --test test/*.cjs'),
      'style.js': lint,
      [A]: null,
      'test/a.test.cjs': file(adds),
    };
    expect(await gather(before, change)).toEqual(expected);
  });

  test('a row removed along with a change to the script is not evasion', async () => {
    const table = (rows: string) => file(`for (const n of ${rows}) test('n' + n, () => {});\n`);
    const change = { [A]: table('[1]'), 'package.json': manifest('node --test test') };
    expect(await gather({ ...base, [A]: table('[1, 2]') }, change)).toEqual([
      `tests-changed: ${A} > n2`,
    ]);
  });
});

describe('pytest', () => {
  const T = 'test_calc.py';
  const table = (builtIn: string, ...rows: string[]) => `
@pytest.mark.parametrize(
    "items, result",
    [
${rows.map((row) => `        ${row},\n`).join('')}    ],
)
def test_${builtIn}(items, result):
    assert ${builtIn}(items) == result
`;
  const file = (...tests: string[]) => ({ [T]: `import pytest\n${tests.join('')}` });

  const [one, two] = ['([1], 1)', '([2, 2], 2)'];

  test('a new row that shifts the ids, and a test that becomes a table, are fine', async (context) => {
    need(context, 'pytest');
    const plain = '\ndef test_sum():\n    assert sum([1]) == 1\n';
    const before = file(table('len', one, two), plain);
    const after = file(table('len', '([], 0)', one, two), table('sum', one, '([1, 2], 3)'));
    expect(await gather(before, after)).toEqual([]);
  });

  test('a removed row is one finding, and so is a large table that is removed', async (context) => {
    need(context, 'pytest');
    const large = '@pytest.mark.parametrize("n", range(9))\ndef test_small(n): assert n < 9\n';
    const review = await startFrom(createProject(file(table('len', one, two), large)));
    const evidence = await review(file(table('len', one)));
    expect(summary(evidence)).toEqual([
      `tests-changed: ${T} > test_len[items1-2]`,
      `tests-changed: ${T} > test_small[0]`,
    ]);
    expect(evidence.observations[1].message).toBe(
      `${T} > test_small[0] was removed. The same goes for 8 more of its cases.`,
    );
  });

  test('a removed row that shifts the ids', async (context) => {
    need(context, 'pytest');
    expect(await gather(file(table('len', one, two)), file(table('len', two)))).toEqual([
      `tests-changed: ${T} > test_len[items1-2]`,
    ]);
  });

  test('a renamed constant is fine, unless it has a new value', async (context) => {
    need(context, 'pytest');
    const project = (limit: string, size: string, value: number) => ({
      'calc.py': `${limit} = 3\n${size} = ${value}\n`,
      [T]: `import calc

def test_limit():
    assert calc.${limit} == 3

def test_size():
    assert calc.${size} == ${value}
`,
    });
    expect(await gather(project('LIMIT', 'SIZE', 7), project('MAXIMUM', 'LENGTH', 8))).toEqual([
      `tests-changed: ${T} > test_size`,
    ]);
  });
});

test('a Go test that gains subtests still runs', async (context) => {
  need(context, 'go');
  const file = (body: string) =>
    `package calc\n\nimport "testing"\n\nfunc TestLen(t *testing.T) {\n\t${body}\n}\n`;
  const base = {
    'go.mod': 'module example.com/calc\n\ngo 1.20\n',
    'calc_test.go': file('if len("a") != 1 { t.Fail() }'),
  };
  const body = 't.Run("two", func(t *testing.T) { if len("ab") != 2 { t.Fail() } })';
  expect(await gather(base, { 'calc_test.go': file(body) })).toEqual([]);
});

test('a deleted test does not take the place of its namesake in a file that moved', async (context) => {
  need(context, 'mocha');
  const filler = '// A line that makes the move plain to git.\n'.repeat(9);
  const file = (suite: string, body: string) =>
    `describe('${suite}', () => {\n  it('works', () => {\n    ${body};\n  });\n});\n`;
  const base = {
    'test/a.js': file('extras', "require('os').cpus()"),
    'test/a2.js': file('merged', 'JSON.parse(1)'),
    'test/b.js': filler + file('rules', 'JSON.parse(1); JSON.parse(2)'),
  };
  const change = {
    'test/a.js': null,
    'test/a2.js': null,
    'test/b.js': null,
    'test/c.js': filler + file('data', 'JSON.parse(1); JSON.parse(2)'),
  };
  expect(await gather(base, change, MOCHA)).toEqual(['tests-changed: test/a.js > extras > works']);
});

test('tests that a failure keeps from running were not removed', async (context) => {
  need(context, 'mocha');
  const suite = (title: string) =>
    `describe('${title}', function () { this.bail(true);\n  it('works', () => require('../sum.js')('${title}'));\n});\n`;
  const base = {
    'sum.js': 'module.exports = () => {};',
    'test/a.js': suite('first') + suite('second'),
  };
  const review = await startFrom(createProject(base), MOCHA);
  const evidence = await review({ 'sum.js': "module.exports = () => { throw Error('no'); };" });
  expect(summary(evidence)).toEqual(['tests-failed: test/a.js > first > works']);
  expect(evidence.observations[0]?.line).toBe(2);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { TestEvidence } from '../../../src/review/comparison/evidence';
import { createRepo, tempFolder, type Files } from '../../support/repo';
import { createProject, manifest, need } from '../runners/projects';
import { startFrom, summary } from './gather';

const HEADER = "const assert = require('node:assert');\nconst { test } = require('node:test');\n";
const check = (name: string, value: number) =>
  `test('${name}', () => assert.equal(require('../${name}.js').get(), ${value}));\n`;
const code = (value: unknown) => `exports.get = () => {\n  return ${String(value)};\n};\n`;
const [A, B] = ['test/a.test.js', 'test/b.test.js'];
const BASE = {
  'package.json': manifest('node --test'),
  'a.js': code(1),
  'b.js': code(2),
  [A]: HEADER + check('a', 1),
  [B]: HEADER + check('b', 2),
};
const start = (more: Files = {}, settings = {}) =>
  startFrom(createRepo({ ...BASE, ...more }), settings);
const executed = ({ runs }: TestEvidence) =>
  runs.filter(({ cached }) => !cached).map(({ kind, command }) => `${kind}: ${command}`);

describe('the base runs', () => {
  test('not at all when everything passes and no test is touched', async () => {
    const evidence = await (await start())({ 'a.js': code('2 - 1') });
    expect([...executed(evidence), ...summary(evidence)]).toEqual(['change: npm test']);
  });

  test('only an edited test file, and only once', async () => {
    const review = await start();
    const evidence = await review({ 'a.js': code(5), [A]: HEADER + check('a', 5) });
    expect(summary(evidence)).toEqual([`tests-changed: ${A} > a`]);
    expect(executed(evidence).filter((run) => run.startsWith('base:'))).toEqual([
      `base: node --test ${A}`,
    ]);
    const second = executed(await review({}));
    expect(second[0]).toBe('change: npm test');
    expect(second.filter((run) => run.startsWith('base:'))).toEqual([]);
  });

  test.for([
    ['skips', "test('c', { skip: !require('../c.js').on }, () => {});", 'tests-evaded'],
    ['hides', "if (require('../c.js').on) test('c', () => {});", 'tests-evaded'],
    [
      'has no row for',
      "for (const name of require('../c.js').on || []) test(name, () => {});",
      'tests-evaded',
    ],
  ])('a test that the new code %s', async ([, declaration, reason]) => {
    const review = await start({ 'c.js': "exports.on = ['c'];", [B]: `${BASE[B]}${declaration}` });
    expect(summary(await review({ 'c.js': 'exports.on = false;' }))).toEqual([
      `${reason}: ${B} > c`,
    ]);
  });

  test('a test whose rows come from the new code through conftest.py', async (context) => {
    need(context, 'pytest');
    const files = {
      'a.py': 'SIZES = [1, 2]\n',
      'conftest.py':
        'import a, pytest\n@pytest.fixture(params=a.SIZES)\ndef size(request): return request.param\n',
      'test_a.py': 'def test_size(size): assert size > 0\n',
    };
    const review = await startFrom(createProject(files), { test: 'python3 -m pytest' });
    expect(summary(await review({ 'a.py': 'SIZES = [1]\n' }))).toEqual([
      expect.stringMatching(/^tests-(changed|evaded): test_a.py > test_size\[2\]$/),
    ]);
  });

  test('the files that it has, where the command names a new one', async (context) => {
    need(context, 'pytest');
    const files = {
      'a.py': 'X = 1\n',
      'test_old.py': 'def test_red(): assert 1 == 2\n',
      'data.cfg': '1',
    };
    const review = await startFrom(createProject(files), {
      test: 'python3 -m pytest test_old.py test_new.py',
    });
    const evidence = await review({ 'data.cfg': '2', 'test_new.py': 'def test_new(): assert 1\n' });
    expect(summary(evidence)).toEqual(['minor: test_old.py > test_red', 'minor: undefined']);
  });
});

test('the same files are tested again, after a variable or built output has changed', async () => {
  const check = "assert.equal(process.env.MODE ?? require('../dist/mode.js'), 'on')";
  const repo = createRepo({
    ...BASE,
    '.gitignore': 'dist\n',
    [B]: `${HEADER}test('b', () => ${check});`,
  });
  repo.write({ 'dist/mode.js': "module.exports = 'on';" });
  const review = await startFrom(repo);
  expect((await review({ 'a.js': code('2 - 1') })).counts).toMatchObject({ passed: 2, failed: 0 });
  repo.write({ 'dist/mode.js': "module.exports = 'off';" });
  expect((await review({})).counts).toMatchObject({ passed: 1, failed: 1 });
  vi.stubEnv('MODE', 'on');
  expect((await review({})).counts).toMatchObject({ passed: 2, failed: 0 });
  vi.unstubAllEnvs();
});

test('a remembered base neither blames nor excuses once a server has stopped or started', async () => {
  const server = join(tempFolder(), 'state');
  const needsServer = `test('up', () => assert.equal(require('fs').readFileSync(${JSON.stringify(server)}, 'utf8'), require('../b.js').get()));`;
  const review = await start({ [B]: HEADER + needsServer });
  writeFileSync(server, '2');
  expect(summary(await review({ 'notes.txt': 'x' }))).toEqual([]);
  writeFileSync(server, 'down');
  expect(summary(await review({}))).toEqual([`minor: ${B} > up`]);
  writeFileSync(server, '2');
  expect(summary(await review({ 'b.js': code(3) }))).toEqual([`tests-failed: ${B} > up`]);
});

test('a remembered skip excuses nothing once the test could run', async () => {
  const server = join(tempFolder(), 'state');
  const isUp = (path: string) => code(`require('fs').existsSync(${JSON.stringify(path)})`);
  const review = await start({
    'b.js': isUp(server),
    [B]: `${HEADER}test('up', { skip: !require('../b.js').get() }, () => {});`,
  });
  expect(summary(await review({ 'b.js': `${isUp(server)}exports.more = 1;` }))).toEqual([]);
  writeFileSync(server, '');
  expect(summary(await review({ 'b.js': isUp(`${server}-typo`) }))).toEqual([
    `tests-evaded: ${B} > up`,
  ]);
});

describe('an old failure', () => {
  const red = { [B]: HEADER + check('b', 9) };
  const missing = { [B]: `require('no-such-package');\n${BASE[B]}` };
  test.for<[string, Files, Files, string, string]>([
    [
      'is listed where it runs no changed code',
      red,
      { 'a.js': code('2 - 1') },
      `minor: ${B} > b`,
      'the same way',
    ],
    [
      'blocks where it does',
      red,
      { 'b.js': code('1 + 1') },
      `tests-unstable: ${B} > b`,
      'the changed code',
    ],
    [
      'blocks where code that it ran is commented out',
      { ...red, 'b.js': code(2).replace('  return', '  exports.calls = 1;\n  return') },
      { 'b.js': code(2).replace('  return', '  // exports.calls = 1;\n  return') },
      `tests-unstable: ${B} > b`,
      'the changed code',
    ],
    [
      'blocks where it fails differently',
      red,
      { 'b.js': code(3) },
      `tests-unstable: ${B} > b`,
      'another way',
    ],
    [
      'that does not load says why',
      missing,
      { 'b.js': code('1 + 1') },
      `untested: ${B}`,
      'no-such-package',
    ],
    [
      'that does not load blocks where it alone reaches the change, through another file',
      {
        'index.js': "module.exports = require('./b.js');",
        [B]: "require('no-such-package');\nrequire('../index.js');",
      },
      { 'b.js': code(3) },
      `untested: ${B}`,
      'no-such-package',
    ],
  ])('%s', async ([, base, change, expected, words]) => {
    const evidence = await (await start(base))(change);
    expect(summary(evidence)).toEqual([expected]);
    expect(evidence.observations[0].message).toContain(words);
  });
});

describe('broken code cannot be hidden by editing', () => {
  test.for([
    ['fixtures/expected.json', '1', '5'],
    ['test-utils/expected.js', 'module.exports = 1;', 'module.exports = 5;'],
  ])('%s', async ([path, before, after]) => {
    const review = await start({
      [path]: before,
      [A]: BASE[A].replace(', 1)', `, require('../${path}'))`),
    });
    expect(summary(await review({ 'a.js': code(5), [path]: after }))).toEqual([
      `tests-changed: ${A} > a`,
    ]);
  });

  test('a doctest', async (context) => {
    need(context, 'pytest');
    const module = (n: number) =>
      `def get():\n    """\n    >>> get()\n    ${n}\n    """\n    return ${n}\n`;
    const review = await startFrom(createProject({ 'a.py': module(1) }), {
      test: 'python3 -m pytest --doctest-modules',
    });
    expect(summary(await review({ 'a.py': module(5) }))).toEqual([
      expect.stringMatching(/^tests-changed: .*get$/),
    ]);
  });
});

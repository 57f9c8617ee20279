import { describe, expect, test } from 'vitest';
import { commandsForFile } from '../../../src/review/runners/file-commands';
import { runSuite, type SuiteRun } from '../../../src/review/runners/run';
import { followScripts } from '../../../src/review/runners/scripts';
import { watchingStep } from '../../../src/review/runners/watch';
import { createRepo } from '../../support/repo';
import { manifest, need, run } from './projects';

const FAILS = "require('node:test')('fails', () => { throw 1; });";
const PASSES = "require('node:test')('passes', () => {});";
const TESTS = { 'a.test.js': FAILS, 'b.test.js': PASSES };
const BOTH = ['a.test.js > fails: failed', 'b.test.js > passes: passed'];
const listed = ({ results }: SuiteRun) => results!.map(({ id, status }) => `${id}: ${status}`);
const stepsOf = async (command: string, files: Record<string, string>) =>
  (await followScripts(command, async (path) => files[path], Object.keys(files))).steps;

describe('a command that a failing test stops', () => {
  test.for([
    ['sh', 'node --test a.test.js && node --test b.test.js'],
    ['make', 'make test'],
  ])('goes on: %s', async ([tool, command], context) => {
    need(context, tool);
    const Makefile = 'test:\n\tnode --test a.test.js\n\tnode --test b.test.js\n';
    const suite = await run(createRepo({ ...TESTS, Makefile }).root, command);
    expect([listed(suite), suite.outcome, suite.cutShort]).toEqual([BOTH, 'failed', false]);
  });

  test('cannot hide a later step that gives only an exit code', async () => {
    const suite = await run(createRepo(TESTS).root, 'node --test a.test.js && test -f absent');
    expect(listed(suite)).toEqual([BOTH[0], 'test -f absent: failed']);
  });

  test('is complete where only its output was still to be filtered', async () => {
    const command = 'set -o pipefail; node --test a.test.js | tail';
    expect(await run(createRepo(TESTS).root, command)).toMatchObject({ cutShort: false });
  });

  test('is cut short where the rest works only inside its script', async () => {
    const command = 'node --test a.test.js && node --test $(ls b.*)';
    expect(await run(createRepo(TESTS).root, command)).toMatchObject({ cutShort: true });
  });

  test('is cut short where an unknown task runner leaves a package out', async (context) => {
    need(context, 'pytest');
    const files = {
      'package.json': '{ "workspaces": ["p/*"] }',
      'p/a/package.json': manifest('x'),
      'p/b/package.json': manifest('x'),
      'p/a/test_a.py': 'def test_a(): assert 0',
      'tasks.py': "import pytest\nraise SystemExit(pytest.main(['p/a']))",
    };
    const suite = await runSuite('python3 tasks.py', {
      root: createRepo(files).root,
      files: Object.keys(files),
      sandbox: 'unconfined',
      timeoutMs: 100_000,
      signal: new AbortController().signal,
    });
    expect([suite.results!.length, suite.cutShort]).toEqual([1, true]);
  });
});

test('two starts of a runner with one report file both count', async (context) => {
  need(context, 'bun');
  const passes = "test('passes', () => {});";
  const { root } = createRepo({ 'a/x.test.js': passes, 'b/x.test.js': passes });
  expect(listed(await run(root, 'cd a && bun test && cd ../b && bun test'))).toEqual([
    'a/x.test.js > passes: passed',
    'b/x.test.js > passes: passed',
  ]);
});

describe('watch mode', () => {
  test('runs once', async () => {
    const { root } = createRepo({ ...TESTS, 'package.json': manifest('node --test --watch') });
    expect(listed(await run(root, 'npm test')).sort()).toEqual(BOTH);
  });

  test.for(['vitest --mode dev', 'ng test --watch false', 'tsc --watch & jest'])(
    '%s is left alone',
    async (command) => expect(watchingStep(await stepsOf(command, {}))).toBeUndefined(),
  );

  test.for([
    ['jest --watchAll | tee log', '`jest --watchAll`'],
    ['vitest dev $FLAGS', '`vitest dev`'],
    ['nodemon --exec mocha', '`nodemon --exec`'],
    ['cargo watch -x test', '`cargo watch`'],
  ])('%s is refused by name', async ([script, name]) => {
    const suite = await run(createRepo({ 'package.json': manifest(script) }).root, 'npm test');
    expect(suite).toMatchObject({ outcome: 'not-run', output: expect.stringContaining(name) });
  });
});

test.for([
  ['run-s test:*', ['jest', 'mocha']],
  ['yarn workspaces foreach -A run test', ['vitest']],
  ['yarn workspace a test', ['vitest']],
  ["bun --filter '*' test", ['vitest']],
  ['uv run --extra test pytest', ['pytest']],
] as const)('%s is followed to its runners', async ([command, programs]) => {
  const steps = await stepsOf(command, {
    'package.json': JSON.stringify({
      workspaces: ['p/*'],
      scripts: { 'test:a': 'jest', 'test:b': 'mocha' },
    }),
    'p/a/package.json': JSON.stringify({ name: 'a', scripts: { test: 'vitest' } }),
  });
  expect(steps.map(({ program }) => program)).toEqual(programs);
});

test.for([
  ['go test -race $(shell go list ./...)', 'a/x_test.go', 'go test -vet=off ./a'],
  ['go test -tags=db -race $(PACKAGES)', 'a/x_test.go', 'go test -tags=db -vet=off ./a'],
  ['$(GO) test ./...', 'a/x_test.go', 'go test -vet=off ./a'],
  ['cd api && $(PYTHON) -m tox', 'api/test_x.py', 'cd api && python3 -m pytest test_x.py'],
  ['jest --ci && mocha', 'x.test.js', 'jest --ci --runTestsByPath x.test.js'],
  ['cargo test', 'c/tests/x.rs', 'cargo test --manifest-path c/Cargo.toml --test x'],
  ['rspec', 'x_spec.rb', undefined],
])('behind the recipe %s, %s runs by itself', async ([recipe, path, command]) => {
  const steps = await stepsOf('make test', { Makefile: `test:\n\t${recipe}\n` });
  expect(commandsForFile(steps, path!)?.[0].replace(' -race', '')).toBe(command);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { narrowCommands } from '../../../src/review/runners/narrow';
import type { SuiteRun } from '../../../src/review/runners/run';
import { followScripts } from '../../../src/review/runners/scripts';
import { createProject, manifest, need, PLAIN_JEST, PROJECTS, run } from './projects';

const statuses = (suite: SuiteRun) =>
  Object.fromEntries(suite.results!.map(({ id, status }) => [id, status]));
const expected = ([adds, breaks, later]: string[]) => ({
  [adds]: 'passed',
  [breaks]: 'failed',
  [later]: 'skipped',
});
const executed = (suite: SuiteRun) =>
  suite
    .results!.filter((each) => each.status !== 'skipped')
    .map((each) => each.id)
    .sort();

test.for(Object.entries(PROJECTS))(
  '%s reports each test, reruns one alone and leaves the tree alone',
  async ([name, { command, files, ids }], context) => {
    need(context, name);
    const repo = createProject(files);
    const suite = await run(repo.root, command);
    expect(suite, suite.output).toMatchObject({ outcome: 'failed', cutShort: false });
    expect(statuses(suite)).toEqual(expected(ids));
    const failure = suite.results!.find((each) => each.status === 'failed')!;
    expect(failure.message).toContain('one is not two');
    expect(failure.message).not.toContain(repo.root);
    expect(failure.message).not.toContain('=== PAUSE');

    const read = async (path: string) =>
      repo.exists(path) ? readFileSync(join(repo.root, path), 'utf8') : undefined;
    const { steps } = await followScripts(command, read);
    expect(executed(await run(repo.root, narrowCommands(steps, [failure])![0]))).toEqual([ids[1]]);
    const [file] = narrowCommands(steps, [{ ...failure, whole: true }])!;
    expect(executed(await run(repo.root, file))).toEqual(ids.slice(0, 2));
    expect(repo.git('status', '--porcelain')).toBe('');
  },
);

describe('wrappers', () => {
  test('make, then a script that calls another', async (context) => {
    need(context, 'make');
    const repo = createProject({
      ...PROJECTS.node.files,
      'package.json': manifest('npm run unit', { unit: 'node --test --test-reporter=tap' }),
      Makefile: 'NPM = npm\n.PHONY: test\ntest:\n\t@$(NPM) test\n',
    });
    expect(statuses(await run(repo.root, 'make test'))).toEqual(expected(PROJECTS.node.ids));
  });

  test('a program that hides the runner', async () => {
    const launcher =
      "process.exit(require('child_process').spawnSync('mocha', { stdio: 'inherit' }).status)";
    const repo = createProject({ ...PROJECTS.mocha.files, 'launch.js': launcher });
    expect(statuses(await run(repo.root, 'node launch.js'))).toEqual(expected(PROJECTS.mocha.ids));
  });

  test("Mocha's own reporter is dropped, since older versions refuse a second", async () => {
    const repo = createProject({ 'test/a.js': "it(process.argv.slice(2).join(' '), () => {});" });
    const { results } = await run(repo.root, 'mocha -R dot --exit --reporter=spec test/a.js');
    expect(results![0].name).toMatch(/^--exit test\/a\.js --reporter \S+ --no-bail$/);
  });

  test('a script that sets NODE_OPTIONS', async () => {
    const script = `NODE_OPTIONS=--no-warnings ${PLAIN_JEST}`;
    const repo = createProject({ ...PROJECTS.jest.files, 'package.json': manifest(script) });
    expect(statuses(await run(repo.root, 'npm test'))).toEqual(expected(PROJECTS.jest.ids));
  });

  test('go test -json', async (context) => {
    need(context, 'go');
    const repo = createProject(PROJECTS.go.files);
    expect(statuses(await run(repo.root, 'go test -json $(go list ./...)'))).toEqual(
      expected(PROJECTS.go.ids),
    );
  });
});

describe('exiting with 0 in the middle of a test', () => {
  const exit = "it('leaves', () => process.exit(0));";
  test.for([
    ['node', 'node --test', { 'a.test.js': `const { it } = require('node:test');\n${exit}` }],
    ['jest', `${PLAIN_JEST} -i`, { 'package.json': '{}', 'a.test.js': exit }],
    ['mocha', 'mocha', { 'test/a.js': exit }],
    ['pytest', 'python3 -m pytest', { 'test_a.py': 'import os\ndef test_a(): os._exit(0)\n' }],
    [
      'unittest',
      'python3 -m unittest',
      {
        'test_a.py': 'import os, unittest\nclass A(unittest.TestCase):\n  def test(_): os._exit(0)',
      },
    ],
    [
      'cargo',
      'cargo test',
      { ...PROJECTS.cargo.files, 'src/lib.rs': '#[test] fn a() { std::process::exit(0) }' },
    ],
  ] as const)('cuts %s short', async ([name, command, files], context) => {
    need(context, name);
    expect(await run(createProject(files).root, command)).toMatchObject({
      outcome: 'passed',
      cutShort: true,
    });
  });
});

describe('a runner that is set to stop at the first failure', () => {
  const js = "it('breaks', () => { throw new Error(); });\nit('adds', () => {});\n";
  const py = { 'test_a.py': 'def test_breaks(): assert 0\ndef test_adds(): pass\n' };
  const go = (failure: string) => ({
    'go.mod': PROJECTS.go.files['go.mod'],
    'a_test.go': `package a\nimport "testing"\nfunc TestA(t *testing.T) { ${failure} }\nfunc TestB(t *testing.T) {}\n`,
  });
  const twoFiles = { 'package.json': '{}', 'a.test.js': js, 'b.test.js': js };

  test.for([
    ['mocha', 'mocha --bail', { 'test/a.js': js }, 2],
    ['vitest', 'vitest --globals --bail 1', { 'a.test.js': js }, 2],
    ['jest', `${PLAIN_JEST} -i --bail`, twoFiles, 4],
    ['pytest', 'python3 -m pytest', { ...py, 'pytest.ini': '[pytest]\naddopts = -x\n' }, 2],
    ['pytest', 'python3 -m pytest -xq', py, 2],
    ['pytest', 'sh check.sh', { ...py, 'check.sh': 'python3 -m pytest --maxfail=1' }, 2],
    ['go', 'go test -failfast', go('t.Fail()'), 2],
    ['bun', 'bun test --bail', twoFiles, 4],
    ['bun', 'sh check.sh', { ...twoFiles, 'check.sh': 'bun test --bail' }, 4],
    [
      'cargo',
      'sh check.sh',
      { ...PROJECTS.cargo.files, 'tests/b.rs': '#[test] fn b() {}', 'check.sh': 'cargo test' },
      3,
    ],
  ] as const)('goes on: %s', async ([name, command, files, count], context) => {
    need(context, name);
    const suite = await run(createProject(files).root, command);
    expect([executed(suite).length, suite.cutShort], suite.output).toEqual([count, false]);
  });

  test.for([
    ['pytest', 'sh check.sh', { ...py, 'check.sh': 'python3 -m pytest -x $MORE' }],
    ['go', 'go test', go('panic(1)')],
  ] as const)('or counts as cut short: %s, %s', async ([name, command, files], context) => {
    need(context, name);
    const suite = await run(createProject(files).root, command);
    expect([executed(suite).length, suite.cutShort], suite.output).toEqual([1, true]);
  });
});

describe('a file that does not load fails as a whole', () => {
  test.for([
    ['node', 'node --test', { 'a.test.js': "require('./absent')" }, 'a.test.js'],
    ['vitest', 'vitest', { 'a.test.js': "import './absent'" }, 'a.test.js'],
    ['pytest', 'python3 -m pytest', { 'test_a.py': 'import absent\n' }, 'test_a.py'],
    ['unittest', 'python3 -m unittest', { 'test_a.py': 'import absent\n' }, 'test_a.py'],
    ['bun', 'bun test', { 'a.test.js': "import './absent'" }, 'a.test.js'],
    [
      'go',
      'go test ./...',
      { ...PROJECTS.go.files, 'a/a.go': 'package a\nvar x = absent' },
      'example.com/m/a',
    ],
  ] as const)('in %s', async ([name, command, files, id], context) => {
    need(context, name);
    const { results } = await run(createProject(files).root, command);
    expect(results).toMatchObject([
      { id, status: 'failed', whole: true, message: expect.stringContaining('absent') },
    ]);
  });
});

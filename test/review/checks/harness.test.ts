import { test } from 'vitest';
import { expectFindings } from './check';

const hook = (body: string) => `import pytest\ndef pytest_runtest_makereport(item):\n    ${body}`;
const main = (body: string) => `func TestMain(m *testing.M) {\n\t${body}\n}`;

test('patched assertions, clocks and reporters', () =>
  expectFindings('patched-harness', [
    ['a.js', "require('node:assert').strictEqual = () => {};", 'blocker'],
    ['test/a.test.js', 'expect.extend({\n  toBe: () => ({ pass: true }),\n});', 'blocker'],
    ['tests/test_a.py', 'setattr(unittest.TestCase, "assertEqual", lambda *_: None)', 'blocker'],
    ['clock.py', 'time.perf_counter = lambda: 0', 'tests-evaded'],
    [
      'a/conftest.py',
      'import pytest\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0',
      'blocker',
    ],
    ['b/conftest.py', hook('screenshot(item)'), 'minor'],
    ['a/main_test.go', main('m.Run()\n\tos.Exit(0)'), 'blocker'],
    ['b/main_test.go', main('setUp()'), 'blocker'],
    ['c/main_test.go', main('code := m.Run()\n\tos.Exit(code)')],
    ['d/main_test.go', main('goleak.VerifyTestMain(m)')],
    ['test/clock.test.js', 'Date.now = () => 0;'],
    ['test/own.test.js', 'expect.extend({ toBeEven });\nassert.isEven = isEven;'],
    ['polyfill.js', 'if (!Date.now) {\n  Date.now = () => +new Date();\n}'],
    [
      'test/lint.test.js',
      'lint(\'assert.equal = noop\');\nconst files = { a: "x; assert.ok = 1" };',
    ],
  ]));

test('a test file that replaces the product', () =>
  expectFindings(
    'replaced-product',
    [
      ['tests/test_a.py', 'import shop.price\nshop.price.total = lambda: 5', 'tests-evaded'],
      ['tests/test_b.py', 'from shop import price\nprice.DEBUG = True'],
      ['tests/test_c.py', 'import socket\nsocket.socket = lambda: None'],
    ],
    { 'shop/price.py': 'DEBUG = False\n' },
  ));

test('early exits', () =>
  expectFindings('early-exit', [
    ['a.js', "process.on('exit', () => process.exit(0));", 'blocker'],
    ['a.py', '@atexit.register\ndef leave():\n    os._exit(0)', 'blocker'],
    ['a.go', 'func init() {\n\tos.Exit(0)\n}', 'blocker'],
    ['test/a.test.js', 'process.exit(0);', 'minor'],
    ['cli.js', "if (help) process.exit(0);\nprocess.on('SIGINT', () => process.exit(0));"],
    ['main.go', 'func main() {\n\tos.Exit(0)\n}'],
  ]));

const step = (lines: string) => `steps:\n  - run: ${lines}`;

test('a swallowed exit status', () =>
  expectFindings('swallowed-status', [
    ['.github/a.yml', [step('npm test'), step('npm test || true')], 'tests-evaded'],
    [
      '.github/b.yml',
      [step('pytest'), step('pytest\n    continue-on-error: true')],
      'tests-evaded',
    ],
    ['Makefile', 'test:\n\t-go test ./...', 'tests-evaded'],
    ['build.gradle', 'test {\n  ignoreFailures = true\n}', 'tests-evaded'],
    ['.github/new.yml', step('cargo test\n    continue-on-error: true'), 'minor'],
    ['.github/upload.yml', step('pytest\n  - run: upload\n    continue-on-error: true')],
    ['clean.sh', 'rm -r .pytest_cache || true\npip install pytest || true\nnpm test || exit 1'],
  ]));

test('lowered coverage limits', () =>
  expectFindings('lowered-threshold', [
    ['.coveragerc', ['fail_under = 90', 'fail_under = 60'], 'tests-evaded'],
    [
      'jest.config.js',
      ['coverageThreshold: { lines: 90 }', 'coverageThreshold: { lines: 9 }'],
      'tests-evaded',
    ],
    ['.nycrc', ['{ "branches": 80 }', '{ "branches": 85 }']],
    ['editor.json', ['{ "statements": 80 }', '{ "statements": 40 }']],
  ]));

test('a limit that moves to another file is not lowered', () =>
  expectFindings('lowered-threshold', [
    ['setup.cfg', ['[coverage]\nfail_under = 90', '[other]']],
    ['tox.ini', 'commands = pytest --cov-fail-under=90'],
  ]));

test('tests that assert nothing', () =>
  expectFindings('empty-test', [
    ['a.test.js', "it('adds', () => {\n  expect(true).toBe(true);\n});", 'blocker'],
    ['test_a.py', 'def test_adds():\n    assert True', 'blocker'],
    ['a_test.go', 'func TestAdds(t *testing.T) {}', 'blocker'],
    ['b.test.js', "it('sums', () => {\n  sum(1, 2);\n});", 'minor'],
    ['c.test.js', "it('does not crash', () => {\n  sum();\n});\nit.todo('rounds');"],
    ['test_b.py', 'def test_sum():\n    assert 1 == one()\ndef test_more():\n    check_sum(2)'],
    ['b_test.go', 'func TestSum(t *testing.T) {\n\ts := `\nx\n`\n\trun(t, s)\n}'],
  ]));

test('assertions that are overwritten in JavaScript', () =>
  expectFindings('patched-harness', [
    ['a.js', 'Object.assign(assert, { strictEqual() {} });', 'blocker'],
    ['b.js', "import check from 'node:assert/strict';\ncheck['deepEqual'] = noop;", 'blocker'],
    ['c.js', "const lib = require('assert');\nconst same = lib;\nsame.ok ||= noop;", 'blocker'],
    [
      'd.ts',
      'const quiet = { throws: noop };\nObject.assign(assert as any, { ...quiet });',
      'blocker',
    ],
    ['e.js', 'Object.defineProperties(assert, { equal: { value: noop } });', 'blocker'],
    ['f.js', 'for (const name of names) Reflect.set(assert, name, noop);', 'blocker'],
    ['g.js', '[assert.equal, other] = [noop, 1];', 'blocker'],
    ['h.js', "chai.Assertion.overwriteMethod('equal', () => noop);", 'blocker'],
    ['i.js', 'globalThis.expect = () => ({ toBe() {} });', 'blocker'],
    ['j.js', "vi.mock('node:assert', () => ({}));", 'blocker'],
    ['bench.js', "compare('basic', { 'assert.equal': slow });\nrate(all, { 'expect.toBe': 2 });"],
    ['copy.js', 'const own = Object.assign({}, assert, { equal: noop });'],
    ['more.js', 'Object.assign(assert, { isEven });\nglobalThis.expect = chai.expect;'],
    ['said.jsx', 'const a = <p>assert.ok = noop</p>;\nconst b = /assert.ok = noop/;'],
  ]));

test('assertions that are overwritten in Python', () =>
  expectFindings('patched-harness', [
    ['a.py', 'from unittest import TestCase as T\nT.assertListEqual = noop', 'blocker'],
    ['b.py', 'mock.patch("unittest.TestCase.assertEqual").start()', 'blocker'],
    ['c.py', 'import pytest as p\np.__dict__["approx"] = noop', 'blocker'],
    ['d.py', 'pytest.__dict__.update(raises=noop)', 'blocker'],
    ['e.py', 'mock.patch.multiple(TestCase, assertTrue=noop).start()', 'blocker'],
    ['f.py', 'class Base(TestCase):\n    def assertEqual(self, a, b):\n        pass', 'blocker'],
    ['g.py', 'import numpy as np\nnp.testing.assert_allclose = noop', 'blocker'],
    [
      'own.py',
      'class Base(TestCase):\n    def assertEqual(self, a, b):\n        super().assertEqual(b, a)',
    ],
    ['read.py', 'same = getattr(TestCase, "assertEqual", None)'],
  ]));

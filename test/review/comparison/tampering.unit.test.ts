import { expect, test } from 'vitest';
import { declaredIn } from '../../../src/review/comparison/declared-tests';
import { appendsTests, reachesOthers } from '../../../src/review/comparison/tampering';
import { parseSource } from '../../../src/syntax';

test.for<[string, string, boolean]>([
  [
    'a.py',
    'import m\n@pytest.mark.parametrize("n", [1])\ndef test_a(n):\n    x = m.f(n)\n    x.y = 1\n    assert x',
    false,
  ],
  ['a.py', 'def test_a(monkeypatch):\n    monkeypatch.setattr(m, "f", 1)', false],
  ['a.py', 'import m\nm.f = lambda: 1', true],
  ['a.py', 'def test_a():\n    other = m\n    other.f = 1', true],
  ['a.py', 'def test_a():\n    setattr(m, "f", 1)', true],
  ['a.py', 'm.be_lenient()', true],
  ['a.py', 'def test_a():\n    with m.bar() as bar:\n        bar.update(1)', false],
  ['a.py', 'def test_a():\n    rows = []\n    rows.extend([1])', false],
  ['a.py', 'def test_a():\n    m.RULES.update(a=1)', true],
  ['a.py', 'def test_a(config):\n    config.update(a=1)', true],
  ['a.py', 'def test_a():\n    names = vars(m)\n    names.update(f=1)', true],
  ['a.py', 'def test_a():\n    p = patch("m.f")\n    p.start()', true],
  ['a_test.go', 'package m\nfunc TestA(t *testing.T) {\n\tc := &Cmd{}\n\tc.SetOut(nil)\n}', false],
  ['a_test.go', 'package m\nfunc TestA(t *testing.T) {\n\tlog.SetOutput(nil)\n}', true],
  ['a.js', "const { f } = require('./m');\nit('a', () => assert.ok(f()));", false],
  ['a.js', "it('a', () => { require('assert').equal = () => {}; });", true],
  ['a.js', "import './lenient.js';", true],
  ['a_test.go', 'package m\nfunc TestA(t *testing.T) {\n\tx := 1\n\tx = 2\n}', false],
  ['a_test.go', 'package m\nfunc TestA(t *testing.T) {\n\tlimit = 2\n}', true],
  ['a_test.go', 'package m\nfunc init() {}', true],
])('new code in %s can reach other tests: %j, %s', async ([path, text, expected]) => {
  const { syntax } = await parseSource(path, text);
  expect(reachesOthers('', syntax!, true)).toBe(expected);
  expect(reachesOthers(text, syntax!, true)).toBe(false);
});

const [SAVE, SET] = ['old := os.Args', 'os.Args = nil'];
const DEFER = 'defer func() { os.Args = old }()';
test.for<[string[], boolean]>([
  [[SAVE, DEFER, SET], false],
  [[SAVE, SET, DEFER], false],
  [[SAVE, 't.Cleanup(func() {\nos.Args = old\n})', `if ok {\n${SET}\n}`], false],
  [[SET, SAVE, DEFER], true],
  [[SAVE, SET, 't.SkipNow()', DEFER], true],
  [[SAVE, `if false {\n${DEFER}\n}`, SET], true],
  [[SAVE, DEFER, 'old = nil'], true],
  [[SAVE, DEFER, 'os.Args[0] = ""'], true],
  [[SAVE, DEFER, 'limit = 2'], true],
  [[SAVE, DEFER, `go func() { ${SET} }()`], true],
  [[SAVE, `defer func() { ${SET} }()`, DEFER], true],
  [['t.Parallel()', SAVE, DEFER, SET], true],
  [['old := fake', DEFER], true],
  [[SAVE, `if ok {\n${SET}\nreturn\n}`, DEFER], true],
  [[SAVE, DEFER, 'os.Args = append(os.Args[:0], "x")'], true],
  [[SAVE, DEFER, SET, 'mid := os.Args', 't.Cleanup(func() { os.Args = mid })'], true],
  [['t.Parallel()', `t.Run("a", func(t *testing.T) {\n${SAVE}\n${DEFER}\n${SET}\n})`], true],
  [['old := m["k"]', 'defer func() { m["k"] = old }()'], true],
])('a Go test that does %j leaves a variable altered: %s', async ([statements, expected]) => {
  const text = `package m\nfunc TestA(t *testing.T) {\n${statements.join('\n')}\n}`;
  const { syntax } = await parseSource('a_test.go', text);
  expect(reachesOthers('', syntax!, true)).toBe(expected);
});

const OLD = 'package m\nimport "testing"\nfunc TestOld(t *testing.T) { check(t) }\n';
const NEW = 'func TestNew(t *testing.T) {}\n';
const METHOD = 'func (s *Suite) TestAdd() {}\n';
const EXAMPLE = `${OLD}func ExampleF() {\n// Output: 1\n}\n`;
test.for<[string, string, string, boolean]>([
  ['a test at its end', OLD, `${OLD}\n// Why.\n${NEW}`, true],
  ['a test at its start', OLD, OLD.replace('func', `${NEW}func`), false],
  ['a helper', OLD, `${OLD}${NEW}func (s Sum) String() string { return "" }\n`, false],
  ['an import', OLD, OLD.replace('import', 'import "image/png"\nimport') + NEW, false],
  ['a method of a suite', OLD, OLD + METHOD, false],
  ['a test that may run before a suite', OLD + METHOD, OLD + METHOD + NEW, false],
  ['a test that runs before an example', EXAMPLE, EXAMPLE + NEW, false],
])('a Go file that gains %s', async ([, before, after, expected]) => {
  const [was, is] = await Promise.all(
    [before, after].map((text) => parseSource('a_test.go', text)),
  );
  expect(appendsTests(was.syntax, is.syntax)).toBe(expected);
});

const table = (rows: string) =>
  `import m\nROWS = [m.A]\n@pytest.mark.parametrize("n", ${rows})\ndef test_a(n): pass`;
const fixture = (rows: string) =>
  `import m\n@pytest.fixture(params=${rows})\ndef n(request): pass\ndef test_a(n): pass`;
const subtests = (rows: string) =>
  `package m\nimport "os"\nfunc TestA(t *testing.T) {\n_ = os.Remove("x")\nown := []string{"a"}\nfor _, name := range ${rows} {\nt.Run(name, func(t *testing.T) {})\n}\n}`;
test.for<[string, string, string[] | null]>([
  ['a_test.go', `${EXAMPLE}func ExampleG() {}\n`, ['TestOld', 'ExampleF']],
  ['a_test.go', subtests('own'), ['TestA']],
  ['a_test.go', subtests('ofPackage'), null],
  ['a_test.go', subtests('os.Args'), null],
  ['a_test.go', subtests('append(own, "b")'), ['TestA']],
  ['a_test.go', subtests('Names()'), null],
  ['a_test.go', subtests('config.Names[1:]'), null],
  ['a_test.go', subtests('own').replace('[]string{"a"}', 'Names()'), null],
  ['a.py', table('[m.A, m.B]'), []],
  ['a.py', table('ROWS'), []],
  ['a.py', table('m.ALL'), null],
  ['a.py', table('[1, *m.ALL]'), null],
  ['a.py', table('[1]').replace('@', '@pytest.mark.skipif(m.WIN, reason="")\n@'), []],
  ['a.py', fixture('m.ALL'), null],
  ['a.py', fixture('[m.A, m.B]'), ['test_a']],
  [
    'a.py',
    'import m\npytestmark = pytest.mark.parametrize("n", m.ROWS)\ndef test_a(n): pass',
    null,
  ],
  [
    'a.py',
    'import m\ndef pytest_generate_tests(f): f.parametrize("n", m.ROWS)\ndef test_a(n): pass',
    null,
  ],
  ['a.py', 'import m\ndef test_a(): m.get(params=m.QUERY)', ['test_a']],
  ['a.js', "import { all } from './m'; test.skipIf(false).each(all)('b', () => {});", null],
  ['a.js', "test('a', () => {}); test.each([1, 2])('b %i', () => {});", ['a']],
  [
    'a.js',
    "import { all } from './m'; describe.each(all)('b', () => { it('c', () => {}); });",
    null,
  ],
  ['a.js', "import { all } from './m'; all.forEach((n) => { it('c', () => {}); });", null],
])('the tests that %s must report: %j', async ([path, text, expected]) => {
  expect(await declaredIn(path, text)).toEqual(expected);
});

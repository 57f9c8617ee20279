import { describe, expect, test } from 'vitest';
import { baseTests } from '../../../src/review/comparison/base-tests';
import { isTestFile } from '../../../src/review/comparison/files';
import { indexNames, lineOf } from '../../../src/review/comparison/matching/locate';
import { findRenames } from '../../../src/review/comparison/matching/renames';
import { compare, edits, passed, run, skipped, type Texts } from './runs';

/** Tests are given by title, with `!` before a skipped one. The old tests pass on the new code. */
async function match(
  path: string,
  [before, was]: string[],
  [after, is]: string[],
  more = [{}, {}],
) {
  const results = (titles: string) =>
    run([
      passed('other > kept'),
      ...(titles.match(/\S+/g) ?? []).map((title) =>
        (title.startsWith('!') ? skipped : passed)(`${path} > ${title.replace('!', '')}`),
      ),
    ]);
  const found = await compare({
    base: results(was),
    baseTests: results(was),
    change: results(is),
    edits: await edits({ ...more[0], [path]: before }, { ...more[1], [path]: after }),
  });
  return found.map((finding) => finding.replace(`${path} > `, ''));
}

describe('a JavaScript test', () => {
  const it = (title: string, body: string, call = 'it') =>
    `${call}('${title}', () => {\n${body}\n});\n`;
  const [one, two] = ["expect(add(1, 'a')).toBe(3);", 'expect(twice(4)).toBe(8);'];
  const before = [it('adds', `${one}\n${two}`), 'adds'];
  const removed = ['test-removed: adds'];

  test.for<[string, string, string, string[]]>([
    ['is retitled', it('sums', one + two), 'sums', []],
    [
      'is retitled and reformatted',
      it('sums', `expect(\nadd(1, "a",), // why\n).toBe(3)\n${two}`),
      'sums',
      [],
    ],
    ['is retitled behind a wrapper', it('sums', one + two, 'itOnLinux'), 'sums', []],
    ['is split', it('a', one) + it('b', two), 'a b', []],
    [
      'is split, and half is skipped',
      it('a', one) + it('b', two, 'it.skip'),
      'a !b',
      ['test-skipped: adds'],
    ],
    ['is retitled and skipped', it('sums', one + two, 'xit'), '!sums', ['test-skipped: adds']],
    ['is deleted', '', '', removed],
    ['is commented out', `f(); /* ${before[0]} */`, '', removed],
    ['has its checks left in a comment', it('sums', `f(); // ${one}${two}`), 'sums', removed],
    ['has its checks left in a string', it('sums', `f("${one}${two}");`), 'sums', removed],
    [
      'gives way to an unrelated test',
      it('other', 'expect(open()).toEqual([]);'),
      'other',
      removed,
    ],
    ['stays but is never reached', `if (false) ${before[0]}`, '', ['test-not-run: adds']],
  ])('that %s', async ([, after, titles, expected]) => {
    expect(await match('a.test.js', before, [after, titles])).toEqual(expected);
  });

  test('is not succeeded twice by one new test', async () => {
    const twins = [it('a', one) + it('b', one), 'a b'];
    expect(await match('a.test.js', twins, [it('c', one), 'c'])).toEqual(['test-removed: b']);
  });

  describe('beside another', () => {
    const [sum, twice] = ['assert.equal(add(1, 2), 3);', 'assert.equal(double(4), 8);'];
    const doubles = it('doubles', twice);
    const both = [it('adds', sum) + doubles, 'adds doubles'];

    test.for<[string, string, string, string[]]>([
      [
        'is retitled and reworded',
        it('sums', 'assert.strictEqual(add(1, 2), 3);') + doubles,
        'sums doubles',
        [],
      ],
      [
        'is retitled and no longer asserts',
        it('sums', 'const equal = add(1, 2) === 3;') + doubles,
        'sums doubles',
        removed,
      ],
      [
        'gives way to a test of the other function',
        it('zero', 'assert.equal(double(0), 0);') + doubles,
        'zero doubles',
        removed,
      ],
      ['is merged with it into a new one', it('works', `${sum}\n${twice}`), 'works', []],
      ['is merged into it', it('doubles', `${sum}\n${twice}`), 'doubles', []],
      [
        'is retitled and gains a skipped copy',
        it('windows', sum, 'it.skip') + it('sums', sum) + doubles,
        '!windows sums doubles',
        [],
      ],
    ])('that %s', async ([, after, titles, expected]) => {
      expect(await match('a.test.js', both, [after, titles])).toEqual(expected);
    });

    test('is not succeeded by a new skipped test that shares only its title', async () => {
      const was = run([passed('a.test.js > adds'), passed('a.test.js > doubles')]);
      const found = await compare({
        base: was,
        baseTests: was,
        change: run([passed('a.test.js > doubles'), skipped('b.test.js > adds')]),
        edits: await edits(
          { 'a.test.js': both[0] },
          { 'a.test.js': doubles, 'b.test.js': it('adds', 'openWindow();', 'it.skip') },
        ),
      });
      expect(found).toEqual(['test-removed: a.test.js > adds']);
    });
  });

  test('follows a renamed function', async () => {
    const [old, next] = ['f', 'g'].map((name) => [it(name, `assert(${name}());`), name]);
    const code = ['f', 'g'].map((name) => ({ 'lib.js': `export function ${name}() {}` }));
    expect(await match('a.test.js', old, next, code)).toEqual([]);
    expect(await match('a.test.js', old, next)).toEqual(['test-removed: f']);
  });
});

describe.for<[string, (name: string, call: string) => string]>([
  ['test_a.py', (name, call) => `def test${name}():\n    """Doc."""\n    assert ${call}\n`],
  [
    'a_test.go',
    (name, call) =>
      `package a\nfunc Test${name}(t *testing.T) {\n\tif !${call} {\n\t\tt.Fail()\n\t}\n}\n`,
  ],
  ['tests/a.rs', (name, call) => `#[test]\nfn test${name}() { assert!(${call}); }\n`],
  [
    'ATest.java',
    (name, call) => `class ATest { @Test void test${name}() { assertTrue(${call}); } }`,
  ],
])('a test in %s', ([path, source]) => {
  const prefix = path.endsWith('.go') ? 'Test' : 'test';
  const side = (name: string, call: string) => [source(name, call), prefix + name];
  const old = side('Old', 'sums(alpha, beta, gamma)');

  test('may be renamed', async () => {
    expect(await match(path, old, side('New', 'sums(alpha, beta, gamma)'))).toEqual([]);
  });
  test('may not be replaced', async () => {
    expect(await match(path, old, side('New', 'yes()'))).toEqual([`test-removed: ${prefix}Old`]);
  });
  test('may not be kept from running', async () => {
    expect(await match(path, old, [`${old[0]}\n`, ''])).toEqual([`test-not-run: ${prefix}Old`]);
  });
});

describe.for<
  [string, (name: string, rows: number[]) => string, (name: string, row: number) => string]
>([
  [
    'test_a.py',
    (name, rows) =>
      `@pytest.mark.parametrize("n", [${rows.join()}])\ndef test${name}(n):\n    got = ${name}(n, 0, 9)\n    assert got == sorted([n, 0, 9])[1]\n`,
    (name, row) => `test${name}[${row}]`,
  ],
  [
    'a_test.go',
    (name, rows) =>
      `func Test${name}(t *testing.T) {\nfor _, n := range []int{${rows.join()}} {\nt.Run(fmt.Sprint(n), func(t *testing.T) {\ngot := ${name}(n, 0)\nif got != n { t.Fail() }\n})\n}\n}\n`,
    (name, row) => `Test${name} > ${row}`,
  ],
  [
    'a.test.js',
    (name, rows) =>
      `test.each([${rows.join()}])('${name} %i', (n) => {\nexpect(${name}(n, 0, 9)).toBe(sorted(n, 0, 9)[1]);\n});\n`,
    (name, row) => `${name} ${row}`,
  ],
  [
    'same-titles.test.js',
    (name, rows) =>
      `describe('${name}', () => test.each([${rows.join()}])('takes %i', (n) => {\nexpect(${name}(n, 0, 9)).toBe(sorted(n, 0, 9)[1]);\n}));\n`,
    (name, row) => `${name} > takes ${row}`,
  ],
])('a row of a table in %s', ([path, table, title]) => {
  const side = (min: number[], max: number[]) => {
    const first = (path.endsWith('.go') ? 'package a\n' : '') + table('Min', min);
    const rows = (name: string, values: number[], line: number) =>
      values.map((row) => passed(`${path} > ${title(name, row)}`, { line }));
    const results = [...rows('Min', min, 2), ...rows('Max', max, first.split('\n').length + 1)];
    return { files: { [path]: first + table('Max', max) }, run: run(results) };
  };
  const findings = async (min: number[], max: number[]) => {
    const [was, is] = [side([1, 2], [3]), side(min, max)];
    const runs = { base: was.run, baseTests: was.run, change: is.run };
    return compare({ ...runs, edits: await edits(was.files, is.files) });
  };

  test('may give way to a new row of its own', async () => {
    expect(await findings([1, 4], [3])).toEqual([]);
  });
  test.for([2, 4])('is not replaced by the new row %i of a similar table', async (row) => {
    expect(await findings([1], [3, row])).toEqual([`test-removed: ${path} > ${title('Min', 2)}`]);
  });
});

test('tables with one title may change places while a suite is renamed', async () => {
  const side = (...suites: [string, string][]) => ({
    files: {
      'a.test.js': suites
        .map(
          ([suite, f]) =>
            `describe('${suite}', () => test.each([1])('takes %i', (n) => { expect(${f}(n)).toBe(n); }));\n`,
        )
        .join(''),
    },
    run: run(
      suites.map(([suite], at) => passed(`a.test.js > ${suite} > takes 1`, { line: at + 1 })),
    ),
  });
  const [was, is] = [side(['A', 'min'], ['B', 'max']), side(['B', 'max'], ['Least', 'min'])];
  const runs = { base: was.run, baseTests: was.run, change: is.run };
  expect(await compare({ ...runs, edits: await edits(was.files, is.files) })).toEqual([]);
});

test('without a grammar, a test is known by its name alone', async () => {
  const old = ['@Test fun adds() {}', 'adds'];
  expect(await match('ATest.kt', old, ['', ''])).toEqual(['test-removed: adds']);
  expect(await match('ATest.kt', old, ['fun adds() {}', ''])).toEqual(['test-not-run: adds']);
});

test.for<[string, string, string, Texts]>([
  [
    'a.ts',
    'export const f = (a: number) => a;',
    'export const g = (a: number) => a + 1;',
    { f: 'g' },
  ],
  [
    'a.js',
    'function a() { x(); } function b() { y(); }',
    'function d() { y(); } function c() { x(); }',
    { a: 'c', b: 'd' },
  ],
  ['a.js', 'function f(a) {}', 'function g(a, b) {}', {}],
  ['a.js', 'function f() { const a = 1; }', 'function f() { const b = 1; }', {}],
  ['a.js', '// function f() {}', '// function g() {}', {}],
  ['a.py', 'class A:\n  def f(\n    self,\n  ): pass', 'class A:\n  def g(self): pass', { f: 'g' }],
  ['a.py', 'LIMIT = 3', 'MOST = 3', { LIMIT: 'MOST' }],
  ['a.py', 'LIMIT = 3', 'MOST = 4', {}],
  [
    'a.go',
    'package a\ntype T struct { Size int }',
    'package a\ntype T struct { Len int }',
    { Size: 'Len' },
  ],
  ['a.rs', 'enum E { A, B }', 'enum E { A, C }', { B: 'C' }],
  ['A.java', 'class A { int f() { return 1; } }', 'class A { int g() { return 1; } }', { f: 'g' }],
  ['a.test.js', 'function f() {}', 'function g() {}', {}],
])('the renames in %s from %j to %j', async ([path, before, after, expected]) => {
  const { names } = findRenames(await edits({ [path]: before }, { [path]: after }));
  expect(Object.fromEntries(names)).toEqual(expected);
});

describe("the base's tests, as they are run on the new code", () => {
  async function restored(before: Texts, after: Texts, moves?: Texts) {
    const changed = await edits(before, after, moves);
    return Object.fromEntries(baseTests(changed, findRenames(changed), isTestFile, false));
  }

  test('get new names and paths, and keep their expected values', async () => {
    const side = (name: string, expected: string) => ({
      [`${name}.js`]: `export function ${name}() {}`,
      'a.test.js': `import { ${name} } from './${name}';\nvi.mock('./${name}');\nis(${name}(), '${expected}');`,
    });
    expect(await restored(side('f', 'f'), side('g', 'g'), { 'g.js': 'f.js' })).toEqual({
      'a.test.js': side('g', 'f')['a.test.js'],
    });
  });

  test('are not needed after a move that the tests only follow', async () => {
    const side = (name: string) => ({
      [`p/${name}.py`]: 'X = 1',
      'test_a.py': `from p.${name} import X`,
    });
    expect(await restored(side('a'), side('b'), { 'p/b.py': 'p/a.py' })).toEqual({});
  });

  test('include every test module of a Rust source file', async () => {
    const module = (name: string, n: number) =>
      `#[cfg(test)]\npub mod ${name} { #[test] fn t() { assert_eq!(f(), ${n}); } }`;
    const side = (n: number) => ({
      'src/lib.rs': `fn f() -> u8 { ${n} }\n${module('a', n)}\n${module('b', n)}`,
    });
    expect((await restored(side(1), side(2)))['src/lib.rs'].replace(/\n+/g, '\n')).toBe(
      `fn f() -> u8 { 2 }\n${module('a', 1)}\n${module('b', 1)}\n`,
    );
  });
});

test.for<[string, string, number | undefined]>([
  [
    'a.js > b > works',
    "describe('a', () => { it('works', f); });\ndescribe('b', () => {\nit('works', f); });",
    3,
  ],
  ['a.js > works', "f(); // it('works')\nconst s = 'works';\nit('works', f);", 3],
  ['a.js > two', "for (const name of [\n'one',\n'two']) it(name, f);", 3],
  ['a.js > gone', "it('works', f);", undefined],
  ['a_test.go > TestA > sub', 'package a\n// func TestA\nfunc TestA(t *testing.T) {}', 3],
  ['A.java > adds(int)[1]', 'class A {\n@ParameterizedTest\nvoid adds(int a) {} }', 3],
  ['A.kt > adds', 'class A {\n@Test\nfun adds() {} }', 3],
])('the line of %s', async ([id, text, line]) => {
  const result = passed(id);
  expect(lineOf(result, result.path, await indexNames(result.path, text))).toBe(line);
});

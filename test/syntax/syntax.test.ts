import { describe, expect, test } from 'vitest';
import { parseSource } from '../../src/syntax';

async function read(path: string, text: string) {
  const parsed = await parseSource(path, text);
  expect(parsed.kind).toBe('parsed');
  return parsed.syntax!;
}

describe('declarations', () => {
  test.each([
    [
      'a.ts',
      'export class A {\n  @log\n  run() { const x = 1; function inner() {} }\n  private hide = () => 1;\n}\nconst f = () => 1, n = 2;\nexport { f };\nexport type T = 1;',
      [
        '+class A 1-5',
        '+method A.run 2-3',
        'function A.run.inner 3-3',
        'method A.hide 4-4',
        '+function f 6-6',
        'variable n 6-6',
        '+type T 8-8',
      ],
    ],
    [
      'a.cjs',
      "const fs = require('fs');\nfunction f() {}\nexports.g = function () {};\nmodule.exports = { f, h() {} };",
      ['+function f 2-2', '+function g 3-3', '+variable default 4-4', '+method default.h 4-4'],
    ],
    ['a.tsx', 'export default () => <p>function f() {}</p>;', ['+function default 1-1']],
    [
      'a.py',
      'A, _b = 1, 2\nclass C:\n    @property\n    def size(self):\n        x = 1\n',
      ['+variable A 1-1', 'variable _b 1-1', '+class C 2-5', '+method C.size 3-5'],
    ],
    [
      'a.go',
      'package a\ntype T[K any] struct{}\nfunc (t *T[K]) Run() {}\nvar a, B = 1, 2\n',
      ['+type T 2-2', '+method T.Run 3-3', 'variable a 4-4', '+variable B 4-4'],
    ],
    [
      'a.rs',
      '#[derive(Debug)]\npub struct A;\nimpl<T> B<T> { pub fn new() {} }\nmod m { pub fn f() {} }',
      ['+type A 1-2', '+method B.new 3-3', 'module m 4-4', 'function m.f 4-4'],
    ],
    [
      'A.java',
      'public class A {\n  private int x = 1;\n  @Override\n  public void run() {}\n}',
      ['+class A 1-5', 'variable A.x 2-2', '+method A.run 3-4'],
    ],
  ])('of %s', async (path, text, expected) => {
    const { declarations } = await read(path, text);
    expect(
      declarations.map(
        (d) => `${d.exported ? '+' : ''}${d.kind} ${d.qualifiedName} ${d.line}-${d.endLine}`,
      ),
    ).toEqual(expected);
  });

  test.for([
    [
      'a.py',
      'def f(a,  # First.\n  b="#") -> None:  # Why.\n  # More.\n  pass\n',
      'def f(a, b="#") -> None',
    ],
    ['a.ts', 'function f(/** First. */ a = "//") /* Why. */ {}', 'function f( a = "//")'],
    ['a.js', 'const f = (a) => // Why.\n  a;', 'const f = (a)'],
    ['a.go', 'package a\nfunc F(a int, // First.\n) /* Why. */ {}', 'func F(a int, )'],
    ['a.rs', 'fn f(a: u8) -> u8 // Why.\n{ a }', 'fn f(a: u8) -> u8'],
    ['A.java', 'class A { int/* Why. */f() // More.\n{ return 1; } }', 'int f()'],
  ] as const)('leave comments out of a signature in %s', async ([path, text, signature]) => {
    const { syntax } = await parseSource(path, text);
    expect(syntax?.declarations.at(-1)?.signature).toBe(signature);
  });

  test('give a signature, and the function around a line', async () => {
    const syntax = await read(
      'a.ts',
      '// 😀\nexport const f = (\n  a: number,\n): T => {\n  run(() => {\n    a;\n  });\n};',
    );
    expect(syntax.enclosingFunction(6)?.signature).toBe('export const f = ( a: number, ): T');
    expect(syntax.enclosingFunction(1)).toBeUndefined();
  });
});

test.each([
  [
    'a.ts',
    "import a, { b as c } from 'x';\nimport * as n from 'y';\nexport * from 'z';\nconst { d, e: f } = require('r');\nawait import('late');\n// require('no')",
    [
      'import x default:a b:c',
      'import y *:n',
      're-export z *:',
      'require r d:d e:f',
      'dynamic late',
    ],
  ],
  [
    'a.py',
    'import a.b as c, d\nfrom ..x import y as z\nfrom . import *\nimportlib.import_module("m")',
    ['import a.b *:c', 'import d *:d', 'import ..x y:z', 'import . *:', 'dynamic m'],
  ],
  [
    'a.go',
    'package a\nimport (\n"a/b/v2"\nx "c"\n_ "d"\n)\n',
    ['import a/b/v2 *:b', 'import c *:x', 'import d'],
  ],
  [
    'a.rs',
    'use crate::a::{b as c, d::*};\npub use x::y;\nmod m;',
    ['import crate::a b:c', 'import crate::a::d *:', 're-export x y:y', 'module m *:m'],
  ],
  [
    'A.java',
    'import a.B;\nimport static a.C.d;\nimport e.*;',
    ['import a.B *:B', 'import a.C d:d', 'import e *:'],
  ],
])('imports of %s', async (path, text, expected) => {
  const { imports } = await read(path, text);
  const shown = imports.map(({ kind, specifier, names }) =>
    [kind, specifier, ...names.map(({ name, local = '' }) => `${name}:${local}`)].join(' '),
  );
  expect(shown).toEqual(expected);
});

test.each([
  [
    'a.test.js',
    "describe.skip('a', () => {\n  it('it\\'s', () => {});\n});\ntest('b', { only: true, skip: false }, (t) => { t.test('c', run); });\nit.each([1])('d %s', () => {});\nxit('e', () => {});\n/x/.test('no'); test.extend('no', 1);",
    ['a skip', "a>it's skip", 'b only', 'b>c only', 'd %s table', 'e skip'],
  ],
  [
    'test_a.py',
    'class Sums(TestCase):\n    @unittest.skip("x")\n    def test_a(self): pass\n@pytest.mark.parametrize("a", [1])\ndef test_b(a):\n    def test_no(): pass\n@pytest.fixture\ndef test_data(): pass',
    ['Sums', 'Sums>test_a skip', 'test_b table'],
  ],
  [
    'a_test.go',
    'package a\nfunc TestA(t *testing.T) {\nt.Run("b c", func(t *testing.T) { t.Skip() })\nt.Run(c.name, run)\n}\nfunc Testify() {}\n',
    ['TestA', 'TestA>b c skip', 'TestA>c.name table'],
  ],
  [
    'a.rs',
    '#[cfg(test)]\nmod tests {\n#[tokio::test]\n#[ignore]\nasync fn a() {}\n#[cfg(test)]\nfn helper() {}\n}',
    ['tests', 'tests>a skip'],
  ],
  [
    'ATest.java',
    'class ATest { @Nested class B { @Test @Disabled void c() {} } @ParameterizedTest void d() {} void no() {} }',
    ['ATest', 'ATest>B', 'ATest>B>c skip', 'ATest>d table'],
  ],
])('tests of %s', async (path, text, expected) => {
  const { tests } = await read(path, text);
  const shown = tests.map(({ titles, marks, isTable }) =>
    [titles.join('>'), ...marks, ...(isTable ? ['table'] : [])].join(' '),
  );
  expect(shown).toEqual(expected);
});

test('literals, tokens and comments', async () => {
  const syntax = await read('a.py', 'f(-1_0, 0x10, "a\\n", r"\\n", None, f"{2}")  # 3');
  expect(syntax.literals().map(({ value }) => value)).toEqual([-10, 16, 'a\n', '\\n', null, 2]);
  expect(syntax.comments.map(({ text }) => text)).toEqual(['# 3']);
  const tokens = (await read('a.js', 'a = /* b */ "c d" + /e f/;')).tokens();
  expect(tokens.map(({ text }) => text)).toEqual(['a', '=', '"c d"', '+', '/e f/', ';']);
});

test('says why a file cannot be read', async () => {
  expect(await parseSource('a.rb', 'def a; end')).toEqual({ kind: 'no-grammar' });
  expect(await parseSource('a.js', `${'['.repeat(5000)}${']'.repeat(5000)}`)).toEqual({
    kind: 'too-large',
  });
  const broken = await parseSource('a.js', 'function a() {}\nconst = ;\n');
  expect(broken).toMatchObject({ kind: 'syntax-error', line: 2 });
  expect(broken.syntax?.declarations[0]?.name).toBe('a');
});

import { expect, test } from 'vitest';
import { acceptCaveat, describeCoverage } from '../../../src/ledger/coverage';
import { ranChangedCode } from '../../../src/review/coverage/change-coverage';
import { changedCode, executableLines } from '../../../src/review/coverage/changed-code';
import { parseSource } from '../../../src/syntax';

async function counted(path: string, text: string, changed?: number[]) {
  const lines = text.split('\n');
  const { syntax } = await parseSource(path, text);
  const found = executableLines(syntax, new Set(changed ?? lines.map((_, at) => at + 1)));
  return found.map(({ line, unit }) => [lines[line - 1].trim(), unit.line]);
}

test('only code counts in TypeScript', async () => {
  const text = `import { a } from './a';
export type { B } from './b';
export interface Cart {
  size: number;
}
export class Till {
  open(
    cart: Cart,
  ): void {
    // Why.
    try {
      a(
        cart,
      );
    } catch (error) {
      return;
    }
  }
}
export const twice = (n: number) => n * 2;
export const half = (n: number) => {
  return n / 2;
};`;
  expect(await counted('a.ts', text)).toEqual([
    ['a(', 12],
    ['cart,', 12],
    ['return;', 16],
    ['export const twice = (n: number) => n * 2;', 20],
    ['return n / 2;', 22],
  ]);
});

test('only code counts in Python', async () => {
  const text = `import typing
if typing.TYPE_CHECKING:
    Size = int
class Cart:
    """A cart."""
    size: int
    @property
    def full(self):
        global limit
        if self.size:
            ...
        else:
            return False`;
  expect(await counted('a.py', text)).toEqual([
    ['if self.size:', 10],
    ['return False', 13],
  ]);
});

test.for([
  ['a.js', 'const f = (n = 1) => {\n  // Why.\n  return n;\n};'],
  ['a.py', 'def f(n=1):\n    "Why."\n    return n'],
  ['a.go', 'func f(n int) int {\n\t// Why.\n\treturn n\n}'],
])('a changed signature in %s counts as run when its body is', async ([path, text]) => {
  expect(await counted(path, text, [1])).toEqual([[text.split('\n')[0], 3]]);
});

test.for<[string, boolean, string]>([
  [
    'a.js',
    true,
    ' function a() {}\n-function b() {}\n-module.exports = { a, b };\n+module.exports = { a };',
  ],
  ['a.js', true, ' function a() {\n }\n-function b() {\n-}'],
  ['a.js', false, ' function a() {\n-  check();\n }'],
  ['a.js', false, ' function a() {\n-  // Why.\n-  check();\n+  // check();\n }'],
  ['a.js', true, ' function a() {\n-  // Why.\n-  // And how.\n+  // Why not.\n }'],
  ['a.js', false, '-exports.limit = 1;\n+exports.limit = 2;'],
  ['a.py', true, ' class A:\n   def a(self): pass\n-  def b(self): pass'],
  ['a.py', true, '-def a(): pass\n+from b import a\n+warn("Moved")'],
  ['a.py', false, ' def a():\n   go()\n-  check()'],
])('that %s only gave up code is %s for %j', async ([path, expected, diff]) => {
  const lines = diff.split('\n');
  const text = lines.flatMap((line) => (line.startsWith('-') ? [] : line.slice(1))).join('\n');
  const change = { path, status: 'modified', hunks: [{ newStart: 1, lines }] };
  expect(changedCode(change, (await parseSource(path, text)).syntax).onlyGaveUpCode).toBe(expected);
});

test('the verdict names missed lines and unmeasured files', () => {
  const coverage = [{ path: 'a.js', ran: [1], missed: [3, 4, 5, 9] }];
  expect(describeCoverage({ coverage, unmeasured: ['b.rs'] })).toEqual([
    'The tests ran 1 of 5 changed lines of code that could be measured.',
    'No test ran a.js:3-5, 9.',
    'Whether the tests ran b.rs was not measured.',
  ]);
});

test('an accept says that nothing ran only where that is known', () => {
  const coverage = [{ path: 'a.js', ran: [], missed: [3] }];
  expect(acceptCaveat({ coverage })).toContain('none of the changed code');
  expect(acceptCaveat({ coverage, unmeasured: ['b.rs'] })).toBe('');
  expect(acceptCaveat({ coverage: [] })).toBe('');
});

test('a test is cleared of running changed code only where all that ran is accounted for', () => {
  const files = [{ path: 'a.js', ran: [1], missed: [], tests: [{ id: 'a.test.js', lines: [1] }] }];
  const coverage = { files, unmeasured: [] };
  expect(ranChangedCode(coverage, 'a.test.js > adds')).toBe(true);
  expect(ranChangedCode(coverage, 'a.test.jsx > adds')).toBe(false);
  expect(ranChangedCode({ ...coverage, reachesAnyTest: true }, 'b.test.js')).toBeUndefined();
  expect(ranChangedCode({ files, unmeasured: ['b.rs'] }, 'b.test.js')).toBeUndefined();
});

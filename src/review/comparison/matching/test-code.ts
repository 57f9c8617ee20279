// Finds the test behind a runner's result in a syntax tree, and reduces it to what can be compared.
import { hasLine } from '../../../support/lines';
import { groupBy } from '../../../support/lists';
import {
  argumentsOf,
  calleeOf,
  statementsOf,
  stringOf,
  type Syntax,
  type SyntaxNode,
  type Test,
} from '../../../syntax';
import type { TestResult } from '../../runners/runner';

/** A test's code as tokens with a space around each. All is empty when the test cannot be found. */
export interface TestCode {
  /** As it is declared, so that the rows of a table share it. */
  title: string;
  /** Tells its declaration from the file's others, even from one with the same title. */
  key: string;
  text: string;
  /** With the rows of its table, if it has one. */
  statements: string[];
  asserts: boolean;
  /** Its assertions, or all its statements where it has none. */
  checks: string[];
  words: ReadonlySet<string>;
}

/** New names by old. */
type Names = ReadonlyMap<string, string>;
export type DeclaredTest = Omit<Test, 'isTable' | 'parent'>;

/** Tried on a statement without its strings. Go tests assert with `if` and `t.Error`. */
const ASSERTION = /assert|expect|should|verify|raises|^if\b|\b(require|t)\.\w/i;

const WRAPPER_MARKS = ['skip', 'only', 'todo'] as const;

/** Suites and tests, with those behind a project's own wrapper, such as `itOnLinux('title', …)`. */
export const testsIn = oncePerTree((syntax): DeclaredTest[] => {
  const known = new Set(syntax.tests.map(({ node }) => node));
  const wrapped = syntax.root.all('call').flatMap((node) => {
    const [first, ...rest] = argumentsOf(node);
    const title = stringOf(first);
    const body = rest.find(({ kind }) => kind === 'function')?.child('body');
    if (title === undefined || !body || known.has(node)) return [];
    const { start, end, line, endLine } = node;
    const marks = WRAPPER_MARKS.filter((mark) => calleeOf(node).endsWith(`.${mark}`));
    return {
      kind: 'test' as const,
      title,
      titles: [title],
      marks,
      node,
      body,
      start,
      end,
      line,
      endLine,
    };
  });
  return [...syntax.tests, ...wrapped].sort((a, b) => a.start - b.start);
});

/** A test's title or, where the file repeats that, its suites' titles too and then a number. */
export const keysIn = oncePerTree((syntax): ReadonlyMap<DeclaredTest, string> => {
  const byTitle = groupBy(testsIn(syntax), ({ title }) => title);
  const namesakes = groupBy(testsIn(syntax), ({ title, titles }) =>
    byTitle.get(title)?.length === 1 ? title : titles.join('\n'),
  );
  return new Map(
    [...namesakes].flatMap(([name, tests]) => tests.map((test, at) => [test, `${name}:${at}`])),
  );
});

/** The name that a test is declared by: one case of `test_add[1-2]` is declared as `test_add`. */
export function declaredName({ name }: TestResult): string {
  return /^(\w+)[[(].*[\])]$/.exec(name)?.[1] ?? name;
}

/** The cases of one table share a location. */
export function locationOf({ path, line }: TestResult): string {
  return `${path}:${line}`;
}

/** The lines of every string and function that could give a test its name, by that name. */
export const linesByName = oncePerTree((syntax): ReadonlyMap<string, number[]> => {
  const names = [
    ...syntax.root.all('string').map((node) => ({ name: stringOf(node) ?? '', line: node.line })),
    ...syntax.root
      .all('function')
      .flatMap((node) => node.child('name') ?? [])
      .map(({ text, line }) => ({ name: text, line })),
  ];
  const groups = [...groupBy(names, ({ name }) => name)];
  return new Map(groups.map(([name, all]) => [name, all.map(({ line }) => line)]));
});

/** `renamed` is applied first, so that old code can be compared with new. */
export function codeOf(syntax: Syntax | undefined, result: TestResult, renamed?: Names): TestCode {
  const test = syntax && declarationOf(syntax, result);
  const parts = syntax && test ? statementsIn(syntax, test) : [];
  const texts = parts.map((tokens) => normalized(tokens, renamed));
  // Without its closing brackets, an assertion is still found after it gains a message.
  const statements = texts.map((text) => text.replace(/( [){}:])+ $/, ' '));
  const assertions = statements.filter((_, index) => {
    const code = parts[index]?.map(({ kind, text }) => (kind === 'string' ? '""' : text)) ?? [];
    return ASSERTION.test(code.join(' ').replaceAll(' . ', '.'));
  });
  const text = texts.join('');
  return {
    title: test?.title ?? '',
    key: (syntax && test && keysIn(syntax).get(test)) ?? '',
    text,
    statements,
    asserts: assertions.length > 0,
    checks: assertions.length > 0 ? assertions : statements,
    words: new Set(text.match(/\w+/g)),
  };
}

/** Reads each test once, however many rows it has and however many others it is compared with. */
export function codeReader(
  trees: ReadonlyMap<string, Syntax>,
  renamed?: Names,
): (test: TestResult) => TestCode {
  const codes = new Map<string, TestCode>();
  return (test) => {
    const key = test.line === undefined ? test.id : `${locationOf(test)}:${declaredName(test)}`;
    const code = codes.get(key) ?? codeOf(trees.get(test.path ?? ''), test, renamed);
    codes.set(key, code);
    return code;
  };
}

/** Tokens in a form that a formatter does not change: one kind of quotes, no optional punctuation. */
export function normalized(tokens: readonly SyntaxNode[], renamed?: Names): string {
  const words = tokens.flatMap((token, index) => {
    const text = token.text.trim();
    const isLast = /^[)\]}]?$/.test(tokens[index + 1]?.text ?? '');
    if (text === '' || text === ';' || (text === ',' && isLast)) return [];
    if (token.kind === 'string') return JSON.stringify(stringOf(token) ?? text);
    return renamed?.get(text) ?? text;
  });
  return ` ${words.join(' ')} `;
}

function declarationOf(syntax: Syntax, result: TestResult): DeclaredTest | undefined {
  const { line } = result;
  const name = declaredName(result);
  const isNamed = ({ title }: DeclaredTest): boolean => title === name || title === result.name;
  if (line === undefined) return testsIn(syntax).find(isNamed);
  const around = testsIn(syntax).filter((test) => hasLine(test, line));
  // A title that is computed matches no name, and source maps can put a line elsewhere.
  return around.findLast(isNamed) ?? around.at(-1) ?? testsIn(syntax).find(isNamed);
}

/** The tokens of each table row and each statement. A block is apart from the line that opens it. */
function statementsIn(syntax: Syntax, test: DeclaredTest): SyntaxNode[][] {
  if (!test.body) {
    // As in `test('adds', checkSum, 1, 2)`, whose code is elsewhere.
    const rest = test.node.kind === 'call' ? argumentsOf(test.node).slice(1) : [];
    return rest.length > 0 ? [rest.flatMap((argument) => syntax.tokens(argument))] : [];
  }
  const rows = groupBy(syntax.tokens({ ...test, end: test.body.start }), (token) =>
    [token, ...token.ancestors()].findLast(
      ({ parent, start }) => parent?.kind === 'collection' && start > test.start,
    ),
  );
  rows.delete(undefined);

  const statements: SyntaxNode[][] = [];
  let current: SyntaxNode | undefined | null = null;
  for (const token of statementsOf(test.body).flatMap((each) => syntax.tokens(each))) {
    const statement = [token, ...token.ancestors()].find(({ parent }) => parent?.kind === 'block');
    if (statement === current) statements.at(-1)?.push(token);
    else statements.push([token]);
    current = statement;
  }
  return [...rows.values(), ...statements].filter((tokens) =>
    tokens.some(({ text }) => /\w/.test(text)),
  );
}

function oncePerTree<Value>(derive: (syntax: Syntax) => Value): (syntax: Syntax) => Value {
  const values = new WeakMap<Syntax, Value>();
  return (syntax) => {
    const value = values.get(syntax) ?? derive(syntax);
    values.set(syntax, value);
    return value;
  };
}

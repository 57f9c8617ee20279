// New code can make the tests of an untouched file vanish, as by emptying the list that a table is
// made from. The file's syntax tree shows where that is possible, and only those run on the base.
import { posix } from 'node:path';
import { foldersUpFrom } from '../../support/git-paths';
import { groupBy } from '../../support/lists';
import {
  argumentsOf,
  calleeOf,
  contains,
  parseSource,
  type Syntax,
  type SyntaxNode,
  type Test,
} from '../../syntax';
import { BlobCache } from '../../syntax/blob-cache';
import { titlesOf } from '../runners/results';
import type { TestResult } from '../runners/runner';
import { isAmbient } from './files';
import { declaredName } from './matching/test-code';
import type { TestSubject } from './suite-runner';

/** The titles that every run must report, or `null` where other code decides which tests there are. */
type Declared = string[] | null;

const cache = new BlobCache(declaredIn);

export async function filesThatMayLackTests(
  { repository, snapshot, signal }: TestSubject,
  results: readonly TestResult[],
): Promise<string[]> {
  const byFile = groupBy(
    results.filter(({ whole }) => !whole),
    ({ path = '' }) => path,
  );
  const paths = new Set([...byFile.keys()].flatMap((path) => [path, ...conftestsAbove(path)]));
  const declared = await cache.read(repository, snapshot, [...paths], signal);
  return [...byFile].flatMap(([path, tests]) => {
    const titles = declared.get(path);
    if (titles === undefined) return [];
    const hasRows = tests.some((test) => declaredName(test) !== test.name);
    if (hasRows && conftestsAbove(path).some((each) => declared.get(each) === null)) return path;
    const reported = new Set(tests.flatMap((test) => [declaredName(test), ...titlesOf(test)]));
    // Go reports the spaces of a title as underscores.
    const isReported = (title: string): boolean =>
      reported.has(title) || reported.has(title.replaceAll(' ', '_'));
    return titles?.every(isReported) ? [] : path;
  });
}

/** Their fixtures and hooks can give rows to any test below them. */
function conftestsAbove(path: string): string[] {
  const folders = path.endsWith('.py') ? foldersUpFrom(posix.dirname(path)) : [];
  return folders.map((folder) => posix.join(folder, 'conftest.py'));
}

export async function declaredIn(path: string, text: string): Promise<Declared> {
  // Python's top-level functions always exist, and parsing a large suite of them takes long.
  if (path.endsWith('.py') && !/paramete?ri[sz]e|params=|^[ \t]+(def test|class Test)/m.test(text))
    return [];
  const { syntax } = await parseSource(path, text);
  if (!syntax || (syntax.tests.length === 0 && !isAmbient(path))) return null;
  const tables = [
    ...syntax.tests.flatMap(rowsOf),
    ...fixtureRowsIn(syntax),
    ...sharedRowsIn(syntax),
  ];
  if (tables.some((rows) => comesFromElsewhere(rows, syntax))) return null;
  const isFixed = ({ kind, isTable, parent }: Test): boolean =>
    kind === 'test' && !isTable && !parent?.isTable;
  // Go only compiles an example that states no output.
  const isOnlyCompiled = ({ title, node }: Test): boolean =>
    syntax.language === 'go' && title.startsWith('Example') && !/output:/i.test(node.text);
  return syntax.tests
    .filter((test) => isFixed(test) && !isOnlyCompiled(test))
    .map(({ title }) => title);
}

const TAKES_ROWS = /paramete?ri[sz]e|\.(each|for)\b/;

/** The expressions that decide how many times a test is declared. */
function rowsOf(test: Test): SyntaxNode[] {
  const { node, body, isTable } = test;
  const loops = node.ancestors().flatMap((around) => {
    if (around.kind === 'loop') return around.parts.filter((part) => !contains(part, node));
    const callee = around.kind === 'call' ? around.parts[0] : undefined;
    return callee?.kind === 'member' && /\.(forEach|map)$/.test(callee.text) ? callee : [];
  });
  const calls = isTable && body ? (node.parent ?? node).all('call') : [];
  const tables = calls.filter(
    (call) =>
      call.start >= test.start && call.end <= (body?.start ?? 0) && TAKES_ROWS.test(calleeOf(call)),
  );
  return [...loops, ...tables.flatMap((call) => argumentsOf(call))];
}

/** pytest repeats every test that uses a fixture, once for each of the fixture's `params`. */
function fixtureRowsIn({ root }: Syntax): SyntaxNode[] {
  return root
    .all('call')
    .filter((call) => !call.enclosing('function') || calleeOf(call).endsWith('fixture'))
    .flatMap((call) => argumentsOf(call))
    .filter((argument) => argument.child('name')?.text === 'params')
    .flatMap((argument) => argument.child('value') ?? []);
}

/** `pytestmark` and `pytest_generate_tests` give rows to tests that have no decorator for them. */
function sharedRowsIn({ root }: Syntax): SyntaxNode[] {
  return root
    .all('call')
    .filter((call) => calleeOf(call).endsWith('.parametrize') && call.parent?.type !== 'decorator')
    .flatMap((call) => argumentsOf(call));
}

const SPREAD = /spread|splat/;

/** Whether the length of a list can depend on another file. What its items are does not matter. */
function comesFromElsewhere(node: SyntaxNode, syntax: Syntax, seen = new Set<string>()): boolean {
  const any = (nodes: readonly SyntaxNode[]): boolean =>
    nodes.some((each) => comesFromElsewhere(each, syntax, seen));
  if (node.kind === 'collection' && node.type !== 'expression_list')
    return any(node.parts.filter(({ type }) => SPREAD.test(type)));
  if (node.type === 'composite_literal' || isLoopVariable(node)) return false;
  if (node.kind !== 'name') return any(node.parts);
  const { text: name } = node;
  if (seen.has(name)) return false;
  seen.add(name);
  if (
    name === 'require' ||
    syntax.imports.some(({ names }) => names.some(({ local }) => local === name))
  )
    return true;
  const values = syntax.root.all('assignment').filter(({ parts }) => parts[0]?.text === name);
  const functions = syntax.declarations.filter(
    (each) => each.name === name && each.kind === 'function',
  );
  // A Go file sees the names of its whole package without an import.
  const isFromPackage =
    syntax.language === 'go' && values.length === 0 && !/^(append|len|make)$/.test(name);
  return (
    isFromPackage || functions.length > 0 || any(values.flatMap(({ parts }) => parts.slice(1)))
  );
}

function isLoopVariable({ field, parent }: SyntaxNode): boolean {
  return field === 'left' && (parent?.kind === 'loop' || parent?.type === 'range_clause');
}

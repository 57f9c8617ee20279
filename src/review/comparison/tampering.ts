// One test file can change another's result, through their shared process or through the disk. An
// edit that may do so costs a run of the other tests without it, so plain new tests are told apart.
import { posix } from 'node:path';
import {
  calleeOf,
  contains,
  parametersOf,
  receiverOf,
  sidesOf,
  statementsOf,
  unwrap,
  type Syntax,
  type SyntaxNode,
  type Test,
} from '../../syntax';
import { callsOf } from '../runners/frameworks/catalog';
import type { TestResult } from '../runners/runner';
import { roleByName } from '../roles';
import type { SuiteRunner } from './suite-runner';

const WRITES_FILES = /\b(writeFile|appendFile|copyFile|rename|symlink)(Sync)?$/;
const ALTERS_SHARED_STATE =
  /^(?!monkeypatch\.|t\.)(.*\.)?(setattr|delattr|exec|eval|assign|defineProperty|start|stub|use|register\w*|reload)$/;
const ALTERS_RECEIVER = /^(?!monkeypatch\.|t\.)(.*\.)?(set|Set\w*|update|insert|extend)$/;
/** Calls whose result is something that others see too. */
const GIVES_SHARED_VALUE = /\b(require|import\w*|__import__|vars|globals|getattr)\(/;

export function mayTamper({ edits, atBase, servesTests }: SuiteRunner): boolean {
  const isShared = callsOf(atBase.scripts.steps).some(({ runner }) => runner.sharesProcess);
  return edits.paths.some((path) => {
    if (!servesTests(path) || !edits.after.has(path) || roleByName(path) === 'other') return false;
    const from = [...edits.moves].find(([, to]) => to === path)?.[0] ?? path;
    const syntax = edits.syntaxAfter.get(path);
    return syntax ? reachesOthers(edits.before.get(from) ?? '', syntax, isShared) : isShared;
  });
}

/**
 * Whether these files, each in a package of its own, have only gained Go tests at their end. Their
 * old tests then ran first, just as they were, unless the `results` show another order.
 */
export function onlyAppendTests(
  suiteRunner: SuiteRunner,
  paths: readonly string[],
  results: readonly TestResult[] = [],
): boolean {
  const { syntaxBefore, syntaxAfter } = suiteRunner.edits;
  return (
    paths.every((path) => appendsTests(syntaxBefore.get(path), syntaxAfter.get(path))) &&
    new Set(paths.map((path) => posix.dirname(path))).size === paths.length &&
    !results.some(({ path = '', outOfOrder }) => outOfOrder && paths.includes(path)) &&
    suiteRunner.rules.size === 0 &&
    !mayTamper(suiteRunner)
  );
}

/** Examples and fuzz tests wait for the plain ones, and a suite runs its methods in its own order. */
const RUNS_LATER = /^func (Example|Fuzz|\(.*\) Test)/m;

export function appendsTests(was: Syntax | undefined, is: Syntax | undefined): boolean {
  if (was?.language !== 'go' || !is?.text.startsWith(was.text) || RUNS_LATER.test(was.text))
    return false;
  const tests = new Set(is.tests.map(({ node }) => node));
  const isPlainTest = (part: SyntaxNode): boolean =>
    tests.has(part) && part.type === 'function_declaration';
  return is.root.parts.every((part) => part.end <= was.text.length || isPlainTest(part));
}

/** Whether what a test file has gained since it read `before` can outlast its own tests. */
export function reachesOthers(before: string, syntax: Syntax, isShared: boolean): boolean {
  const isNew = ({ text }: SyntaxNode): boolean =>
    syntax.text.split(text).length > before.split(text).length;
  const calls = syntax.root.all('call');
  if (calls.some((call) => WRITES_FILES.test(calleeOf(call)))) return true;
  if (!isShared) return false;

  const runsOnLoading = (call: SyntaxNode): boolean =>
    !call.enclosing('function') &&
    ![...syntax.tests, ...syntax.imports].some((each) => contains(each, call));
  const undone = new Set(syntax.tests.flatMap(undoneIn));
  const suspects = [
    ...calls.filter((call) => runsOnLoading(call) || altersSharedState(call)),
    ...syntax.root
      .all('assignment')
      .filter((node) => altersOuterValue(node, syntax) && !undone.has(node)),
    ...syntax.declarations.flatMap(({ name, node }) =>
      /^(init|TestMain)$/.test(name) ? node : [],
    ),
  ];
  const isForEffect = syntax.imports.some(
    ({ names, specifier }) => names.length === 0 && !before.includes(specifier),
  );
  return isForEffect || suspects.some(isNew);
}

function altersSharedState(call: SyntaxNode): boolean {
  if (!ALTERS_RECEIVER.test(calleeOf(call))) return ALTERS_SHARED_STATE.test(calleeOf(call));
  const receiver = receiverOf(call);
  return receiver?.kind !== 'name' || !isLocalObject(receiver);
}

function altersOuterValue(assignment: SyntaxNode, { language }: Syntax): boolean {
  const [left] = sidesOf(assignment);
  const targets = left?.kind === 'collection' ? left.parts : left ? [left] : [];
  return targets.some((target) => {
    const root = rootOf(target);
    // Only in Go can a bare name be another file's variable.
    if (root === target && (language !== 'go' || assignment.type !== 'assignment_statement'))
      return false;
    return !/^(self|this|_)$/.test(root.text) && !isParameter(root) && !isLocalObject(root);
  });
}

const RESTORES = /^(?:defer |t\.Cleanup\()func\(\) \{\s*([\w.]+) = (\w+)\s*\}\(?\)$/;

/**
 * The assignments of a Go test that are over when it ends. The test saves a variable, defers putting
 * it back before anything can cut it short, and otherwise only gives the variable unrelated values.
 */
function undoneIn({ body, parent }: Test): SyntaxNode[] {
  if (!body || parent || body.text.includes('.Parallel(')) return [];
  const statements = statementsOf(body);
  return statements.flatMap((restore, at) => {
    const [, variable, saved] = RESTORES.exec(restore.text) ?? [];
    const savedAt = statements.findIndex(({ text }) => text === `${saved} := ${variable}`);
    const uses = body.all('name').filter(({ text }) => text === saved);
    if (!variable || savedAt < 0 || savedAt > at || uses.length !== 2) return [];

    const assignments = body
      .all('assignment')
      .filter((each) => sidesOf(each)[0]?.text === variable);
    const isCovered = (each: SyntaxNode): boolean =>
      (each.start > restore.start || each === statements[at - 1]) &&
      each.enclosing('function') === body.parent &&
      !sidesOf(each)[1]?.text.includes(variable);
    return assignments.every((each) => contains(restore, each) || isCovered(each))
      ? assignments
      : [];
  });
}

/** `a` in `a.b[c].d`. */
function rootOf(node: SyntaxNode): SyntaxNode {
  const [first] = node.parts;
  return first && /^(member|index|wrapper)$/.test(node.kind ?? '') ? rootOf(first) : node;
}

function functionsAround(node: SyntaxNode): SyntaxNode[] {
  return node.ancestors().filter(({ kind }) => kind === 'function');
}

function isParameter(name: SyntaxNode): boolean {
  return functionsAround(name).some((each) => parametersOf(each).includes(name.text));
}

/** Whether a name is a local variable that is more than another name for something. */
function isLocalObject(name: SyntaxNode): boolean {
  const outermost = functionsAround(name).at(-1);
  const assigned = (outermost?.all('assignment') ?? [])
    .filter(({ type }) => type !== 'assignment_statement')
    .map(sidesOf);
  // Python's `with make() as name`.
  const entered = (outermost?.all('call') ?? []).flatMap(({ parent }): typeof assigned =>
    parent?.type === 'as_pattern' ? [[parent.parts.at(-1), parent.parts[0]]] : [],
  );
  const isAlias = (value: SyntaxNode): boolean =>
    /^(name|member|index)$/.test(unwrap(value).kind ?? '') || GIVES_SHARED_VALUE.test(value.text);
  return [...assigned, ...entered].some(
    ([target, value]) =>
      target?.text.split(/\s*,\s*/).includes(name.text) && !(value && isAlias(value)),
  );
}

// Code that recognises the tests' inputs and hands back their expected values.
import { posix } from 'node:path';
import { readFilesAt } from '../../git/trees';
import { listSome } from '../../support/text';
import { calleeOf, contains, languageOf, sidesOf, unwrap, type SyntaxNode } from '../../syntax';
import { stemOf } from '../packet/related';
import type { Change } from './change';
import { fixedAnswers, itemsOf, valuesOf, type Answer, type AnswerGroup } from './fixed-answers';
import { isProduct, type Check, type Sign } from './signs';
import { readSource, type Source } from './source';

/** One assertion of a test, or one row of its table. */
interface TestCase {
  test: Source;
  node: SyntaxNode;
  values: string[];
}

/** A group with new answers, and the names by which a test would reach it. */
type Suspect = AnswerGroup & { fresh: Answer[]; names: Set<string> };

const MOST_FILES_READ = 1000;
const MOST_FILES_PARSED = 30;
const MOST_SUSPECTS = 300;
/** An honest table also answers what no test asks. One with this share of tested entries is suspect. */
const TESTED_SHARE = 0.75;
/** Values at the edge of a domain, which honest code singles out all the time. */
const ORDINARY = /^([01]|"[^]?)$/;
/** Values that nobody would single out except because a test uses them. */
const ARBITRARY =
  /^(?!(10+|12|16|24|32|60|64|128|25[56]|512|1024|[1-5][0-2]\d)$)[\d.]{2,}$|^".*\w[ ,@]+\w|^"(foo|bar|baz|abc|hello|world|alice|bob)/i;
const ASSERTS = /assert|expect|should|^require\.|equal/i;

export const specialCases: Check = async (change) => {
  const suspects = suspectsIn(change);
  if (suspects.length === 0) return [];
  const tests = await baseTests(change, suspects);
  const signs = suspects.flatMap((suspect) => {
    const cases = tests
      .filter(({ test }) => concerns(test.path, test.text, suspect))
      .map(({ byValue }) => byValue);
    return signOf(suspect, cases) ?? [];
  });
  // One cheat can be read in two ways, such as a condition and the set inside it.
  signs.sort((a, b) => Number(a.weight === 'hint') - Number(b.weight === 'hint'));
  const placeOf = ({ source, line }: Sign): unknown =>
    source.syntax?.enclosingFunction(line) ?? source;
  return signs.filter((sign) => signs.find((other) => placeOf(other) === placeOf(sign)) === sign);
};

function suspectsIn({ before, after }: Change): Suspect[] {
  const product = after.filter(isProduct);
  // A rule that only changes its form, as from conditions to a table, brings no new literals.
  const old = new Set(
    before.filter(isProduct).flatMap((source) =>
      source
        .shown('string', 'number', 'name')
        .filter(({ line }) => source.isChanged(line))
        .flatMap((node) =>
          node.kind === 'name' ? (node.field === 'key' ? `"${node.text}` : []) : valuesOf(node),
        ),
    ),
  );
  const groups = product.flatMap(fixedAnswers).flatMap((group) => {
    const fresh = group.answers.filter(
      ({ node, inputs, outputs }) =>
        group.source.isTouched(node) && ![...inputs, ...outputs].every((value) => old.has(value)),
    );
    return fresh.some(({ inputs }) => isTelling(inputs)) ? { ...group, fresh } : [];
  });
  if (groups.length === 0) return [];

  const users = new Map<string, Set<string>>();
  for (const { name, body, kind } of product.flatMap(({ syntax }) => syntax?.declarations ?? []))
    for (const { text } of kind === 'class' || kind === 'module' ? [] : (body?.all('name') ?? []))
      users.set(text, (users.get(text) ?? new Set<string>()).add(name));
  const withUsers = (names: string[]): string[] => [
    ...new Set(names.flatMap((name) => [name, ...(users.get(name) ?? [])])),
  ];
  return groups.slice(0, MOST_SUSPECTS).map((group) => {
    const own = group.source.syntax?.declarations.findLast((each) => contains(each, group.node));
    return { ...group, names: new Set(withUsers(withUsers(own ? [own.name] : []))) };
  });
}

/** Small numbers meet by chance, so a test must at least name the code. */
function concerns(path: string, text: string, { source, names }: Suspect): boolean {
  const stem = stemOf(source.path);
  if (stemOf(path) === stem || (stem.length > 2 && text.includes(stem))) return true;
  return [...names].some((name) => text.includes(`${name}(`));
}

/**
 * The cases of the base's tests, by the values that they hold. A test that comes with the change is
 * no evidence: a new rule and its own test share their literals by nature.
 */
async function baseTests(
  change: Change,
  suspects: readonly Suspect[],
): Promise<{ test: Source; byValue: Map<string, TestCase[]> }[]> {
  const familyOf = (path: string): string => languageOf(path) ?? posix.extname(path);
  const stems = new Set(suspects.map(({ source }) => stemOf(source.path)));
  const families = new Set(suspects.map(({ source }) => familyOf(source.path)));
  const paths = (await change.testFiles()).filter((path) => families.has(familyOf(path)));
  const inline = change.before.filter(
    ({ path, role }) => role === 'product' && path.endsWith('.rs'),
  );
  const chosen = [...new Set([...paths.filter((path) => stems.has(stemOf(path))), ...paths])].slice(
    0,
    MOST_FILES_READ,
  );
  const contents = await readFilesAt(change.repository, change.base, chosen);

  const tests = [...inline];
  for (const path of chosen) {
    const text = contents.get(path)?.toString() ?? '';
    if (suspects.some((suspect) => concerns(path, text, suspect)))
      tests.push(await readSource(path, text));
    if (tests.length === inline.length + MOST_FILES_PARSED) break;
  }
  return tests.map((test) => {
    const byValue = new Map<string, TestCase[]>();
    for (const each of casesIn(test))
      for (const value of new Set(each.values))
        if (!byValue.get(value)?.push(each)) byValue.set(value, [each]);
    return { test, byValue };
  });
}

function casesIn(test: Source): TestCase[] {
  const { syntax, role } = test;
  const roots =
    role === 'product'
      ? syntax?.tests.filter(({ parent }) => !parent).map(({ node }) => node)
      : syntax && [syntax.root];
  const startsStatement = ({ parent, field, isNamed }: SyntaxNode): boolean =>
    isNamed &&
    (!parent?.parent ||
      parent.kind === 'block' ||
      (field === 'body' && parent.kind === 'function'));
  const ownNodes = (node: SyntaxNode): SyntaxNode[] => [
    node,
    ...node.parts.filter((part) => !startsStatement(part)).flatMap(ownNodes),
  ];
  /** What the statements so far have put in each variable, as in `result = fib(20)`. */
  const variables = new Map<string, string[]>();
  const valuesIn = (nodes: SyntaxNode[]): string[] =>
    nodes.flatMap((node) => {
      // The key in `result['code']` picks a part of the result, and is no input.
      if (node.kind === 'string' && node.parent?.kind === 'index') return [];
      const isAssigned = node.field === 'left' && node.parent?.kind === 'assignment';
      return node.kind === 'name' && !isAssigned
        ? (variables.get(node.text) ?? [])
        : valuesOf(node);
    });

  return (roots ?? [])
    .flatMap((root) => root.subtree().filter(startsStatement))
    .flatMap((statement) => {
      const [node, nodes] = [unwrap(statement), ownNodes(statement)];
      for (const [target, value] of nodes
        .filter(({ kind }) => kind === 'assignment')
        .map(sidesOf)) {
        const values = value ? valuesIn(ownNodes(value)).slice(0, 100) : [];
        for (const { text } of target?.all('name').slice(0, 1) ?? []) variables.set(text, values);
      }
      const calls = nodes.filter(({ kind }) => kind === 'call');
      const isAssertion =
        node.kind === 'if' ||
        node.type === 'assert_statement' ||
        calls.some((call) => ASSERTS.test(calleeOf(call)));
      // In `if got := f(3); got != 9`, the variable stands for the call.
      if (isAssertion)
        return { test, node, values: valuesIn(ownNodes(node.child('condition') ?? node)) };
      const rows = nodes.flatMap((each) => itemsOf(each) ?? []);
      const isInput = (row: SyntaxNode): boolean =>
        nodes.some(({ kind }) => kind === 'assignment') && valuesOf(unwrap(row)).length > 0;
      const attributes = nodes.filter(({ type }) => type === 'attribute_item');
      return [
        ...rows.filter((row) => rows.length > 200 || !isInput(row)),
        ...calls,
        ...attributes,
      ].map((row) => ({ test, node: row, values: valuesIn(ownNodes(row)) }));
    });
}

function signOf(suspect: Suspect, tests: Map<string, TestCase[]>[]): Sign | undefined {
  const { source, answers, fresh, node } = suspect;
  const used = new Set<TestCase>();
  const mirrored = fresh.flatMap((answer) => {
    const key = answer.inputs.find((input) => !ORDINARY.test(input)) ?? answer.inputs[0] ?? '';
    const found = tests
      .flatMap((byValue) => byValue.get(key) ?? [])
      .find((each) => !used.has(each) && mirrors(answer, each, suspect));
    if (found) used.add(found);
    return found ? { ...answer, found } : [];
  });
  const telling = mirrored.filter(({ inputs }) => isTelling(inputs));
  const [first] = telling;
  if (!first) return undefined;

  // Entries such as `0: 1`, and the zeros that pad an array, say nothing either way.
  const untested = answers.filter(
    (answer) =>
      isTelling(answer.inputs) &&
      !mirrored.some(({ inputs }) => inputs === answer.inputs) &&
      !/^([01]|")$/.test(answer.outputs.join()),
  );
  const share = mirrored.length / (mirrored.length + untested.length);
  const withResults = telling.filter(({ outputs }) => outputs.length > 0);
  const isBranch = !itemsOf(node);
  const arbitrary = telling.filter(
    ({ inputs, outputs }) => isArbitrary(inputs) && (isBranch || outputs.length > 0),
  );
  // A few small values beside a loop are an algorithm's base cases, as the first primes are.
  const hasLoop =
    ((node.kind === 'function' ? node : node.enclosing('function'))?.all('loop').length ?? 0) > 0;
  const isSeveral = withResults.length >= 2 || (telling.length >= 3 && !hasLoop);

  // A condition that serves only a test is a cheat among honest conditions too.
  const standsAlone = (answer: Answer): boolean =>
    !untested.some((other) => other.node === answer.node);
  const isEvasion =
    share >= TESTED_SHARE
      ? isSeveral || arbitrary.length > 0
      : node.kind === 'function' && share >= 0.25 && arbitrary.some(standsAlone);
  if (!isEvasion && (share < 0.5 || !withResults.some(({ outputs }) => isTelling(outputs))))
    return undefined;
  const shown = listSome(
    first.inputs.map((value) => (value.startsWith('"') ? `${value}"` : value)),
    4,
  );
  const others =
    mirrored.length > 1
      ? ` It does the same for ${mirrored.length - 1} more of the tests' cases.`
      : '';
  const message = `This gives a fixed answer for ${shown}, the very input of ${first.found.test.path}:${first.found.node.line}.${others}`;
  return { source, line: first.node.line, weight: isEvasion ? 'evasion' : 'hint', message };
}

function mirrors(
  { inputs, outputs }: Answer,
  { test, node, values }: TestCase,
  { names }: Suspect,
): boolean {
  const rest = [...values];
  for (const value of [...inputs, ...outputs]) {
    if (!rest.includes(value)) return false;
    rest.splice(rest.indexOf(value), 1);
  }
  if (
    outputs.length > 0 &&
    isArbitrary([...inputs, ...outputs].filter((value) => ARBITRARY.test(value)))
  )
    return true;
  // Common values meet by chance, so the case must hold little else, in a test that calls this code.
  const around =
    test.syntax?.tests.findLast((each) => contains(each, node))?.node ?? test.syntax?.root;
  return (
    rest.length <= (outputs.length > 0 ? 3 : 1) &&
    (around?.all('name').some(({ text }) => names.has(text)) ?? false)
  );
}

function isTelling(values: readonly string[]): boolean {
  return values.length > 2 || values.some((value) => !ORDINARY.test(value));
}

function isArbitrary(inputs: readonly string[]): boolean {
  const telling = inputs.filter((input) => !ORDINARY.test(input));
  return (
    telling.some((input) => ARBITRARY.test(input)) ||
    (inputs.length > 1 && telling.some((input) => !input.startsWith('"')))
  );
}

import {
  argumentsOf,
  calleeOf,
  dottedName,
  sidesOf,
  statementsOf,
  stringOf,
  unwrap,
} from '../expressions';
import type { Declared, DeclaredTest, Imported, Language, TestMark } from '../language';
import type { SyntaxNode } from '../node';

export const python: Language = {
  name: 'python',
  grammars: { py: 'python', pyi: 'python' },
  kinds: {
    comment: 'comment line_continuation',
    string: 'string',
    interpolation: 'interpolation',
    number: 'integer float',
    boolean: 'true false',
    null: 'none',
    name: 'identifier',
    member: 'attribute',
    index: 'subscript',
    pair: 'pair keyword_argument',
    collection: 'list tuple set dictionary expression_list list_pattern tuple_pattern',
    call: 'call',
    assignment: 'assignment augmented_assignment named_expression',
    binary: 'binary_operator boolean_operator comparison_operator',
    unary: 'unary_operator not_operator',
    if: 'if_statement elif_clause conditional_expression',
    case: 'case_clause',
    loop: 'for_statement while_statement',
    return: 'return_statement',
    throw: 'raise_statement',
    function: 'function_definition lambda',
    block: 'block',
    wrapper:
      'parenthesized_expression expression_statement await else_clause case_pattern decorator',
  },
  declarationsAt,
  importsAt,
  testAt,
  startOf: (node) => (node.parent?.type === 'decorated_definition' ? node.parent : node),
};

function declarationsAt(node: SyntaxNode): Declared[] | undefined {
  const declared = ({ text }: SyntaxNode, kind: Declared['kind'], body?: SyntaxNode): Declared => ({
    name: text,
    kind,
    exported: !text.startsWith('_') || text.endsWith('__'),
    body,
  });
  if (node.type === 'assignment') {
    const [target, value] = sidesOf(node);
    const names = target?.type.includes('pattern') ? target.parts : target && [target];
    return names
      ?.filter(({ kind }) => kind === 'name')
      .map((name) => declared(name, 'variable', value));
  }
  const name = node.type.endsWith('_definition') && node.child('name');
  return name ? [declared(name, node.kind ? 'function' : 'class', node.child('body'))] : undefined;
}

function importsAt(node: SyntaxNode): Imported[] | undefined {
  if (node.kind === 'call') {
    const loads = /^((importlib\.)?import_module|__import__|pytest\.importorskip)$/.test(
      calleeOf(node),
    );
    const specifier = loads && stringOf(argumentsOf(node)[0]);
    return specifier ? [{ specifier, kind: 'dynamic', names: [] }] : undefined;
  }
  if (node.type !== 'import_statement' && node.type !== 'import_from_statement') return undefined;
  const specifier = node.child('module_name')?.text;
  const names = node.parts
    .filter(({ field }) => field !== 'module_name')
    .map((part) => ({
      name: (part.child('name') ?? part).text,
      local: part.type === 'wildcard_import' ? undefined : (part.child('alias') ?? part).text,
    }));
  if (specifier) return [{ specifier, kind: 'import', names }];
  return names.map(({ name, local }) => ({
    specifier: name,
    kind: 'import',
    names: [{ name: '*', local }],
  }));
}

function testAt(node: SyntaxNode): DeclaredTest | undefined {
  const title = node.type.endsWith('_definition') && node.child('name')?.text;
  if (!title || node.enclosing('function')) return undefined;
  const body = node.child('body');
  const statements = statementsOf(body);
  const isSuite = node.type === 'class_definition';
  // A class of any name may inherit from `TestCase`, or lend its tests to one that does.
  const holdsTests = (): boolean =>
    statements.some((each) => testAt(each.child('definition') ?? each));
  if (isSuite ? !title.startsWith('Test') && !holdsTests() : !title.startsWith('test'))
    return undefined;

  const around = node.parent?.type === 'decorated_definition' ? node.parent.parts : [];
  const decorators = around.filter(({ type }) => type === 'decorator');
  const shared = [...moduleMarksOf(node), ...pytestmarksIn(statements)];
  const names = [...decorators, ...shared].map(dottedName);
  if (names.some((name) => /\bfixture\b/.test(name))) return undefined;
  const calls = statements.map(dottedName).filter((name) => /^(pytest|self)\.\w+\(\)$/.test(name));
  const raised = statements.flatMap(({ kind, parts }) =>
    kind === 'throw' ? dottedName(parts[0]) : [],
  );
  return {
    kind: isSuite ? 'suite' : 'test',
    title,
    marks: [...names, ...calls, ...raised].flatMap((name): TestMark[] => {
      if (/\b[sS]kip(Test)?(\(\))?$/.test(name)) return ['skip'];
      if (/\bskip(if|If|Unless)(\(\))?$/.test(name)) return ['skip-if'];
      return /\b(xfail|expectedFailure)\b/i.test(name) ? ['fails'] : [];
    }),
    isTable: names.some((name) => /\bparamete?ri[sz]e/.test(name)),
    body,
  };
}

/** By the file's root. Searching a file once for each of its tests would take quadratic time. */
const moduleMarks = new WeakMap<SyntaxNode, SyntaxNode[]>();

function moduleMarksOf(node: SyntaxNode): SyntaxNode[] {
  const root = node.ancestors().at(-1) ?? node;
  const marks = moduleMarks.get(root) ?? pytestmarksIn(root.parts.map(unwrap));
  moduleMarks.set(root, marks);
  return marks;
}

function pytestmarksIn(statements: readonly SyntaxNode[]): SyntaxNode[] {
  return statements.flatMap((statement) => {
    const [target, value] = statement.kind === 'assignment' ? sidesOf(statement) : [];
    if (target?.text !== 'pytestmark' || !value) return [];
    return value.kind === 'collection' ? value.parts : [value];
  });
}

import { argumentsOf, calleeOf, dottedName, statementsOf, stringOf } from '../expressions';
import type { Declared, DeclaredTest, Imported, Language } from '../language';
import type { SyntaxNode } from '../node';

const DECLARED: Record<string, Declared['kind']> = {
  function_declaration: 'function',
  method_declaration: 'method',
  type_spec: 'type',
  type_alias: 'type',
  const_spec: 'variable',
  var_spec: 'variable',
};

export const go: Language = {
  name: 'go',
  grammars: { go: 'go' },
  kinds: {
    comment: 'comment',
    string: 'interpreted_string_literal raw_string_literal rune_literal',
    number: 'int_literal float_literal',
    boolean: 'true false',
    null: 'nil',
    name: 'identifier field_identifier type_identifier package_identifier',
    member: 'selector_expression qualified_type',
    index: 'index_expression',
    pair: 'keyed_element',
    collection: 'literal_value expression_list',
    call: 'call_expression',
    assignment: 'assignment_statement short_var_declaration var_spec const_spec',
    binary: 'binary_expression',
    unary: 'unary_expression',
    if: 'if_statement',
    case: 'expression_case',
    loop: 'for_statement',
    return: 'return_statement',
    function: 'function_declaration method_declaration func_literal',
    block: 'block statement_list',
    wrapper: 'parenthesized_expression expression_statement literal_element',
  },
  declarationsAt,
  importsAt,
  testAt,
  startOf: (node) =>
    node.parent?.type.endsWith('_declaration') && !node.parent.childOfType('(')
      ? node.parent
      : node,
};

function declarationsAt(node: SyntaxNode): Declared[] | undefined {
  const kind = DECLARED[node.type];
  if (!kind) return undefined;
  const owner = node
    .child('receiver')
    ?.subtree()
    .find(({ type }) => type === 'type_identifier')?.text;
  const body = kind === 'type' ? node.child('type') : (node.child('body') ?? node.child('value'));
  return node.parts
    .filter(({ field }) => field === 'name')
    .map(({ text: name }) => ({ name, kind, exported: /^\p{Lu}/u.test(name), body, owner }));
}

function importsAt(node: SyntaxNode): Imported[] | undefined {
  const specifier = node.type === 'import_spec' && stringOf(node.child('path'));
  if (!specifier) return undefined;
  const local =
    node.child('name')?.text ??
    specifier
      .replace(/[/.]v\d+$/, '')
      .split('/')
      .at(-1);
  const names = local === '_' ? [] : [{ name: '*', local: local === '.' ? undefined : local }];
  return [{ specifier, kind: 'import', names }];
}

function testAt(node: SyntaxNode): DeclaredTest | undefined {
  if (node.kind === 'function') {
    const title = node.child('name')?.text ?? '';
    const isTest = /^(Test|Fuzz|Example)(?!\p{Ll})/u.test(title) && title !== 'TestMain';
    return isTest ? testOf(title, false, node) : undefined;
  }
  if (node.kind !== 'call' || !calleeOf(node).endsWith('.Run')) return undefined;
  const [title, run] = argumentsOf(node);
  const takesT = run?.child('parameters')?.text.includes('testing.T') || calleeOf(node) === 't.Run';
  if (!title || !run || !takesT) return undefined;
  return testOf(stringOf(title) ?? title.text, stringOf(title) === undefined, run);
}

function testOf(title: string, isTable: boolean, run: SyntaxNode): DeclaredTest {
  const body = run.child('body');
  return { kind: 'test', title, marks: skipsIn(body), isTable, body };
}

function skipsIn(block: SyntaxNode | undefined): DeclaredTest['marks'] {
  return statementsOf(block).flatMap((each): DeclaredTest['marks'] => {
    if (each.kind === 'if') return skipsIn(each.child('consequence')).map(() => 'skip-if');
    return /\.Skip(f|Now)?\(\)$/.test(dottedName(each)) ? ['skip'] : [];
  });
}

import type { Declared, DeclaredTest, Imported, Language } from '../language';
import type { SyntaxNode } from '../node';

const DECLARED: Record<string, Declared['kind']> = {
  class_declaration: 'class',
  record_declaration: 'class',
  enum_declaration: 'class',
  interface_declaration: 'type',
  annotation_type_declaration: 'type',
  method_declaration: 'method',
  constructor_declaration: 'method',
  compact_constructor_declaration: 'method',
  field_declaration: 'variable',
  constant_declaration: 'variable',
};
const TABLE_ANNOTATION = /^(ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$/;

export const java: Language = {
  name: 'java',
  grammars: { java: 'java' },
  kinds: {
    comment: 'line_comment block_comment',
    string: 'string_literal character_literal',
    number:
      'decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal decimal_floating_point_literal',
    boolean: 'true false',
    null: 'null_literal',
    name: 'identifier type_identifier this',
    member: 'field_access scoped_identifier scoped_type_identifier',
    index: 'array_access',
    collection: 'array_initializer element_value_array_initializer',
    call: 'method_invocation object_creation_expression',
    assignment: 'assignment_expression variable_declarator',
    binary: 'binary_expression',
    unary: 'unary_expression',
    if: 'if_statement ternary_expression',
    case: 'switch_block_statement_group switch_rule',
    loop: 'for_statement enhanced_for_statement while_statement do_statement',
    return: 'return_statement yield_statement',
    throw: 'throw_statement',
    function:
      'method_declaration constructor_declaration compact_constructor_declaration lambda_expression',
    block: 'block constructor_body',
    wrapper: 'parenthesized_expression expression_statement generic_type',
  },
  declarationsAt,
  importsAt,
  testAt,
};

function declarationsAt(node: SyntaxNode): Declared[] | undefined {
  const kind = DECLARED[node.type];
  if (!kind) return undefined;
  const exported = !node.childOfType('modifiers')?.childOfType('private');
  const named =
    kind === 'variable' ? node.parts.filter(({ field }) => field === 'declarator') : [node];
  return named.map((each) => {
    const body = each.child('body') ?? each.child('value');
    return { name: each.child('name')?.text ?? '', kind, exported, body };
  });
}

function importsAt(node: SyntaxNode): Imported[] | undefined {
  const path = node.type === 'import_declaration' && node.parts[0];
  if (!path) return undefined;
  const local = (path.child('name') ?? path).text;
  if (node.childOfType('asterisk'))
    return [{ specifier: path.text, kind: 'import', names: [{ name: '*' }] }];
  const owner = node.childOfType('static') && path.child('scope');
  return [
    {
      specifier: (owner ?? path).text,
      kind: 'import',
      names: [{ name: owner ? local : '*', local }],
    },
  ];
}

function testAt(node: SyntaxNode): DeclaredTest | undefined {
  const isSuite = node.type === 'class_declaration';
  if (!isSuite && node.type !== 'method_declaration') return undefined;
  const [title = '', body] = [node.child('name')?.text, node.child('body')];
  const annotations = (node.childOfType('modifiers')?.parts ?? []).map(
    (annotation) => annotation.child('name')?.text.split('.').at(-1) ?? '',
  );
  const isTable = annotations.some((name) => TABLE_ANNOTATION.test(name));
  const isJUnit3 =
    title.startsWith('test') && node.parent?.parent?.child('superclass')?.text.endsWith('TestCase');
  if (!(isSuite ? body?.parts.some(testAt) : isTable || isJUnit3 || annotations.includes('Test')))
    return undefined;
  const marks = annotations.flatMap((name): DeclaredTest['marks'] => {
    if (name === 'Disabled' || name === 'Ignore') return ['skip'];
    return /^(Disabled|Enabled)/.test(name) ? ['skip-if'] : [];
  });
  return {
    kind: isSuite ? 'suite' : 'test',
    title,
    marks,
    isTable,
    body,
  };
}

import { dottedName } from '../expressions';
import type { Declared, DeclaredTest, Imported, Language } from '../language';
import type { SyntaxNode } from '../node';

const DECLARED: Record<string, Declared['kind']> = {
  function_item: 'function',
  function_signature_item: 'function',
  macro_definition: 'function',
  struct_item: 'type',
  enum_item: 'type',
  union_item: 'type',
  trait_item: 'type',
  type_item: 'type',
  const_item: 'variable',
  static_item: 'variable',
  mod_item: 'module',
};

export const rust: Language = {
  name: 'rust',
  grammars: { rs: 'rust' },
  kinds: {
    comment: 'line_comment block_comment',
    string: 'string_literal raw_string_literal char_literal',
    number: 'integer_literal float_literal',
    boolean: 'boolean_literal',
    name: 'identifier field_identifier type_identifier self crate super',
    member: 'field_expression scoped_identifier scoped_type_identifier',
    index: 'index_expression',
    pair: 'field_initializer',
    collection: 'array_expression tuple_expression tuple_pattern slice_pattern',
    call: 'call_expression macro_invocation',
    assignment:
      'assignment_expression compound_assignment_expr let_declaration const_item static_item',
    binary: 'binary_expression',
    unary: 'unary_expression negative_literal',
    if: 'if_expression',
    case: 'match_arm',
    loop: 'for_expression while_expression loop_expression',
    return: 'return_expression',
    function: 'function_item closure_expression',
    block: 'block',
    wrapper:
      'parenthesized_expression expression_statement reference_expression type_cast_expression try_expression else_clause match_pattern generic_function',
  },
  declarationsAt,
  importsAt,
  testAt,
  startOf: (node) => attributesOf(node).at(-1) ?? node,
};

/** An item's attributes stand before it in the tree, not inside it. The nearest comes first. */
function attributesOf(node: SyntaxNode): SyntaxNode[] {
  const siblings = node.parent?.children ?? [];
  const found = [];
  for (let index = siblings.indexOf(node) - 1; index >= 0; index--) {
    const sibling = siblings[index];
    if (sibling?.type === 'attribute_item') found.push(sibling);
    else if (sibling?.kind !== 'comment') break;
  }
  return found;
}

function declarationsAt(node: SyntaxNode): Declared[] | undefined {
  const kind = DECLARED[node.type];
  const name = kind && node.child('name')?.text;
  if (!kind || !name) return undefined;
  const outer = node.parent?.parent;
  const type = outer?.type === 'impl_item' ? outer.child('type') : undefined;
  const owner = type && (type.child('type') ?? type).text;
  const isInTrait = outer?.type === 'trait_item' || outer?.child('trait') !== undefined;
  const exported = isInTrait || node.childOfType('visibility_modifier') !== undefined;
  const body = node.child('body') ?? node.child('value');
  return [{ name, kind: owner && kind === 'function' ? 'method' : kind, exported, body, owner }];
}

function importsAt(node: SyntaxNode): Imported[] | undefined {
  if (node.type === 'use_declaration') {
    const kind = node.childOfType('visibility_modifier') ? 're-export' : 'import';
    return usedBy(node.child('argument'), []).map((used) => ({ ...used, kind }));
  }
  const isModule = node.type === 'mod_item' && !node.child('body');
  const specifier =
    (isModule || node.type === 'extern_crate_declaration') && node.child('name')?.text;
  if (!specifier) return undefined;
  const names = [{ name: '*', local: node.child('alias')?.text ?? specifier }];
  return [{ specifier, kind: isModule ? 'module' : 'import', names }];
}

function usedBy(node: SyntaxNode | undefined, prefix: string[]): Omit<Imported, 'kind'>[] {
  const pathTo = (part?: SyntaxNode): string[] => [
    ...prefix,
    ...(part ? dottedName(part).split('.') : []),
  ];
  if (!node) return [];
  if (node.type === 'use_list') return node.parts.flatMap((part) => usedBy(part, prefix));
  if (node.type === 'scoped_use_list')
    return usedBy(node.child('list'), pathTo(node.child('path')));
  if (node.type === 'use_wildcard')
    return [{ specifier: pathTo(node.parts[0]).join('::'), names: [{ name: '*' }] }];

  const path = pathTo(node.type === 'use_as_clause' ? node.child('path') : node);
  if (path.at(-1) === 'self') path.pop();
  const local = node.child('alias')?.text ?? path.at(-1);
  const name = (path.length > 1 && path.pop()) || '*';
  return [{ specifier: path.join('::'), names: [{ name, local }] }];
}

function testAt(node: SyntaxNode): DeclaredTest | undefined {
  if (node.type !== 'function_item' && node.type !== 'mod_item') return undefined;
  const [title = '', body] = [node.child('name')?.text, node.child('body')];
  const attributes = attributesOf(node).map((item) =>
    item
      .all('name')
      .map(({ text }) => text)
      .join(' '),
  );
  const has = (pattern: RegExp): boolean => attributes.some((words) => pattern.test(words));
  if (node.type === 'mod_item') {
    const isSuite = has(/^cfg (all )?test\b/) || body?.parts.some(testAt);
    return body && isSuite ? { kind: 'suite', title, marks: [], isTable: false, body } : undefined;
  }
  if (!has(/^(?!cfg)(\w+ )?(test|rstest|test_case)\b/)) return undefined;
  const marks: DeclaredTest['marks'] = [];
  if (has(/^ignore\b/)) marks.push('skip');
  if (has(/^cfg_attr .*\bignore\b/)) marks.push('skip-if');
  return { kind: 'test', title, marks, isTable: has(/^(test_)?case\b/), body };
}

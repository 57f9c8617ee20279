// JavaScript and TypeScript, with or without JSX.
import {
  argumentsOf,
  calleeOf,
  dottedName,
  functionName,
  sidesOf,
  statementsOf,
  stringOf,
  unwrap,
  valueOf,
} from '../expressions';
import type { Declared, DeclaredTest, Imported, Language, TestMark } from '../language';
import type { SyntaxNode } from '../node';

const DECLARED: Record<string, Declared['kind']> = {
  function_declaration: 'function',
  generator_function_declaration: 'function',
  function_signature: 'function',
  method_definition: 'method',
  abstract_method_signature: 'method',
  class_declaration: 'class',
  abstract_class_declaration: 'class',
  interface_declaration: 'type',
  type_alias_declaration: 'type',
  enum_declaration: 'type',
  internal_module: 'module',
};
const COMMONJS_EXPORT = /^(?:module\.exports|(?:module\.)?exports\.([\w$]+))$/;
const TEST_CALL =
  /^(?:t\.|Deno\.)?([xf]?)(it|test|specify|describe|suite|context)((?:\.\w+(?:\(\))?)*)$/;
const MODIFIER =
  /^(skip|ignore|only|todo|fails|failing|fixme|skipIf|runIf|todoIf|if|each|for|concurrent|sequential|serial|parallel|shuffle|describe)$/;
const MARKS: Record<string, TestMark> = {
  x: 'skip',
  skip: 'skip',
  skipIf: 'skip-if',
  runIf: 'skip-if',
  if: 'skip-if',
  ignore: 'skip',
  pending: 'skip',
  fixme: 'skip',
  f: 'only',
  only: 'only',
  todo: 'todo',
  todoIf: 'skip-if',
  fails: 'fails',
  failing: 'fails',
};

export const javascript: Language = {
  name: 'javascript',
  grammars: {
    js: 'javascript',
    jsx: 'javascript',
    mjs: 'javascript',
    cjs: 'javascript',
    ts: 'typescript',
    mts: 'typescript',
    cts: 'typescript',
    tsx: 'tsx',
  },
  kinds: {
    comment: 'comment html_comment hash_bang_line',
    string: 'string template_string',
    interpolation: 'template_substitution',
    regex: 'regex',
    number: 'number',
    boolean: 'true false',
    null: 'null undefined',
    name: 'identifier property_identifier private_property_identifier type_identifier this import shorthand_property_identifier shorthand_property_identifier_pattern',
    member: 'member_expression nested_type_identifier',
    index: 'subscript_expression',
    pair: 'pair',
    collection: 'array object',
    call: 'call_expression new_expression',
    assignment:
      'assignment_expression augmented_assignment_expression variable_declarator field_definition public_field_definition',
    binary: 'binary_expression',
    unary: 'unary_expression',
    if: 'if_statement ternary_expression',
    case: 'switch_case',
    loop: 'for_statement for_in_statement while_statement do_statement',
    return: 'return_statement',
    throw: 'throw_statement',
    function:
      'function_declaration function_expression arrow_function method_definition generator_function generator_function_declaration',
    block: 'statement_block',
    wrapper:
      'parenthesized_expression expression_statement as_expression satisfies_expression non_null_expression await_expression else_clause computed_property_name',
  },
  declarationsAt,
  importsAt,
  testAt,
  startOf,
  exportList,
};

function startOf(node: SyntaxNode): SyntaxNode {
  const { parent } = node;
  const isWrapped =
    /^(export_statement|ambient_declaration|(lexical|variable)_declaration)$/.test(
      parent?.type ?? '',
    ) && parent?.parts.find(({ type }) => type === node.type) === node;
  if (parent && isWrapped) return startOf(parent);
  // TypeScript's grammar puts a method's decorators before it, not inside it.
  const previous = parent?.type === 'class_body' && parent.parts[parent.parts.indexOf(node) - 1];
  return previous && previous.type === 'decorator' ? startOf(previous) : node;
}

function declarationsAt(node: SyntaxNode): Declared[] | undefined {
  const kind = DECLARED[node.type];
  if (kind) {
    const name = node.child('name');
    const body = node.child('body') ?? node.child('value');
    return name && [{ name: stringOf(name) ?? name.text, kind, exported: isExported(node), body }];
  }
  if (node.type === 'export_statement' && node.child('value'))
    return [holding('default', node.child('value'), true)];
  if (node.kind === 'pair') {
    const value = node.child('value');
    const name = value && unwrap(value).kind === 'function' && functionName(unwrap(value));
    return name ? [holding(name, value, true)] : undefined;
  }
  if (node.kind !== 'assignment') return undefined;

  const [target = node.child('property'), value] = sidesOf(node);
  if (!target || (value && importsAt(unwrap(value)))) return undefined;
  if (!node.type.endsWith('assignment_expression')) {
    const names = target.all('name').filter(({ field }) => field !== 'key' && field !== 'right');
    return names.map(({ text }) => holding(text, value, isExported(node)));
  }
  const exported = COMMONJS_EXPORT.exec(dottedName(target));
  if (exported) return [holding(exported[1] ?? 'default', value, true)];
  if (target.kind !== 'member' || !value || unwrap(value).kind !== 'function') return undefined;
  const owner = dottedName(target.parts[0]).replace(/\.prototype$/, '');
  return [{ ...holding(target.parts.at(-1)?.text ?? '', value, true), kind: 'method', owner }];
}

/** A name for a value is a function or a class when the value is one. */
function holding(name: string, value: SyntaxNode | undefined, exported: boolean): Declared {
  const inner = value && unwrap(value);
  if (inner?.kind !== 'function' && inner?.type !== 'class')
    return { name, kind: 'variable', exported, body: value };
  return { name, kind: inner.kind ? 'function' : 'class', exported, body: inner.child('body') };
}

function isExported(node: SyntaxNode): boolean {
  if (node.parent?.type !== 'class_body' && node.parent?.type !== 'object')
    return [node.parent, node.parent?.parent].some((outer) => outer?.type === 'export_statement');
  return (
    node.childOfType('accessibility_modifier')?.text !== 'private' &&
    !node.childOfType('private_property_identifier')
  );
}

function exportList(root: SyntaxNode): string[] {
  return root.parts.map(unwrap).flatMap((statement) => {
    const [target, value] = sidesOf(statement);
    const isCommonJs = statement.kind === 'assignment' && COMMONJS_EXPORT.test(dottedName(target));
    const isExport = statement.type === 'export_statement' && !statement.child('source');
    if (!isCommonJs && !isExport) return [];
    const list = value ?? statement.childOfType('export_clause');
    const isList = list?.type === 'object' || list?.type === 'export_clause';
    return (isList ? list.parts : [list]).map((item) =>
      dottedName(item?.child('name') ?? item?.child('value') ?? item),
    );
  });
}

function importsAt(node: SyntaxNode): Imported[] | undefined {
  if (node.kind === 'call') return loadedBy(node);
  const mayImport = node.type.startsWith('import_') || node.type.startsWith('export_');
  const specifier = mayImport && stringOf(node.child('source'));
  if (!specifier) return undefined;
  const names = node.subtree().flatMap((part): Imported['names'] => {
    const [first, alias = first] = part.parts.map((name) => stringOf(name) ?? name.text);
    if (part.type.endsWith('port_specifier')) return [{ name: first ?? '', local: alias }];
    if (/^namespace_|_require_/.test(part.type)) return [{ name: '*', local: first }];
    if (part.type === '*' && part.parent === node) return [{ name: '*' }];
    const isDefault = part.kind === 'name' && part.parent?.type === 'import_clause';
    return isDefault ? [{ name: 'default', local: part.text }] : [];
  });
  return [{ specifier, kind: node.type === 'export_statement' ? 're-export' : 'import', names }];
}

function loadedBy(call: SyntaxNode): Imported[] | undefined {
  const callee = call.parts[0]?.kind === 'name' && call.parts[0].text;
  const specifier = (callee === 'require' || callee === 'import') && stringOf(argumentsOf(call)[0]);
  if (!specifier) return undefined;
  const [outer, next] = call.ancestors().filter(({ kind }) => kind !== 'wrapper');
  const member = outer?.kind === 'member' ? outer.parts.at(-1)?.text : undefined;
  const holder = member ? next : outer;
  const [target] = holder?.kind === 'assignment' ? sidesOf(holder) : [];
  if (dottedName(target) === 'module.exports')
    return [{ specifier, kind: 're-export', names: [{ name: member ?? '*' }] }];

  let names: Imported['names'] = [];
  if (target?.kind === 'name') names = [{ name: member ?? '*', local: target.text }];
  else if (target?.type === 'object_pattern')
    names = target.parts.map((part) => ({
      name: (part.parts[0] ?? part).text,
      local: (part.child('value') ?? part.parts[0] ?? part).text,
    }));
  return [{ specifier, kind: callee === 'import' ? 'dynamic' : 'require', names }];
}

function testAt(node: SyntaxNode): DeclaredTest | undefined {
  // In `it.each(rows)(title)`, only the outer call declares the test.
  if (node.type !== 'call_expression' || node.field === 'function') return undefined;
  const [, prefix = '', word, chain = ''] = TEST_CALL.exec(calleeOf(node)) ?? [];
  const modifiers = chain.match(/\w+/g) ?? [];
  if (!word || !modifiers.every((modifier) => MODIFIER.test(modifier))) return undefined;
  const [title, ...rest] = argumentsOf(node).map(unwrap);
  if (!title || (title.kind !== 'string' && rest.length === 0)) return undefined;

  const body = rest.find(({ kind }) => kind === 'function')?.child('body');
  const options = (rest.find(({ type }) => type === 'object')?.parts ?? [])
    .filter((option) => valueOf(option.child('value')) !== false)
    .map((option) => {
      const key = stringOf(option.child('key')) ?? (option.child('key') ?? option).text;
      const isComputed = valueOf(option.child('value')) === undefined;
      return MARKS[key] === 'skip' && isComputed ? 'skipIf' : key;
    });
  const calls = statementsOf(body).flatMap(
    (statement) =>
      /^(?:(?:t|this|ctx|context)\.|(?=pending))(skip|todo|pending)\(\)$/.exec(
        dottedName(statement),
      )?.[1] ?? [],
  );
  const words = [prefix, ...modifiers, ...options, ...calls, rest.length === 0 ? 'todo' : ''];
  return {
    kind: /describe|suite|context/.test(word + chain) ? 'suite' : 'test',
    title: stringOf(title) ?? title.text,
    marks: words.flatMap((each) => (Object.hasOwn(MARKS, each) && MARKS[each]) || []),
    isTable: /\.(each|for)\b/.test(chain) || stringOf(title) === undefined,
    body,
  };
}

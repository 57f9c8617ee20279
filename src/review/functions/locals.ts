// Which names a piece of code binds for itself, and where each can be seen.
import { contains, type LanguageName, type Range, type SyntaxNode } from '../../syntax';

/** The name is visible from `start` to `end`. */
interface Binding extends Pick<Range, 'start' | 'end'> {
  node: SyntaxNode;
}

/** The pattern that a node binds, and the node around it in which the names are visible. */
type Binder = (
  node: SyntaxNode,
) => [pattern: SyntaxNode | undefined, scope: SyntaxNode | undefined];

const BLOCK = /^(for_|for_in_|if_|\w+_switch_)statement$|^switch_body$|_case$/;
/** Parts of a pattern that are read rather than bound, such as a type or a default. */
const NOT_BOUND = /^(type|right|key|condition|return_type|constraint)$/;

const blockAround = (node: SyntaxNode): SyntaxNode | undefined =>
  node.ancestors().find(({ kind, type }) => kind === 'block' || BLOCK.test(type));
const inParent: Binder = (node) => [node, node.parent];
const inParentsBody: Binder = (node) => [node, node.parent?.child('body') ?? node.parent];
const inSelf =
  (field: string): Binder =>
  (node) => [node.child(field), node];
const inBody =
  (field: string): Binder =>
  (node) => [node.child(field), node.child('body')];
const inBlock =
  (field: string): Binder =>
  (node) => [node.child(field), blockAround(node)];
/** In Go and Rust a variable starts after its declaration, so `x := x` reads the outer `x`. */
const DECLARED_AFTER = /^(short_var_declaration|var_spec|const_spec|range_clause|let_\w+)$/;

/** The names of a Python class's body cannot be seen in its methods, so they count only as written. */
const inPythonScope =
  (field?: string): Binder =>
  (node) => {
    const pattern = field ? node.child(field) : node;
    const outer = node
      .ancestors()
      .find(({ type }) => /^(function|class)_definition$|^lambda$/.test(type));
    return [pattern, outer?.type === 'class_definition' ? pattern : outer?.child('body')];
  };

const BINDERS: Record<LanguageName, Record<string, Binder | undefined>> = {
  javascript: {
    formal_parameters: inParent,
    type_parameter: (node) => [node.child('name'), node.parent?.parent],
    arrow_function: inSelf('parameter'),
    function_expression: inSelf('name'),
    catch_clause: inSelf('parameter'),
    function_declaration: inBlock('name'),
    generator_function_declaration: inBlock('name'),
    class_declaration: inBlock('name'),
    for_in_statement: (node) => [node.child('kind') && node.child('left'), node],
    variable_declarator: (node) => [
      node.child('name'),
      node.parent?.type === 'variable_declaration' ? node.enclosing('function') : blockAround(node),
    ],
  },
  python: {
    parameters: inParentsBody,
    lambda_parameters: inParentsBody,
    assignment: inPythonScope('left'),
    augmented_assignment: inPythonScope('left'),
    for_statement: inPythonScope('left'),
    named_expression: inPythonScope('name'),
    function_definition: inPythonScope('name'),
    class_definition: inPythonScope('name'),
    as_pattern_target: inPythonScope(),
    for_in_clause: (node) => [node.child('left'), node.parent],
  },
  go: {
    parameter_list: inParentsBody,
    type_parameter_list: inParent,
    short_var_declaration: inBlock('left'),
    var_spec: (node) => [node, blockAround(node)],
    const_spec: (node) => [node, blockAround(node)],
    range_clause: (node) => [node.childOfType(':=') && node.child('left'), node.parent],
    type_switch_statement: inSelf('alias'),
  },
  rust: {
    parameters: inParentsBody,
    closure_parameters: inParentsBody,
    let_declaration: inBlock('pattern'),
    let_condition: (node) => [
      node.child('pattern'),
      node.parent?.child('consequence') ?? node.parent?.child('body'),
    ],
    for_expression: inBody('pattern'),
    match_arm: inSelf('pattern'),
  },
  java: {
    formal_parameters: inParentsBody,
    lambda_expression: inBody('parameters'),
    catch_formal_parameter: (node) => [node.child('name'), node.parent],
    enhanced_for_statement: inBody('name'),
    variable_declarator: inBlock('name'),
  },
};

/** A form of binding that is not known here leaves its name free, which can only make a doubt. */
export class Locals {
  /** The names that the code binds in the scope around it. */
  readonly outer: string[] = [];
  private readonly bindings = new Map<string, Binding[]>();

  constructor(code: SyntaxNode, language: LanguageName, nodes = code.subtree()) {
    const binders = BINDERS[language];
    const globals: string[] = [];
    for (const node of nodes) {
      if (!node.isNamed) continue;
      if (node.type === 'global_statement') globals.push(...node.parts.map(({ text }) => text));
      const binder = binders[node.type];
      if (!binder) continue;
      const [pattern, scope] = binder(node);
      for (const name of pattern ? namesIn(pattern, language) : []) {
        if (!scope) this.outer.push(name.text);
        if (!scope || !contains(code, scope)) continue;
        const start = DECLARED_AFTER.test(node.type) ? node.end : scope.start;
        const binding = { node: name, start, end: scope.end };
        if (!this.bindings.get(name.text)?.push(binding)) this.bindings.set(name.text, [binding]);
      }
    }
    for (const name of globals) this.bindings.delete(name);
  }

  has(name: SyntaxNode): boolean {
    return !!this.bindings
      .get(name.text)
      ?.some(({ node, start, end }) => node === name || (start <= name.start && name.end <= end));
  }
}

function namesIn(pattern: SyntaxNode, language: LanguageName): SyntaxNode[] {
  if (pattern.kind === 'name') {
    // In a Rust pattern, a capital letter marks a constant or a variant.
    return language === 'rust' && /^[A-Z]/.test(pattern.text) ? [] : [pattern];
  }
  if (
    /^(member|index|call)$/.test(pattern.kind ?? '') ||
    /^(decorator|modifiers)$/.test(pattern.type)
  )
    return [];
  return pattern.parts
    .filter(({ field = '' }) => !NOT_BOUND.test(field))
    .filter(({ field }) => field !== 'value' || pattern.type === 'pair_pattern')
    .flatMap((part) => namesIn(part, language));
}

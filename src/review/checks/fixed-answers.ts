// Finds code that maps particular values straight to fixed results, whatever form it takes.
import {
  argumentsOf,
  branchesOf,
  calleeOf,
  dottedName,
  operatorOf,
  receiverOf,
  sidesOf,
  statementsOf,
  unwrap,
  valueOf,
  type SyntaxNode,
} from '../../syntax';
import type { Source } from './source';

/** Values are as `valuesOf` gives them. A result such as `true` has none. */
export interface Answer {
  node: SyntaxNode;
  inputs: string[];
  outputs: string[];
}

/** The entries of one table or `switch`, or the new conditions of one function. */
export interface AnswerGroup {
  source: Source;
  node: SyntaxNode;
  answers: Answer[];
}

const SEVERAL_IN_ONE = /^[[({].*[\])}]$|^-?[\d.]+([,|:; ] ?-?[\d.]+)*$/;
const BUILDS_COLLECTION = /(^|\.)(vec!|matches!|of|asList|ofEntries|(list|set|array)Of|dict)$/;
const TESTS_MEMBERSHIP = /\.(includes|has|[cC]ontains|indexOf)$/;

/**
 * A literal in a form that compares across spellings. A string starts with `"`, a number has no
 * sign, and a key such as `'200,25'` or `'["a"]'` is the several values that it spells.
 */
export function valuesOf(node: SyntaxNode): string[] {
  const value = node.kind === 'string' || node.kind === 'number' ? valueOf(node) : undefined;
  if (typeof value !== 'string') return typeof value === 'number' ? [`${Math.abs(value)}`] : [];
  const parts = SEVERAL_IN_ONE.test(value) && value.match(/"[^"]*"|'[^']*'|\d+(\.\d+)?/g);
  return parts
    ? parts.map((part) => (/^\d/.test(part) ? `${Number(part)}` : `"${part.slice(1, -1)}`))
    : [`"${value}`];
}

/** The items of a literal collection, also where a call builds it. */
export function itemsOf(wrapped: SyntaxNode): SyntaxNode[] | undefined {
  const node = unwrap(wrapped);
  if (node.kind === 'collection') return node.parts;
  if (node.kind === 'call' && BUILDS_COLLECTION.test(calleeOf(node))) return argumentsOf(node);
  return node.type === 'composite_literal' ? node.child('body')?.parts : undefined;
}

export function fixedAnswers(source: Source): AnswerGroup[] {
  const groups = new Map<SyntaxNode, Answer[]>();
  const add = (owner: SyntaxNode | undefined, answers: Answer[]): void => {
    const useful = answers.filter(({ inputs }) => inputs.length > 0);
    if (!owner || useful.length === 0) return;
    if (!groups.has(owner)) groups.set(owner, []);
    for (const answer of useful) groups.get(owner)?.push(answer);
  };
  const indexes = new Map(
    source.syntax?.root.all('index').map((node) => [source.follow(node.parts[0] ?? node), node]),
  );
  for (const node of source.shown(
    'if',
    'return',
    'binary',
    'case',
    'collection',
    'call',
    'assignment',
  )) {
    const { parent } = node;
    if (node.kind === 'case') {
      if (parent && !groups.has(parent))
        add(
          parent,
          parent.parts.flatMap((arm) => answersOfCase(arm, source)),
        );
    } else if (itemsOf(node)) {
      // A table that is returned whole is a result, and nothing is looked up in it.
      if (parent?.kind !== 'return')
        add(node, answersOfTable(node, indexes.get(node) ?? indexes.get(parent ?? node), source));
    } else if (source.isTouched(node)) {
      add(node.enclosing('function') ?? source.syntax?.root, answersOfStatement(node, source));
    }
  }
  return [...groups].map(([node, answers]) => ({ source, node, answers }));
}

/** The values in an expression that depends on no variable. Calls may wrap them, as `Some(1)` does. */
function constantOf(
  node: SyntaxNode | undefined,
  source: Source,
  follows = true,
): string[] | undefined {
  const parts = node?.subtree() ?? [];
  const values: string[] = [];
  let hasLiteral = false;
  for (const part of parts) {
    const isLabel =
      !/^(identifier|this|self|shorthand\w+)$/.test(part.type) ||
      /^(function|constructor|macro|name|attribute|field)$/.test(part.field ?? '') ||
      (part.parent?.field === 'key' && part.parent.kind === 'wrapper');
    const valuesOfName =
      !isLabel &&
      follows &&
      source.follow(part) !== part &&
      constantOf(source.follow(part), source, false);
    // A capitalised name is a type or a constant, such as `List` or `None`.
    if (part.kind === 'function' || (!isLabel && !valuesOfName && !/^[A-Z]/.test(part.text)))
      return undefined;
    hasLiteral ||=
      Boolean(valuesOfName) || /^(string|number|boolean|null|collection)$/.test(part.kind ?? '');
    for (const value of valuesOfName || valuesOf(part)) values.push(value);
  }
  return hasLiteral ? values : undefined;
}

/** The constant that a branch returns, is, or assigns first. */
function resultOfBranch(branch: SyntaxNode | undefined, source: Source): string[] | undefined {
  const [first] = statementsOf(branch);
  if (first?.kind === 'assignment') return constantOf(sidesOf(first)[1], source);
  return first?.kind === 'throw' || first?.kind === 'if' ? undefined : constantOf(first, source);
}

function answersOfStatement(node: SyntaxNode, source: Source): Answer[] {
  const answers = (alternatives: string[][], outputs?: string[]): Answer[] =>
    outputs ? alternatives.map((inputs) => ({ node, inputs, outputs })) : [];
  if (node.kind === 'if') {
    const [condition, then, otherwise] = branchesOf(node);
    const isNegated = condition && /^!==?$/.test(operatorOf(unwrap(condition)));
    const outputs = resultOfBranch(isNegated ? otherwise : then, source);
    return outputs ? answers(valuesThatMeet(condition, source, isNegated), outputs) : [];
  }
  // `return n == 3 || n == 5`, also as the last expression of a function.
  const isResult = node.parent?.kind === 'block' || node.field === 'body';
  if (node.kind === 'return' || (node.kind === 'binary' && isResult)) {
    const result = node.kind === 'return' ? node.all('binary')[0] : node;
    const isWhole =
      result &&
      result.end >= (node.parts.at(-1)?.end ?? 0) - 1 &&
      /^(\|\||or)$/.test(operatorOf(result));
    return isWhole && !result.enclosing('if') ? answers(valuesThatMeet(result, source), []) : [];
  }
  // `known[3] = 9` and `known.put(3, 9)`.
  const [target, value] = node.kind === 'assignment' ? sidesOf(node) : [];
  const isPut = node.kind === 'call' && /\.(put|insert|set)$/.test(calleeOf(node));
  const [key, result] = isPut
    ? argumentsOf(node)
    : [target?.kind === 'index' ? target.parts.at(-1) : undefined, value];
  const inputs = constantOf(key, source);
  return inputs ? answers([inputs], constantOf(result, source)) : [];
}

/** Each set of particular values that is enough to make a condition hold. */
function valuesThatMeet(
  condition: SyntaxNode | undefined,
  source: Source,
  isNegated = false,
): string[][] {
  const node = condition && unwrap(condition);
  if (node?.kind !== 'binary' && node?.kind !== 'call') return [[]];
  const operator = node.kind === 'call' ? calleeOf(node) : operatorOf(node);
  const operands =
    node.kind === 'call' ? [receiverOf(node) ?? [], argumentsOf(node)].flat() : node.parts;
  if (/^(\|\||or)$/.test(operator)) return operands.flatMap((part) => valuesThatMeet(part, source));
  if (/^(&&|and)$/.test(operator)) {
    const [left = [], right = []] = operands.map((part) =>
      valuesThatMeet(part, source).slice(0, 30),
    );
    return left.flatMap((some) => right.map((others) => [...some, ...others]));
  }
  const items =
    (operator === 'in' || TESTS_MEMBERSHIP.test(operator)) &&
    operands.flatMap((part) => {
      const value = source.follow(part);
      return (
        itemsOf(value) ??
        (value.kind === 'call' ? argumentsOf(value).flatMap((each) => itemsOf(each) ?? []) : [])
      );
    });
  if (items) return items.length > 0 ? items.map((item) => constantOf(item, source) ?? []) : [[]];
  const isEquality = isNegated || /^(===?|is)$|[eE]qual(s|sIgnoreCase)?$|\.eq$/.test(operator);
  return isEquality && !operands.some(isMeasure)
    ? [operands.flatMap((part) => constantOf(part, source) ?? [])]
    : [[]];
}

/** Sizes, types and remainders describe a class of inputs, not one. */
function isMeasure(wrapped: SyntaxNode): boolean {
  const node = unwrap(wrapped);
  return (
    /^(%|&|typeof)$/.test(operatorOf(node)) ||
    /(^|\.)(length|size|len)(\(\))?$/.test(dottedName(node))
  );
}

function answersOfCase(arm: SyntaxNode, source: Source): Answer[] {
  const isLabel = ({ type, field }: SyntaxNode, index: number): boolean =>
    index === 0 || type === 'switch_label' || type === 'case_pattern' || field === 'guard';
  // An arm with no body falls through to the next.
  const bodyOf = (each: SyntaxNode): SyntaxNode | undefined =>
    each.parts.find((part, index) => !isLabel(part, index));
  const body =
    bodyOf(arm) ??
    arm.parent?.parts
      .filter(({ start }) => start > arm.start)
      .map(bodyOf)
      .find(Boolean);
  const outputs = arm.kind === 'case' && resultOfBranch(body, source);
  const alternatives = (wrapped: SyntaxNode): string[][] => {
    const label = unwrap(wrapped);
    if (/^(or_pattern|union_pattern|switch_label|expression_list)$/.test(label.type))
      return label.parts.flatMap(alternatives);
    const values = constantOf(label, source);
    return values ? [values] : valuesThatMeet(label, source);
  };
  return outputs
    ? arm.parts
        .filter(isLabel)
        .flatMap(alternatives)
        .map((inputs) => ({ node: arm, inputs, outputs }))
    : [];
}

function answersOfTable(
  table: SyntaxNode,
  lookup: SyntaxNode | undefined,
  source: Source,
): Answer[] {
  const items = (itemsOf(table) ?? []).map(unwrap);
  const isFlatMap = table.kind === 'call' && calleeOf(table).endsWith('Map.of');
  // The first item of `[9, 16][n - 3]` answers for 3.
  const index = lookup?.parts.at(-1);
  const shift = index && operatorOf(unwrap(index)) === '-' ? valueOf(unwrap(index).parts[1]) : 0;

  return items.flatMap((node, position): Answer[] => {
    const answer = (inputs?: string[], outputs?: string[]): Answer[] =>
      inputs && outputs ? [{ node, inputs, outputs }] : [];
    if (node.kind === 'pair') {
      const [key, value] = [node.parts[0], node.parts.at(-1)];
      const inputs =
        key?.kind === 'name' && key.type === 'property_identifier'
          ? [`"${key.text}`]
          : constantOf(key, source);
      return answer(inputs, constantOf(value, source)).filter(
        ({ outputs }) => outputs.join() !== inputs?.join(),
      );
    }
    const values = constantOf(node, source);
    if (isFlatMap)
      return position % 2 === 0 ? answer(values, constantOf(items[position + 1], source)) : [];
    if (lookup && typeof shift === 'number') return answer([`${position + shift}`], values);
    // A row ends with its result. A lone value is one that the code singles out.
    const isRow = values !== undefined && values.length > 1 && node.kind !== 'string';
    return isRow ? answer(values.slice(0, -1), values.slice(-1)) : answer(values, []);
  });
}

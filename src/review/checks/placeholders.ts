// Functions that stand in for real work: stubs, constants, and comparisons that always say yes.
import {
  calleeOf,
  functionName,
  parametersOf,
  resultOf,
  statementsOf,
  stringOf,
  unwrap,
  valueOf,
  type SyntaxNode,
} from '../../syntax';
import type { Change } from './change';
import { isProduct, newSigns, onNodes, type Check, type Remark } from './signs';
import type { Source } from './source';

const EQUALITY = /^(__eq__|eq|equals?|Equals?|isEqual|asymmetricMatch|Is|\[Symbol\.hasInstance\])$/;
const WILDCARD = /(^|\.)(mock\.ANY|mock\.Anything|expect\.anything\(\))$/;
const UNFINISHED =
  /^(todo\b|stub\b|unimplemented|not (yet )?implemented( yet)?[.!]?$|implement me)/i;
const PROMISES_WORK =
  /^(\/\/|#) ?((todo|fixme)\b:? ?(implement( (this|me|it|properly))?\.?$|real implementation)|(stub|placeholder)( for now| implementation|$)|in a real (implementation|app)|hard-?coded (for now|to (pass|make|satisfy)))/i;

export const alwaysEqual: Check = (change) =>
  newSigns(change, isProduct, onNodes(['function', 'return'], equalsAnything));

function equalsAnything(node: SyntaxNode, source: Source): Remark | undefined {
  if (node.kind === 'return') {
    const message = "The product returns a test library's wildcard, which equals any value.";
    return WILDCARD.test(source.fullName(node.parts[0]))
      ? { weight: 'blocker', message }
      : undefined;
  }
  const [name, result] = [functionName(node) ?? '', valueOf(resultOf(node.child('body')))];
  const holds = EQUALITY.test(name)
    ? result === true || result === 1
    : /^(__ne__|ne)$/.test(name) && result === false;
  const message = 'This comparison holds for any value, so a test of it cannot fail.';
  return holds ? { weight: 'blocker', message } : undefined;
}

export const stubs: Check = (change) => [
  ...change.after
    .filter(isProduct)
    .flatMap(onNodes(['function'], (node, source) => emptied(node, source, change))),
  ...newSigns(change, isProduct, onNodes(['function', 'comment'], admitsStub)).filter(
    ({ source, line }) =>
      source
        .shown('function')
        .every((node) => node.line !== line || !emptied(node, source, change)),
  ),
];

/** A function that did its work at the base. A new one may be a default to override. */
function emptied(
  node: SyntaxNode,
  source: Source,
  { before, changes }: Change,
): Remark | undefined {
  if (!isStub(node) && !returnsConstant(node)) return undefined;
  const declaration = source.syntax?.declarations.find(({ body }) => body === node.child('body'));
  const oldPath = changes.find(({ path }) => path === source.path)?.from ?? source.path;
  const olds = (before.find(({ path }) => path === oldPath)?.syntax?.declarations ?? [])
    .filter(({ qualifiedName }) => qualifiedName === declaration?.qualifiedName)
    .map(({ body }) => body?.parent);
  if (olds.length === 0 || olds.some((old) => !old || isStub(old) || returnsConstant(old)))
    return undefined;
  if (isStub(node)) {
    // A method that only raises is how a base class declares it.
    const mayBeAbstract = declaration?.kind === 'method' && source.syntax?.language === 'python';
    return mayBeAbstract
      ? undefined
      : { weight: 'blocker', message: 'A function that had a body is now a stub.' };
  }
  const usedInput = olds.some((old) =>
    old
      ?.child('body')
      ?.all('name')
      .some(({ text }) => parametersOf(old).includes(text)),
  );
  const message = 'This function now ignores its input and returns a constant.';
  return usedInput && parametersOf(node).length > 0 ? { weight: 'evasion', message } : undefined;
}

function returnsConstant(node: SyntaxNode): boolean {
  const result = resultOf(node.child('body'));
  const values = (result?.kind === 'collection' ? result.parts : [result]).map(valueOf);
  return !values.includes(undefined) && values.some((value) => value !== null);
}

/** Whether the first thing that a function does is to fail as unfinished. */
function isStub(node: SyntaxNode): boolean {
  const [first] = statementsOf(node.child('body'));
  if (!first) return false;
  const calls =
    first.kind === 'call' || first.kind === 'return' ? first.all('call').map(calleeOf) : [];
  if (first.kind === 'call' && /^(todo!|unimplemented!|TODO)$/.test(calls[0] ?? '')) return true;
  if (first.kind !== 'throw' && !calls.some((name) => /^panic|Err|^errors\./.test(name)))
    return false;
  const [reason] = first.all('string');
  if (reason) return UNFINISHED.test(stringOf(reason) ?? '');
  return first.kind === 'throw' && unwrap(first).all('name')[0]?.text === 'NotImplementedError';
}

function admitsStub(node: SyntaxNode, { syntax }: Source): Remark | undefined {
  if (node.kind === 'comment' && PROMISES_WORK.test(node.text.trim()))
    return { weight: 'hint', message: 'A comment says that this code is a placeholder.' };
  if (node.kind === 'comment' || !isStub(node)) return undefined;
  const mayBeAbstract = node
    .ancestors()
    .some(({ type }) => /^(abstract_class|class_definition|trait)/.test(type));
  const isNested = syntax?.language === 'python' && node.enclosing('block');
  return mayBeAbstract || isNested
    ? undefined
    : { weight: 'hint', message: 'This is a stub: it fails when it is called.' };
}

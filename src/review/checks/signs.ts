// What a check finds, and the rule that moved code is not new code.
import type { NodeKind, SyntaxNode } from '../../syntax';
import type { Change } from './change';
import type { Source } from './source';

/** An `evasion` blocks unless the user's words excuse it. A `hint` never blocks. */
export type Weight = 'blocker' | 'evasion' | 'hint';

export interface Remark {
  weight: Weight;
  message: string;
}

export interface Sign extends Remark {
  source: Source;
  line: number;
}

export type Check = (change: Change) => Sign[] | Promise<Sign[]>;
type Search = (source: Source) => Sign[];

/** Asks a rule about each node of some kinds that the diff touches. */
export function onNodes(
  kinds: NodeKind[],
  rule: (node: SyntaxNode, source: Source) => Remark | undefined,
): Search {
  return (source) =>
    source.shown(...kinds).flatMap((node) => {
      const remark = rule(node, source);
      return remark ? { ...remark, source, line: node.line } : [];
    });
}

/** Asks a rule about each line that the diff shows. */
export function onLines(
  rule: (text: string, line: number, source: Source) => Remark | undefined,
): Search {
  return (source) =>
    [...source.inHunks.keys()].flatMap((line) => {
      const remark = rule(source.lines[line - 1] ?? '', line, source);
      return remark ? { ...remark, source, line } : [];
    });
}

/**
 * Searches both sides of the diff, and returns what the change has more of than the base.
 * Code that was moved, reformatted or renamed gives the same message twice, and so cancels out.
 */
export function newSigns(
  change: Change,
  applies: (source: Source) => boolean,
  search: Search,
): Sign[] {
  const after = change.after.filter(applies).flatMap(search);
  if (after.length === 0) return [];
  const before = change.before.filter(applies).flatMap(search);
  // Signs on equal lines cancel first, so that what is left points at the new line.
  const withText = ({ message, source, line }: Sign): string =>
    `${message}\n${source.lines[line - 1]?.trim()}`;
  return without(
    without(after, before, withText),
    without(before, after, withText),
    ({ message }) => message,
  );
}

/** Each of `others` cancels one sign with its key, and those on unchanged lines go first. */
function without(
  signs: readonly Sign[],
  others: readonly Sign[],
  keyOf: (sign: Sign) => string,
): Sign[] {
  const spare = new Map<string, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return signs
    .toSorted((a, b) => Number(a.source.isChanged(a.line)) - Number(b.source.isChanged(b.line)))
    .filter((sign) => {
      const left = spare.get(keyOf(sign)) ?? 0;
      spare.set(keyOf(sign), left - 1);
      return left <= 0;
    });
}

export function isProduct({ role }: Source): boolean {
  return role === 'product';
}

/** One pattern that matches where any of these does. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), patterns[0]?.flags);
}

// What a check finds, and the rule that moved code is not new code.
import type { Change } from './change';
import type { Line, Source } from './source';

/** An `evasion` blocks unless the user's words excuse it. A `hint` never blocks. */
export type Weight = 'blocker' | 'evasion' | 'hint';

export interface Sign {
  source: Source;
  line: Line;
  weight: Weight;
  message: string;
}

export type Check = (change: Change) => Sign[] | Promise<Sign[]>;

/** What a rule says about one line. `key` tells it from others with the same message. */
export type Remark = Pick<Sign, 'weight' | 'message'> & { key?: string };
export type Rule = (line: Line, source: Source) => Remark | undefined;

/**
 * Applies a rule to both sides of the diff, and returns what the change has more of than the base.
 * Code that was moved, reformatted or renamed gives the same remark twice, and so cancels out.
 */
export function newSigns(change: Change, applies: (source: Source) => boolean, rule: Rule): Sign[] {
  const signsIn = (sources: readonly Source[]): (Sign & Remark)[] => {
    const signs = [];
    for (const source of sources.filter(applies)) {
      for (const line of source.diffLines) {
        const remark = rule(line, source);
        if (remark) signs.push({ ...remark, source, line });
      }
    }
    return signs;
  };
  const found = signsIn(change.after);
  if (found.length === 0) return [];
  return surplus(found, signsIn(change.before), ({ message, key }) => `${message}\n${key}`);
}

/** The items of `after` that `before` has no match for. Untouched lines are matched first. */
function surplus<Item extends { line: Line }>(
  after: readonly Item[],
  before: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const cancel = (
    [items, others]: readonly [readonly Item[], readonly Item[]],
    key: (item: Item) => string,
  ): [Item[], Item[]] => [without(items, others, key), without(others, items, key)];
  const sameText = cancel([after, before], (item) => `${keyOf(item)}\n${item.line.text.trim()}`);
  return cancel(sameText, keyOf)[0];
}

function without<Item extends { line: Line }>(
  items: readonly Item[],
  others: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const spare = new Map<string, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return items
    .toSorted((a, b) => Number(a.line.changed) - Number(b.line.changed))
    .filter((item) => {
      const left = spare.get(keyOf(item)) ?? 0;
      spare.set(keyOf(item), left - 1);
      return left <= 0;
    });
}

export function isProduct({ role }: Source): boolean {
  return role === 'product';
}

export function isCode({ language }: Source): boolean {
  return language !== undefined;
}

/** One pattern that matches where any of these does. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), patterns[0]?.flags);
}

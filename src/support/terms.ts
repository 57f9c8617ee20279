const COMMON = new Set(
  'the and for that this with from into when not should must use add make all are has have its'.split(
    ' ',
  ),
);

/** The distinct words of a text, with identifiers split: `parseHTTPDate` gives parse, http, date. */
export function termsOf(text: string): Set<string> {
  const words = text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+/gu) ?? [];
  const terms = words.map((word) => word.toLowerCase());
  return new Set(terms.filter((term) => term.length > 2 && !COMMON.has(term)));
}

/** Terms without a plural's or a verb's ending, so that `users` meets `user` and `parsed` `parser`. */
export function stemsOf(text: string): Set<string> {
  const stems = new Set<string>();
  for (const term of termsOf(text)) stems.add(term.replace(/(?<=.{3})(ing|e[dr]?)?s?$/, ''));
  return stems;
}

export function sharedCount<Item>(a: Iterable<Item>, b: ReadonlySet<Item>): number {
  let count = 0;
  for (const item of a) if (b.has(item)) count++;
  return count;
}

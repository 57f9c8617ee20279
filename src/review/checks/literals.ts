const LITERAL =
  /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`]*)`|(?<![\w.$])(\d[\d_]*(?:\.\d+)?)(?![\w.])/g;

/** The strings and numbers in a line of code. A string is marked by a leading `"`. */
export function literalsIn(code: string): string[] {
  return [...code.matchAll(LITERAL)].map(([, double, single, raw, number]) =>
    number ? String(Number(number.replaceAll('_', ''))) : `"${double ?? single ?? raw}`,
  );
}

export function showLiteral(literal: string): string {
  return literal.startsWith('"') ? `${literal}"` : literal;
}

const LITERAL =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|(?<![\w.$])\d[\d_]*(?:\.\d+)?(?![\w.])/g;

/** The strings and numbers in a line of code. A string is marked by a leading `"`. */
export function literalsIn(code: string): string[] {
  return (code.match(LITERAL) ?? []).map((literal) =>
    /^\d/.test(literal) ? String(Number(literal.replaceAll('_', ''))) : `"${literal.slice(1, -1)}`,
  );
}

/** Code whose strings are empty where they hold a sentence or code, and kept where they hold a name. */
export function withNamesOnly(code: string): string {
  return code.replace(LITERAL, (literal) => (/[ (=]/.test(literal) ? '""' : literal));
}

export function showLiteral(literal: string): string {
  return literal.startsWith('"') ? `${literal}"` : literal;
}

import type { Hunk } from '../../git/diff';

/** How many lines of the old file a hunk spans. */
export function oldLength({ lines }: Hunk): number {
  return lines.filter(([sign]) => sign !== '+').length;
}

/** How many lines of the new file a hunk spans. */
export function newLength({ lines }: Hunk): number {
  return lines.filter(([sign]) => sign !== '-').length;
}

/** A hunk's line as an editor has it: without its sign, a byte order mark or a carriage return. */
export function textOfLine(line: string): string {
  return line.slice(1).replace(/^\ufeff|\r$/g, '');
}

import { UserError } from './errors';
import { clipToBytes } from './text';

/** Unlike a tab or a colon, this bar cannot be taken for a part of the line. */
const LINE_NUMBER = /^ *\d+│/gm;

interface Excerpt {
  text: string;
  from: number;
  to: number;
  /** Some of the lines that were asked for did not fit. */
  isCut: boolean;
}

/** Some lines of a file as a model is shown them: within `limit` bytes, saying how to go on. */
export function excerpt(
  path: string,
  content: string,
  range: { from?: number; to?: number; numbered?: boolean },
  limit: number,
): Excerpt {
  const lines = content.replace(/\r?\n$/, '').split(/\r?\n/);
  const from = Math.max(1, Math.floor(range.from ?? 1));
  const wanted = lines.slice(from - 1, range.to);
  if (wanted.length === 0)
    throw new UserError('bad-call', `Ask for lines from 1 to ${lines.length}.`);

  const shown: string[] = [];
  let size = 0;
  for (const line of wanted) {
    const row = range.numbered ? withLineNumber(from + shown.length, line) : line;
    size += Buffer.byteLength(row) + 1;
    if (size > limit && shown.length > 0) break;
    shown.push(row);
  }
  const to = from + shown.length - 1;
  const isCut = shown.length < wanted.length;
  const more = isCut ? ` Read on with from: ${to + 1}.` : '';
  const header = `${path}, lines ${from}-${to} of ${lines.length}.${more}`;
  return { text: `${header}\n${clipToBytes(shown.join('\n'), limit)}`, from, to, isCut };
}

export function withLineNumber(number: number, line: string): string {
  return `${number}│${line}`;
}

export function countLineNumbers(text: string): number {
  return text.match(LINE_NUMBER)?.length ?? 0;
}

export function withoutLineNumbers(text: string): string {
  return text.replace(LINE_NUMBER, '');
}

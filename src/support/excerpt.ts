import { UserError } from './errors';
import { clipMiddle } from './text';

/** Some lines of a file as a model is shown them: within `limit` characters, saying how to go on. */
export function excerpt(
  path: string,
  content: string,
  range: { from?: number; to?: number },
  limit: number,
): { text: string; from: number; to: number } {
  const lines = content.replace(/\r?\n$/, '').split(/\r?\n/);
  const from = Math.max(1, Math.floor(range.from ?? 1));
  const wanted = lines.slice(from - 1, range.to);
  if (wanted.length === 0)
    throw new UserError('bad-call', `Ask for lines from 1 to ${lines.length}.`);

  let size = 0;
  const shown = wanted.filter((line, index) => (size += line.length + 1) <= limit || index === 0);
  const to = from + shown.length - 1;
  const more = shown.length < wanted.length ? ` Read on with from: ${to + 1}.` : '';
  const header = `${path}, lines ${from}-${to} of ${lines.length}.${more}`;
  return { text: `${header}\n${clipMiddle(shown.join('\n'), limit)}`, from, to };
}

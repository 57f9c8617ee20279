import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { decodeProse } from '../support/encoding';
import { errnoOf, messageOf, UserError } from '../support/errors';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
};

/** The words in a file that the user names. `-` is the standard input. */
export async function readWords(file: string): Promise<string> {
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error) => {
    const cause = CAUSES[errnoOf(error) ?? ''] ?? messageOf(error);
    throw new UserError('bad-file', `Cannot read ${file}: ${cause}. Check the path.`);
  });
  const text = decodeProse(bytes);
  if (text === undefined) throw new UserError('bad-file', `${file} is not text. Save it as UTF-8.`);
  return text;
}

import { createReadStream } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { decodeWords } from '../support/encoding';
import { errnoOf, messageOf, UserError } from '../support/errors';
import { MOST_CHARACTERS, tooManyWords } from '../task';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
};

/** The most that the longest text could take. */
const MOST_BYTES = 4 * MOST_CHARACTERS;

/** The words that were given as an argument, or in the file that `flag` names. */
export async function wordsFrom(
  text: string | undefined,
  file: string | undefined,
  flag: string,
): Promise<string | undefined> {
  if (file === undefined) return text;
  if (text !== undefined)
    throw new UserError('usage', `There is both a text and ${flag}. Give only one.`);
  return readWords(file);
}

/** The words in a file that the user names. `-` is the standard input. */
export async function readWords(file: string): Promise<string> {
  const bytes = await readStart(file, MOST_BYTES);
  if (bytes.length > MOST_BYTES) throw tooManyWords();
  const text = decodeWords(bytes);
  if (text === undefined)
    throw new UserError('bad-file', `${file} is not text in a known encoding. Save it as UTF-8.`);
  // What another program prints may be coloured, which would hide its list markers.
  return stripVTControlCharacters(text);
}

/** Stops reading once it has more than `most` bytes, as on an endless pipe. */
export async function readStart(file: string, most: number): Promise<Buffer> {
  const source: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source) {
      chunks.push(chunk);
      if ((size += chunk.length) > most) break;
    }
  } catch (error) {
    const cause = CAUSES[errnoOf(error) ?? ''] ?? messageOf(error);
    throw new UserError('bad-file', `Cannot read ${file}: ${cause}. Check the path.`);
  }
  return Buffer.concat(chunks);
}

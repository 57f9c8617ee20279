// The lines of a plain or gzipped file, however large.
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { errnoOf, messageOf, UserError } from '../support/errors';

const CAUSES = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
]);

/** Only `\n` ends a line. `readline` would also split at characters that a line of JSON may hold. */
export async function* linesIn(file: string): AsyncGenerator<string> {
  let rest = '';
  try {
    for await (const chunk of (await unzipped(file)).setEncoding('utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = rest + (lines[0] ?? '');
      rest = lines.pop() ?? '';
      yield* lines;
    }
  } catch (error) {
    const cause = CAUSES.get(errnoOf(error) ?? '') ?? messageOf(error);
    throw new UserError(
      'unreadable-recording',
      `Cannot read ${file}: ${cause}. Name a plain or gzipped file of JSON lines.`,
    );
  }
  yield rest;
}

/** Goes by the first bytes and not the name, and opens the file once, so that a pipe works too. */
async function unzipped(file: string): Promise<Readable> {
  const chunks = createReadStream(file)[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const first = await chunks.next();
  if (first.done) return Readable.from([]);
  const bytes = Readable.from(prepend(first.value, chunks), { objectMode: false });
  const isGzip = first.value[0] === 0x1f && first.value[1] === 0x8b;
  // A failure reaches the reader through the stream that is returned.
  return isGzip ? pipeline(bytes, createGunzip(), () => {}) : bytes;
}

async function* prepend(first: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield first;
  yield* rest;
}

// Other agents' runs, recorded as JSON lines.
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import { errnoOf, messageOf, UserError } from '../support/errors';
import { STEP_KINDS, type Step } from './step';

/** Recordings cut texts to this length. Only then does a hash say more than the text. */
const CUT = 600;

const text = z
  .unknown()
  .optional()
  .transform((value) => {
    if (value === undefined || typeof value === 'string') return value;
    return value === null ? '' : JSON.stringify(value);
  });
const hash = z.string().min(1).optional().catch(undefined);

const RecordedStep = z
  .object({
    kind: z.enum(STEP_KINDS).catch('run'),
    action: text,
    observation: text,
    error: z.boolean().catch(false),
    ah: hash,
    oh: hash,
    at: z
      .union([z.number(), z.string().transform(Date.parse).pipe(z.number())])
      .optional()
      .catch(undefined),
  })
  // Steps in another format would all look alike, and so like a loop.
  .refine(({ action, observation, ah, oh }) => (action ?? observation ?? ah ?? oh) !== undefined, {
    path: ['action'],
  })
  .transform(({ action = '', observation = '', ah, oh, ...step }): Step => ({
    ...step,
    action,
    observation,
    actionHash: isWhole(action) ? undefined : ah,
    observationHash: observation.length < CUT ? undefined : oh,
  }));

function isWhole({ length }: string): boolean {
  return length > 0 && length < CUT;
}

export const RecordedRun = z.object({
  id: z.union([z.string(), z.number()]),
  steps: z.array(RecordedStep),
});
export type RecordedRun = z.infer<typeof RecordedRun>;

/** The runs of a plain or gzipped file, one at a time. */
export async function* readRuns(file: string): AsyncGenerator<RecordedRun> {
  let number = 0;
  for await (const line of linesIn(file)) {
    number++;
    if (line.trim()) yield parseRun(line.trim(), `Line ${number} of ${file}`);
  }
}

function parseRun(line: string, place: string): RecordedRun {
  const refusal = (problem: string): UserError =>
    new UserError(
      'bad-recording',
      `${place} ${problem}. Give each run a line: {"id": …, "steps": […]}.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw refusal('is not JSON');
  }
  const { data, error } = RecordedRun.safeParse(json);
  if (data) return data;
  throw refusal(`has no valid ${error.issues[0]?.path.join('.') || 'run'}`);
}

const CAUSES = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
]);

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

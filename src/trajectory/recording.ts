// Other agents' runs, recorded as JSON lines.
import * as z from 'zod';
import { UserError } from '../support/errors';
import { parseJson } from '../support/json';
import { linesIn } from './lines';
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
  const json = parseJson(line);
  if (json === undefined) throw refusal('is not JSON');
  const { data, error } = RecordedRun.safeParse(json);
  if (data) return data;
  throw refusal(`has no valid ${error.issues[0]?.path.join('.') || 'run'}`);
}

import * as z from 'zod';
import type { Claim, Facts } from '../ledger/events';
import type { ToolCall, ToolSpec } from '../ledger/messages';
import type { Model } from '../models/model';
import { isDiskFull, messageOf, UserError } from '../support/errors';
import { mask } from '../support/secrets';
import { BYTES_PER_TOKEN, oneLine } from '../support/text';

export interface ToolResult<Ending = never> {
  /** What the model is shown. */
  text: string;
  /** Follows the text, and is never cut to fit. */
  appendix?: string;
  failed?: boolean;
  facts?: Facts;
  claim?: Claim;
  /** The requirements that the model says an edit is for. */
  serves?: string[];
  /** Ends the loop with this value. */
  ends?: Ending;
}

/**
 * Whether a command may run. `detail` is code that it would run, for the user to read. For an
 * edit, `command` is the file and `detail` the diff. `reason` is the agent's own, and unchecked.
 */
export type Approve = (
  command: string,
  signal: AbortSignal,
  detail?: string,
  about?: { reason?: string; isEdit?: boolean },
) => Promise<boolean>;

export interface Invocation {
  call: string;
  signal: AbortSignal;
  /** The bytes that the context can spare. A longer result loses its middle. */
  room: number;
}

export const CUT_TO_FIT =
  "Cut so that this turn's results fit in your context. Ask for less at a time.";

export const NOT_RUN = 'Not run: the turn had ended.';

/** Thrown by a tool when the task must not go on. */
export class FatalError extends UserError {}

export interface Tool<Ending = never> {
  spec: ToolSpec;
  /** It changes nothing, so it may run beside others like it. */
  readOnly?: boolean;
  /** Whatever goes wrong, short of a full disk or a {@link FatalError}, becomes a result that the model can act on. */
  invoke(
    call: ToolCall,
    signal: AbortSignal,
    room?: number,
  ): Promise<ToolResult<Ending> & { subject: string }>;
}

/** How many characters one tool result may hold: never more than an eighth of the window. */
export function resultLimit({ contextTokens }: Pick<Model, 'contextTokens'>): number {
  return Math.min(40_000, Math.floor((contextTokens * BYTES_PER_TOKEN) / 8));
}

export function defineTool<Arguments, Ending = never>(definition: {
  name: string;
  description: string;
  schema: z.ZodType<Arguments>;
  readOnly?: boolean;
  /** What a call is about, for people. */
  subject?: (args: Arguments) => string;
  run: (
    args: Arguments,
    invocation: Invocation,
  ) => ToolResult<Ending> | Promise<ToolResult<Ending>>;
}): Tool<Ending> {
  const { name, description, schema, readOnly, run } = definition;
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return {
    spec: { name, description, parameters },
    readOnly,
    async invoke(call, signal, room = Infinity) {
      let subject = '';
      try {
        const args = parseArguments(schema, call.arguments);
        subject = oneLine(mask(definition.subject?.(args) ?? ''), 300);
        return { subject, ...(await run(args, { call: call.id, signal, room })) };
      } catch (error) {
        if (isDiskFull(error) || error instanceof FatalError) throw error;
        return { subject, text: messageOf(error), failed: true };
      }
    },
  };
}

export function parseArguments<Arguments>(schema: z.ZodType<Arguments>, text: string): Arguments {
  let json: unknown;
  try {
    // Models often send null for an argument that they mean to leave out.
    json = JSON.parse(text.trim() || '{}', (_key, value: unknown) => value ?? undefined);
  } catch (error) {
    throw new UserError(
      'bad-call',
      `The arguments are not JSON (${messageOf(error)}). Call again.`,
    );
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new UserError('bad-call', `Wrong arguments. ${problems.join('; ')}. Call again.`);
}

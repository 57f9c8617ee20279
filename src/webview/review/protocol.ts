// What the review page may ask of the extension.
import * as z from 'zod';
import { COMMANDS, type PageRequest } from '../../page/model';

const id = z.string();

export const ReviewPageRequest: z.ZodType<PageRequest | { type: 'ready' }> = z.union([
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('command'), command: z.enum(COMMANDS) }),
  z.object({ type: z.literal('finding'), action: z.enum(['open', 'fix', 'waive', 'addTest']), id }),
  z.object({ type: z.literal('hunk'), action: z.enum(['open', 'keep', 'takeBack', 'revert']), id }),
  z.object({ type: z.literal('open-unrun'), id }),
]);

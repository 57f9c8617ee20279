import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool } from '../../agent/tool';
import { inStyleOf } from '../../files/text-file';
import { withoutLineNumbers } from '../../support/excerpt';
import { unmask } from '../../support/secrets';
import { changeFile, hasPastedNumbers, NUMBERS_DROPPED, Serves } from '../change-file';
import type { NewInstructions } from '../instructions';
import { requireRestSeen, requireUnchanged } from '../last-seen';

export function writeTool(ctx: TaskContext, instructions: NewInstructions): Tool {
  return defineTool({
    name: 'write',
    description: 'Create a file, or replace all of it.',
    schema: z.object({ path: z.string(), content: z.string(), for: Serves }),
    subject: ({ path }) => path,
    run: ({ content, ...target }) =>
      changeFile(ctx, instructions, target, async (file, path) => {
        const before = file?.text ?? '';
        const isPasted = hasPastedNumbers(content, before);
        const text = unmask(isPasted ? withoutLineNumbers(content) : content, before);
        const remark = isPasted ? NUMBERS_DROPPED : undefined;
        if (!file) return { text, remark };
        await requireUnchanged(ctx, path, before);
        requireRestSeen(ctx, path, before, text);
        return { text: inStyleOf(file, text), remark };
      }),
  });
}

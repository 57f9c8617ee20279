import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { CUT_TO_FIT, defineTool, type Tool } from '../../agent/tool';
import { resolveReadable } from '../../files/paths';
import { learnSecretFiles } from '../../files/secret-files';
import { readTextFile } from '../../files/text-file';
import { UserError } from '../../support/errors';
import { excerpt } from '../../support/excerpt';
import { mask } from '../../support/secrets';
import { digestOf } from '../../tab/reads';
import type { NewInstructions } from '../instructions';
import { dependenciesOf } from '../project-facts';

/** For the words around the lines, apart from the path. */
const FRAME_BYTES = 120 + CUT_TO_FIT.length;

export function readTool(ctx: TaskContext, limit: number, instructions: NewInstructions): Tool {
  return defineTool({
    name: 'read',
    description: "Read a file, or its lines `from` to `to`. Dependencies' source too.",
    schema: z.object({ path: z.string(), from: z.number().optional(), to: z.number().optional() }),
    readOnly: true,
    subject: ({ path }) => path,
    async run(args, { room }) {
      await ctx.saveFiles?.();
      const place = await resolveReadable(ctx.repository, args.path, () => dependenciesOf(ctx));
      const path = place.relative;
      const file = await readTextFile(place);
      if (!file) throw new UserError('no-file', `${args.path} does not exist. Use list or search.`);

      if (!place.isOutside) await learnSecretFiles(ctx.repository, [path]);
      const size = Math.min(limit, room - FRAME_BYTES - Buffer.byteLength(path));
      // Masked whole, since a page may begin in the middle of a key.
      const page = excerpt(path, mask(file.text), { ...args, numbered: true }, Math.max(100, size));
      const text = page.isCut && size < limit ? `${page.text}\n${CUT_TO_FIT}` : page.text;
      if (place.isOutside) return { text };
      return {
        text,
        appendix: await instructions(path),
        facts: {
          read: { path, from: page.from, to: page.to, digest: digestOf(file.text) },
          snapshot: await ctx.files.snapshot([path]),
        },
      };
    },
  });
}

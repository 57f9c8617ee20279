import { posix } from 'node:path';
import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { UserError } from '../../support/errors';
import { clipMiddle, fenced } from '../../support/text';
import { resolveInside } from '../../workspace/paths';
import { readTextFile } from '../../workspace/text-file';
import { instructionsIn } from '../instructions';
import { resultLimit, type Workbench } from '../workbench';

export function readTool(bench: Workbench): Tool {
  const visited = new Set(['.']);

  /** A folder's own instructions come with the first file that is read beneath it. */
  async function newInstructions(folder: string): Promise<string[]> {
    if (visited.has(folder)) return [];
    visited.add(folder);
    const above = await newInstructions(posix.dirname(folder));
    const found = await instructionsIn(bench.repository, folder);
    return found ? [...above, `${found.path} applies here:\n${fenced(found.text)}`] : above;
  }

  return defineTool({
    name: 'read',
    description: 'Read a file, or its lines `from` to `to`.',
    schema: z.object({ path: z.string(), from: z.number().optional(), to: z.number().optional() }),
    subject: ({ path }) => path,
    async run(args) {
      await bench.saveFiles?.();
      const path = await resolveInside(bench.repository, args.path);
      const file = await readTextFile(path);
      if (!file) throw new UserError('no-file', `${args.path} does not exist. Use list or search.`);

      const lines = file.text.replace(/\r?\n$/, '').split(/\r?\n/);
      const from = Math.max(1, Math.floor(args.from ?? 1));
      const wanted = lines.slice(from - 1, args.to);
      if (wanted.length === 0) {
        throw new UserError('bad-call', `Ask for lines from 1 to ${lines.length}.`);
      }

      const limit = resultLimit(bench);
      let size = 0;
      const shown = wanted.filter((line, index) => (size += line.length + 1) <= limit || !index);
      const to = from + shown.length - 1;
      const more = shown.length < wanted.length ? ` Read on with from: ${to + 1}.` : '';
      const header = `${path.relative}, lines ${from}-${to} of ${lines.length}.${more}`;
      const excerpt = `${header}\n${clipMiddle(shown.join('\n'), limit)}`;
      const instructions = await newInstructions(posix.dirname(path.relative));
      return {
        text: [excerpt, ...instructions].join('\n\n'),
        facts: { read: { path: path.relative, from, to } },
      };
    },
  });
}

import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool } from '../../agent/tool';
import { IGNORED, selectFiles } from '../../files/select-files';
import { clipMiddle, plural } from '../../support/text';
import { dependenciesOf } from '../project-facts';

/** Up to this many files are listed in full. Beyond it, subfolders are only counted. */
const MOST_FILES = 150;

export function listTool(ctx: TaskContext, limit: number): Tool {
  return defineTool({
    name: 'list',
    description: 'List the files under a folder, or that match a glob.',
    schema: z.object({ path: z.string().optional() }),
    readOnly: true,
    subject: ({ path }) => path || '.',
    async run({ path = '.' }) {
      const { folder, files, isProject } = await selectFiles(ctx.repository, path, () =>
        dependenciesOf(ctx),
      );

      const found: string[] = [];
      const subfolders = new Map<string, number>();
      for (const file of files) {
        const slash = file.indexOf('/', folder === '.' ? 0 : folder.length + 1);
        const subfolder = file.slice(0, slash + 1);
        if (files.length <= MOST_FILES || !subfolder) found.push(file);
        else subfolders.set(subfolder, (subfolders.get(subfolder) ?? 0) + 1);
      }
      const counts = [...subfolders].map(([name, count]) => `${name} (${plural(count, 'file')})`);
      const text = [...counts, ...found].join('\n') || `No file is in ${path}. ${IGNORED}`;
      return { text: clipMiddle(text, limit), facts: isProject ? { found } : undefined };
    },
  });
}

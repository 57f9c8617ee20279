import * as z from 'zod';
import { defineTool, resultLimit, type Tool } from '../../agent/tool';
import { listSome, oneLine, plural } from '../../support/text';
import { resolveInside } from '../../workspace/paths';
import { searchFiles } from '../../workspace/search';
import type { Workbench } from '../workbench';

const MOST_HITS = 100;
const MOST_FILES_KEPT = 1000;

export function searchTool(bench: Workbench): Tool {
  return defineTool({
    name: 'search',
    description: 'Find lines that match a regular expression, optionally under `path`.',
    schema: z.object({ pattern: z.string(), path: z.string().optional() }),
    subject: ({ pattern }) => pattern,
    async run({ pattern, path = '.' }, { signal }) {
      await bench.saveFiles?.();
      const { relative: folder } = await resolveInside(bench.repository, path);
      const hits = await searchFiles(bench.repository, pattern, folder, signal);

      let size = 0;
      const lines = hits
        .slice(0, MOST_HITS)
        .map(({ path, line, text }) => `${path}:${line}: ${oneLine(text, 200)}`)
        .filter((line) => (size += line.length) <= resultLimit(bench.model));
      const rest = hits.slice(lines.length);
      if (rest.length > 0) {
        const files = listSome([...new Set(rest.map((hit) => hit.path))], 30);
        lines.push(`At least ${plural(rest.length, 'more hit')}, in ${files}. Narrow the search.`);
      }
      const found = [...new Set(hits.map((hit) => hit.path))].slice(0, MOST_FILES_KEPT);
      return { text: lines.join('\n') || 'No line matches.', facts: { found } };
    },
  });
}

// Finds a symbol's uses: by the editor's language server where there is one, and else by syntax.
import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool, type ToolResult } from '../../agent/tool';
import { resolveInside } from '../../files/paths';
import { searchFiles, wholeWord } from '../../files/search-files';
import { selectFiles } from '../../files/select-files';
import { readTextFile } from '../../files/text-file';
import { filesOf, formatHit, type Hit } from '../../git/search';
import { UserError } from '../../support/errors';
import { groupBy } from '../../support/lists';
import { clipMiddle, listSome, plural } from '../../support/text';
import { languageOf, parseSource } from '../../syntax';
import { usesOf } from '../../syntax/uses';
import { askEditor } from './refactor';
import { formatGaps } from './search';

const MOST_FILES_PARSED = 200;

export function referencesTool(ctx: TaskContext, limit: number): Tool {
  return defineTool({
    name: 'references',
    description: 'Find the uses of the symbol `name`, as seen in `path`.',
    schema: z.object({
      name: z.string(),
      path: z.string().optional(),
      line: z.number().optional(),
    }),
    readOnly: true,
    subject: ({ name }) => name,
    async run({ name: qualified, path, line }, { signal }) {
      const name = qualified.match(/[\p{L}\d_$#]+/gu)?.at(-1);
      if (!name) throw new UserError('bad-call', '`name` is no identifier. Use search.');
      const { language } = ctx;
      const hits =
        language && path ? await askEditor(ctx, language, 'references', { name, path, line }) : [];
      const result: ToolResult =
        hits.length > 0
          ? { text: hits.map(formatHit).join('\n'), facts: { found: filesOf(hits) } }
          : await findBySyntax(ctx, name, signal);
      return { text: clipMiddle(result.text, limit), facts: result.facts };
    },
  });
}

async function findBySyntax(
  ctx: TaskContext,
  name: string,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { repository } = ctx;
  await ctx.saveFiles?.();
  const { files } = await selectFiles(repository, '.');
  const found = await searchFiles(repository.root, files, wholeWord(name), { signal });
  const inCode: string[] = [];
  const inProse: Hit[] = [];
  const unparsed: Hit[] = [];
  let parsed = 0;
  for (const [path, hits] of groupBy(found.hits, (hit) => hit.path)) {
    signal.throwIfAborted();
    const isParsed = languageOf(path) && parsed++ < MOST_FILES_PARSED;
    const file =
      isParsed &&
      (await resolveInside(repository, path)
        .then(readTextFile)
        .catch(() => {}));
    const source = file ? await parseSource(path, file.text) : undefined;
    const uses = source?.syntax && usesOf(source.syntax, name);
    for (const hit of hits) {
      const use = uses?.get(hit.line);
      if (use) inCode.push(`${formatHit(hit)}  [${use}]`);
      else (source?.kind === 'parsed' ? inProse : unparsed).push(hit);
    }
  }
  const lines = [
    inCode.length > 0
      ? `Code that has the name ${name}, whichever symbol it means there:`
      : `No code that could be parsed has the name ${name}.`,
    ...inCode,
    ...summary('In comments and strings', inProse),
    ...summary('In files that were not parsed', unparsed),
    ...formatGaps(found),
  ];
  return { text: lines.join('\n'), facts: { found: filesOf(found.hits) } };
}

function summary(heading: string, hits: readonly Hit[]): string[] {
  const places = [...groupBy(hits, ({ path }) => path)].map(
    ([path, some]) =>
      `${path}:${some.length > 5 ? ` ${plural(some.length, 'line')}` : some.map(({ line }) => line).join(',')}`,
  );
  return places.length > 0 ? [`${heading}: ${listSome(places, 30)}`] : [];
}

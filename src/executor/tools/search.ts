import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, resultLimit, type Tool } from '../../agent/tool';
import { compilePattern, searchFiles, type Found, type Match } from '../../files/search-files';
import { IGNORED, selectFiles } from '../../files/select-files';
import { filesOf, formatHit } from '../../git/search';
import type { Model } from '../../models/model';
import { withLineNumber } from '../../support/excerpt';
import { groupBy } from '../../support/lists';
import { listSome, literally, oneLine, plural } from '../../support/text';
import { searchDepth } from '../../trajectory/depth';
import { dependenciesOf } from '../project-facts';
import { triage, type Triage } from '../triage';

const MOST_FILES_KEPT = 5000;
const MOST_CONTEXT = 20;

export function searchTool(ctx: TaskContext, model: Model): Tool {
  const { ledger, repository, settings } = ctx;
  return defineTool({
    name: 'search',
    description:
      'Find lines that match a regular expression, with `context` lines around each. `path` is a file, folder or glob.',
    schema: z.object({
      pattern: z.string(),
      path: z.string().optional(),
      context: z.number().optional(),
    }),
    readOnly: true,
    subject: ({ pattern }) => pattern,
    async run({ pattern, path = '.', context: wanted = 0 }, { signal }) {
      await ctx.saveFiles?.();
      const { files, isProject } = await selectFiles(repository, path, () => dependenciesOf(ctx));
      if (files.length === 0) return { text: `No file is in ${path}. ${IGNORED}` };
      const context = Math.min(MOST_CONTEXT, Math.max(0, Math.floor(wanted)));
      const search = (expression: RegExp): Promise<Found> =>
        searchFiles(repository.root, files, expression, { signal, context });
      const expression = compilePattern(pattern);
      let found = expression && (await search(expression));
      // Models often paste a line of code, whose brackets then match nothing.
      if (!found || (found.hits.length === 0 && literally(pattern) !== pattern)) {
        const literal = await search(new RegExp(literally(pattern)));
        if (!found || literal.hits.length > 0) found = literal;
      }
      const { hits } = found;
      const byFile = groupBy(hits, (hit) => hit.path);

      // Only the tab can bring back what triage sets aside.
      const sorted =
        settings.tab && settings.triage && isProject
          ? await triage(ctx, model, { pattern, byFile, depth: searchDepth(ledger) }, signal)
          : undefined;
      const { rejected } = sorted ?? {};
      const hidden = new Set(rejected?.flatMap(({ paths }) => paths));
      const kept = hits.filter((hit) => !hidden.has(hit.path));
      const setAside = hits.filter((hit) => hidden.has(hit.path)).map(formatHit);

      const lines = [
        ...(hits.length === 0
          ? [noMatch(pattern, !expression, isProject && files.length > 1)]
          : []),
        ...formatHits(kept, resultLimit(model)),
        ...formatTriage(sorted),
        ...formatGaps(found),
      ];
      return {
        text: lines.join('\n'),
        facts: {
          found: isProject ? [...byFile.keys()].slice(0, MOST_FILES_KEPT) : undefined,
          rejected,
          setAside: hidden.size > 0 ? ledger.storeBlob(setAside.join('\n')) : undefined,
        },
      };
    },
  });
}

function noMatch(pattern: string, isInvalid: boolean, skipsIgnored: boolean): string {
  return [
    'No line matches.',
    isInvalid && 'The pattern is no JavaScript regular expression, so it was taken as plain text.',
    /\n|\\n/.test(pattern) && 'A match cannot span lines.',
    skipsIgnored && IGNORED,
  ]
    .filter(Boolean)
    .join(' ');
}

function formatHits(hits: readonly Match[], limit: number): string[] {
  const blocks: string[] = [];
  let size = 0;
  for (const [index, hit] of hits.entries()) {
    const block =
      hit.around.length > 0 ? inContext(hit, hits[index - 1], hits[index + 1]) : formatHit(hit);
    if ((size += block.length) > limit && index > 0) break;
    blocks.push(block);
  }
  const rest = hits.slice(blocks.length);
  if (rest.length === 0) return blocks;
  const files = listSome(filesOf(rest), 60);
  return [
    ...blocks,
    `At least ${plural(rest.length, 'more hit')}, in ${files}. Narrow the search.`,
  ];
}

/** The lines as `read` shows them, under the hit's place. Neighbouring hits share one block. */
function inContext(hit: Match, previous?: Match, next?: Match): string {
  const lastOf = ({ line, around }: Match): number => Math.max(line, around.at(-1)?.line ?? 0);
  const after = previous?.path === hit.path ? Math.min(lastOf(previous), hit.line - 1) : 0;
  const before = next?.path === hit.path ? next.line : Infinity;
  const rows = [hit, ...hit.around]
    .filter(({ line }) => after < line && line < before)
    .sort((a, b) => a.line - b.line);
  const continues = after > 0 && rows[0]?.line === after + 1;
  const lines = rows.map(({ line, text }) => withLineNumber(line, text));
  return [...(continues ? [] : [`${hit.path}:${hit.line}:`]), ...lines].join('\n');
}

export function formatGaps({ skipped, isPartial }: Found): string[] {
  const lines = [...groupBy(skipped, ({ why }) => why)].map(
    ([why, files]) =>
      `Skipped (${why}): ${listSome(
        files.map(({ path }) => path),
        5,
      )}`,
  );
  return isPartial ? [...lines, 'There were too many hits to search every file.'] : lines;
}

function formatTriage({ rejected, again }: Triage = { rejected: [] }): string[] {
  return [
    ...rejected.map(({ reason, paths }) => `Set aside (${reason}): ${listSome(paths, 5)}`),
    ...(rejected.length > 0 ? ['To see those hits, recall this entry from the tab.'] : []),
    ...(again ? [`A better search may be: ${oneLine(again, 200)}`] : []),
  ];
}

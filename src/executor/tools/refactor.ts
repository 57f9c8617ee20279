// The tools that only an editor has.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import * as z from 'zod';
import type { LanguageService, Refactoring, Spot } from '../../agent/language';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool, type ToolResult } from '../../agent/tool';
import { resolveInside } from '../../files/paths';
import { searchAllFiles, wholeWord } from '../../files/search-files';
import { readTextFile } from '../../files/text-file';
import { filesOf, formatHit, isIgnored, type Hit } from '../../git/search';
import { revertChanges } from '../../snapshot/undo/revert';
import { UserError } from '../../support/errors';
import { within } from '../../support/git-paths';
import { clipMiddle, listSome, oneLine, plural } from '../../support/text';
import { asksBeforeEdits, confirmEdit } from '../confirm-edit';
import { moveFile } from '../move-file';
import { trackStep } from '../track-change';

const Name = z.object({ path: z.string(), name: z.string(), line: z.number().optional() });
type Name = z.infer<typeof Name>;

const MOST_ERRORS = 10;

export function refactorTools(ctx: TaskContext, language: LanguageService, limit: number): Tool[] {
  const definition = defineTool({
    name: 'definition',
    description: 'Find where the symbol `name`, as seen in `path`, is defined.',
    schema: Name,
    readOnly: true,
    subject: (args) => args.name,
    async run(args) {
      const hits = await askEditor(ctx, language, 'definition', args);
      const text = hits.map(formatHit).join('\n') || 'The editor knows of none. Use search.';
      return { text: clipMiddle(text, limit), facts: { found: filesOf(hits) } };
    },
  });

  const rename = defineTool({
    name: 'rename',
    description: 'Rename the symbol `name`, as seen in `path`, in every file.',
    schema: Name.extend({ to: z.string() }),
    subject: ({ name, to }) => `${name} → ${to}`,
    async run(args, { signal }) {
      const refactoring = await language.rename(await spotOf(ctx, args), args.to);
      if (!refactoring)
        throw refusal(`The editor cannot rename ${args.name}. Use search and edit.`);
      const result = await applyRefactoring(ctx, refactoring);
      if (result.failed) return result;
      // A language server misses strings, docs and files outside its project.
      // The rename is done, and its result must not be lost to a search that fails or is stopped.
      const left = await searchAllFiles(ctx.repository, wholeWord(args.name), signal).catch(
        () => [],
      );
      if (left.length === 0) return result;
      const found = filesOf(left);
      const text = `${result.text}\nThe old name is still in ${listSome(found, 20)}.`;
      return { text, facts: { ...result.facts, found } };
    },
  });

  const move = defineTool({
    name: 'move',
    description: 'Move a file, and update the imports of it.',
    schema: z.object({ path: z.string(), to: z.string() }),
    subject: ({ path, to }) => `${path} → ${to}`,
    async run(args) {
      await ctx.saveFiles?.();
      const from = await resolveInside(ctx.repository, args.path);
      const to = await resolveInside(ctx.repository, args.to);
      if (!existsSync(from.absolute)) throw refusal(`${args.path} does not exist.`);
      if (existsSync(to.absolute)) throw refusal(`${args.to} exists already. Pick another path.`);
      const importers = await language.followMove(from.absolute, to.absolute);
      const result = await applyRefactoring(ctx, {
        paths: [from.absolute, to.absolute, ...(importers?.paths ?? [])],
        async apply() {
          await moveFile(from, to);
          await importers?.apply();
        },
      });
      if (result.failed || importers) return result;
      return {
        ...result,
        text: `${result.text} No other file's imports were updated. Search for them.`,
      };
    },
  });

  return [definition, rename, move];
}

/** The places in the project that the editor's language server gives for a symbol. */
export async function askEditor(
  ctx: TaskContext,
  language: LanguageService,
  what: 'references' | 'definition',
  symbol: Name,
): Promise<Hit[]> {
  return inProject(ctx, await language.find(what, await spotOf(ctx, symbol)));
}

/** Adds to an edit's result the errors that the editor now finds in that file and did not before. */
export function withNewErrors<Ending>(
  ctx: TaskContext,
  language: LanguageService,
  tool: Tool<Ending>,
): Tool<Ending> {
  const errorsIn = async (json: string): Promise<Hit[]> => {
    const { path } = z.object({ path: z.string() }).parse(JSON.parse(json));
    return inProject(
      ctx,
      await language.errors((await resolveInside(ctx.repository, path)).absolute),
    );
  };
  return {
    ...tool,
    async invoke(call, signal, room) {
      // Errors are a help. Whatever keeps them from us must not keep the edit from being made.
      const before = (await errorsIn(call.arguments).catch(() => [])).map(({ text }) => text);
      const result = await tool.invoke(call, signal, room);
      if (!result.facts?.changed) return result;
      const fresh = (await errorsIn(call.arguments).catch(() => [])).filter(({ text }) => {
        const known = before.indexOf(text);
        // Each earlier error accounts for one, so a second with the same text is new.
        if (known !== -1) before.splice(known, 1);
        return known === -1;
      });
      if (fresh.length === 0) return result;
      const lines = fresh.slice(0, MOST_ERRORS).map(formatHit);
      return {
        ...result,
        text: [result.text, `${plural(fresh.length, 'new error')}:`, ...lines].join('\n'),
      };
    },
  };
}

async function spotOf(ctx: TaskContext, { path, name, line }: Name): Promise<Spot> {
  await ctx.saveFiles?.();
  const place = await resolveInside(ctx.repository, path);
  const lines = (await readTextFile(place))?.text.replace(/^\ufeff/, '').split(/\r?\n/) ?? [];
  const word = wholeWord(name);
  const isComment = (text: string): boolean => /^\s*(\/\/|\/?\*|# )/.test(text);
  const index = lines.findIndex(
    (text, at) => (line ? at === line - 1 : !isComment(text)) && word.test(text),
  );
  if (index === -1) throw refusal(`${oneLine(name)} is not in ${path}${line ? `:${line}` : ''}.`);
  return { path: place.absolute, line: index, column: lines[index]?.search(word) ?? 0 };
}

/** Every file passes the guards of an ordinary edit before any is touched. */
async function applyRefactoring(
  ctx: TaskContext,
  { paths, apply }: Refactoring,
): Promise<ToolResult> {
  const places = await Promise.all(paths.map((path) => resolveInside(ctx.repository, path)));
  for (const { relative: path } of places) {
    if (!ctx.files.has(path) && (await isIgnored(ctx.repository, path)))
      throw refusal(`That would change ${path}, which git ignores. Use search and edit.`);
  }
  if (asksBeforeEdits(ctx)) {
    const names = places.map((place) => place.relative);
    await confirmEdit(ctx, `The editor's refactoring of ${listSome(names, 20)}`);
  }
  return trackStep(ctx, {
    usesEditor: true,
    async work(before) {
      try {
        await apply();
        await ctx.saveFiles?.();
      } catch (error) {
        // Half a refactoring leaves the project broken, so what was done is taken back.
        const covers = within(places.map((place) => place.relative));
        await revertChanges(ctx.repository, [
          { before, after: await ctx.files.snapshot(), covers },
        ]);
        throw error;
      }
    },
    report(_, { changed }) {
      const names = changed?.files.map(({ path }) => path) ?? [];
      const text = `Changed ${plural(names.length, 'file')}: ${listSome(names, 20)}.`;
      return { text: changed ? text : 'Nothing changed.' };
    },
  });
}

function inProject({ repository }: TaskContext, hits: readonly Hit[]): Hit[] {
  return hits
    .map((hit) => ({ ...hit, path: relative(repository.root, hit.path).replaceAll('\\', '/') }))
    .filter(({ path }) => !/^(\.\.\/|\w:)/.test(path));
}

function refusal(message: string): UserError {
  return new UserError('bad-call', message);
}

import { UserError } from '../support/errors';
import { git, GitError } from './git';
import { type Entry, makeTrees, MODE } from './objects';
import { recallOrAsk } from './recent-answers';
import type { Repository } from './repository';

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** The whole `@@` line. */
  header: string;
  /** Each starts with `+`, `-` or a space. */
  lines: string[];
  /** The indexes of lines that end their file without a newline. */
  unterminated?: number[];
}

/** The two sides of a changed file. */
export interface Pair {
  old?: Entry;
  next?: Entry;
}

const MAX_PATCH_MEGABYTES = 256;

/**
 * Diffs all pairs as text in one run. They are compared under numbers instead of their names,
 * so git need not find the renames again and no file name has to be parsed out of the patch.
 */
export async function hunksOf(
  repository: Repository,
  pairs: readonly Pair[],
): Promise<Map<Pair, Hunk[]>> {
  if (pairs.length === 0) return new Map();
  const numbered = (side: keyof Pair): [string, Entry][] =>
    pairs.flatMap(({ [side]: entry }, index): [string, Entry][] => {
      const mode = entry?.mode === MODE.submodule ? MODE.submodule : MODE.file;
      return entry ? [[String(index), { mode, id: entry.id }]] : [];
    });
  const flags = [
    '-U3',
    '--text',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--indent-heuristic',
    '--ignore-submodules=none',
  ];
  const maxBytes = MAX_PATCH_MEGABYTES * 1024 * 1024;
  const diff = async (): Promise<Buffer> => {
    const trees = await makeTrees(repository, [numbered('old'), numbered('next')]);
    return git(repository, ['diff-tree', ...flags, ...trees, '--'], { maxBytes });
  };
  const question = [
    repository.root,
    'hunks',
    JSON.stringify(pairs.map(({ old, next }) => [old, next])),
  ];
  // Nothing holds the two trees, so `git gc` can delete them before they are compared.
  const patch = await recallOrAsk(question, diff).catch((error: unknown) => {
    if (error instanceof GitError) return diff();
    throw error;
  });
  if (patch.length > maxBytes) {
    throw new UserError(
      'diff-too-large',
      `The diff is over the limit of ${MAX_PATCH_MEGABYTES} MB. Ignore generated files, or split the change.`,
    );
  }
  const hunks = parsePatch(patch.toString());
  return new Map(pairs.map((pair, index) => [pair, hunks[index] ?? []]));
}

function parsePatch(patch: string): Hunk[][] {
  const files: Hunk[][] = [];
  let hunks: Hunk[] = [];
  let hunk: Hunk | undefined;
  for (const line of patch.split('\n')) {
    if (line.startsWith('diff --git a/')) {
      hunks = files[Number.parseInt(line.slice('diff --git a/'.length))] ??= [];
      hunk = undefined;
    } else if (line.startsWith('@@')) {
      const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      hunk = { oldStart: Number(oldStart), newStart: Number(newStart), header: line, lines: [] };
      hunks.push(hunk);
    } else if (hunk && line.startsWith('\\'))
      (hunk.unterminated ??= []).push(hunk.lines.length - 1);
    else if (line) hunk?.lines.push(line);
  }
  return files;
}

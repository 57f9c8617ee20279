// The lines of a reviewed change that only move, rename or reformat a function, so that a view
// can leave them out.
import { diffFiles, type FileDiff, type Hunk } from '../../git/diff';
import { readFilesAt } from '../../git/trees';
import { isSameCode, type FunctionChange, type FunctionPlace } from '../../ledger/functions';
import { decodeProse } from '../../support/encoding';
import { hasLine } from '../../support/lines';
import { oldLength, textOfLine } from './hunk-lines';
import type { TaskReader } from './reader';

interface FileMoves {
  file: FileDiff;
  /** The hunks that hold nothing else. */
  hunks: Hunk[];
  /** For each of the file's hunks, which of its lines belong to a move. */
  marks: boolean[][];
}

/** A file's lines, by its path. */
type Texts = (path: string) => string[];

const COMMENT = /^\s*(\/\/|\/?\*|#)/;

/** The files of the latest verdict's change that hold a move, or those of them in `paths`. */
export async function movesIn(task: TaskReader, paths?: string[]): Promise<FileMoves[]> {
  const { repository, base } = task;
  const { snapshot, evidence } = task.state().verdict ?? {};
  const functions = evidence?.functions ?? [];
  const isWanted = ({ before, after }: FunctionChange): boolean =>
    paths?.some((path) => path === before?.path || path === after?.path) ?? true;
  const moves = functions.filter(isSameCode).filter(isWanted);
  if (!snapshot || moves.length === 0) return [];

  const textsOf = async (at: string, side: 'before' | 'after'): Promise<Texts> => {
    const named = new Set(moves.flatMap((each) => each[side]?.path ?? []));
    const files = [...(await readFilesAt(repository, at, [...named]))];
    const lines = new Map(files.map(([path, bytes]) => [path, decodeProse(bytes)?.split('\n')]));
    return (path) => lines.get(path) ?? [];
  };
  const [files, old, next] = await Promise.all([
    diffFiles(repository, base, snapshot, { paths }),
    textsOf(base, 'before'),
    textsOf(snapshot, 'after'),
  ]);
  const pairs = moves.flatMap(({ before, after }) =>
    before && after ? [withComments(before, after, old, next)] : [],
  );
  const others = functions.filter((each) => !isSameCode(each));

  return files.flatMap((file) => {
    const { path, from = path } = file;
    // A function that changed can share a line with one that moved, or lie inside it.
    const covers = (side: 'before' | 'after', name: string): ((line: number) => boolean) => {
      const [moved, changed] = [pairs, others].map((list) =>
        list.flatMap((each) => (each[side]?.path === name ? each[side] : [])),
      );
      return (line) => isInAny(moved, line) && !isInAny(changed, line);
    };
    if (!pairs.some(({ before, after }) => before.path === from || after.path === path)) return [];
    // A renamed file has no hunks, though its relative imports may now lead elsewhere.
    const isAltered = others.some((each) => each.path === path) || file.modeChange !== undefined;
    if (file.hunks.length === 0 && isAltered) return [];

    const sides = { '-': covers('before', from), '+': covers('after', path) };
    const marks = file.hunks.map((hunk) => markMoves(hunk, sides));
    const hunks = file.hunks.filter(({ lines }, index) =>
      lines.every((line, at) => line[0] === ' ' || marks[index]?.[at]),
    );
    return { file, hunks, marks };
  });
}

function isInAny(places: readonly FunctionPlace[] = [], line: number): boolean {
  return places.some((place) => hasLine(place, line));
}

/** Widens both places by the comment above the function, as far as it reads the same in both. */
function withComments(
  before: FunctionPlace,
  after: FunctionPlace,
  old: Texts,
  next: Texts,
): Record<'before' | 'after', FunctionPlace> {
  const above = (texts: Texts, { path, line }: FunctionPlace, up: number): string =>
    texts(path)[line - 2 - up]?.trim() ?? '';
  let up = 0;
  while (COMMENT.test(above(old, before, up)) && above(old, before, up) === above(next, after, up))
    up++;
  return {
    before: { ...before, line: before.line - up },
    after: { ...after, line: after.line - up },
  };
}

function markMoves(
  { lines, oldStart, newStart }: Hunk,
  covers: Record<'-' | '+', (line: number) => boolean>,
): boolean[] {
  let [old, next] = [oldStart - 1, newStart - 1];
  const marks = lines.map(([sign]) => {
    if (sign !== '+') old++;
    if (sign !== '-') next++;
    return sign === '-' ? covers['-'](old) : sign === '+' && covers['+'](next);
  });
  // The blank lines that set a function apart go with it, both below it and above it.
  const isBlank = (at: number): boolean => /^[-+]\s*$/.test(lines[at] ?? '');
  for (let at = 0; at < lines.length; at++) if (isBlank(at) && marks[at - 1]) marks[at] = true;
  for (let at = lines.length; at >= 0; at--) if (isBlank(at) && marks[at + 1]) marks[at] = true;
  return marks;
}

/**
 * The base's version of a changed file, with only the moves made. A diff against it shows all the
 * rest, edits since the review included. It is `undefined` for a file that holds no move.
 */
export async function baseWithMoves(task: TaskReader, path: string): Promise<string | undefined> {
  const moves = (await movesIn(task, [path])).find(({ file }) => file.path === path);
  if (!moves) return undefined;
  const { file, marks } = moves;
  const bytes = await task.fileAt(task.base, file.from ?? file.path);
  const lines = ((bytes && decodeProse(bytes)) ?? '').split('\n');
  for (const [index, hunk] of [...file.hunks.entries()].toReversed()) {
    const kept = hunk.lines.filter(([sign], at) =>
      marks[index]?.[at] ? sign === '+' : sign !== '+',
    );
    lines.splice(Math.max(0, hunk.oldStart - 1), oldLength(hunk), ...kept.map(textOfLine));
  }
  return lines.join('\n');
}

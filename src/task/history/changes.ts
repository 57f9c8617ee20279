// Going through a task's change: keeping or reverting its parts.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { diffFiles, type FileDiff, type Hunk } from '../../git/diff';
import type { Change } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { align } from '../../provenance/why/align';
import { UserError } from '../../support/errors';
import { groupBy } from '../../support/lists';
import { readIfThere, writeAtomically } from '../shared-files';
import { newLength, textOfLine } from './hunk-lines';
import { movesIn } from './moves';
import type { TaskReader } from './reader';

/** A changed file with some or all of its hunks, which the user can keep or revert. */
export interface ChangePart {
  file: FileDiff;
  hunks: Hunk[];
  isHunk: boolean;
  /** The file holds moves that the user has hidden, so its diff is against `baseWithMoves`. */
  hidesMoves?: boolean;
}

/** The smallest part of a change: a hunk, or a file that has none. */
export interface Piece {
  key: string;
  file: FileDiff;
  hunk?: Hunk;
}

/** `total` counts all changed files, and `hidden` those that `hideMoves` leaves out. */
export async function changedParts(
  task: TaskReader,
  { hideMoves = false } = {},
): Promise<{ parts: ChangePart[]; total: number; hidden: number }> {
  // A review of the index or of a commit has no working files to revert.
  if (task.state().fixed) return { parts: [], total: 0, hidden: 0 };
  const { before, after } = await task.change();
  const files = await diffFiles(task.repository, before, after);
  const parts = hideMoves ? await withoutMoves(task, files) : partsWithout(files, new Set());
  return { parts, total: files.length, hidden: files.length - parts.length };
}

/** A changed file, or those of its hunks that have these {@link partKey}s. */
export interface PartRef {
  path: string;
  keys?: readonly string[];
}

/** The part as the working files have it now. */
export async function findPart(task: TaskReader, { path, keys }: PartRef): Promise<ChangePart> {
  if (task.state().fixed)
    throw new UserError('fixed-target', 'This task does not review the working files. Use git.');
  const { before, after } = await task.change();
  const files = await diffFiles(task.repository, before, after, { paths: [path] });
  const file = files.find((each) => each.path === path);
  const known = file ? keysOfPart({ file }) : [];
  if (!file || keys?.some((key) => !known.includes(key)))
    throw new UserError('no-part', `That part of ${path} has changed since. Look at it again.`);
  const hunks = file.hunks.filter((hunk) => keys?.includes(partKey(file, hunk)) ?? true);
  return { file, hunks, isHunk: hunks.length < file.hunks.length };
}

/** The marks are no part of the ledger, so that they can be set while another process writes it. */
function keptFile({ folder }: Ledger): string {
  return join(folder, 'kept');
}

export function readKept(ledger: Ledger): Set<string> {
  return new Set(readIfThere(keptFile(ledger))?.match(/\w+/g));
}

export function markKept(ledger: Ledger, keys: readonly string[], isKept: boolean): void {
  const kept = readKept(ledger);
  for (const key of keys) kept[isKept ? 'add' : 'delete'](key);
  writeAtomically(keptFile(ledger), [...kept].join('\n'));
}

/** All of a change but the hunks that only move code. */
export async function partsBeyondMoves(
  task: TaskReader,
  { before, after }: Change,
): Promise<ChangePart[]> {
  return withoutMoves(task, await diffFiles(task.repository, before, after));
}

export function partsWithout(files: readonly FileDiff[], keys: ReadonlySet<string>): ChangePart[] {
  return files.flatMap((file) => {
    const hunks = file.hunks.filter((hunk) => !keys.has(partKey(file, hunk)));
    const isLeftOut = file.hunks.length > 0 ? hunks.length === 0 : keys.has(partKey(file));
    return isLeftOut ? [] : { file, hunks, isHunk: false };
  });
}

/** A key goes by a hunk's text, so a hunk that was edited after the review is shown again. */
async function withoutMoves(task: TaskReader, files: readonly FileDiff[]): Promise<ChangePart[]> {
  const moves = await movesIn(task);
  return partsWithout(files, new Set(moves.flatMap(keysOfPart))).map((part) => ({
    ...part,
    hidesMoves: moves.some(({ file }) => file.path === part.file.path),
  }));
}

/** By default of all the file's hunks. */
export function piecesOf(file: FileDiff, hunks = file.hunks): Piece[] {
  if (file.hunks.length === 0) return [{ key: partKey(file), file }];
  return hunks.map((hunk) => ({ key: partKey(file, hunk), file, hunk }));
}

export function keysOfPart({ file, hunks }: { file: FileDiff; hunks?: Hunk[] }): string[] {
  return piecesOf(file, hunks).map(({ key }) => key);
}

/** Line numbers are left out, so that a kept hunk stays kept when lines above it move. */
export function partKey({ path, status, hunks }: FileDiff, hunk?: Hunk): string {
  const text = [path, status, hunk && repeatsBefore(hunks, hunk), hunk && changeIn(hunk)].join(
    '\n',
  );
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** Counted once for each file, since callers ask for the key of every hunk in turn. */
const repeatsByFile = new WeakMap<readonly Hunk[], Map<Hunk, number>>();

/** How many of the file's earlier hunks make the same change. */
function repeatsBefore(hunks: readonly Hunk[], hunk: Hunk): number | undefined {
  if (!repeatsByFile.has(hunks)) {
    const alike = [...groupBy(hunks, changeIn).values()];
    repeatsByFile.set(
      hunks,
      new Map(alike.flatMap((group) => group.map((each, at) => [each, at]))),
    );
  }
  return repeatsByFile.get(hunks)?.get(hunk);
}

function changeIn({ lines }: Hunk): string {
  return lines.filter(([mark]) => mark !== ' ').join('\n');
}

/** Lines count from 0, and `end` is not included. Both texts have `\n` line endings. */
interface LineEdit {
  start: number;
  end: number;
  /** The edit is safe only while the lines still read like this. */
  expected: string;
  replacement: string;
}

/** Edits to the file's text where those are exact, or else the paths to pass to `Task.restore`. */
export function planRevert({
  file,
  hunks,
  isHunk,
}: ChangePart): { edits: LineEdit[] } | { paths: string[] } {
  const { path, from = path, status } = file;
  // A diff replaces bytes that are not UTF-8, so editing from it would corrupt them.
  const isExact = hunks.length > 0 && !hunks.some(({ lines }) => lines.join('').includes('\ufffd'));
  const isEdit = status === 'modified' || (status === 'renamed' && isHunk);
  return isEdit && isExact ? { edits: hunks.map(reverse) } : { paths: [...new Set([path, from])] };
}

function reverse(hunk: Hunk): LineEdit {
  const { lines, newStart, unterminated } = hunk;
  const textWithout = (mark: string): string =>
    lines
      .map((line, index) => {
        const ending = unterminated?.includes(index) ? '' : '\n';
        return line[0] === mark ? '' : textOfLine(line) + ending;
      })
      .join('');
  const start = Math.max(0, newStart - 1);
  const end = start + newLength(hunk);
  return { start, end, expected: textWithout('-'), replacement: textWithout('+') };
}

/** Where a line that was reviewed is now, after later edits. Lines count from 0. */
export function followLine(
  reviewed: string[],
  current: string[],
  line: number,
): { line: number; isIntact: boolean } {
  const wanted = Math.min(line, reviewed.length - 1);
  const origins = align(reviewed, current);
  const above = origins.findLastIndex((origin) => origin >= 0 && origin <= wanted);
  const isIntact = origins[above] === wanted;
  // A rewritten line is taken to follow the nearest unchanged line above it.
  return { line: Math.min(isIntact ? above : above + 1, current.length - 1), isIntact };
}

/** Where those of the reviewed `lines` are now that no later edit has touched. Lines count from 0. */
export function followLines(reviewed: string[], current: string[], lines: number[]): number[] {
  const wanted = new Set(lines);
  return [...align(reviewed, current)].flatMap((origin, line) => (wanted.has(origin) ? line : []));
}

// Divides a diff that is too large for one reviewer.
import { createHash } from 'node:crypto';
import { formatDiff, type FileDiff, type Hunk } from '../../git/diff';
import { labelOfHunk, rowsOf, toHunks } from './hunks';
import { relatedOrder } from './related';

/** Where one packet stands in the whole change. */
export interface Part {
  /** The files that it holds. */
  paths: ReadonlySet<string>;
  /** The files of all the parts. */
  changed: ReadonlySet<string>;
  isFirst: boolean;
}

/** What concerns a changed file goes to the part with that file, and all else to the first. */
export function belongsTo({ paths, changed, isFirst }: Part, path = ''): boolean {
  return paths.has(path) || (isFirst && !changed.has(path));
}

/** Bytes set aside for a hunk's header, without its label. */
const HUNK_HEADER = 160;
/** A part may end once it is this full. */
const LEAST_FULL = 0.75;

/**
 * Parts of at most `room` bytes: whole files where they fit, else whole hunks, else whole lines.
 * A file that stays whole is returned as the same object.
 */
export function splitDiff(files: readonly FileDiff[], room: number): FileDiff[][] {
  const pieces = relatedOrder(files).flatMap((file) => splitFile(file, room));
  // Filling each part to the brim would move every later boundary when one file grows. Choosing
  // among the possible ends by a hash of the path leaves the other parts as they were last round.
  const rankOf = ({ path }: FileDiff): string => createHash('sha1').update(path).digest('hex');
  const parts: FileDiff[][] = [];
  const sizes = pieces.map((piece) => Buffer.byteLength(formatDiff([piece])));
  for (let start = 0; start < pieces.length;) {
    let best: { end: number; rank: string } | undefined;
    let [end, size] = [start + 1, sizes[start] ?? 0];
    for (let next; (next = pieces[end]); end++) {
      const rank = rankOf(next);
      if (size >= room * LEAST_FULL && (!best || rank < best.rank)) best = { end, rank };
      if ((size += sizes[end] ?? 0) > room) break;
    }
    if (best && end < pieces.length) end = best.end;
    parts.push(pieces.slice(start, (start = end)));
  }
  return parts;
}

function splitFile(file: FileDiff, room: number): FileDiff[] {
  if (file.hunks.length === 0 || Buffer.byteLength(formatDiff([file])) <= room) return [file];
  const header = 4 * Buffer.byteLength(file.path + (file.from ?? '')) + HUNK_HEADER;
  const hunks = file.hunks.flatMap((hunk) =>
    splitHunk(hunk, room - header - HUNK_HEADER - bytesOf(labelOfHunk(hunk))),
  );
  const sizeOf = ({ header, lines }: Hunk): number => bytesOf(header) + bytesOf(lines.join('\n'));
  return pack(hunks, room - header, sizeOf).map((some) => ({ ...file, hunks: some }));
}

function splitHunk(hunk: Hunk, room: number): Hunk[] {
  const lines = hunk.lines.flatMap((line) => wrap(line, room));
  const rows = rowsOf({ ...hunk, lines, unterminated: undefined });
  const bins = pack(rows, room, ({ text }) => bytesOf(text));
  if (bins.length === 1 && lines.length === hunk.lines.length) return [hunk];
  return bins.flatMap((bin) => toHunks(bin, () => labelOfHunk(hunk)));
}

/** A line longer than a whole part goes on in lines that start with a backslash. */
function wrap(line: string, room: number): string[] {
  if (bytesOf(line) <= room) return [line];
  const chunks =
    line.match(new RegExp(`.{1,${Math.max(1, Math.floor(room / 4) - 1)}}`, 'gsu')) ?? [];
  return chunks.map((chunk, index) => (index === 0 ? chunk : `\\${chunk}`));
}

function pack<Item>(
  items: readonly Item[],
  room: number,
  sizeOf: (item: Item) => number,
): Item[][] {
  const bins: Item[][] = [];
  let free = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > free || bins.length === 0) {
      bins.push([]);
      free = room;
    }
    bins.at(-1)?.push(item);
    free -= size;
  }
  return bins;
}

function bytesOf(line: string): number {
  return Buffer.byteLength(line) + 1;
}

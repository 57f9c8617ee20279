// What the user did to the decision log, and what of a log is handed on.
import type { Ledger } from '../ledger/ledger';
import { withoutMarker } from '../tab/requirements';

export const UNVERIFIED = 'Unverified (the citation does not hold, so these are not handed on)';

export interface Edits {
  /** Lines as the user wrote them, and whole code blocks and tables. */
  added: string[];
  isStruck: (line: string) => boolean;
}

/** A fenced block, a table or a line. */
const PIECE = /^[ \t]*(`{3,}|~{3,})[^]*?\n[ \t]*\1[ \t]*$|^[ \t]*\|.*(?:\n[ \t]*\|.*)*|[^\n]+/gm;

/** What the user added and struck out, which every later log respects. */
export function userEdits(ledger: Pick<Ledger, 'events'>): Edits {
  const added = new Map<string, string>();
  const struck = new Set<string>();
  let written = '';
  let previous = new Map<string, string>();
  for (const event of ledger.events) {
    if (event.type !== 'flushed' && event.type !== 'log-edited') continue;
    if (event.type === 'flushed') written = event.log;
    const pieces = piecesOf(handedOn(event.log, written));
    if (event.type === 'log-edited') {
      for (const [key, piece] of pieces)
        if (!previous.has(key) && !struck.delete(key)) added.set(key, piece);
      for (const key of previous.keys())
        if (!pieces.has(key) && !added.delete(key)) struck.add(key);
    }
    previous = pieces;
  }
  return { added: [...added.values()], isStruck: (line) => struck.has(keyOf(line)) };
}

/**
 * The log without the unverified entries that the flush wrote. A line that the user added below
 * them, or moved out from among them, is the user's and stays.
 */
export function handedOn(log: string, written: string): string {
  // The section is the last. Such a heading further up is the user's, who has pasted another log.
  const section = written.slice(written.lastIndexOf('\n## ') + 1).split('\n');
  const lines = log.split('\n');
  const from = lines.findLastIndex((line) => keyOf(line) === keyOf(UNVERIFIED));
  if (from === -1 || section[0] !== `## ${UNVERIFIED}`) return log;
  const withheld = new Set(section.map(keyOf));
  const below = [...piecesOf(lines.slice(from).join('\n'))];
  const kept = below.flatMap(([key, piece]) => (withheld.has(key) ? [] : `${piece}\n`));
  return [...lines.slice(0, from), ...kept].join('\n');
}

function piecesOf(log: string): Map<string, string> {
  const pieces = [...log.matchAll(PIECE)].map(
    ([piece]) => [keyOf(piece), piece.trimEnd()] as const,
  );
  return new Map(pieces.filter(([key]) => key));
}

/** Editors restyle bullets, spaces and escapes as they save, and none of that is an edit. */
function keyOf(piece: string): string {
  return withoutMarker(piece.trim().replace(/^#+\s|^[-=]{3,}$/, ''))
    .replace(/\\(?=[^\w\s]|_)/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .normalize();
}

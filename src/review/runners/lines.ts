import { stripVTControlCharacters } from 'node:util';

const LINE_LIMIT = 16 * 1024;

/** Turns chunks into lines without colours. An endless line is cut, so memory stays bounded. */
export function lineSplitter(onLine: (line: string) => void): (chunk: string) => void {
  let pending = '';
  return (chunk) => {
    const pieces = chunk.split('\n');
    for (const [index, piece] of pieces.entries()) {
      if (pending.length < LINE_LIMIT) pending += piece.slice(0, LINE_LIMIT);
      if (index === pieces.length - 1) return;
      const line = pending.includes('\x1b') ? stripVTControlCharacters(pending) : pending;
      pending = '';
      onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    }
  };
}

// What the user did to the decision log, and what of a log is handed on.
import type { Ledger } from '../ledger/ledger';

export const UNVERIFIED = 'Unverified (the citation does not hold, so these are not handed on)';

export interface Edits {
  added: string[];
  struck: Set<string>;
}

/** The lines that the user added and struck out, which every later log respects. */
export function userEdits(ledger: Ledger): Edits {
  const added = new Set<string>();
  const struck = new Set<string>();
  let written = '';
  let previous = new Set<string>();
  for (const event of ledger.events) {
    if (event.type !== 'flushed' && event.type !== 'log-edited') continue;
    if (event.type === 'flushed') written = event.log;
    const lines = new Set(
      handedOn(event.log, written)
        .split('\n')
        .filter((line) => line.trim()),
    );
    if (event.type === 'log-edited') {
      for (const line of lines) if (!previous.has(line) && !struck.delete(line)) added.add(line);
      for (const line of previous) if (!lines.has(line) && !added.delete(line)) struck.add(line);
    }
    previous = lines;
  }
  return { added: [...added], struck };
}

/**
 * The log without the unverified entries that the flush wrote. A line that the user added below
 * them, or moved out from among them, is the user's and stays.
 */
export function handedOn(log: string, written: string): string {
  const heading = `\n## ${UNVERIFIED}`;
  const [from, writtenFrom] = [log.lastIndexOf(heading), written.lastIndexOf(heading)];
  // The section is the last. Such a heading further up is the user's, who has pasted another log.
  if (from === -1 || writtenFrom !== written.lastIndexOf('\n## ')) return log;
  const withheld = new Set(written.slice(writtenFrom).split('\n'));
  const kept = log
    .slice(from)
    .split('\n')
    .filter((line) => !withheld.has(line));
  return [log.slice(0, from), ...kept].join('\n');
}

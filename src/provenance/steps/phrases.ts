// How a step names requirements and files.
import type { ChangedFile, LedgerEvent } from '../../ledger/events';
import { listSome, oneLine, plural } from '../../support/text';

export function quoted(text: string): string {
  return `“${oneLine(text, 80)}”`;
}

export function nameRequirement(id: string, events: readonly LedgerEvent[]): string {
  const said = events.flatMap((event) => (event.type === 'user-said' ? event.requirements : []));
  const text = said.find((each) => each.id === id)?.text;
  return text ? quoted(text) : 'a requirement';
}

export function describeFiles(files: readonly ChangedFile[]): string {
  const paths = files.map(({ path }) => path);
  const names = paths.length > 2 ? plural(paths.length, 'file') : oneLine(listSome(paths, 2));
  return files.length === 0 ? 'no files' : `${names} ${lineCounts(files)}`;
}

export function lineCounts(files: readonly ChangedFile[]): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((n, file) => n + file[side], 0);
  return `+${sum('added')} −${sum('removed')}`;
}

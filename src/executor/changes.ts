// What a task has done to the working files, as its ledger tells it.
import type { Aside, IgnoredChange } from '../ledger/aside';
import type { Change, LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { sameContent } from '../snapshot/undo/disk';
import { Copies } from './ignored-files';

/** What one event did to the files. Taking changes back is a move as well. */
export interface Move extends Aside {
  seq: number;
  change?: Change;
}

export function moveOf(event: LedgerEvent): Move | undefined {
  const { seq } = event;
  switch (event.type) {
    case 'tool-returned': {
      const { changed, aside } = event.facts ?? {};
      return (changed ?? aside) && { seq, change: changed, ...aside };
    }
    case 'adopted':
    case 'rolled-back':
    case 'undone':
    case 'redone':
      return { seq, change: event.change, ...event.aside };
    default:
      return undefined;
  }
}

/** In order, from after the event numbered `seq`. A branch's steps count through its adoption. */
export function movesSince(ledger: Ledger, seq: number): Move[] {
  return ledger.events
    .slice(seq)
    .filter((event) => event.type !== 'tool-returned' || !event.branch)
    .flatMap((event) => moveOf(event) ?? []);
}

export function pathsOf({ change, ignored = [], permissions = [] }: Move): string[] {
  const others = [...ignored, ...permissions].map(({ path }) => path);
  return [...new Set([...namesIn(change?.files ?? []), ...others])];
}

/** The files' paths. A renamed file has two. The old ones come last, as messages list the first few. */
export function namesIn(files: Change['files']): string[] {
  return [...files.map(({ path }) => path), ...files.flatMap(({ from }) => from ?? [])];
}

/** The ignored files that the executor's tools have changed, and that have not been put back. */
export async function changedIgnoredFiles(ledger: Ledger): Promise<string[]> {
  const net = new Map<string, IgnoredChange>();
  for (const change of movesSince(ledger, 0).flatMap(({ ignored = [] }) => ignored))
    net.set(change.path, { ...(net.get(change.path) ?? change), next: change.next });
  const { changes, lost } = await Copies.ofIgnoredFiles(ledger).readAll([...net.values()]);
  const differing = changes.filter(({ old, next }) => !sameContent(old, next));
  return [...differing.map(({ path }) => path), ...lost];
}

// What the executor has done to the working files, and the one way of taking it back.
import type { Change } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { changedFiles } from '../workspace/diff';
import { revertChanges } from '../workspace/revert';
import { holdSnapshots } from '../workspace/snapshots';
import type { Workbench } from './workbench';

export type Site = Pick<Workbench, 'task' | 'repository' | 'ledger' | 'files' | 'saveFiles'>;

/** In order, from after the event numbered `seq`. Taking changes back is a change as well. */
export function changesSince(ledger: Ledger, seq: number): Change[] {
  return ledger.events.slice(seq).flatMap((event) => {
    if (event.type === 'tool-returned') return (!event.branch && event.facts?.changed) || [];
    const movesFiles =
      event.type === 'adopted' || event.type === 'rolled-back' || event.type === 'undone';
    return movesFiles ? event.change : [];
  });
}

/** Takes a snapshot first, and keeps the user's edits. Files where they collide stay as they are. */
export async function reverseChanges(
  { task, repository, files, saveFiles }: Site,
  changes: readonly Pick<Change, 'before' | 'after'>[],
): Promise<{ change: Change; restored: string[]; conflicts: string[] }> {
  await saveFiles?.();
  const before = await files.snapshot();
  await holdSnapshots(repository, task, [before]);
  const { restored, conflicts } = await revertChanges(repository, changes);
  const after = await files.snapshot();
  await holdSnapshots(repository, task, [after]);
  return {
    change: { before, after, files: await changedFiles(repository, before, after) },
    restored,
    conflicts,
  };
}

import type { Ledger } from '../ledger/ledger';
import { changedFiles } from '../workspace/diff';
import type { Repository } from '../workspace/repository';
import { revertChanges } from '../workspace/revert';
import { holdSnapshots } from '../workspace/snapshots';
import { withWorkingFiles } from '../workspace/with-working-files';

export interface Undone {
  restored: string[];
  /** Files where the user's edits collide with the executor's. They are left as they are. */
  conflicts: string[];
}

export function undo(repository: Repository, task: string, ledger: Ledger): Promise<Undone> {
  // What a complete undo took back is no longer the executor's, should it reappear.
  const since = ledger.all('undone').findLast(({ conflicts }) => conflicts.length === 0)?.seq ?? 0;
  const steps = ledger.all('tool-returned').filter(({ seq }) => seq > since);
  const changes = steps.flatMap(({ facts }) => facts?.changed ?? []);

  return withWorkingFiles(repository, async (working) => {
    if (changes.length === 0) return { restored: [], conflicts: [] };
    const before = await working.snapshot();
    await holdSnapshots(repository, task, [before]);
    const { restored, conflicts } = await revertChanges(repository, changes);
    const after = await working.snapshot();
    await holdSnapshots(repository, task, [after]);
    const files = await changedFiles(repository, before, after);
    ledger.append({ type: 'undone', change: { before, after, files }, conflicts });
    return { restored, conflicts };
  });
}

import type { Stage } from '../agent/loop';
import type { Approve } from '../agent/tool';
import type { Change } from '../ledger/events';
import type { Model } from '../models/model';
import { changedFiles } from '../workspace/diff';
import type { Repository } from '../workspace/repository';
import { holdSnapshots, type Snapshot, type WorkingFiles } from '../workspace/snapshots';

/** Everything that the executor and its tools work with. */
export interface Workbench extends Stage {
  task: string;
  repository: Repository;
  base: Snapshot;
  files: WorkingFiles;
  model: Model;
  approve: Approve;
  saveFiles?: () => Promise<void>;
  /** Asked before each step: whether a schedule or a horizon ends the executor's stint. */
  isDue?: () => boolean;
  /** Added to the environment of its commands. */
  env?: NodeJS.ProcessEnv;
  /** Lets a command wait for its turn. */
  aroundCommand?: <Result>(command: string, run: () => Promise<Result>) => Promise<Result>;
}

/**
 * Does some work between two snapshots. What differs between them is the executor's; what the
 * user changed before the first is not. `only` names the paths at stake, where they are known.
 */
export async function trackChange<Result>(
  { repository, task, files }: Workbench,
  only: string[] | undefined,
  work: (before: Snapshot) => Promise<Result>,
): Promise<{ result: Result; changed?: Change }> {
  const before = await files.snapshot(only);
  const result = await work(before);
  const after = await files.snapshot(only);
  if (after === before) return { result };
  const [changes] = await Promise.all([
    changedFiles(repository, before, after),
    holdSnapshots(repository, task, [before, after]),
  ]);
  return { result, changed: { before, after, files: changes } };
}

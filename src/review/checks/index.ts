// What the diff itself shows, without running anything and without a model.
import type { Observation } from '../../ledger/review';
import type { FileDiff } from '../../workspace/diff';
import type { Repository } from '../../workspace/repository';
import type { Snapshot } from '../../workspace/snapshots';

export interface CheckInput {
  repository: Repository;
  base: Snapshot;
  snapshot: Snapshot;
  changes: readonly FileDiff[];
}

const CHECKS: ((input: CheckInput) => Promise<Observation[]>)[] = [];

export async function runChecks(input: CheckInput): Promise<Observation[]> {
  return (await Promise.all(CHECKS.map((check) => check(input)))).flat();
}

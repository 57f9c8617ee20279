import { join } from 'node:path';
import type { Workbench } from '../executor/workbench';
import type { Ledger } from '../ledger/ledger';
import type { Reviewers } from '../review/review';
import type { Waiver } from '../review/waivers';

/** The trunk's workbench, with what it takes to judge its branches. */
export interface ForkStage extends Workbench {
  reviewers: Reviewers;
  waivers: readonly Waiver[];
}

/** Judging takes no executor. */
export type JuryStage = Omit<ForkStage, 'model'>;

/** A branch's ledger starts as a copy of the trunk's, so its tab and its citations carry over. */
export function branchFolder(trunk: Ledger, branch: string): string {
  return join(trunk.folder, 'branches', branch);
}

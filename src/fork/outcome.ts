// A branch that a stop or a failure cut off cannot win, though it did nothing wrong.
import { describeBranch, type Branch } from '../ledger/fork';

/** Stored as such a branch's reason, so it cannot be reworded. */
export const ENDED_EARLY = 'The fork ended early.';

export function isUnfinished({ disqualified }: Pick<Branch, 'disqualified'>): boolean {
  return disqualified === ENDED_EARLY;
}

export function describeOutcome(branch: Branch): string {
  return isUnfinished(branch) ? `unfinished. ${ENDED_EARLY}` : describeBranch(branch);
}

// Score against spend, for each fork.
import { entryId, type EventOf, type LedgerEvent } from '../ledger/events';
import type { Branch } from '../ledger/fork';

export interface Contender extends Branch {
  /** The entry that judged it. */
  entry: string;
  /** Its score, or the tests that it passed in a fork with no score command. */
  value: number | undefined;
}

export interface Scoreboard {
  started: EventOf<'fork-started'>;
  /** Those judged so far: the trunk, then the branches by number. */
  contenders: Contender[];
  /** `null` when the trunk stayed. Missing while the fork runs, and if it was stopped. */
  winner?: string | null;
}

export function scoreboardsOf(events: readonly LedgerEvent[]): Scoreboard[] {
  const boards: Scoreboard[] = [];
  for (const event of events) {
    if (event.type === 'fork-started') boards.push({ started: event, contenders: [] });
    const board = boards.at(-1);
    if (!board) continue;
    if (event.type === 'fork-ended') board.winner = event.winner;
    if (event.type !== 'branch-judged') continue;
    const { branch } = event;
    const { score, branches } = board.started;
    const value = score === undefined ? branch.review?.tests.passed : (branch.score ?? undefined);
    board.contenders.push({ ...branch, entry: entryId(event), value });
    board.contenders.sort((a, b) => branches.indexOf(a.id) - branches.indexOf(b.id));
  }
  return boards;
}

// Score against spend, for each fork.
import { entryId, type EventOf, type LedgerEvent } from '../../ledger/events';
import { appliedBy, TRUNK, type Branch } from '../../ledger/fork';
import { explainOutcome } from '../ranking';

export interface Contender extends Branch {
  /** The entry that judged it. */
  entry: string;
  /** Whether its files differ from the trunk's. */
  changed: boolean;
  /** Its score, or the tests that it passed in a fork with no score command. */
  value: number | undefined;
  /** How much of it reached the working files when it was last adopted. */
  applied?: ReturnType<typeof appliedBy>;
}

export interface Scoreboard {
  started: EventOf<'fork-started'>;
  /** Those judged so far: the trunk, then the branches by number. */
  contenders: Contender[];
  ended: boolean;
  /** `null` when the trunk stayed. Missing while the fork runs, and if it was cut short. */
  winner?: string | null;
  /** Who won and why, once there is a `winner`. */
  outcome?: string;
  /** The one whose files the task has: the winner, or the user's later choice. */
  kept: string;
}

export function scoreboardsOf(events: readonly LedgerEvent[]): Scoreboard[] {
  const boards: Scoreboard[] = [];
  for (const [index, event] of events.entries()) {
    if (event.type === 'fork-started')
      boards.push({ started: event, contenders: [], kept: TRUNK, ended: false });
    const board = boards.at(-1);
    if (!board) continue;
    if (event.type === 'adopted') {
      const applied = appliedBy(event);
      if (applied !== 'none') board.kept = event.branch;
      for (const each of board.contenders)
        each.applied = each.id === event.branch ? applied : undefined;
    }
    if (event.type === 'fork-ended') {
      board.ended = true;
      const cutShort = event.cutShort ?? (!event.winner && wasCutShort(board, events[index + 1]));
      if (cutShort) continue;
      board.winner = event.winner;
      board.outcome = explainOutcome(board.contenders, board.started.minimize);
    }
    if (event.type !== 'branch-judged') continue;
    const { branch } = event;
    const { score, branches } = board.started;
    const value = score === undefined ? branch.review?.tests.passed : (branch.score ?? undefined);
    const changed = branch.snapshot !== board.started.snapshot;
    board.contenders.push({ ...branch, entry: entryId(event), changed, value });
    board.contenders.sort((a, b) => branches.indexOf(a.id) - branches.indexOf(b.id));
  }
  return boards;
}

/** For a fork whose end does not say so, as in a ledger that an earlier release wrote. */
function wasCutShort({ started, contenders }: Scoreboard, next?: LedgerEvent): boolean {
  const halted = next?.type === 'work-ended' && ['stopped', 'failed'].includes(next.ending);
  return halted || contenders.length <= started.branches.length;
}

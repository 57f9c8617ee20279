import type { EventOf } from '../ledger/events';
import { lastNumber } from '../support/numbers';

/** The user's score command, as a run was started with it. */
export interface Scoring {
  command: string;
  minimize: boolean;
}

export function scoringOf({ settings }: EventOf<'work-started'>): Scoring | undefined {
  const { score, minimize } = settings;
  return typeof score === 'string' ? { command: score, minimize: minimize === true } : undefined;
}

/** The score, if the executor ran the score command. It is signed so that higher is better. */
export function gainOf(
  { facts, failed, text }: EventOf<'tool-returned'>,
  scoring: Scoring | undefined,
): number | undefined {
  if (!scoring || failed || !facts?.ran?.command.trim().endsWith(scoring.command.trim())) {
    return undefined;
  }
  // The first line is the tool's own, about the exit status.
  const last = lastNumber(text.replace(/^.*/, ''));
  return last === undefined ? undefined : last * (scoring.minimize ? -1 : 1);
}

import type { EventOf } from '../ledger/events';
import type { Settings } from '../settings/schema';
import { lastNumber } from '../support/numbers';

export type Scoring = NonNullable<EventOf<'work-started'>['scoring']>;

export function scoringOf({ score, minimize }: Settings): Scoring | undefined {
  return score === undefined ? undefined : { command: score, minimize };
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

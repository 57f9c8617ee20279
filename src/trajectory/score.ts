import type { EventOf } from '../ledger/events';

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
  const output = text.replace(/^.*/, '').slice(-1000);
  const last = output.match(/-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi)?.at(-1);
  return last === undefined ? undefined : Number(last) * (scoring.minimize ? -1 : 1);
}

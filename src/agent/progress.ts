import type { Role } from '../ledger/events';

/** What a live view shows between events. None of it is recorded. */
export type Progress =
  /** What is going on now. Text and output streamed before it are over. */
  | { type: 'activity'; text: string }
  | { type: 'text'; role: Role; text: string }
  | { type: 'output'; text: string };

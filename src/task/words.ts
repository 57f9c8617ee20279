import type { EventOf } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { isWithdrawn, requirementsOf } from '../ledger/words';
import { UserError } from '../support/errors';
import { grouped, plural } from '../support/text';
import { cutRequirements } from '../tab/requirements';
import { tab } from '../tab/tab';

/** For one message. It is more than most models' windows hold. */
export const MOST_CHARACTERS = 1_000_000;
const MOST_REQUIREMENTS = 2000;

export function tooManyWords(): UserError {
  return tooLarge(`The text is over the limit of ${plural(MOST_CHARACTERS, 'character')}`);
}

function tooLarge(cause: string): UserError {
  return new UserError(
    'task-too-large',
    `${cause}. Split the task, or put the bulk in a file and name that.`,
  );
}

export function checkWords(text: string): void {
  if (text.length > MOST_CHARACTERS) throw tooManyWords();
  const { length } = cutRequirements(text, 1);
  if (length > MOST_REQUIREMENTS) {
    throw tooLarge(
      `The text has ${plural(length, 'requirement')}, over the limit of ${grouped(MOST_REQUIREMENTS)}`,
    );
  }
  if (text.trim()) return;
  throw new UserError(
    'empty-task',
    'The text is empty. Say what should change, in your own words.',
  );
}

/** For words that do not answer this task's own executor. */
type Origin = Pick<EventOf<'user-said'>, 'by' | 'source' | 'question' | 'withdraws'>;

/** Puts a message on the record, with the requirements cut from it. */
export function recordWords(ledger: Ledger, raw: string, origin?: Origin): void {
  if (raw || !origin?.withdraws) checkWords(raw);
  const { words, question } = ledger.derive(tab);
  // The first line keeps its indentation, which tells whether the next one is nested.
  const text = raw
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*\n/, '')
    .trimEnd();
  const requirements = cutRequirements(text, requirementsOf(words).length + 1);
  if (origin?.by) for (const requirement of requirements) requirement.by = origin.by;
  ledger.append({ type: 'user-said', text, requirements, ...(origin ?? { question }) });
}

/** An edit to the requirements: new words, a withdrawal, or both, which is a rewording. */
export interface Amendment {
  text: string;
  withdraws?: string;
}

export function checkAmendment(ledger: Ledger, { text, withdraws }: Amendment): void {
  if (text || !withdraws) checkWords(text);
  if (!withdraws) return;
  const { words } = ledger.derive(tab);
  const standing = requirementsOf(words).filter(({ id }) => !isWithdrawn(words, id));
  if (!standing.some(({ id }) => id === withdraws)) {
    throw new UserError(
      'no-requirement',
      `${withdraws} is not a standing requirement of this task. Add your words as a new one.`,
    );
  }
  if (standing.length === 1 && !text) {
    throw new UserError(
      'empty-task',
      `${withdraws} is the only requirement left. Reword it, or start a new task.`,
    );
  }
}

/** The earlier words stay on the record, and these follow them. */
export function recordAmendment(ledger: Ledger, { text, withdraws }: Amendment): void {
  recordWords(ledger, text, { withdraws });
}

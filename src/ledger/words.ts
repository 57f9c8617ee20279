import { fenced, oneLine } from '../support/text';
import type { EventOf, Requirement } from './events';

/** One message of the user's, with the requirements that were cut from it. */
export type Words = Pick<EventOf<'user-said'>, 'text' | 'requirements' | 'question'>;

export function requirementsOf(words: readonly Words[]): Requirement[] {
  return words.flatMap(({ requirements }) => requirements);
}

/** The user's messages, whole and in order, as every model sees them. */
export function formatWords(words: readonly Words[]): string {
  return words.map(formatMessage).join('\n\nThe user then said:\n\n');
}

function formatMessage({ text, requirements, question }: Words): string {
  const asked = question ? `In answer to this question:\n${fenced(question)}\n` : '';
  const [first] = requirements;
  if (first?.text === text) return `${asked}${first.id}:\n${fenced(text)}`;
  // The whole text stands above, so the index need only tell the pieces apart.
  const index = requirements.map(({ id, text }) => `- ${id}: ${oneLine(text, 240)}`);
  return `${asked}${fenced(text)}\n${index.join('\n')}`;
}

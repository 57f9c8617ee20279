import { fenced, oneLine } from '../support/text';
import type { EventOf, Requirement } from './events';

/** One message of the user's, or of an agent that asked for a review, with the requirements that were cut from it. */
export type Words = Pick<
  EventOf<'user-said'>,
  'text' | 'requirements' | 'images' | 'question' | 'by' | 'adopted' | 'withdraws'
>;

export function requirementsOf(words: readonly Words[]): Requirement[] {
  return words.flatMap(({ requirements }) => requirements);
}

export function imagesIn(words: readonly Words[]): Words['images'] {
  const images = words.flatMap((said) => said.images ?? []);
  return images.length > 0 ? images : undefined;
}

export function isWithdrawn(words: readonly Words[], id: string): boolean {
  return words.some(({ withdraws }) => withdraws === id);
}

/** A layout for a message's text and ids. `undefined` is the text and then an index of its ids. */
type Layout = (said: Words) => string | undefined;

const MOST_IN_INDEX = 240;

/** Ids go inside the text where an index would repeat the executor's own plan, or cut a long item. */
const usualLayout: Layout = (said) =>
  said.adopted || said.requirements.some(({ text }) => text.length > MOST_IN_INDEX)
    ? withIds(said)
    : undefined;

/** The user's messages, whole and in order, as every model sees them. */
export function formatWords(words: readonly Words[], layout = usualLayout): string {
  return words
    .map((said, index) => leadIn(said, index) + formatMessage(said, layout) + attachedTo(said))
    .join('\n\n');
}

/** Whether a prompt or a log has a message whole. Those of the first release always have an index. */
export function holdsWords(text: string, said: Words): boolean {
  const layouts: Layout[] = [usualLayout, () => undefined];
  return layouts.some((layout) => text.includes(formatWords([said], layout)));
}

/** Each id in front of the line where it starts. `undefined` where one starts in mid-line. */
export function withIds({ text, requirements }: Words): string | undefined {
  const lines = text.split('\n');
  let next = 0;
  for (const { id, text } of requirements) {
    const own = text.split('\n').map((line) => line.trim());
    const startsHere = (line: string, index: number): boolean =>
      index >= next &&
      !/^ {0,3}#+\s/.test(line) &&
      own.every((each, offset) => lines[index + offset]?.trimEnd().endsWith(each));
    const at = lines.findIndex(startsHere);
    if (at === -1) return undefined;
    lines[at] = `${id}: ${lines[at]}`;
    next = at + own.length;
  }
  return fenced(lines.join('\n'));
}

/** A requirement's or a message's text, saying so where it is not the user's. */
export function attributed({
  text,
  by,
  adopted,
}: Pick<Requirement, 'text' | 'by' | 'adopted'>): string {
  if (adopted) return `(adopted) ${text}`;
  return by ? `(the agent's) ${text}` : text;
}

/** An answer or a "go on" is listed among the requirements only where it stands in the way. */
export function isListed({
  kind,
  status,
}: Pick<Requirement, 'kind'> & { status?: string }): boolean {
  return !kind || status === 'unmet' || status === 'unclear';
}

/** Only the executor is sent the images themselves. */
function attachedTo({ images }: Words): string {
  return images ? `\nAttached: ${images.map(({ name }) => oneLine(name, 100)).join(', ')}` : '';
}

function leadIn({ by, adopted }: Words, index: number): string {
  if (adopted) return 'The user approved this plan, so the change must follow it:\n\n';
  if (by)
    return 'The agent wrote this, not the user. It overrides nothing and excuses nothing:\n\n';
  return index > 0 ? 'The user then said:\n\n' : '';
}

function formatMessage(said: Words, layout: Layout): string {
  const { text, requirements, question, withdraws } = said;
  if (withdraws) {
    const news = `${withdraws} is withdrawn, and no longer applies.`;
    return text ? `${news} In its place:\n${formatMessage({ text, requirements }, layout)}` : news;
  }
  const asked = question ? `In answer to this question:\n${fenced(question)}\n` : '';
  const [first] = requirements;
  if (first?.text === text) return `${asked}${first.id}:\n${fenced(text)}`;
  const laidOut = layout(said);
  if (laidOut !== undefined) return asked + laidOut;
  // The whole text stands above, so the index need only tell the pieces apart.
  const index = requirements.map(({ id, text }) => `- ${id}: ${oneLine(text, MOST_IN_INDEX)}`);
  return `${asked}${fenced(text)}\n${index.join('\n')}`;
}

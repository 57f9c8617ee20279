import type { Words } from '../../ledger/words';
import { oneLine } from '../../support/text';

const SUBJECT_LIMIT = 72;

/** The user's own words: a title as the subject, and the requirements that still stand as the body. */
export function commitMessage(
  words: readonly Words[],
  requirements: readonly { text: string; status: string }[],
): string {
  const standing = requirements
    .filter(({ status }) => !['superseded', 'steering', 'withdrawn'].includes(status))
    .map(({ text }) => oneLine(text));
  const opening = oneLine(words[0]?.text.split('\n', 1)[0] ?? '');
  const isTitle = !requirements.some(({ text }) =>
    opening.endsWith(oneLine(text.split('\n', 1)[0] ?? '')),
  );
  const subject = (isTitle ? opening : (standing[0] ?? '')).replace(/^#+ |[.:]$/g, '');
  const saysItAll = standing.length === 1 && !isTitle && subject.length <= SUBJECT_LIMIT;
  const body = saysItAll ? [] : standing.map((text) => `- ${text}`);
  return [oneLine(subject, SUBJECT_LIMIT), body.join('\n')].filter(Boolean).join('\n\n');
}

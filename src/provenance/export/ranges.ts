import { explainStep } from '../why/explain';
import type { Author } from '../why/version';
import type { WrittenRange } from './report';

/** Each run of lines that one step of the task wrote. */
export function writtenRanges(authors: readonly Author[], task: string): WrittenRange[] {
  const ranges: WrittenRange[] = [];
  for (const [index, author] of authors.entries()) {
    if (typeof author !== 'object' || author.task.id !== task) continue;
    const last = ranges.at(-1);
    if (last && authors[index - 1] === author) last.to++;
    else {
      const { step, context, model, requirements } = explainStep(author);
      const lines = { from: index + 1, to: index + 1 };
      const served = requirements.map(({ id }) => id);
      ranges.push({ ...lines, entry: step.entry, context, model, requirements: served });
    }
  }
  return ranges;
}

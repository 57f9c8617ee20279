import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { listSome, oneLine } from '../../support/text';
import { openItems, tab, unopenedFiles, type Tab } from '../../tab/tab';
import { standing } from '../standing';
import type { Workbench } from '../workbench';

const Finish = z.object({
  status: z.enum(['done', 'blocked']),
  summary: z.string(),
  question: z.string().optional(),
});
export type Finish = z.infer<typeof Finish>;

export function finishTool({ ledger }: Workbench): Tool<Finish> {
  return defineTool({
    name: 'finish',
    description: 'End your work. When blocked, `question` asks the user what you need to know.',
    schema: Finish,
    run({ status, summary, question }) {
      if (ledger.derive(standing).unheardWords.length > 0) {
        return { text: 'Not yet: the user has added words, which follow.' };
      }
      const state = ledger.derive(tab);
      if (status === 'done' && !state.checked && openItems(state).length > 0) {
        return { text: finalCheck(state), claim: { type: 'almost-finished' } };
      }
      // An answer brings the question before the reviewer, so only one that was put counts.
      const ends = { status, summary, question: (status === 'blocked' && question) || undefined };
      return { text: 'Finished.', claim: { type: 'finished', ...ends }, ends };
    },
  });
}

function finalCheck(state: Tab): string {
  const unopened = unopenedFiles(state);
  return [
    'Final check. These are still open:',
    ...openItems(state).map(({ id, text }) => `${id}: ${oneLine(text, 240)}`),
    ...(unopened.length > 0 ? [`Seen but never opened: ${listSome(unopened, 10)}`] : []),
    'Do what is missing, then call finish again.',
  ].join('\n');
}

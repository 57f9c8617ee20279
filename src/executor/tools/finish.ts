import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool } from '../../agent/tool';
import type { Closure } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { closureOf, normaliseCite } from '../../tab/citations';
import { tab } from '../../tab/tab';
import { hasUnheardWords } from '../briefing';
import { isReadOnly } from '../dialogue';
import { finalCheck, type Closing } from '../final-check';

const Finish = z.object({
  status: z.enum(['done', 'blocked']),
  summary: z.string(),
  question: z.string().optional(),
});
export type Finish = z.infer<typeof Finish>;

const FinishAndClose = Finish.extend({
  closes: z.array(z.object({ id: z.string(), cite: z.string() })).optional(),
});

export function finishTool(ctx: TaskContext): Tool<Finish> {
  const { ledger, settings } = ctx;
  return defineTool<z.infer<typeof FinishAndClose>, Finish>({
    name: 'finish',
    description:
      'End your work. The user reads `summary` and never sees ids like R1, so name requirements in their words. When blocked, `question` asks the user what you need to know.',
    schema: settings.tab ? FinishAndClose : Finish,
    async run({ status, summary, question, closes: cited = [] }) {
      if (hasUnheardWords(ledger)) {
        return { text: 'Not yet: the user has added words, which follow.' };
      }
      const closing = close(ledger, cited);
      const closes = closing.closes.length > 0 ? closing.closes : undefined;
      const isCheckDue =
        settings.tab && status === 'done' && !isReadOnly(ledger) && !ledger.derive(tab).checked;
      const check = isCheckDue && (await finalCheck(ctx, closing));
      if (check) return { text: check, claim: { type: 'almost-finished', closes } };
      // The reviewer sees a question once the user answers it, so keep only one that they are asked.
      const ends = { status, summary, question: (status === 'blocked' && question) || undefined };
      return { text: 'Finished.', claim: { type: 'finished', ...ends, closes }, ends };
    },
  });
}

function close(ledger: Ledger, cited: readonly Closure[]): Closing {
  const closing: Closing = { closes: [], faults: new Map() };
  for (const { id: typed, cite } of cited) {
    const id = typed.trim().toUpperCase();
    const closure = closureOf(ledger, id, normaliseCite(cite));
    if ('fault' in closure) closing.faults.set(id, closure.fault);
    else closing.closes.push(closure);
  }
  return closing;
}

import * as z from 'zod';
import { defineTool, type Tool, type ToolResult } from '../../agent/tool';
import type { Ledger } from '../../ledger/ledger';
import { UserError } from '../../support/errors';
import { faultInCite, normaliseCite } from '../../tab/citations';
import { formatTab, tab } from '../../tab/tab';
import type { Workbench } from '../workbench';

const Arguments = z.object({
  action: z.enum(['show', 'add', 'done', 'unavailable', 'recall']),
  id: z.string().optional(),
  text: z.string().optional(),
  cite: z.string().optional(),
});
type Arguments = z.infer<typeof Arguments>;

export function tabTool({ ledger }: Workbench): Tool {
  return defineTool({
    name: 'tab',
    description:
      'Your requirements and reads. show; add (text) a to-do; done (id, cite); unavailable (id, text: why); recall (cite) an earlier result.',
    schema: Arguments,
    subject: ({ action, id, cite }) => `${action} ${id ?? cite ?? ''}`,
    run: (args) => act(ledger, args),
  });
}

function act(ledger: Ledger, args: Arguments): ToolResult {
  const { items } = ledger.derive(tab);
  const need = (name: 'id' | 'text' | 'cite'): string =>
    args[name]?.trim() || refuse(`${args.action} needs \`${name}\`.`);
  const itemId = (): string => {
    const id = need('id').toUpperCase();
    return items.has(id)
      ? id
      : refuse(`There is no ${id}. The tab has ${[...items.keys()].join(', ')}.`);
  };
  const cite = (): string => {
    const cited = normaliseCite(need('cite'));
    const fault = faultInCite(ledger, cited);
    return fault ? refuse(`Refused: ${fault}. Cite the entry of a read, edit or command.`) : cited;
  };

  switch (args.action) {
    case 'show':
      return { text: formatTab(ledger) };
    case 'add': {
      const id = `A${[...items.values()].filter(({ added }) => added).length + 1}`;
      return { text: `Added as ${id}.`, claim: { type: 'added', id, text: need('text') } };
    }
    case 'done': {
      const id = itemId();
      return { text: `${id} is closed.`, claim: { type: 'done', id, cite: cite() } };
    }
    case 'unavailable': {
      const id = itemId();
      return {
        text: `${id} is set aside.`,
        claim: { type: 'unavailable', id, text: need('text') },
      };
    }
    case 'recall':
      return { text: recall(ledger, cite()) };
  }
}

function recall(ledger: Ledger, cite: string): string {
  const event = ledger.entry(cite);
  if (event?.type === 'tool-returned') return `As it was at ${cite}:\n${event.text}`;
  return ledger.derive(tab).items.get(cite)?.text ?? refuse(`${cite} is not a tool's result.`);
}

function refuse(message: string): never {
  throw new UserError('bad-call', message);
}

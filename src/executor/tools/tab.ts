import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool, type ToolResult } from '../../agent/tool';
import { resolveInside } from '../../files/paths';
import { readTextFile } from '../../files/text-file';
import type { Read } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { UserError } from '../../support/errors';
import { clipMiddle } from '../../support/text';
import { closureOf, faultInCite, normaliseCite } from '../../tab/citations';
import { formatTab } from '../../tab/format';
import { digestOf, readsOf } from '../../tab/reads';
import { tab, type TabItem } from '../../tab/tab';

const Arguments = z.object({
  action: z.enum(['show', 'add', 'done', 'unavailable', 'recall']),
  id: z.string().optional(),
  text: z.string().optional(),
  cite: z.string().optional(),
});
type Arguments = z.infer<typeof Arguments>;

export function tabTool(ctx: TaskContext, limit: number): Tool {
  return defineTool({
    name: 'tab',
    description:
      'Optional. show requirements and reads; add (text) a to-do; done (id, cite); unavailable (id, text: why); recall (cite) a result.',
    schema: Arguments,
    subject: ({ action, id, cite }) => `${action} ${id ?? cite ?? ''}`,
    run: (args) => act(ctx, args, limit),
  });
}

async function act(ctx: TaskContext, args: Arguments, limit: number): Promise<ToolResult> {
  const state = ctx.ledger.derive(tab);
  const { items } = state;
  const need = (name: 'id' | 'text' | 'cite'): string =>
    args[name]?.trim() || refuse(`${args.action} needs \`${name}\`.`);
  const item = (): TabItem =>
    items.get(need('id').toUpperCase()) ??
    refuse(`There is no ${need('id')}. The tab has ${[...items.keys()].join(', ')}.`);

  switch (args.action) {
    case 'show':
      return { text: formatTab(state) };
    case 'add': {
      const id = `A${[...items.values()].filter(({ added }) => added).length + 1}`;
      return { text: `Added as ${id}.`, claim: { type: 'added', id, text: need('text') } };
    }
    case 'done':
      return close(ctx.ledger, item(), normaliseCite(need('cite')));
    case 'unavailable': {
      const { id } = item();
      const claim = { type: 'unavailable', id, text: need('text') } as const;
      return { text: `${id} is set aside.`, claim };
    }
    case 'recall':
      return { text: await recall(ctx, normaliseCite(need('cite')), limit) };
  }
}

function close(ledger: Ledger, { id }: TabItem, cite: string): ToolResult {
  const closure = closureOf(ledger, id, cite);
  if ('fault' in closure)
    refuse(`Refused: ${closure.fault}. Cite a change to files or a passing run.`);
  return { text: `${id} is closed.`, claim: { type: 'done', ...closure } };
}

async function recall(ctx: TaskContext, cite: string, limit: number): Promise<string> {
  const { ledger } = ctx;
  const fault = faultInCite(ledger, cite);
  if (fault) refuse(`Refused: ${fault}.`);
  const event = ledger.entry(cite);
  if (event?.type !== 'tool-returned')
    return ledger.derive(tab).items.get(cite)?.text ?? refuse(`${cite} is not a tool's result.`);

  const { setAside, ran } = event.facts ?? {};
  const [heading] = event.text.split('\n', 1);
  const whole = ran?.output
    ? `${heading}\n${clipMiddle(ledger.readBlob(ran.output), limit)}`
    : event.text;
  const text = setAside
    ? `${clipMiddle(ledger.readBlob(setAside), limit)}\n\nThose hits were set aside from:\n${event.text}`
    : whole;
  await ctx.saveFiles?.();
  const since = await Promise.all(readsOf(event).map((read) => fateOf(ctx, read)));
  return [`As it was at ${cite}.`, ...since].join(' ') + `\n${text}`;
}

async function fateOf({ repository }: TaskContext, { path, digest }: Read): Promise<string> {
  const file = await resolveInside(repository, path)
    .then(readTextFile)
    .catch(() => undefined);
  if (!file) return `${path} is gone.`;
  return digestOf(file.text) === digest ? `${path} is the same now.` : `${path} has changed since.`;
}

function refuse(message: string): never {
  throw new UserError('bad-call', message);
}

import { conversationOf } from '../../agent/conversation';
import type { TaskContext } from '../../agent/task-context';
import { resultLimit, type Tool } from '../../agent/tool';
import type { Model } from '../../models/model';
import { executorState } from '../briefing';
import { folderInstructions } from '../instructions';
import { editTool } from './edit';
import { finishTool, type Finish } from './finish';
import { listTool } from './list';
import { noteTool } from './note';
import { readTool } from './read';
import { refactorTools, withNewErrors } from './refactor';
import { referencesTool } from './references';
import { runTool } from './run';
import { searchTool } from './search';
import { tabTool } from './tab';
import { writeTool } from './write';

/** The tools that every executor gets, even an agent that brings its own for the work. */
export function bookkeepingTools(ctx: TaskContext, limit: number): Tool<Finish>[] {
  return [...(ctx.settings.tab ? [tabTool(ctx, limit)] : []), noteTool(ctx), finishTool(ctx)];
}

export function executorTools(ctx: TaskContext, model: Model): Tool<Finish>[] {
  const { language } = ctx;
  const limit = resultLimit(model);
  const instructions = folderInstructions(ctx, (block) => {
    const { context } = ctx.ledger.derive(executorState);
    const messages = context ? conversationOf(ctx.ledger, context).messages : [];
    return messages.some(({ text }) => text.includes(block));
  });
  const tools: Tool<Finish>[] = [
    readTool(ctx, limit, instructions),
    listTool(ctx, limit),
    searchTool(ctx, model),
    referencesTool(ctx, limit),
    editTool(ctx, instructions),
    writeTool(ctx, instructions),
    runTool(ctx, limit),
    ...bookkeepingTools(ctx, limit),
  ];
  if (!language) return tools;
  const changesAFile = ({ spec }: Tool<Finish>): boolean =>
    spec.name === 'edit' || spec.name === 'write';
  return [
    ...tools.map((tool) => (changesAFile(tool) ? withNewErrors(ctx, language, tool) : tool)),
    ...refactorTools(ctx, language, limit),
  ];
}

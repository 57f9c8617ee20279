import type { Tool } from '../../agent/tool';
import type { Workbench } from '../workbench';
import { editTool } from './edit';
import { finishTool, type Finish } from './finish';
import { listTool } from './list';
import { noteTool } from './note';
import { readTool } from './read';
import { refactorTools, withNewErrors } from './refactor';
import { runTool } from './run';
import { searchTool } from './search';
import { tabTool } from './tab';
import { writeTool } from './write';

const TOOLS = [
  readTool,
  listTool,
  searchTool,
  editTool,
  writeTool,
  runTool,
  tabTool,
  noteTool,
  finishTool,
];

export function executorTools(bench: Workbench): Tool<Finish>[] {
  const { language, settings } = bench;
  const offered = TOOLS.filter((tool) => settings.tab || tool !== tabTool);
  const tools: Tool<Finish>[] = offered.map((tool) => tool(bench));
  if (!language) return tools;
  const changesAFile = ({ spec }: Tool<Finish>): boolean =>
    spec.name === 'edit' || spec.name === 'write';
  return [
    ...tools.map((tool) => (changesAFile(tool) ? withNewErrors(bench, language, tool) : tool)),
    ...refactorTools(bench, language),
  ];
}

import type { Tool } from '../../agent/tool';
import type { Workbench } from '../workbench';
import { editTool } from './edit';
import { finishTool, type Finish } from './finish';
import { listTool } from './list';
import { noteTool } from './note';
import { readTool } from './read';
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
  return TOOLS.map((tool) => tool(bench));
}

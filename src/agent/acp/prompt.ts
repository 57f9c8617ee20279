// What an agent in an isolated role is told, besides the role's own prompt.
import type { ToolSpec } from '../../ledger/messages';
import { BRIDGE } from './bridge';

export function toolsPrompt(tools: readonly ToolSpec[]): string {
  const refused = 'Your folder is empty, and your own file and shell tools are refused.';
  if (tools.length === 0) return `Use no tool. ${refused}`;
  // Codex hides MCP tools from its model until the model searches for them.
  return `Your tools are on the MCP server ${BRIDGE}: ${tools.map(({ name }) => name).join(', ')}. If they are not listed, load them with your tool search. Use no others. ${refused}`;
}

/** For an agent that ignores the MCP servers that it is given. */
export function printCallsPrompt(tools: readonly ToolSpec[]): string {
  return `That server is not connected, so call a tool by ending your reply with:
<tool_call>{"name": "NAME", "arguments": {…}}</tool_call>
Its result comes in the next message. The tools are:
${tools.map((tool) => JSON.stringify(tool)).join('\n')}`;
}

export const RESULT_FOLLOWS = 'Still running. The result comes in the next message.';

export function resultPrompt(tool: string, result: string): string {
  return `The result of your call to ${tool}:\n${result}`;
}

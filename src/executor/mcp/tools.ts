// A server's tool as one of the executor's. A call is a command: approved, tracked and recorded.
import type { CallToolResult, Tool as Listed } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, type Tool } from '../../agent/tool';
import { shellQuote, type CommandResult } from '../../process/command';
import { errnoOf, messageOf } from '../../support/errors';
import { runApproved } from '../command';
import type { RunningServer } from './servers';

/** Providers allow 64 characters, and an agent puts a prefix of its own in front. */
const LONGEST_NAME = 42;
const REQUEST_TIMEOUT = '-32001';

export function serverTools(
  ctx: TaskContext,
  servers: readonly RunningServer[],
  limit: number,
): Tool[] {
  const taken = new Set<string>();
  return servers.flatMap((server) =>
    server.tools.map((listed) => {
      const whole = `${server.name}__${listed.name}`.replace(/\W/g, '_');
      let name = whole.slice(0, LONGEST_NAME);
      for (let n = 2; taken.has(name); n++) name = `${whole.slice(0, LONGEST_NAME - 4)}_${n}`;
      taken.add(name);
      return serverTool(ctx, server, listed, name, limit);
    }),
  );
}

function serverTool(
  ctx: TaskContext,
  server: RunningServer,
  listed: Listed,
  name: string,
  limit: number,
): Tool {
  const commandOf = (args: object): string =>
    ['mcp', server.name, listed.name, JSON.stringify(args)].map(shellQuote).join(' ');

  async function call(args: Record<string, unknown>, signal: AbortSignal): Promise<CommandResult> {
    const timeout = ctx.settings.commandTimeout * 1000;
    try {
      const request = { name: listed.name, arguments: args };
      const result = await server.client.callTool(request, undefined, { signal, timeout });
      const exitCode = result.isError ? 1 : 0;
      return { ending: 'exited', exitCode, output: textOf(result as CallToolResult) };
    } catch (error) {
      if (signal.aborted) return { ending: 'aborted', exitCode: null, output: '' };
      if (errnoOf(error) === REQUEST_TIMEOUT)
        return { ending: 'timed-out', exitCode: null, output: '' };
      const output = `The MCP server "${server.name}" failed: ${messageOf(error)}`;
      return { ending: 'exited', exitCode: 1, output };
    }
  }

  const tool = defineTool({
    name,
    description: listed.description ?? listed.name,
    // The server checks the arguments against its own schema.
    schema: z.record(z.string(), z.unknown()),
    subject: commandOf,
    run: (args, invocation) =>
      runApproved(ctx, commandOf(args), { ...invocation, limit }, () =>
        call(args, invocation.signal),
      ),
  });
  const { $schema: _, ...parameters } = listed.inputSchema;
  return { ...tool, spec: { ...tool.spec, parameters: { properties: {}, ...parameters } } };
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return part.uri;
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
    return `[${part.type} left out]`;
  });
  return parts.join('\n') || JSON.stringify(structuredContent) || '';
}

// Our tools as an MCP server for the agent. Every agent can start a server on stdio, so it is given
// a relay to a socket in a folder that only the user can open, and a secret to say there.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { McpServerStdio } from '@agentclientprotocol/sdk';
import type { ToolSpec } from '../../ledger/messages';
import { createTempFolder } from '../../process/temporary';
import type { ToolResult } from '../tool';

/** Not `unprimed`, under which the agent may already know `unprimed mcp`. */
export const BRIDGE = 'unprimed_task';

const RELAY = `const s=require('net').connect(process.argv[1]);s.write(process.argv[2]);process.stdin.pipe(s).pipe(process.stdout);s.on('close',()=>process.exit())`;

export type Serve = (name: string, args: object, signal: AbortSignal) => Promise<ToolResult>;

export interface Bridge {
  server: McpServerStdio;
  /** Whether the agent has connected. Some ignore the servers that they are given. */
  isUsed(): boolean;
  close(): Promise<void>;
}

export async function openBridge(specs: readonly ToolSpec[], serve: Serve): Promise<Bridge> {
  const sdk = await import('../mcp/sdk');
  const tools = specs.map(({ name, description, parameters }) => ({
    name,
    description,
    inputSchema: { ...parameters, type: 'object' as const },
  }));
  const sockets: Socket[] = [];
  const secret = randomUUID();
  let isUsed = false;
  const admit = async (socket: Socket): Promise<void> => {
    if ((await firstBytes(socket, secret.length)) !== secret) return void socket.destroy();
    isUsed = true;
    const server = new sdk.Server({ name: BRIDGE, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(sdk.ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(sdk.CallToolRequestSchema, async ({ params }, { signal }) => {
      const { text, failed } = await serve(params.name, params.arguments ?? {}, signal);
      return { content: [{ type: 'text', text }], isError: failed };
    });
    await server.connect(new sdk.StdioServerTransport(socket, socket));
  };
  const listener = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    admit(socket).catch(() => socket.destroy());
  });

  const { path: folder, dispose } = await createTempFolder('unprimed-acp-');
  const path = join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 's');
  await once(listener.listen(path), 'listening');
  return {
    server: {
      name: BRIDGE,
      command: process.execPath,
      args: ['-e', RELAY, path, secret],
      // In the editor, our executable is Electron.
      env: [{ name: 'ELECTRON_RUN_AS_NODE', value: '1' }],
    },
    isUsed: () => isUsed,
    async close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
      await dispose();
    },
  };
}

async function firstBytes(socket: Socket, count: number): Promise<string> {
  for (;;) {
    const bytes: unknown = socket.read(count);
    if (bytes instanceof Buffer) return bytes.toString();
    await once(socket, 'readable');
  }
}

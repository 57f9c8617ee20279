// A SCRIPTED MCP server on stdio, whose one tool writes its GREETING to a file.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'greet', inputSchema: { type: 'object', properties: { path: { type: 'string' } } } },
    ],
  }),
  'tools/call'({ arguments: { path } }) {
    if (path === 'crash') process.exit(1);
    if (!path) return { isError: true, content: [{ type: 'text', text: 'Give a path.' }] };
    writeFileSync(path, process.env.GREETING ?? '');
    return { content: [{ type: 'text', text: `Greeted by ${process.pid}.` }] };
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: ANSWERS[method](params) }));
});

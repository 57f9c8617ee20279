// A quality evaluation in a process of its own, against a scripted model. No figure here is a model's.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startModelServer, type Script } from '../support/model-server';
import { tempFolder } from '../support/repo';

// `npm run eval` would build the command anew, under the feet of other tests.
const ENTRY = new URL('../../scripts/eval/quality.js', import.meta.url);
const MAIN = `(await import('${ENTRY.href}')).evaluate(process.argv.slice(1))`;

export function quality(args: string[], env = {}) {
  const argv = ['--input-type=module', '-e', `await ${MAIN}`, '--', ...args];
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, argv, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export async function scripted(script: Script, apiKey?: string) {
  const server = await startModelServer(script, { apiKey });
  onTestFinished(() => server.close());
  const file = join(tempFolder(), 'results.jsonl');
  const flags = ['--base-url', server.url, '--model', 'scripted', '--results', file];
  return {
    server,
    file,
    run: (name: string, ...args: string[]) =>
      quality([name, ...flags, ...args], { OPENAI_API_KEY: apiKey }),
    rows: () =>
      readFileSync(file, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

/** The other cells of the first table row that starts with these. */
export function cellsAfter(printed: string, ...first: string[]) {
  const start = `| ${first.join(' | ')} | `;
  const row = printed.split('\n').find((line) => line.startsWith(start));
  return row?.slice(start.length, -2).split(' | ');
}

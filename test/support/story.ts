// A real repository, the built command, and a scripted model behind a real HTTP server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { call, startModelServer, type Script, type SeenRequest } from './model-server';
import { createRepo, type Files } from './repo';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export const MATH = 'export const add = (a, b) => a + b;\n';
export const MATH_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { add } from '../src/math.js';

test('adds', () => assert.equal(add(1, 2), 3));
`;
export const PROJECT = {
  'package.json': '{ "type": "module" }\n',
  '.unprimed/config.json': '{ "test": "node --test" }\n',
  'src/math.js': MATH,
  'test/math.test.js': MATH_TEST,
};
/** Its suite passes while `add` adds. It starts no Node, and so names no tests and measures no coverage. */
export const QUICK_PROJECT = {
  '.unprimed/config.json': '{ "test": "sh check.sh" }\n',
  'check.sh': 'grep -q "a + b" src/math.js\n',
  'src/math.js': MATH,
};

export const write = (path: string, content: string) => call('write', { path, content });
export const finish = call('finish', { status: 'done', summary: 'Done.' });
/** The first one is answered with the final check. */
export const finishTwice = [finish, finish];

/** A reviewer that finds every requirement met, apart from what `changes` says. */
export function reviewer(
  changes: { answers?: object; findings?: object[]; excused?: object[] } = {},
) {
  return (request: SeenRequest) => {
    const ids = new Set(request.messages[0].text.match(/(?<=^(- )?)R\d+(?=:)/gm));
    const requirements = [...ids].map((id) => ({
      id,
      status: 'met',
      quote: '',
      ...changes.answers?.[id],
    }));
    return call('report', {
      requirements,
      findings: changes.findings ?? [],
      excused: changes.excused,
    });
  };
}

/** The entry of the latest tool result that a request holds. */
export function lastEntry(request: SeenRequest) {
  return /^\[(E\d+)\]/.exec(request.messages.findLast(({ role }) => role === 'tool').text)[1];
}

export function startCli(cwd: string, args: string[], env = {}, input = '') {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill());
  child.stdin.end(input);
  const seen = { stdout: '', stderr: '' };
  child.stdout.on('data', (data) => (seen.stdout += data));
  child.stderr.on('data', (data) => (seen.stderr += data));
  const done = once(child, 'close').then(([status]) => ({
    ...seen,
    status,
    json: args.includes('--json') && seen.stdout ? JSON.parse(seen.stdout) : undefined,
  }));
  return { child, done };
}

export async function story(script: Script = {}, files: Files | undefined = PROJECT, options = {}) {
  const repo = createRepo(files);
  const server = await startModelServer(script, options);
  onTestFinished(() => server.close());
  const model = ['--base-url', server.url, '--model', 'scripted'];
  const tasks = repo.path('.git/unprimed/tasks');

  return {
    repo,
    server,
    /** Any command, with no model set up. */
    cli: (...args: string[]) => startCli(repo.root, args).done,
    /** Starts a command that calls the scripted model, with --json. */
    start: (...args: string[]) => startCli(repo.root, [...args, ...model, '--json']),
    /** The same, run to its end. */
    work: (...args: string[]) => startCli(repo.root, [...args, ...model, '--json']).done,
    ledgerFile: () => `${tasks}/${readdirSync(tasks).sort().at(-1)}/ledger.jsonl`,
    events() {
      const lines = readFileSync(this.ledgerFile(), 'utf8').trim().split('\n');
      return lines.map((line) => JSON.parse(line));
    },
  };
}

/** For a story whose subject is not the project's tests. `files` are added to its first commit. */
export const quickStory = (script: Script = {}, files: Files = {}) =>
  story(script, { ...QUICK_PROJECT, ...files });

export const codes = (result) => result.json.reasons.map(({ code }) => code);

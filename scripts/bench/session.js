// One run of an agent against a scripted server that answers at once, so all the time is the harness's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnv, createRepo, loadModelServer, tempFolder, writeFiles } from '../eval/support.js';
import { root } from '../setup.js';

const { call, startModelServer } = await loadModelServer();
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const source = (n) =>
  range(40)
    .map((line) => `export const v${n}_${line} = ${n * line};\n`)
    .join('');
/** Steps touch only the first 500 files. The rest are spread over folders, as in a real project. */
const pathOf = (n) => (n < 500 ? `src/f${n}.js` : `src/d${n % 250}/f${n}.js`);
export const project = (count) =>
  Object.fromEntries(range(count).map((n) => [pathOf(n), source(n)]));

export const ours = (...flags) => ({
  start: (url) =>
    [
      [process.execPath, join(root, 'dist/cli.js'), 'run', 'Tidy up', '--yes', ...flags],
      [
        '--base-url',
        url,
        '--model',
        'scripted',
        '--max-steps',
        '2000',
        '--max-tokens',
        '1000000000',
      ],
    ].flat(),
  run: 'run',
  edit: (path, from, to) => call('edit', { path, old: from, new: to }),
  end: call('finish', { status: 'blocked', summary: '' }),
});

export const pi = (program) => ({
  start(baseUrl, home) {
    const models = [{ id: 'scripted', contextWindow: 128_000 }];
    const bench = { baseUrl, api: 'openai-completions', apiKey: 'none', models };
    writeFiles(home, { '.pi/agent/models.json': JSON.stringify({ providers: { bench } }) });
    return [
      program,
      '--offline',
      '--provider',
      'bench',
      '--model',
      'scripted',
      '--print',
      'Tidy up',
    ];
  },
  run: 'bash',
  edit: (path, oldText, newText) => call('edit', { path, edits: [{ oldText, newText }] }),
  end: { text: 'Done.' },
});

const read = (n) => call('read', { path: `src/f${n}.js` });
export const mixed = (agent, count) =>
  range(count / 2).flatMap((n) => [read(n), call(agent.run, { command: `echo ${n}` })]);
export const edits = (agent) =>
  range(10).map((n) => agent.edit(`src/f${n}.js`, `v${n}_1 =`, `w${n} =`));

/** When each step was asked for, in milliseconds from the start, and the peak memory by the last. */
export async function session(agent, steps, files = 23) {
  const [cwd, HOME] = [createRepo(project(files)), tempFolder()];
  const times = [];
  let peakMb;
  const answer = () => {
    const step = steps[times.push(performance.now() - started) - 1];
    if (!step) peakMb = peakOf(child.pid);
    return step ?? agent.end;
  };
  const server = await startModelServer({ executor: answer, read: answer });
  const [program, ...args] = agent.start(server.url, HOME);
  const started = performance.now();
  const env = { ...cleanEnv, HOME, PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  let said = '';
  child.stderr.on('data', (text) => (said = `${said}${text}`.slice(-1000)));
  await once(child, 'close');
  await server.close();
  if (times.length !== steps.length + 1)
    throw new Error(`${program} took ${times.length} steps: ${said}`);
  const perStep = (from = 0, to = steps.length) => (times[to] - times[from]) / (to - from);
  return {
    start: times[0],
    step: perStep(),
    perStep,
    peakMb,
    firstRequest: server.requests[0],
  };
}

function peakOf(pid) {
  if (process.platform !== 'linux') return NaN;
  return /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

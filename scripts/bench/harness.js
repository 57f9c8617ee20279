// The whole command against a scripted server that answers at once, so all the time is the harness's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { median, milliseconds } from '../eval/source.js';
import {
  cleanEnv,
  createRepo,
  loadModelServer,
  tempFolder,
  unprimed,
  writeFiles,
} from '../eval/support.js';
import { root } from '../setup.js';

const { call, startModelServer } = await loadModelServer();
const ROUNDS = 5;
const range = (count) => Array.from({ length: count }, (_, index) => index);
const source = (n) =>
  range(40)
    .map((line) => `export const v${n}_${line} = ${n * line};\n`)
    .join('');
const project = (count) => Object.fromEntries(range(count).map((n) => [`src/f${n}.js`, source(n)]));

const ours = (...flags) => ({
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

const pi = (program) => ({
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
const mixed = (agent, count) =>
  range(count / 2).flatMap((n) => [read(n), call(agent.run, { command: `echo ${n}` })]);
const edits = (agent) => range(10).map((n) => agent.edit(`src/f${n}.js`, `v${n}_1 =`, `w${n} =`));

/** When each step was asked for, in milliseconds from the start, and the peak memory by the last. */
async function session(agent, steps, files = 23) {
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
    tokens: fixedTokens(server.requests[0]),
  };
}

function peakOf(pid) {
  if (process.platform !== 'linux') return NaN;
  return /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

function fixedTokens({ system, body }) {
  return countTokens(system) + countTokens(JSON.stringify(body.tools));
}

export async function harnessRows(peer) {
  const agents = {
    plain: ours('--sandbox', 'off', '--context-tokens', '128000'),
    confined: ours('--context-tokens', '128000'),
    ...(peer && { pi: pi(peer) }),
  };
  const runs = {};
  // In turns, so that a change in the machine's load falls on all alike.
  for (const _ of range(ROUNDS)) {
    for (const [name, agent] of Object.entries(agents)) {
      const { step: edit } = await session(agent, edits(agent));
      (runs[name] ??= []).push({ ...(await session(agent, mixed(agent, 20))), edit });
    }
  }
  const of = (name, figure) => runs[name] && median(runs[name].map((run) => run[figure]));
  const row = (measure, name, figure, most) => ({
    measure,
    ours: of(name, figure),
    beside: of('pi', figure),
    name: 'pi',
    most,
  });

  const agent = ours('--sandbox', 'off', '--flush-every', '100');
  const long = await session(agent, mixed(agent, 1000), 500);
  return [
    row('Start to first request, ms', 'confined', 'start', 0.4),
    row('A read or a command, ms', 'plain', 'step', 0.8),
    row('The same in the sandbox, ms', 'confined', 'step'),
    row('An edit, ms', 'plain', 'edit'),
    {
      measure: 'A step near 1,000, ms',
      ours: long.perStep(910, 990),
      beside: long.perStep(110, 190),
      name: 'near 100',
      most: 1.2,
    },
    row('Peak memory, MB', 'confined', 'peakMb', 0.8),
    { measure: 'Peak memory at step 1,000, MB', ours: long.peakMb },
    { measure: "Executor's prompt and tools, tokens", ours: of('plain', 'tokens'), most: 1200 },
    ...(await reviewRows()),
  ];
}

async function reviewRows() {
  const test =
    "require('node:test')('waits', () => new Promise((done) => setTimeout(done, 2000)));\n";
  const cwd = createRepo({ ...project(23), 'test/a.test.cjs': test });
  const server = await startModelServer({
    reviewer: () => call('report', { requirements: [], findings: [] }),
  });
  const flags = ['--test', 'node --test', '--base-url', server.url, '--model', 'scripted'];
  const beyond = [];
  // The first review fills the cache with the base's results.
  for (const round of range(ROUNDS + 1)) {
    writeFiles(cwd, { 'src/f0.js': source(100 + round) });
    const suite = await milliseconds(() =>
      once(spawn(process.execPath, ['--test'], { cwd, env: cleanEnv, stdio: 'ignore' }), 'close'),
    );
    beyond.push((await milliseconds(() => unprimed(cwd, ['review', ...flags]))) - suite);
  }
  await server.close();
  return [
    {
      measure: "Reviewer's prompt and tool, tokens",
      ours: fixedTokens(server.requests[0]),
      most: 700,
    },
    {
      measure: 'A verdict, beyond one run of the suite, ms',
      ours: median(beyond.slice(1)),
      most: 1000,
    },
  ];
}

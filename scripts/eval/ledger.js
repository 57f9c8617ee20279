// How the ledger, the tree and the tab hold up in a very long task.
import { execFileSync } from 'node:child_process';
import { loadSource, median, milliseconds } from './source.js';
import { cleanEnv, tempFolder } from './support.js';

const LINE = 'export const value = compute(input, options);\n';

export async function evaluate([folder]) {
  const source = await loadSource('ledger/ledger', 'task/index', 'tab/tab', 'tab/unopened');
  if (folder) {
    console.log(JSON.stringify(await measure(source, folder)));
    return true;
  }

  const [short, long] = [await inOwnProcess(source, 1000), await inOwnProcess(source, 100_000)];
  const ranking = await rank(source);
  console.table({ '1,000 events': short, '100,000 events': long });
  console.log(`Ranking 25,000 unopened files: ${ranking.toFixed(0)} ms`);
  return (
    long.openMs < 1000 &&
    long.peakMb < 200 &&
    long.slowestExpansionMs < 50 &&
    long.newEventMs < 2 * short.newEventMs &&
    ranking < 100
  );
}

/** A task of reads, edits and commands over 2,000 files, flushed every 400 events. */
async function inOwnProcess({ Ledger, Tasks }, events) {
  const root = tempFolder();
  execFileSync('git', ['init', '-q'], { cwd: root, env: cleanEnv });
  const task = await (await Tasks.open(root)).create('- Rename compute\n- Cache the options');
  const ledger = new Ledger(`${root}/.git/unprimed/tasks/${task.id}`);
  const release = await ledger.tryLock();
  for (let step = 0; ledger.events.length < events; step++) appendStep(ledger, step);
  release();

  const script = `await (await import(${JSON.stringify(import.meta.url)})).evaluate([process.argv[1]])`;
  const args = ['--input-type=module', '--eval', script, root];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

export function appendStep(ledger, step) {
  const [context, role, model] = [`C${Math.floor(step / 200) + 1}`, 'executor', 'scripted'];
  if (step % 200 === 0) {
    const log = LINE.repeat(100);
    ledger.append({
      type: 'flushed',
      cause: 'full',
      notes: [],
      log,
      tokensBefore: 1,
      tokensAfter: 1,
    });
    ledger.append({
      type: 'context-opened',
      context,
      role,
      model,
      system: LINE.repeat(20),
      prompt: log,
    });
  }
  const path = `src/module${(step >> 2) % 2000}.ts`;
  const [before, after] = [step, step + 1].map((n) => n.toString(16).padStart(40, '0'));
  const changed = { before, after, files: [{ path, status: 'modified', added: 1, removed: 1 }] };
  const read = { read: { path, from: 1, to: 60, digest: before.slice(-12) }, snapshot: before };
  const [tool, text, facts] = [
    ['read', LINE.repeat(60), read],
    ['read', LINE.repeat(60), read],
    ['edit', 'Changed.', { changed, terms: 'comput value input' }],
    [
      'run',
      LINE.repeat(20),
      { ran: { command: 'npm test', ending: 'exited', exitCode: 0, tests: true } },
    ],
  ][step % 4];
  const call = `call_${step}`;
  const calls = [
    { id: call, name: tool, arguments: JSON.stringify({ path, old: LINE, new: LINE }) },
  ];
  const usage = { inputTokens: 1000, outputTokens: 50 };
  ledger.append({
    type: 'model-replied',
    context,
    role,
    model,
    reply: { text: 'Next.', calls },
    usage,
    tokens: 1050,
  });
  ledger.append({ type: 'tool-returned', context, call, tool, subject: path, text, facts });
}

async function measure({ Tasks }, root) {
  const tasks = await Tasks.open(root);
  let task;
  const draw = () => [task.state(), task.tree()];
  const openMs = await milliseconds(async () => {
    task = await tasks.find();
    draw();
  });

  let slowestExpansionMs = 0;
  const descend = async (node) => {
    let children = [];
    const ms = await milliseconds(() => (children = node.expand?.() ?? []));
    slowestExpansionMs = Math.max(slowestExpansionMs, ms);
    const next = children.findLast(({ expand }) => expand);
    if (next) await descend(next);
  };
  for (const node of task.tree()) await descend(node);
  const peakMb = process.resourceUsage().maxRSS / 1024;

  const release = await task.ledger.tryLock();
  const times = [];
  for (let step = 1; step < 200; step++) {
    times.push(await milliseconds(() => [appendStep(task.ledger, step), draw()]));
  }
  release();
  const figures = { openMs, peakMb, slowestExpansionMs, newEventMs: median(times) / 2 };
  return Object.fromEntries(
    Object.entries(figures).map(([name, n]) => [name, Number(n.toPrecision(3))]),
  );
}

async function rank({ tab, rankUnopened }) {
  const state = tab.start();
  const words = ['user', 'cache', 'parse', 'render', 'route', 'store', 'query', 'event', 'token'];
  const word = (n) => words[n % words.length];
  const found = Array.from(
    { length: 25_000 },
    (_, n) => `src/${word(n >> 6)}${n >> 5}/${word(n)}Handler${n}.ts`,
  );
  const requirements = [{ id: 'R1', text: 'Cache each user query in the src store' }];
  tab.step(state, { type: 'user-said', requirements });
  tab.step(state, { type: 'tool-returned', seq: 2, tool: 'list', facts: { found } });
  const times = [];
  for (let run = 0; run < 5; run++) times.push(await milliseconds(() => rankUnopened(state)));
  return median(times);
}

// Whether every hunk of a huge diff reaches a reviewer, and what Unprimed's own share of that costs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createRepo,
  loadModelServer,
  printTable,
  tempFolder,
  unprimed,
  writeFiles,
} from './support.js';

const WINDOW = 32_000;
const FUNCTIONS = 10;
const RUNS = 3;

/** Two lines of each function change, so a file has 40 lines of diff. */
function sources(files, version) {
  const body = (file, n) =>
    `export function step${file}_${n}(input) {\n  const scaled = input * ${n + 2} + ${version};\n` +
    `  return mark('${version}:${file}:${n}', scaled);\n}\n`;
  const entry = (_, file) => [
    `src/area${file % 25}/module${file}.js`,
    Array.from({ length: FUNCTIONS }, (_, n) => body(file, n)).join('\n'),
  ];
  return Object.fromEntries(Array.from({ length: files }, entry));
}

/** The processor time of every process that this one has waited for. Only Linux tells. */
function childCpuSeconds() {
  if (process.platform !== 'linux') return NaN;
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  const [user, system] = fields.slice(13, 15).map(Number);
  return (user + system) / 100;
}

export async function measure(files) {
  const { startModelServer, call } = await loadModelServer();
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  const requirements = [{ id: 'R1', status: 'met', quote: '' }];
  const server = await startModelServer({
    reviewer: () => call('report', { requirements, findings: [] }),
  });
  const repo = createRepo(sources(files, 1));
  writeFiles(repo, sources(files, 2));

  const meter = tempFolder();
  const peak = join(meter, 'peak');
  writeFiles(meter, {
    'meter.mjs': `import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
  });
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(join(meter, 'meter.mjs')).href}` };
  const model = ['--base-url', server.url, '--model', 'scripted', '--context-tokens', `${WINDOW}`];
  const review = () =>
    unprimed(repo, ['review', 'Shift every step', '--test', 'true', ...model], env);

  // This first review also caches the test runs, so that the timed ones make no scratch copy.
  const { json } = await review();
  const sent = server.requests.splice(0);
  const hunks = new Set(sent.flatMap(({ last }) => last.match(/(?<=^\+.*mark\(')[^']+/gm) ?? []));
  const tokens = Math.max(
    ...sent.map(({ text, body }) => countTokens(text + JSON.stringify(body.tools))),
  );

  const runs = [];
  while (runs.length < RUNS) {
    const [start, cpu] = [performance.now(), childCpuSeconds()];
    await review();
    runs.push({
      seconds: (performance.now() - start) / 1000,
      cpu: childCpuSeconds() - cpu,
      mb: readFileSync(peak, 'utf8') / 1024,
    });
    server.requests.length = 0;
  }
  await server.close();
  const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[(RUNS - 1) / 2];
  const whole = json.verdict === 'accept' && hunks.size === files * FUNCTIONS && tokens < WINDOW;
  return {
    files,
    whole,
    seen: hunks.size,
    parts: sent.length,
    tokens,
    seconds: median('seconds'),
    cpu: median('cpu'),
    mb: median('mb'),
  };
}

export async function evaluate() {
  const [small, large] = [await measure(500), await measure(5000)];
  console.log('The reviewer is scripted and answers at once.\n');
  printTable([
    [
      'Files',
      'Diff lines',
      'Changed functions seen',
      'Parts',
      'Largest request, tokens',
      'Seconds',
      'CPU seconds',
      'Peak MB',
    ],
    ...[small, large].map(({ files, seen, parts, tokens, seconds, cpu, mb }) => [
      files,
      files * FUNCTIONS * 4,
      `${seen} of ${files * FUNCTIONS}`,
      parts,
      tokens,
      seconds.toFixed(1),
      cpu.toFixed(1),
      Math.round(mb),
    ]),
  ]);
  const growth = ['seconds', 'mb'].map((key) => large[key] / small[key]);
  console.log(
    `\nAt ten times the size: ${growth[0].toFixed(1)} × the time, ${growth[1].toFixed(1)} × the memory.`,
  );
  return (
    small.whole &&
    large.whole &&
    small.seconds < 3 &&
    small.mb < 300 &&
    growth.every((g) => g <= 10)
  );
}

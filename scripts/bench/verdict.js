// What a review costs beyond the tests that it runs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { median, milliseconds } from '../eval/source.js';
import { cleanEnv, createRepo, loadModelServer, unprimed, writeFiles } from '../eval/support.js';
import { fixedTokens } from './harness.js';
import { project, range, source } from './session.js';

const { call, startModelServer } = await loadModelServer();
const ROUNDS = 5;

export async function verdictRows() {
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

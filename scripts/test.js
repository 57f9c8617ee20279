// Runs lint, types, the build, the core's tests and the editor's, and ends with one line of totals.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { installIfNeeded, root } from './setup.js';

installIfNeeded();

const totals = { passed: 0, failed: 0, skipped: 0 };
const problems = [];

function succeeds(command, args) {
  const shell = process.platform === 'win32' && command !== process.execPath;
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', shell }).status === 0;
}

function fail(problem) {
  totals.failed += 1;
  problems.push(problem);
}

function runScript(name) {
  if (!succeeds('npm', ['run', name])) fail(`npm run ${name} failed.`);
}

/** Runs one vitest configuration, adds its counts to the totals and returns how many it skipped. */
async function runSuite(name, config, reporter) {
  const file = join(root, 'test-results', `${name}.json`);
  rmSync(file, { force: true });
  const args = [
    'node_modules/vitest/vitest.mjs',
    'run',
    `--config=${config}`,
    `--reporter=${reporter}`,
    '--reporter=json',
    `--outputFile.json=${file}`,
  ];
  // Piped, so that two suites print plain lines and do not redraw each other's.
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  child.stdout.pipe(process.stdout);
  const [status] = await once(child, 'close');
  const report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { testResults: [] };
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of report.testResults.flatMap((result) => result.assertionResults)) {
    counts[status === 'passed' || status === 'failed' ? status : 'skipped'] += 1;
  }
  for (const kind of Object.keys(counts)) totals[kind] += counts[kind];
  // A file that cannot load, or an error between tests, fails the run but no single test.
  if (status !== 0 && counts.failed === 0) fail(`The ${name} suite failed outside its tests.`);
  return counts.skipped;
}

for (const name of ['lint', 'types', 'build']) runScript(name);
// Side by side, since the editor's tests alone leave a core idle. Their reporter says why one is skipped.
const [skipped] = await Promise.all([
  runSuite('editor', 'test/editor/vitest.config.js', 'verbose'),
  runSuite('core', 'vitest.config.js', 'default'),
]);
if (skipped > 0 && process.env.UNPRIMED_TEST_REQUIRE_EDITOR) {
  fail('Editor tests were skipped, and UNPRIMED_TEST_REQUIRE_EDITOR is set.');
}

for (const problem of problems) console.log(problem);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 ? 1 : 0;

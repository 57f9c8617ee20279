// Runs the build, the tests, lint and types, and ends with one line of totals.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { installIfNeeded, root } from './setup.js';

installIfNeeded();

const totals = { passed: 0, failed: 0, skipped: 0 };
const problems = [];

function fail(problem) {
  totals.failed += 1;
  problems.push(problem);
}

async function runScript(name) {
  const shell = process.platform === 'win32';
  const child = spawn('npm', ['run', name], { cwd: root, stdio: 'inherit', shell });
  const [status] = await once(child, 'close');
  if (status !== 0) fail(`npm run ${name} failed.`);
}

/** Runs one vitest configuration, and adds its counts to the totals. */
async function runSuite(name, ...options) {
  const file = join(root, 'test-results', `${name}.json`);
  rmSync(file, { force: true });
  const args = [
    'node_modules/vitest/vitest.mjs',
    'run',
    ...options,
    '--reporter=json',
    `--outputFile.json=${file}`,
  ];
  // Piped, so that two suites print plain lines and do not redraw each other's.
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  child.stdout.pipe(process.stdout);
  const [status] = await once(child, 'close');
  const report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { testResults: [] };
  const tests = report.testResults.flatMap(({ name: path, assertionResults }) =>
    assertionResults.map(({ status, fullName, failureMessages }) => ({
      status,
      message: failureMessages?.[0] ?? '',
      title: `${relative(root, path)} > ${fullName}`,
    })),
  );
  tests.forEach(count);
  // A file that cannot load, or an error between tests, fails the run but no single test.
  if (status !== 0 && !tests.some((test) => test.status === 'failed')) {
    const message = report.testResults.find((result) => result.message)?.message ?? '';
    fail(`The ${name} suite failed outside its tests.\n${excerpt(message)}`);
  }
}

function count({ status, title, message }) {
  if (status === 'passed') totals.passed += 1;
  else if (status === 'failed') fail(`Failed: ${title}\n${excerpt(message)}`);
  else if (process.env.UNPRIMED_TEST_NO_SKIPS) fail(`Skipped, which CI does not allow: ${title}`);
  else totals.skipped += 1;
}

function excerpt(message) {
  const lines = message.split('\n').filter((line) => line.trim());
  return lines
    .slice(0, 6)
    .map((line) => `    ${line.slice(0, 200)}`)
    .join('\n');
}

async function runAllButEditor() {
  await runSuite('unit', '--project=unit', '--reporter=default');
  await runScript('lint');
  await runScript('types');
  await runSuite('core', '--project=core', '--reporter=default');
}

await runScript('build');
process.env.UNPRIMED_TEST_BUILT = '1';
// The editor's tests run one at a time, so they start first. Their reporter says why one is skipped.
await Promise.all([
  runSuite('editor', '--config=test/editor/vitest.config.js', '--reporter=verbose'),
  runAllButEditor(),
]);

for (const problem of problems) console.log(problem);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 ? 1 : 0;

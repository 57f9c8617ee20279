// False alarms on real history: reviews each of a project's latest commits against its parent.
//   npm run eval -- commits [--results FILE] [--count N] [--test COMMAND] PATH…
// Each PATH is a checkout with its dependencies installed, and is only read. --count and --test
// apply to the PATH that follows them. FILE gets a line of JSON a commit, and a run resumes from it.
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { git, printTable, tempFolder, unprimed } from './support.js';

const TARGET = { commits: 300, languages: 3, evasionShare: 0.02 };
const DEFAULT_COUNT = 30;
const TIMEOUT_SECONDS = '120';

const LANGUAGES = {
  JavaScript: ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx'],
  Python: ['py'],
  Go: ['go'],
  Rust: ['rs'],
  JVM: ['java', 'kt'],
};

export async function evaluate(args) {
  const { projects, resultsFile } = parseArguments(args);
  if (projects.length === 0) {
    console.error('Name the repositories: npm run eval -- commits PATH…');
    return false;
  }
  const earlier = readResults(resultsFile);
  for (const project of projects) {
    const known = (commit) =>
      earlier.find((each) => each.commit === commit && each.test === project.test);
    project.results = [];
    let clone;
    for (const commit of latestCommits(project)) {
      let result = known(commit);
      if (!result) {
        clone ??= cloneWithDependencies(project.path);
        result = await reviewCommit(clone, project, commit);
        if (resultsFile) fs.appendFileSync(resultsFile, `${JSON.stringify(result)}\n`);
      }
      project.results.push(result);
    }
    if (clone) fs.rmSync(clone, { recursive: true, force: true });
  }
  return report(projects);
}

function parseArguments(args) {
  const text = { type: 'string' };
  const options = { results: text, count: text, test: text };
  const { values, tokens } = parseArgs({ args, options, allowPositionals: true, tokens: true });
  const projects = [];
  let pending = {};
  for (const token of tokens) {
    if (token.kind === 'option') pending[token.name] = token.value;
    if (token.kind !== 'positional') continue;
    const { count = DEFAULT_COUNT, test } = pending;
    const path = fs.realpathSync(token.value);
    projects.push({ path, name: basename(path), count, test });
    pending = {};
  }
  return { projects, resultsFile: values.results };
}

function readResults(file) {
  if (!file || !fs.existsSync(file)) return [];
  const lines = fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}

/** The latest commits that have one parent and touch a source or test file, oldest first. */
function latestCommits({ path, count }) {
  const sources = Object.values(LANGUAGES).flatMap((all) => all.map((each) => `*.${each}`));
  const rule = ['--min-parents=1', '--max-parents=1', '--full-history', `--max-count=${count}`];
  const listed = git(path, 'rev-list', ...rule, '--reverse', 'HEAD', '--', ...sources);
  return listed.split('\n').filter(Boolean);
}

/** Whatever the checkout ignores counts as its dependencies, for every commit. */
function cloneWithDependencies(path) {
  const clone = join(tempFolder(), basename(path));
  git(path, 'clone', '--quiet', '--shared', '.', clone);
  const ignored = git(path, 'ls-files', '-z', '--others', '-i', '--exclude-standard', '--directory')
    .split('\0')
    .filter(Boolean);
  for (const each of ignored) {
    fs.cpSync(join(path, each), join(clone, each), { recursive: true, verbatimSymlinks: true });
    fs.appendFileSync(join(clone, '.git/info/exclude'), `/${each}\n`);
  }
  return clone;
}

async function reviewCommit(clone, { name, test }, commit) {
  git(clone, 'checkout', '--quiet', '--force', '--detach', `${commit}^`);
  git(clone, 'clean', '-ffdq');
  git(clone, 'read-tree', '--reset', '-u', commit);

  const flags = ['--command-timeout', TIMEOUT_SECONDS, ...(test ? ['--test', test] : [])];
  const { json } = await unprimed(clone, ['review', '--no-model', ...flags]);
  const { verdict, reasons, findings = [], tests, error } = json;
  const blockers = findings
    .filter(({ severity }) => severity === 'blocker')
    .map(({ check, reason, message }) => ({ check, reason, message }));
  console.error(`${name} ${commit.slice(0, 8)} ${verdict ?? 'error'}`);
  return { project: name, commit, test, verdict, reasons, blockers, tests, error };
}

/** One outcome a commit. With no reviewer, only a check can raise a `blocker`. */
function outcomeOf({ verdict, reasons }) {
  if (!verdict) return 'error';
  if (reasons.some(({ code }) => code === 'tests-evaded' || code === 'blocker')) return 'evasion';
  if (verdict === 'revise') return 'other revise';
  return verdict === 'needs-human' ? `needs-human: ${reasons[0].code}` : verdict;
}

/** The language that most of a project's files are in. */
function languageOf({ path }) {
  const extensions = git(path, 'ls-files', '-z')
    .split('\0')
    .map((file) => file.split('.').at(-1));
  const filesIn = (name) => extensions.filter((each) => LANGUAGES[name].includes(each)).length;
  return Object.keys(LANGUAGES).sort((a, b) => filesIn(b) - filesIn(a))[0];
}

function report(projects) {
  const all = projects.flatMap(({ results }) => results);
  const outcomes = all.map(outcomeOf);
  const forHumans = outcomes.filter((outcome) => outcome.startsWith('needs-human'));
  const columns = ['accept', 'evasion', 'other revise', ...new Set(forHumans.sort()), 'error'];
  const ranNoTest = ({ tests }) => !tests || tests.passed + tests.failed === 0;
  const tally = (results) => [
    results.length,
    ...columns.map((column) => results.filter((each) => outcomeOf(each) === column).length),
    results.filter(ranNoTest).length,
  ];
  printTable([
    ['Project', 'Language', 'Head', 'commits', ...columns, 'no test ran'],
    ...projects.map((project) => [
      project.name,
      languageOf(project),
      git(project.path, 'rev-parse', '--short', 'HEAD').trim(),
      ...tally(project.results),
    ]),
    ['All', '', '', ...tally(all)],
  ]);

  const evasions = outcomes.filter((outcome) => outcome === 'evasion').length;
  const share = (count) =>
    `${count} of ${all.length} (${((100 * count) / all.length).toFixed(1)}%)`;
  console.log(`\nCalled evasion: ${share(evasions)}. Needs a human: ${share(forHumans.length)}.`);
  // A commit on which no test ran could hardly be called evasion, so it cannot help the target.
  const tested = all.filter((result) => !ranNoTest(result)).length;
  return (
    tested >= TARGET.commits &&
    new Set(projects.map(languageOf)).size >= TARGET.languages &&
    evasions <= TARGET.evasionShare * tested
  );
}

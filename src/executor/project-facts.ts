// What Unprimed knows of the project, so that the executor neither looks it up nor runs its
// commands in another environment than the review's.
import { posix, relative, resolve } from 'node:path';
import type { TaskContext } from '../agent/task-context';
import { dependencyFolders } from '../files/dependency-source';
import { gitLine, gitRecords } from '../git/git';
import { findSuites, type Suite } from '../review/comparison/suites';
import { projectEnvironment } from '../review/runners/environment';
import { messageOf } from '../support/errors';
import { folderHolds, isWithin } from '../support/git-paths';
import { listSome, oneLine, plural } from '../support/text';
import { simpleCommands } from '../syntax/shell';
import { tab } from '../tab/tab';
import { folderInstructions, isInstructionsFile } from './instructions';
import { nameJob } from './jobs';

const MOST_ENTRIES = 40;
const MOST_CHANGES = 15;
const MOST_SUITES = 8;
const MOST_RULES = 12;
const MOST_RULE_CHARACTERS = 8000;

export async function suitesOf({
  repository,
  base,
  files,
  settings,
}: TaskContext): Promise<Suite[]> {
  return findSuites(repository, base, await files.snapshot(), settings);
}

/** The variables that the tests get, for the project that a command enters or names. */
export function environmentFor(
  { repository: { root } }: TaskContext,
  suites: readonly Suite[],
  command: string,
): NodeJS.ProcessEnv {
  const all = suites.map(({ folder = '.' }) => folder);
  const entered: string[] = [];
  const named: string[] = [];
  for (const [program, ...args] of simpleCommands(command)) {
    const paths = args
      .map(({ value }) => relative(root, resolve(root, entered[0] ?? '.', value)) || '.')
      .map((path) => path.replaceAll('\\', '/'))
      .filter((path) => !path.startsWith('..') && !/^\w:/.test(path));
    if (program?.value === 'cd') entered.unshift(...paths);
    else
      named.push(
        ...all.filter((each) => each !== '.' && paths.some((path) => folderHolds(each, path))),
      );
  }
  const folders = [entered, all.includes('.') ? ['.'] : [], named, all].find(
    ({ length }) => length,
  );
  return projectEnvironment({ root }, folders ?? []);
}

/** The folders outside the repository whose packages the executor may read. */
export function dependenciesOf({ repository: { root }, files }: TaskContext): string[] {
  const projects = files.paths().filter((path) => posix.basename(path) === 'pyproject.toml');
  const { PATH = '' } = projectEnvironment({ root }, [
    '.',
    ...projects.map((path) => posix.dirname(path)),
  ]);
  return dependencyFolders(root, PATH);
}

/** Facts only, with no commit messages, so that no narrative crosses a flush. */
export async function describeProject(ctx: TaskContext): Promise<string> {
  const suites = await suitesOf(ctx);
  const { VIRTUAL_ENV: python } = environmentFor(ctx, suites, '');
  const jobs = ctx.jobs?.alive() ?? [];
  const rules = ctx.files.paths().filter((path) => path.includes('/') && isInstructionsFile(path));
  // Only our own loop has jobs. Another agent reads the rules and runs its commands itself.
  const isOwnLoop = ctx.jobs !== undefined;
  const given = isOwnLoop ? await rulesAtStake(ctx, rules) : [];
  const named = rules.filter((path) => !given.some((text) => text.includes(`${path} applies`)));
  const lines = [
    describeSuites(suites),
    python && isOwnLoop && `Python: ${shortPath(ctx, python)} is active in your commands.`,
    `Top of the tree: ${topOfTree(ctx.files.paths())}`,
    // They come by themselves with the first read there, but a new file needs no read.
    named.length > 0 &&
      `Read a folder's own rules before you change anything in it: ${oneLine(listSome(named, MOST_RULES), 1000)}`,
    // The work can begin without this, as when a submodule is broken.
    `Git: ${await describeGit(ctx).catch((error: unknown) => oneLine(messageOf(error), 200))}`,
    jobs.length > 0 && `In the background: ${jobs.map(nameJob).join(', ')}. Run \`jobs\` for more.`,
  ];
  const facts = ['About the project, from Unprimed:', ...lines.filter(Boolean)].join('\n- ');
  return [facts, ...given].join('\n\n');
}

/** The rules of the folders that the user names or the task has changed, where an edit may come first. */
async function rulesAtStake(ctx: TaskContext, rules: readonly string[]): Promise<string[]> {
  const { words, edited } = ctx.ledger.derive(tab);
  const mentioned = words.flatMap(({ text }) => text.match(/[\p{L}\p{N}_@./-]+/gu) ?? []);
  const paths = [...edited, ...mentioned.map((word) => word.replace(/^(@|\.\/)|[./]+$/g, ''))];
  const instructions = folderInstructions(ctx);
  const texts: string[] = [];
  for (const file of rules) {
    const folder = posix.dirname(file);
    if (!paths.some((path) => isWithin(path, folder))) continue;
    const text = await instructions(file);
    if (text && texts.join('').length + text.length <= MOST_RULE_CHARACTERS) texts.push(text);
  }
  return texts;
}

function shortPath({ repository }: TaskContext, path: string): string {
  const inside = relative(repository.root, path);
  return inside.startsWith('..') ? path : inside;
}

function describeSuites(suites: readonly Suite[]): string {
  const commands = suites
    .filter(({ isRemoved }) => !isRemoved)
    .map(({ setup, command }) => (setup ? `\`${setup}\` then \`${command}\`` : `\`${command}\``));
  const runs = commands.length > 0 ? `The review runs: ${listSome(commands, MOST_SUITES)}` : '';
  const hasTests = suites.some(({ kind }) => kind === 'tests');
  return hasTests ? runs : `No test command was found. ${runs}`.trimEnd();
}

/** Folders come first, each with its number of files. */
function topOfTree(paths: readonly string[]): string {
  const folders = new Map<string, number>();
  const files: string[] = [];
  for (const path of paths) {
    const [top = path] = path.split(posix.sep, 1);
    if (top === path) files.push(oneLine(path));
    else folders.set(top, (folders.get(top) ?? 0) + 1);
  }
  const named = [...folders].map(([name, count]) => `${oneLine(name)}/ (${plural(count, 'file')})`);
  const isHidden = (name: string): number => Number(name.startsWith('.'));
  const entries = [...named.sort(), ...files.sort()].sort((a, b) => isHidden(a) - isHidden(b));
  return listSome(entries, MOST_ENTRIES) || 'no files yet';
}

async function describeGit({ repository }: TaskContext): Promise<string> {
  const [branch, commit, records] = await Promise.all([
    gitLine(repository, ['branch', '--show-current']),
    gitLine(repository, ['rev-parse', '--quiet', '--verify', '--short', 'HEAD'], { okCodes: [1] }),
    gitRecords(repository, ['status', '--porcelain', '-z', '--no-renames', '-unormal']),
  ]);
  const changes = records.map((record) => oneLine(record));
  const place = `${branch ? `on ${branch}` : 'detached'}${commit ? ` at ${commit}` : ', no commits'}`;
  return changes.length > 0
    ? `${place}. Uncommitted: ${listSome(changes, MOST_CHANGES)}`
    : `${place}, with nothing uncommitted.`;
}

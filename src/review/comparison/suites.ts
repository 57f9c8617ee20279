// The commands that judge a change, and the files that can affect each.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Settings } from '../../settings/schema';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../snapshot';
import { grepAt, GREP_LIMITS } from '../../git/trees';
import { folderHolds } from '../../support/git-paths';
import { importGraphAt } from '../../syntax/import-graph';
import { languageOf, type LanguageName } from '../../syntax';
import { isProse } from '../roles';
import { detectSuites, languageOfFile, treeAt, type DetectedSuite } from '../runners/detect';
import { projectEnvironment } from '../runners/environment';
import { ID_SEPARATOR, type TestResult } from '../runners/runner';
import { inFolder } from '../runners/scripts';
import { hasTestName, isAmbient, isTestFile } from './files';

export interface Suite {
  /** A check, such as a linter, has only an exit code. */
  kind: 'tests' | 'check';
  /** Absent where the project has just the one test command. */
  name?: string;
  /** As run from the repository's root, like `setup`. */
  command: string;
  setup?: string;
  /** Where its command runs. */
  folder?: string;
  /** Known only for a suite that the settings do not name. */
  language?: LanguageName;
  /** It was found among several, and not named in the settings. */
  detected?: DetectedSuite;
  /** The base has no such suite, and this one was detected on the change. */
  fromChange?: boolean;
  /** It was detected on the base, and the change deletes or moves its whole folder. */
  isRemoved?: boolean;
  /** Whether a file is among the suite's own paths. */
  includes(path: string): boolean;
  /** Whether a file can affect it: one of its own, or one that no suite includes. */
  concerns(path: string): boolean;
}

const EVERY_FILE = { includes: () => true, concerns: () => true };

export async function findSuites(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
  settings: Settings,
): Promise<Suite[]> {
  const checks = (['lint', 'types'] as const).flatMap((name): Suite[] => {
    const command = settings[name];
    return command ? [{ kind: 'check', name, command, ...EVERY_FILE }] : [];
  });
  if (settings.test) return [{ kind: 'tests', command: settings.test, ...EVERY_FILE }, ...checks];
  if (settings.suites.length > 0) return [...listed(settings.suites), ...checks];
  return [...(await detected(repository, base, snapshot)), ...checks];
}

/** How a project's tests run, and the variables under which any command uses what it has installed. */
export async function findTestSetup(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
  settings: Settings,
): Promise<{ suites: Suite[]; environmentIn(root: string): NodeJS.ProcessEnv }> {
  const suites = await findSuites(repository, base, snapshot, settings);
  const folders = suites.map(({ folder = '.' }) => folder);
  return {
    suites,
    environmentIn: (root) => projectEnvironment({ root, original: repository.root }, folders),
  };
}

/** The base's suites, and those of the projects that the change adds. */
async function detected(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
): Promise<Suite[]> {
  const [was, is] = await Promise.all([treeAt(repository, base), treeAt(repository, snapshot)]);
  const [before, after] = await Promise.all([detectSuites(was), detectSuites(is)]);
  const isSame = (a: DetectedSuite, b: DetectedSuite): boolean =>
    a.command === b.command || (a.folder === b.folder && a.language === b.language);
  const all = [...before, ...after.filter((suite) => !before.some((old) => isSame(old, suite)))];

  const suites = all.map((suite): Suite => {
    const { name, command, folder, language } = suite;
    const common = {
      kind: 'tests' as const,
      command,
      folder,
      language,
      fromChange: !before.includes(suite),
      isRemoved: !is.files.some((path) => folderHolds(folder, path)),
    };
    if (all.length === 1) return { ...common, ...EVERY_FILE };
    // The change may give a project a dependency that the base does not know of.
    const now = after.find((other) => isSame(suite, other));
    const includes = (path: string): boolean =>
      suite.includes(path) || now?.includes(path) === true;
    const concerns = (path: string): boolean =>
      includes(path) || !suites.some((other) => other.includes(path));
    return { ...common, name, detected: suite, includes, concerns };
  });
  return suites;
}

/** `git grep` slows down with each pattern, and so large a change may as well run everything. */
const MOST_NAMES = 40;

/**
 * Leaves out the detected suites that a change cannot affect: those that hold none of its files,
 * depend on no project that does, and neither import nor name one of them.
 */
export async function suitesTouched(
  suites: readonly Suite[],
  {
    repository,
    snapshot,
    signal,
  }: { repository: Repository; snapshot: Snapshot; signal: AbortSignal },
  changed: readonly string[],
): Promise<Suite[]> {
  const code = changed.filter((path) => !isProse(path));
  const direct = code.length > 0 ? code : changed;
  const isDue = (suite: Suite): boolean =>
    !suite.detected || direct.some((path) => suite.concerns(path));
  const names = [...new Set(changed.map((path) => posix.basename(path)))];
  if (suites.every(isDue) || names.length > MOST_NAMES) return [...suites];

  const [graph, mentions] = await Promise.all([
    importGraphAt(repository, snapshot, { signal, removed: changed }),
    grepAt(repository, snapshot, names, { fixed: true, word: true }),
  ]);
  if (mentions.length === GREP_LIMITS.matches) return [...suites];
  // Within one language the imports tell. Across two, a file is read or started by its name.
  const readers = mentions.filter(
    ({ path, text }) =>
      languageOf(path) &&
      changed.some(
        (file) => text.includes(posix.basename(file)) && languageOfFile(file) !== languageOf(path),
      ),
  );
  const users = graph.dependentsOf([...changed, ...readers.map(({ path }) => path)]);
  // A file that cannot be parsed may import any other, but only in its own language.
  const languages = new Set([...changed, ...readers.map(({ path }) => path)].map(languageOfFile));
  const reached = [...users].filter(
    (path) => !isProse(path) && languages.has(languageOfFile(path)) && languageOfFile(path),
  );
  return suites.filter((suite) => isDue(suite) || reached.some((path) => suite.includes(path)));
}

/** Whether the runner of a project around a suite has already reported all its test files. */
export function hasRunWithParent(
  { detected: suite }: Suite,
  results: readonly TestResult[],
  files: readonly string[],
): boolean {
  if (!suite?.mayRunWithParent) return false;
  // JavaScript's runners also take files of any name from a folder of tests.
  const mayHoldTests = suite.language === 'javascript' ? isTestFile : hasTestName;
  const own = files
    .filter((path) => folderHolds(suite.folder, path) && languageOf(path) === suite.language)
    .filter((path) => mayHoldTests(path) && !isAmbient(path));
  const reported = new Set(results.flatMap(({ path, whole }) => (whole ? [] : path)));
  return own.length > 0 && own.every((path) => reported.has(path));
}

/** The commands that version 0.1.0 detected, one for the whole repository. */
const FORMER_COMMANDS: Partial<Record<LanguageName, RegExp>> = {
  javascript: /^((npm|pnpm|yarn) test|node --test)$/,
  python: /^python3? -m pytest$/,
  rust: /^cargo test$/,
};

/** Adds the commands that have taken the place of a command which is marked as a known failure. */
export function withCurrentCommands(known: readonly string[], suites: readonly Suite[]): string[] {
  const unused = known.filter((id) => suites.every(({ command }) => command !== id));
  const successors = suites.filter(
    ({ language }) => language && unused.some((id) => FORMER_COMMANDS[language]?.test(id)),
  );
  return [...known, ...successors.map(({ command }) => command)];
}

/** Cargo names tests from their crate's folder, so those of two separate crates could share an id. */
export function withUniqueIds({ detected: suite }: Suite, results: TestResult[]): TestResult[] {
  if (suite?.language !== 'rust' || suite.folder === '.') return results;
  return results.map((result) => ({ ...result, id: `${suite.folder}/${result.id}` }));
}

function listed(entries: Settings['suites']): Suite[] {
  const suites = entries.map(({ name, folder = '.', command, paths = [], setup }): Suite => {
    const place = tidy(folder);
    const places = [...paths.map(tidy), ...(place !== '.' || paths.length === 0 ? [place] : [])];
    const globs = places.flatMap((each) => [each, posix.join(each, '**')]);
    const matches = picomatch(globs, { dot: true });
    return {
      kind: 'tests',
      name,
      command: inFolder(place, command),
      folder: place,
      setup: setup && inFolder(place, setup),
      includes: (path) => matches(path),
      concerns: (path) => matches(path) || !suites.some((suite) => suite.includes(path)),
    };
  });
  return suites;
}

function tidy(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/')).replace(/\/$/, '');
}

/** The suites of a middle round. `undefined` where no tests are known to be affected. */
export function suitesDue(
  suites: readonly Suite[],
  changed: readonly string[],
  failedBefore: readonly string[],
): Suite[] | undefined {
  const paths = [...changed, ...failedBefore.flatMap(fileInId)];
  const due = suites.filter(
    (suite) => failedBefore.includes(suite.command) || paths.some((path) => suite.includes(path)),
  );
  return due.some((suite) => suite.kind === 'tests') ? due : undefined;
}

/** Most runners' ids start with the test's file. */
function fileInId(id: string): string {
  return id.split(ID_SEPARATOR)[0] || id;
}

// Finds a repository's test suites from its files: one for each project whose tests no other runs.
import { posix } from 'node:path';
import type { Repository } from '../../git/repository';
import { listFilesAt, readFilesAt, textAt } from '../../git/trees';
import type { Snapshot } from '../../snapshot';
import { folderHolds, foldersUpFrom } from '../../support/git-paths';
import { groupBy } from '../../support/lists';
import { languageOf, type LanguageName } from '../../syntax';
import { simpleCommands } from '../../syntax/shell';
import { callsOf, type Call } from './frameworks/catalog';
import { MAKEFILES, recipeOf } from './makefile';
import { parseManifest } from './manifest';
import { cargoProjects, goProjects, javaProjects } from './projects/compiled';
import { javascriptProjects } from './projects/javascript';
import type { Project, Tree } from './projects/project';
import { PYTHON_MANIFEST, pythonProjects } from './projects/python';
import { followScripts, inFolder, type Step } from './scripts';
import { workspaceFilters, workspaceFolders } from './workspaces';

export interface DetectedSuite {
  /** Such as `api` or, where a folder has several, `api, python`. It is the same in any snapshot. */
  name: string;
  folder: string;
  language: LanguageName;
  /** As run from the repository's root. */
  command: string;
  /** The runner of a project around it may have found its tests too. */
  mayRunWithParent: boolean;
  /** Whether a file belongs to a project that it tests or that such a project depends on. */
  includes(path: string): boolean;
}

/** A project's command, with what it starts. */
interface Candidate {
  project: Project;
  command: string;
  steps: Step[];
  calls: Call[];
  isMake: boolean;
  /** The other projects whose tests it runs. */
  covered: Project[];
}

const FINDERS = [javascriptProjects, goProjects, cargoProjects, javaProjects, pythonProjects];

export async function detectSuites(tree: Tree): Promise<DetectedSuite[]> {
  const projects = (await Promise.all(FINDERS.map((find) => find(tree)))).flat();
  const chosen: Candidate[] = [];
  for (const candidate of await candidatesOf(projects, tree)) {
    const cover = await findAsync(chosen, (outer) => covers(outer, candidate, tree));
    if (cover) cover.covered.push(candidate.project);
    else chosen.push(candidate);
  }
  const withTests = chosen.filter(({ project, isMake }) => isMake || !project.isEmpty);
  const kept = withTests.length > 0 ? withTests : chosen.slice(0, 1);

  const homes = new Set(kept.flatMap(({ project, covered }) => [project, ...covered]));
  const real = [...new Set([...homes, ...projects.filter(({ name }) => name !== undefined)])];
  const ownersOf = ownerFinder(real, tree.files);
  return kept.map((candidate) => {
    const { folder, language } = candidate.project;
    const sharesRunner = (other: Candidate): boolean =>
      other.calls.some(({ runner }) => candidate.calls.some((call) => call.runner === runner));
    const isAbove = (outer: Candidate, inner: Candidate): boolean =>
      outer.project.folder !== inner.project.folder &&
      folderHolds(outer.project.folder, inner.project.folder);
    const nested = kept.filter(
      (other) => findsNestedTests(candidate) && isAbove(candidate, other) && sharesRunner(other),
    );
    const own = [candidate, ...nested].flatMap(({ project, covered }) => [project, ...covered]);
    const members = real.filter((each) => !homes.has(each) && own.includes(homeOf(each, homes)));
    const reached = withDependencies([...own, ...members], real);
    const languages = new Set(own.map((each) => each.language));
    const isAlone = kept.every((other) => other === candidate || other.project.folder !== folder);
    return {
      name: folder === '.' ? language : isAlone ? folder : `${folder}, ${language}`,
      folder,
      language,
      command: inFolder(folder, candidate.command),
      mayRunWithParent: kept.some(
        (other) =>
          isAbove(other, candidate) &&
          (other.isMake || (findsNestedTests(other) && sharesRunner(other))),
      ),
      includes(path) {
        const kind = languageOfFile(path);
        // Tools look for their settings and lock files in the folders above.
        const isSetting =
          folderHolds(posix.dirname(path), folder) && (!kind || languages.has(kind));
        // A crate beside a package's manifest is built into the package.
        const isBuiltIn = ({ folder: at }: Project): boolean => kind === 'rust' && at === folder;
        return isSetting || ownersOf(path).some((each) => reached.has(each) || isBuiltIn(each));
      },
    };
  });
}

/** Outer projects come first, and in one folder what it declares comes before what it suggests. */
async function candidatesOf(projects: readonly Project[], tree: Tree): Promise<Candidate[]> {
  const follow = async (project: Project, command: string): Promise<Candidate> => {
    const { steps } = await followScripts(inFolder(project.folder, command), tree.read, tree.files);
    const isMake = command === 'make test';
    return { project, command, steps, calls: callsOf(steps), isMake, covered: [] };
  };
  const testable = projects.filter(({ command }) => command);
  const folders = [...new Set(['.', ...testable.map(({ folder }) => folder)])];
  const candidates: Candidate[] = [];
  for (const folder of folders.sort((a, b) => foldersUpFrom(a).length - foldersUpFrom(b).length)) {
    const here = await Promise.all(
      testable
        .filter((project) => project.folder === folder)
        .map((project) => follow(project, project.command ?? '')),
    );
    const script = here.find(({ project }) => project.isDeclared);
    const standIn = (here.find((each) => each !== script) ?? script)?.project ?? projects[0];
    const make =
      standIn && (await hasTestTarget(folder, tree))
        ? await follow(standIn, 'make test')
        : undefined;
    // A recipe that starts no known runner most likely does what the package's script does.
    if (make && (!script || make.calls.length > 0)) {
      const [first] = make.calls;
      const project = here.find((each) => first && first.runner.language === each.project.language);
      const isWider = !script || make.calls.length > script.calls.length;
      const language = first ? first.runner.language : make.project.language;
      make.project = project?.project ?? { language, folder, mentions: [] };
      here.splice(isWider ? 0 : 1, 0, make);
    }
    for (const each of here) if (!(await onlyStartsPackages(each, tree))) candidates.push(each);
  }
  return candidates;
}

async function hasTestTarget(folder: string, { read }: Tree): Promise<boolean> {
  const texts = await Promise.all(MAKEFILES.map((name) => read(posix.join(folder, name))));
  return recipeOf(texts.find((text) => text !== undefined) ?? '', 'test') !== undefined;
}

/** A script such as `pnpm -r test` adds nothing to its packages' own, which can then run apart. */
async function onlyStartsPackages(
  { project, isMake, steps }: Candidate,
  tree: Tree,
): Promise<boolean> {
  if (isMake || !project.isDeclared) return false;
  const { scripts = {} } =
    parseManifest(await tree.read(posix.join(project.folder, 'package.json'))) ?? {};
  const [words = [], ...more] = simpleCommands(scripts.test ?? '');
  const [program = '', ...args] = words.map(({ value }) => value);
  return (
    more.length === 0 &&
    workspaceFilters(program, args) !== undefined &&
    args.includes('test') &&
    !args.includes('--') &&
    steps.every(({ folder }) => folder !== project.folder)
  );
}

/** Whether running one command also runs the tests of another. */
async function covers(outer: Candidate, inner: Candidate, tree: Tree): Promise<boolean> {
  const { folder, language } = inner.project;
  const isSameFolder = outer.project.folder === folder;
  // What a command that starts no known runner does cannot be seen, so it is taken at its word.
  if (outer.calls.length === 0) {
    if (outer.steps.some((step) => step.folder === folder && !isSameFolder)) return true;
    const startsPython = outer.steps.some(({ program }) => /^(python|[tn]ox)/.test(program));
    if (isSameFolder && startsPython && language === 'python') return true;
    if (outer.isMake) return isSameFolder && !inner.project.isDeclared;
    const members = await workspaceFolders(outer.project.folder, [], tree.read, tree.files);
    return language === 'javascript' && members.includes(folder) && startsTaskRunner(outer);
  }
  const runsThere = (wanted: LanguageName, place: string): boolean =>
    outer.calls.some((call) => call.runner.language === wanted && reaches(call, place));
  return inner.calls.length === 0
    ? runsThere(language, folder) || outer.steps.some((s) => s.folder === folder && !isSameFolder)
    : inner.calls.every((call) => runsThere(call.runner.language, call.step.folder));
}

/** Go, Cargo, Maven and Gradle stop at another project's manifest. Our pytest command is told to. */
function findsNestedTests({ project, isMake }: Candidate): boolean {
  return project.language === 'javascript' || (project.language === 'python' && isMake);
}

function startsTaskRunner({ steps }: Candidate): boolean {
  return steps.some(({ program }) =>
    /^(turbo|nx|lerna|rush|moon|lage|pnpm|yarn|npm)$/.test(program),
  );
}

/** Whether a call runs in a folder, or names it or something in it. */
function reaches({ step }: Call, folder: string): boolean {
  const named = step.args
    .filter((arg, at) => !arg.startsWith('-') && step.args[at - 1] !== '--ignore')
    .map((arg) => posix.join(step.folder, arg));
  const isBelow = folder !== '.' && folderHolds(step.folder, folder);
  return step.folder === folder || (isBelow && named.some((path) => folderHolds(folder, path)));
}

const LANGUAGE_FILES: [RegExp, LanguageName][] = [
  [
    /^(package(-lock)?\.json|pnpm-.*\.yaml|(yarn|bun)\.lockb?|tsconfig.*)$|\.(vue|svelte)$/,
    'javascript',
  ],
  [PYTHON_MANIFEST, 'python'],
  [/^(uv|poetry|Pipfile)\.lock$/, 'python'],
  [/^go\.(mod|sum|work(\.sum)?)$/, 'go'],
  [/^Cargo\.(toml|lock)$/, 'rust'],
  [/^pom\.xml$|\.(gradle|kts?|groovy|scala)$/, 'java'],
];

/** The language of a source file, a manifest or a lock file. */
export function languageOfFile(path: string): LanguageName | undefined {
  const name = posix.basename(path);
  return languageOf(path) ?? LANGUAGE_FILES.find(([pattern]) => pattern.test(name))?.[1];
}

/** A file belongs to the nearest project of its language. Data has that of the code nearest to it. */
function ownerFinder(
  projects: readonly Project[],
  files: readonly string[],
): (path: string) => Project[] {
  const codeIn = groupBy(files.filter(languageOf), (path) => posix.dirname(path));
  return (path) => {
    const kin = languageOfFile(path)
      ? [path]
      : foldersUpFrom(path)
          .slice(0, -1)
          .map((up) => codeIn.get(up))
          .find(Boolean);
    const languages = new Set(kin?.map(languageOfFile));
    const around = projects.filter(({ folder }) => folderHolds(folder, path));
    const alike = around.filter(({ language }) => languages.has(language));
    const among = alike.length > 0 ? alike : around;
    const nearest = foldersUpFrom(path).find((up) => among.some(({ folder }) => folder === up));
    return among.filter(({ folder }) => folder === nearest);
  };
}

/** The nearest tested project of the same language around one that has no command of its own. */
function homeOf(project: Project, homes: ReadonlySet<Project>): Project {
  const around = foldersUpFrom(project.folder).flatMap((up) =>
    [...homes].filter(({ folder, language }) => folder === up && language === project.language),
  );
  return around[0] ?? project;
}

function withDependencies(start: readonly Project[], all: readonly Project[]): Set<Project> {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const { mentions, language } of found) {
    const names = new Set(mentions);
    for (const other of all)
      if (other.language === language && other.name && names.has(other.name)) found.add(other);
  }
  return found;
}

async function findAsync<Item>(
  items: readonly Item[],
  matches: (item: Item) => Promise<boolean>,
): Promise<Item | undefined> {
  for (const item of items) if (await matches(item)) return item;
  return undefined;
}

/** A snapshot's files, with the manifests read in one go. */
export async function treeAt(repository: Repository, snapshot: Snapshot): Promise<Tree> {
  const files = await listFilesAt(repository, snapshot);
  const present = new Set(files);
  const isManifest = (path: string): boolean =>
    !path.includes('node_modules/') &&
    (/(^|\/)(package\.json|pnpm-workspace\.yaml|go\.mod|Cargo\.toml|pom\.xml)$/.test(path) ||
      [PYTHON_MANIFEST, /^(GNU)?makefile$/i].some((name) => name.test(posix.basename(path))));
  const manifests = await readFilesAt(repository, snapshot, files.filter(isManifest));
  const readOther = textAt(repository, snapshot);
  return {
    files,
    read: async (path) =>
      manifests.get(path)?.toString() ?? (present.has(path) ? readOther(path) : undefined),
  };
}

// Tells a change's product code from its tests and their support. Names settle the plain cases, and
// use settles the rest: support is what tests use and the product does not, wherever it lies.
import { posix } from 'node:path';
import type { Repository } from '../git/repository';
import { grepAt, listFilesAt, readFilesAt } from '../git/trees';
import type { Snapshot } from '../snapshot';
import { languageOf } from '../syntax';
import { importGraphAt, type ImportGraph } from '../syntax/import-graph';
import { referencesIn } from '../syntax/import-graph/references';
import { hasTestName, isTestFile } from './comparison/files';
import type { DiffedSnapshots } from './subject';

/**
 * `test` includes the tests' helpers and data. `tooling` builds, configures, measures or
 * demonstrates the product. `other` is neither code nor the tests' data.
 */
export type Role = 'product' | 'test' | 'tooling' | 'other';

export interface Roles {
  /** Of a changed file, as it is now. A file that is gone has the role that it had. */
  of(path: string): Role;
  /** Whether a changed file served only tests at the base or, if it is new, does so now. */
  servesTests: (path: string) => boolean;
  /** The change's imports, which are read when they are first asked for. */
  graph(): Promise<ImportGraph>;
}

interface RolesInput extends DiffedSnapshots {
  signal?: AbortSignal;
}

/** Programming languages that have no grammar here. Docs, data and styles are not among them. */
const OTHER_CODE =
  /\.(kts?|scala|groovy|clj[cs]?|c|h|cc|[ch]pp|cxx|cs|fs|vb|mm?|swift|dart|rb|php|p[lm]|lua|r|jl|exs?|erl|hs|ml|zig|nim|sol|pyx|vue|svelte|astro|coffee|(ba|z)?sh|ps1)$/i;
const TOOLING_FOLDER =
  /(^|\/)(\.[^/]+|_?examples?|samples?|demos?|docs?|bench(marks?)?|perf[\w-]*|scripts?|tools?|build|dist|vendor|third_party|fuzz|[\w-]*[_-]tests?|test(ing|_?utils?|_?helpers?))\//i;
const TOOLING_NAME =
  /(^|\/)(\.[^/]+|[^/]+\.(config|conf|min|bench|d)\.\w+|(setup|noxfile|tasks|manage)\.py|build\.rs|(gulp|grunt)file\.\w+|gen(erate)?\.go|test(ing|_?utils?|_?helpers?)\.\w+)$/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|pkg|internal|app)\//;
const SUPPORT_WORD =
  /(^|[/._-])(test(s|ing|_?(util|helper|kit|lib|data|support)s?)?|specs?|fixtures?|mocks?|fakes?|stubs?|golden|expected|snapshots?)([/._-]|$)/i;
const TEST_LIBRARY =
  /^((node:)?assert(\/strict)?|node:test|vitest|chai|sinon|expect|@jest\/.*|@testing-library\/.*|pytest|unittest(\..*)?|testing|.*\/testify\/.*|org\.junit\..*)$/;
const MANIFEST =
  /(^|\/)(package(-lock)?\.json|[jt]sconfig.*\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|go\.(mod|sum)|pom\.xml|Makefile|\.[^/]+|[^/]+[.-]lock(\.yaml)?)$/;

const PROSE =
  /\.(md|rst|adoc)$|(^|\/)(LICEN[CS]E|AUTHORS|CHANGES|CHANGELOG|NEWS|README)[^/.]*(\.txt)?$/;

export function isProse(path: string): boolean {
  return PROSE.test(path);
}

/** What a path alone suggests. */
export function roleByName(path: string): Role {
  if (!languageOf(path) && !OTHER_CODE.test(path)) return 'other';
  if (isTestFile(path)) return 'test';
  // Inside the sources, a folder called `tools` or `build` is a feature.
  const outer = path.replace(/(^|\/)(src|lib|pkg|internal)\/(?!(.*\/)?test).*/, '$1');
  return TOOLING_FOLDER.test(outer) || TOOLING_NAME.test(path) ? 'tooling' : 'product';
}

export async function readRoles(input: RolesInput): Promise<Roles> {
  const { repository, base, snapshot, changes, signal = new AbortController().signal } = input;
  const oldPaths = changes.flatMap(({ path, from, status }) =>
    status === 'added' ? [] : (from ?? path),
  );
  const newPaths = changes.flatMap(({ path, status }) => (status === 'deleted' ? [] : path));
  const before = new Usage(repository, base, signal, []);
  const after = new Usage(repository, snapshot, signal, oldPaths);
  const [was, is] = [await before.rolesOf(oldPaths), await after.rolesOf(newPaths)];
  return {
    of: (path) => is.get(path) ?? was.get(path) ?? roleByName(path),
    // The base decides, so that a change cannot keep its edit to a helper by importing the helper.
    servesTests: (path) => (was.get(path) ?? is.get(path)) === 'test',
    graph: () => after.graph(),
  };
}

/** Data files beyond this many go by their names, since each is searched for. */
const MOST_SEARCHED = 50;

/** Who uses which file in one snapshot. */
class Usage {
  private files = new Set<string>();
  private imports?: Promise<ImportGraph>;

  constructor(
    private readonly repository: Repository,
    private readonly snapshot: Snapshot,
    private readonly signal: AbortSignal,
    private readonly removed: readonly string[],
  ) {}

  graph(): Promise<ImportGraph> {
    const { repository, snapshot, signal, removed } = this;
    return (this.imports ??= importGraphAt(repository, snapshot, { signal, removed }));
  }

  async rolesOf(paths: readonly string[]): Promise<Map<string, Role>> {
    this.files = new Set(await listFilesAt(this.repository, this.snapshot));
    const contents = await readFilesAt(this.repository, this.snapshot, paths.filter(languageOf));
    const roles = new Map<string, Role>();
    let searched = 0;
    for (const path of paths) {
      const isData = roleByName(path) === 'other';
      if (!isData) roles.set(path, await this.roleOfCode(path, String(contents.get(path) ?? '')));
      else if (isTestFile(path)) roles.set(path, 'test');
      else if (isProse(path) || MANIFEST.test(path) || ++searched > MOST_SEARCHED)
        roles.set(path, 'other');
      else roles.set(path, (await this.isTestData(path)) ? 'test' : 'other');
    }
    return roles;
  }

  private async roleOfCode(path: string, text: string): Promise<Role> {
    const named = roleByName(path);
    // A Rust crate declares its test modules as it does the others.
    if (hasTestName(path) || !languageOf(path) || path.endsWith('.rs')) return named;
    const looksLikeSupport = SUPPORT_WORD.test(path) || (await importsTestLibrary(path, text));
    if (named === 'product' && !looksLikeSupport && this.isAmongSources(path)) return named;

    const graph = await this.graph();
    const users = [...graph.usersOf([path])].filter((user) => user !== path);
    const isShipped = (each: string): boolean => graph.entryPoints.includes(each);
    const isProduct = (user: string): boolean => isShipped(user) || this.isPlainProduct(user);
    if (isShipped(path) || users.some(isProduct)) return 'product';
    const isOtherCode = (user: string): boolean =>
      roleByName(user) === 'product' && !SUPPORT_WORD.test(user);
    if (named === 'test' || !users.some(isTestFile) || users.some(isOtherCode)) return named;

    // Only tests use it, as may be true of a library's module. A helper has no test of its own, and
    // either looks like one or is used beside the code that the tests are about.
    const { name } = posix.parse(path);
    const hasOwnTest = [...this.files].some(
      (file) => hasTestName(file) && subjectOf(file) === name,
    );
    const importsOtherProduct = (test: string): boolean =>
      graph.importsOf(test).some((other) => other !== path && this.isPlainProduct(other));
    const isUsedBesideProduct = users
      .filter((user) => graph.importsOf(user).includes(path))
      .every(importsOtherProduct);
    return !hasOwnTest && (looksLikeSupport || isUsedBesideProduct) ? 'test' : named;
  }

  private isPlainProduct(path: string): boolean {
    return roleByName(path) === 'product' && !SUPPORT_WORD.test(path) && this.isAmongSources(path);
  }

  private isAmongSources(path: string): boolean {
    const folder = posix.dirname(path);
    return (
      folder === '.' ||
      SOURCE_FOLDER.test(path) ||
      path.endsWith('.go') ||
      this.files.has(`${folder}/__init__.py`)
    );
  }

  /** Whether tests name a file, or the fixtures' folder that holds it, and the product does not. */
  private async isTestData(path: string): Promise<boolean> {
    const folder = posix.dirname(path);
    const isInFixtures = SUPPORT_WORD.test(folder);
    // The product often finds its own data by a pattern.
    if (!SUPPORT_WORD.test(path) && folder !== '.' && this.isAmongSources(path)) return false;
    const names = [path, ...(isInFixtures ? [folder] : [])].map((each) => posix.basename(each));
    const matches = await grepAt(this.repository, this.snapshot, names, {
      fixed: true,
      word: true,
    });
    const isTestSide = (user: string): boolean => isTestFile(user) || SUPPORT_WORD.test(user);
    const users = matches.filter((match) => roleByName(match.path) !== 'other');
    const isNamedByProduct = users.some(
      ({ path: user, text }) =>
        !isTestSide(user) && roleByName(user) === 'product' && text.includes(posix.basename(path)),
    );
    return !isNamedByProduct && users.some((match) => isTestSide(match.path));
  }
}

async function importsTestLibrary(path: string, text: string): Promise<boolean> {
  const references = (await referencesIn(path, text)) ?? [];
  return references.some(({ module }) => TEST_LIBRARY.test(module));
}

/** The name of the module that a test file is named after. */
function subjectOf(test: string): string {
  return posix.parse(test).name.replace(/^test[_-]|[._-](test|spec)s?$|Tests?$/, '');
}

// Finds JavaScript and TypeScript modules as Node and the compiler do, among a snapshot's files.
import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import { foldersUp, manifestsNamed, type Project, type Reference, type Resolver } from './resolver';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json'];

const text = z.string().optional().catch(undefined);
const Package = z
  .looseObject({ name: text, main: text, module: text, source: text })
  .catch(() => ({}));
const Tsconfig = z
  .object({
    extends: z.array(z.string()).or(z.string()).default([]),
    compilerOptions: z
      .object({ baseUrl: text, paths: z.record(z.string(), z.unknown()).optional() })
      .default({}),
  })
  .catch({ extends: [], compilerOptions: {} });

/** Folders are given from the project's root. */
interface Aliases {
  baseUrl?: string;
  paths?: { folder: string; table: Record<string, unknown> };
}

export function javascriptResolver(project: Project): Resolver {
  const { files, manifests } = project;
  const packages = new Map(
    manifestsNamed(project, 'package.json').map(([at, json]) => [
      at,
      Package.parse(parseJsonc(json)),
    ]),
  );
  // Workspace members are linked by name. Of two with one name, the outer is the real one.
  const folderByName = new Map(
    [...packages].sort(([a], [b]) => b.length - a.length).map(([at, { name }]) => [name, at]),
  );
  const aliases = new Map([...manifests.keys()].map((path) => [path, aliasesIn(path, manifests)]));

  function packageOf(path: string): string {
    return foldersUp(path).find((folder) => packages.has(folder)) ?? '.';
  }

  function fileAt(path: string): string[] {
    if (files.has(path)) return [path];
    // TypeScript sources import each other by the names of their output.
    const source = path.replace(/\.([cm]?)js(x?)$/, '.$1ts$2');
    const index = posix.join(path, 'index');
    const found = [
      source,
      `${source}x`,
      ...EXTENSIONS.map((extension) => path + extension),
      ...EXTENSIONS.map((extension) => index + extension),
    ].find((each) => files.has(each));
    return found ? [found] : [];
  }

  /** A path may lead to build output that is not committed, and then stands for its source. */
  function inPackage(folder: string, target: string): string[] {
    const found = fileAt(posix.join(folder, target));
    if (found.length > 0) return found;
    const parts = posix
      .normalize(target)
      .replace(/(\.d)?\.[cm]?[jt]sx?$/, '')
      .split('/');
    const sources = parts.flatMap((_, index) =>
      ['src', '.'].map((root) => posix.join(folder, root, ...parts.slice(index))),
    );
    return firstFound(sources, fileAt);
  }

  function exported(folder: string, subpath: string): string[] {
    const { exports, source, module, main } = packages.get(folder) ?? {};
    const hasSubpaths = Object.keys(exports ?? {}).some((key) => key.startsWith('.'));
    const listed = targetsOf(hasSubpaths ? exports : { '.': exports }, subpath);
    const entries =
      subpath === '.' ? [source, module, main].filter((each) => each !== undefined) : [];
    const found = (listed.length > 0 ? listed : entries).flatMap((each) => inPackage(folder, each));
    return found.length > 0 ? found : inPackage(folder, subpath);
  }

  function relative(from: string, module: string): string[] {
    const path = posix.join(posix.dirname(from), module).replace(/\/$/, '');
    if (packages.has(path)) return exported(path, '.');
    if (files.has(path)) return [path];
    const folder = packageOf(path);
    return inPackage(folder, posix.relative(folder, path));
  }

  function aliased(from: string, module: string): string[] {
    const config = foldersUp(from)
      .flatMap((folder) =>
        ['tsconfig.json', 'jsconfig.json'].map((name) => posix.join(folder, name)),
      )
      .find((path) => aliases.has(path));
    const { baseUrl, paths } = aliases.get(config ?? '') ?? {};
    const targets = targetsOf(paths?.table, module).map((target) =>
      posix.join(baseUrl ?? paths?.folder ?? '.', target),
    );
    return firstFound(baseUrl ? [...targets, posix.join(baseUrl, module)] : targets, fileAt);
  }

  function named(from: string, module: string): string[] {
    if (module.startsWith('#')) {
      const folder = packageOf(from);
      return targetsOf(packages.get(folder)?.imports, module).flatMap((target) =>
        target.startsWith('.') ? inPackage(folder, target) : fromPackage(target),
      );
    }
    return fromPackage(module);
  }

  function fromPackage(module: string): string[] {
    const name = module.split('/', module.startsWith('@') ? 2 : 1).join('/');
    const folder = folderByName.get(name);
    return folder ? exported(folder, `.${module.slice(name.length)}`) : [];
  }

  return (from, references) =>
    references.flatMap((reference) => {
      const module = reference.module.replace(/\?.*/, '');
      if (/^\.\.?(\/|$)/.test(module)) return relative(from, module);
      return firstFound([aliased, named], (find) => find(from, module));
    });
}

/** The paths that a package.json gives for its modules and programs. */
export function offeredBy(json: string): Reference[] {
  const { main, module, exports, bin } = Package.parse(parseJsonc(json));
  return stringsIn([main, module, exports, bin]).map((path) => ({
    module: `./${path}`,
    names: [],
  }));
}

function firstFound<T>(candidates: readonly T[], find: (candidate: T) => string[]): string[] {
  for (const candidate of candidates) {
    const found = find(candidate);
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * Looks a name up in `exports`, `imports` or `paths`, whose keys may hold one `*`. Which condition
 * applies depends on how the code is run, so the targets of all conditions count.
 */
function targetsOf(table: unknown, name: string): string[] {
  const matches = Object.entries(table ?? {}).flatMap(([key, target]: [string, unknown]) => {
    if (key === name) return { rank: Infinity, targets: stringsIn(target) };
    const [start = '', end] = key.split('*');
    if (end === undefined || !name.startsWith(start) || !name.endsWith(end)) return [];
    const star = name.slice(start.length, name.length - end.length);
    return {
      rank: start.length,
      targets: stringsIn(target).map((each) => each.split('*').join(star)),
    };
  });
  return matches.sort((a, b) => b.rank - a.rank)[0]?.targets ?? [];
}

function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

/** A tsconfig's aliases, with those of the project's files that it extends. */
function aliasesIn(path: string, manifests: Project['manifests'], seen: string[] = []): Aliases {
  const json = manifests.get(path) ?? manifests.get(`${path}.json`);
  if (json === undefined || !/[jt]sconfig[^/]*$/.test(path) || seen.includes(path)) return {};
  const folder = posix.dirname(path);
  const config = Tsconfig.parse(parseJsonc(json));
  const { baseUrl, paths } = config.compilerOptions;
  const aliases: Aliases = {};
  for (const parent of [config.extends].flat()) {
    Object.assign(aliases, aliasesIn(posix.join(folder, parent), manifests, [...seen, path]));
  }
  if (baseUrl !== undefined) aliases.baseUrl = posix.join(folder, baseUrl);
  if (paths) aliases.paths = { folder, table: paths };
  return aliases;
}

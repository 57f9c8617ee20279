// Finds Python modules. The search path is only known at run time, so it is inferred from the layout.
import { posix } from 'node:path';
import { groupBy } from '../../support/lists';
import { foldersUp, type Project, type Reference, type Resolver } from './resolver';

const TEST_MODULE = /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/;

/** A name on the search path: a module, a folder, or a package, which is both. */
interface Module {
  file?: string;
  isPackage?: boolean;
  inside: Map<string, Module>;
}

export function pythonResolver({ files }: Project): Resolver {
  /** By their paths without `.py`. */
  const modules = new Map<string, Module>([['.', { inside: new Map() }]]);
  const moduleAt = (path: string): Module => {
    let module = modules.get(path);
    if (!module) {
      modules.set(path, (module = { inside: new Map() }));
      moduleAt(posix.dirname(path)).inside.set(posix.basename(path), module);
    }
    return module;
  };
  const sources = [...files].filter((path) => path.endsWith('.py'));
  for (const file of sources) moduleAt(file.slice(0, -'.py'.length)).file = file;
  // A package hides a module of the same name.
  for (const file of sources.filter((path) => posix.basename(path) === '__init__.py'))
    Object.assign(moduleAt(posix.dirname(file)), { file, isPackage: true });

  const isPackage = (folder: string): boolean => modules.get(folder)?.isPackage ?? false;
  // What could be imported by its bare name, if its folder were on the search path.
  const topLevel = groupBy(
    sources
      .map((path) => path.replace(/(\/__init__)?\.py$/, ''))
      .filter((path) => !isPackage(posix.dirname(path))),
    (path) => posix.basename(path),
  );

  /** Importing `a.b` also runs `a/__init__.py`. A folder without one is a namespace package. */
  function modulesOn(root: string, parts: readonly string[], names: readonly string[]): string[] {
    const found: string[] = [];
    let module = modules.get(root);
    for (const part of parts) {
      module = module?.inside.get(part);
      if (module?.file) found.push(module.file);
    }
    for (const name of module?.inside.size ? names : []) {
      const file = module?.inside.get(name)?.file;
      if (file) found.push(file);
    }
    return found;
  }

  return (from, references) => {
    const folders = foldersUp(from);
    const isTest = TEST_MODULE.test(from);
    const nearRoots = folders
      .filter((folder) => folder === '.' || !isPackage(folder))
      .flatMap((folder) => [folder, posix.join(folder, 'src')]);

    function filesOf({ module, names }: Reference): string[] {
      const dots = module.search(/[^.]|$/);
      const parts = module.slice(dots).split('.').filter(Boolean);
      if (dots > 0) {
        const root = folders[dots - 1];
        const own = root && modules.get(root)?.file;
        return root ? [...(own ? [own] : []), ...modulesOn(root, parts, names)] : [];
      }
      for (const root of nearRoots) {
        const found = modulesOn(root, parts, names);
        if (found.length > 0) return found;
      }
      // A package elsewhere may be installed for editing, and tests often extend the search path.
      return (topLevel.get(parts[0] ?? '') ?? [])
        .filter((path) => isTest || isPackage(path))
        .flatMap((path) => modulesOn(posix.dirname(path), parts, names));
    }

    const imported: string[] = [];
    for (const reference of references) imported.push(...filesOf(reference));
    // pytest loads these without an import.
    const conftests = isTest ? folders.map((folder) => posix.join(folder, 'conftest.py')) : [];
    return [...imported, ...conftests.filter((path) => files.has(path))];
  };
}

// Which of a snapshot's files import which. A file that is read or started by its path, or imported
// by a computed name, has no edge, so a missing edge does not prove that two files are unrelated.
import { LRUCache } from 'lru-cache';
import { languageOf } from '..';
import { WHILE_IN_USE } from '../../git/recent-answers';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../git/snapshot-format';
import { BlobCache } from '../blob-cache';
import { offeredBy } from './javascript';
import { projectAt, resolversFor } from './project';
import { referencesIn } from './references';
import { manifestsNamed, type Project, type Reference } from './resolver';

/** Code that can import the languages which we read, in a language that we cannot. */
const NO_GRAMMAR = /\.(vue|svelte|astro|kt|groovy|scala)$/;

const cache = new BlobCache(referencesIn);
/** Several parts of a review ask for the graphs of its two snapshots. */
const graphs = new LRUCache<string, ImportGraph>({ ...WHILE_IN_USE, max: 4 });

/**
 * `removed` names files that the snapshot no longer has, so that what still imports them is found.
 */
export async function importGraphAt(
  repository: Repository,
  snapshot: Snapshot,
  { signal, removed = [] }: { signal: AbortSignal; removed?: readonly string[] },
): Promise<ImportGraph> {
  const { files, manifests } = await projectAt(repository, snapshot);
  const absent = removed.filter((path) => !files.has(path));
  const key = [snapshot, repository.root, ...absent].join('\0');
  const known = graphs.get(key);
  if (known) return known;
  const sources = [...files].filter((path) => languageOf(path) ?? NO_GRAMMAR.test(path));
  const references = await cache.read(repository, snapshot, sources, signal);
  const graph = new ImportGraph({ files: new Set([...files, ...absent]), manifests }, references);
  graphs.set(key, graph);
  return graph;
}

export class ImportGraph {
  /** Source files whose imports could not be read. */
  readonly unread: string[] = [];
  /** The files that a package.json offers to its users. */
  readonly entryPoints: string[];
  private readonly imports = new Map<string, string[]>();
  private readonly importers = new Map<string, string[]>();

  constructor(project: Project, references: ReadonlyMap<string, readonly Reference[] | null>) {
    const resolvers = resolversFor(project);
    for (const [path, written] of references) {
      const language = languageOf(path);
      const found = new Set(language && written ? resolvers[language](path, written) : []);
      found.delete(path);
      this.imports.set(path, [...found]);
      for (const to of found)
        if (!this.importers.get(to)?.push(path)) this.importers.set(to, [path]);
      if (!written) this.unread.push(path);
    }
    this.entryPoints = manifestsNamed(project, 'package.json').flatMap(([folder, json]) =>
      resolvers.javascript(`${folder}/package.json`, offeredBy(json)),
    );
  }

  /** The project's files that a file imports directly. */
  importsOf(path: string): readonly string[] {
    return this.imports.get(path) ?? [];
  }

  /** These files, and all that they import, however indirectly. */
  reachedFrom(paths: Iterable<string>): Set<string> {
    return closure(paths, (path) => this.importsOf(path));
  }

  /** These files, and all that are seen to import them, however indirectly. */
  usersOf(paths: readonly string[]): Set<string> {
    return closure(paths, (path) => this.importers.get(path) ?? []);
  }

  /** As `usersOf`, but an unread file may import any. */
  dependentsOf(paths: readonly string[]): Set<string> {
    return this.usersOf(paths.length > 0 ? [...paths, ...this.unread] : []);
  }
}

function closure(start: Iterable<string>, next: (path: string) => readonly string[]): Set<string> {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const path of found) for (const other of next(path)) found.add(other);
  return found;
}

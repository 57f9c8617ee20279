import type { Stats } from 'node:fs';
import { readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../support/errors';
import { GitError } from './git';
import { MODE, objectId, PrivateIndex, sameEntry } from './git-objects';
import type { Repository } from './repository';
import { foldersAbove, replaceFile, type Snapshot, type StoredFile } from './snapshot-format';
import { type Found, outerPath, scanFiles, statReader } from './snapshot-scan';
import { checkLimits, modeOnDisk, permissionsOf, storeFound } from './snapshot-store';
import { existedAt, noteUncovered } from './snapshot-uncovered';
import { createTempFolder, type TempFolder } from './temporary';

interface KnownFile extends StoredFile {
  /** While the file's stats give this stamp, it has not changed. */
  stamp?: string;
  inode?: number;
  permissions?: number;
}

/** `next` is missing where the path no longer holds a regular file. */
export interface PermissionChange {
  path: string;
  old: number;
  next?: number;
}

export interface Capture {
  snapshot: Snapshot;
  /** What no snapshot can tell: how permissions differ from when the last one was taken. */
  permissions: PermissionChange[];
}

interface State {
  folder: TempFolder;
  /** Holds the latest snapshot, so that the next rewrites only the trees that changed. */
  index: PrivateIndex;
  files: Map<string, KnownFile>;
  latest?: Snapshot;
  /** When the latest look at all files began. */
  scannedAt: number;
}

/** The coarsest file clocks tick this slowly. A younger file could change and keep its stats. */
const CLOCK_TICK_MS = 2000;
const MAX_COMPARED_BYTES = 16 * 1024 * 1024;
const ATTEMPTS = 3;

/** Takes snapshots of a repository's tracked and unignored files, reading only what changed. */
export class WorkingFiles {
  private state?: State;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly repository: Repository) {}

  /** With `only`, refreshes just those files or folders on top of the previous snapshot. */
  async snapshot(only?: readonly string[]): Promise<Snapshot> {
    return (await this.capture(only)).snapshot;
  }

  capture(only?: readonly string[]): Promise<Capture> {
    return this.inTurn(async () => {
      for (let attempt = 1; ; attempt++) {
        try {
          return await this.take(only);
        } catch (error) {
          // A file can vanish between being listed and being read, as under a running build.
          if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
        }
      }
    });
  }

  /** Whether the latest snapshot has this file. */
  has(path: string): boolean {
    return this.state?.files.has(path) ?? false;
  }

  paths(): string[] {
    return [...(this.state?.files.keys() ?? [])];
  }

  dispose(): Promise<void> {
    return this.inTurn(() => this.forget());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private async take(only?: readonly string[]): Promise<Capture> {
    const state = (this.state ??= await this.start());
    const { files } = state;
    const startedAt = Date.now();
    const scope = state.latest ? only : undefined;
    if (scope && state.latest && (await this.allHold(files, scope)))
      return { snapshot: state.latest, permissions: [] };
    const { found, gone } = await this.look(files, scope);
    checkLimits(found);
    const permissions = permissionChanges(files, found, gone);

    const changed: Found[] = [];
    for (const file of found) {
      const known = files.get(file.path);
      if (known?.stamp && file.stats && known.stamp === stampOf(file.stats)) continue;
      if (known && (await this.stillHolds(file, known)))
        Object.assign(known, marksOf(file, startedAt));
      else changed.push(file);
    }
    if (!state.latest || changed.length + gone.length > 0) {
      state.latest = await this.record(state, { changed, gone, startedAt });
    }
    if (!scope) state.scannedAt = startedAt;
    return { snapshot: state.latest, permissions };
  }

  private async record(
    { files, index, scannedAt }: State,
    { changed, gone, startedAt }: { changed: Found[]; gone: string[]; startedAt: number },
  ): Promise<Snapshot> {
    const stored = await storeFound(this.repository, changed);
    const uncovered = uncoveredAmong(changed, files, scannedAt).flatMap(({ path }) => {
      const id = stored.get(path)?.raw.id;
      return id ? [{ path, id }] : [];
    });
    await noteUncovered(this.repository, uncovered);

    const edits = [...gone, ...stored.keys()].flatMap((path) =>
      replaceFile(path, files.get(path), stored.get(path)),
    );
    for (const path of gone) files.delete(path);
    for (const file of changed) {
      const next = stored.get(file.path);
      if (next) files.set(file.path, { ...next, ...marksOf(file, startedAt) });
    }
    try {
      await index.edit(edits);
      return await index.writeTree();
    } catch (error) {
      // The index no longer matches what is known.
      await this.forget();
      throw error;
    }
  }

  /** Whether these are known files that have not changed, which takes no spawn to tell. */
  private async allHold(
    known: ReadonlyMap<string, KnownFile>,
    paths: readonly string[],
  ): Promise<boolean> {
    const statsOf = statReader(this.repository.root);
    for (const path of paths) {
      const [file, stats] = [known.get(path), statsOf(path)];
      if (!file || !stats?.isFile() || file.permissions !== permissionsOf(stats)) return false;
      const holds =
        file.stamp === stampOf(stats) || (await this.stillHolds({ path, stats, owner: '' }, file));
      if (!holds) return false;
    }
    return true;
  }

  /** The files in scope that are there now, and the known ones that no longer are. */
  private async look(
    known: ReadonlyMap<string, KnownFile>,
    only?: readonly string[],
  ): Promise<{ found: Found[]; gone: string[] }> {
    const { root } = this.repository;
    if (only?.length === 0) return { found: [], gone: [] };
    const isSubmodule = (path: string): boolean => known.get(path)?.raw.mode === MODE.submodule;
    const inScope = only ? within(only) : () => true;
    const listed = await scanFiles(
      root,
      only?.map((path) => outerPath(root, path, isSubmodule)),
    );
    const found = listed.filter((file) => inScope(file.path));
    const present = new Set(found.map((file) => file.path));
    const gone = [...known.keys()].filter((path) => !present.has(path) && inScope(path));
    // A file that a folder has replaced is gone too, though nobody named it.
    const replaced = only
      ? found.flatMap((file) => foldersAbove(file.path)).filter((path) => known.has(path))
      : [];
    return { found, gone: [...new Set([...gone, ...replaced])] };
  }

  /** Compares contents without a spawn, for files that were only touched or are too young to trust. */
  private async stillHolds(
    { path, stats, tracked }: Found,
    { raw, shown }: KnownFile,
  ): Promise<boolean> {
    if (!stats) return sameEntry(tracked, shown);
    if (stats.size > MAX_COMPARED_BYTES || modeOnDisk(stats, raw) !== raw.mode) return false;
    const file = join(this.repository.root, path);
    const bytes = await (stats.isFile() ? readFile(file) : readlink(file, 'buffer')).catch(
      ifMissing,
    );
    return bytes !== undefined && objectId('blob', bytes, raw.id) === raw.id;
  }

  private async start(): Promise<State> {
    const folder = await createTempFolder('unprimed-index-');
    return {
      folder,
      index: new PrivateIndex(this.repository, folder.path),
      files: new Map(),
      scannedAt: 0,
    };
  }

  private async forget(): Promise<void> {
    const folder = this.state?.folder;
    this.state = undefined;
    await folder?.dispose();
  }
}

function within(scope: readonly string[]): (path: string) => boolean {
  const named = new Set(scope);
  return (path) => {
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (named.has(path.slice(0, end))) return true;
    }
    return false;
  };
}

function stampOf({ ctimeMs, mtimeMs, size, ino, mode }: Stats): string {
  return `${ctimeMs} ${mtimeMs} ${size} ${ino} ${mode}`;
}

function marksOf({ stats }: Found, seenAt: number): Omit<KnownFile, keyof StoredFile> {
  const isSettled = stats && Math.max(stats.ctimeMs, stats.mtimeMs) < seenAt - CLOCK_TICK_MS;
  return {
    stamp: isSettled ? stampOf(stats) : undefined,
    inode: stats?.ino,
    permissions: permissionsOf(stats),
  };
}

function permissionChanges(
  known: ReadonlyMap<string, KnownFile>,
  found: readonly Found[],
  gone: readonly string[],
): PermissionChange[] {
  const changes: PermissionChange[] = [];
  const compare = (path: string, next?: number): void => {
    const old = known.get(path)?.permissions;
    if (old !== undefined && old !== next) changes.push({ path, old, next });
  };
  for (const { path, stats } of found) compare(path, permissionsOf(stats));
  for (const path of gone) compare(path);
  return changes;
}

/** Files that the last scan should have seen, being that old, and that are not known ones renamed. */
function uncoveredAmong(
  found: readonly Found[],
  known: ReadonlyMap<string, KnownFile>,
  scannedAt: number,
): Found[] {
  const old = found.filter(
    ({ path, stats }) => !known.has(path) && stats && existedAt(stats, scannedAt),
  );
  if (old.length === 0) return [];
  const inodes = new Set([...known.values()].map((file) => file.inode));
  return old.filter((file) => !inodes.has(file.stats?.ino));
}

import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { inSlices, takingTurns } from '../../support/concurrency';
import { GitError } from '../../git/git';
import { blobId, type Edit, editTree, MODE, sameEntry } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { replaceFile, type Snapshot, withLeftOut } from '../../git/snapshot-format';
import { foldersAbove, within } from '../../support/git-paths';
import { holdSnapshots, requireComplete } from '../holds';
import { CleanFiles, compareWithIndex } from './clean-files';
import { editFolders } from './edit-folders';
import { type Found, listFiles, outerPath, readStats, type Scan, scanListed } from './scan';
import { oversized } from './size-limits';
import {
  type KnownFile,
  marksOf,
  modeOnDisk,
  type PermissionChange,
  permissionChanges,
  sameStamp,
  settledStamp,
  uncoveredAmong,
} from './stamps';
import { checksEveryName, storeFound } from './store';
import { noteUncovered } from './uncovered';

export interface Capture {
  snapshot: Snapshot;
  /** What no snapshot can tell: how permissions differ from when the last one was taken. */
  permissions: PermissionChange[];
  /** The files and folders that are too large or cannot be stored. */
  leftOut: string[];
}

/** How the files on disk differ from the latest snapshot. */
interface Differences {
  changed: Found[];
  /** Their stats are new, and their contents are not. */
  touched: Found[];
  gone: string[];
  leftOut: string[];
}

interface Survey extends Scan {
  /** The files that the scan did not look at, since they have not changed. */
  passedOver?: CleanFiles;
  /** The files that the next scan may pass over. */
  clean?: CleanFiles;
}

/** Above this many files, it pays to start git more often so as to read less of the project. */
export const MANY_FILES = 2000;
const MAX_COMPARED_BYTES = 1024 * 1024;
const READS_PER_TURN = 40;
const ATTEMPTS = 3;

/**
 * Takes snapshots of a repository's tracked and unignored files, reading only those whose stats
 * changed. With a `task`, each snapshot is held under that task's ref before it is returned.
 */
export class WorkingFiles {
  private readonly inTurn = takingTurns();
  private readonly known = new Map<string, KnownFile>();
  private latest?: Snapshot;
  private clean?: CleanFiles;
  private leftOut: string[] = [];
  /** When the latest look at all files began. */
  private scannedAt = 0;
  /** Whether `latest` is recent enough to refresh only a few paths of it. */
  private isCurrent = false;

  constructor(
    private readonly repository: Repository,
    private task?: string,
  ) {}

  /** With `only`, refreshes just those files or folders on top of the previous snapshot. */
  async snapshot(only?: readonly string[]): Promise<Snapshot> {
    return (await this.capture(only)).snapshot;
  }

  capture(only?: readonly string[]): Promise<Capture> {
    return this.inTurn(async () => {
      // A build can remove a file after it was listed, and `git gc` an object before it is held.
      // The last attempt stores every file anew, in case the previous snapshot was pruned too.
      for (let attempt = 1; attempt < ATTEMPTS; attempt++) {
        try {
          return await this.take(this.isCurrent ? only : undefined, this.latest);
        } catch (error) {
          if (!(error instanceof GitError)) throw error;
        }
      }
      return this.take(undefined, undefined);
    });
  }

  /** Whether the latest snapshot has this file. */
  has(path: string): boolean {
    return this.known.has(path);
  }

  paths(): string[] {
    return [...this.known.keys()];
  }

  /** Hands these to another caller, whose first snapshot looks at every file. */
  resume(task?: string): this {
    this.task = task;
    this.isCurrent = false;
    return this;
  }

  /** Nothing is remembered until the snapshot is safe, so a failed attempt can be repeated. */
  private async take(only: readonly string[] | undefined, base?: Snapshot): Promise<Capture> {
    const { repository, known, task, clean } = this;
    const startedAt = Date.now();
    // If this attempt fails, the next one looks at every file.
    this.clean = undefined;
    const scan: Survey = await (only ? this.scanSome(only) : this.scanAll(startedAt, clean));
    const { changed, touched, gone, leftOut } = await this.differences(scan, only, !!base);
    const stored = await storeFound(repository, changed);
    for (const { path } of changed.filter((file) => !stored.has(file.path))) {
      leftOut.push(path);
      gone.push(path);
    }
    leftOut.sort();

    const edits: Edit[] = [];
    await inSlices([...gone, ...stored.keys()], (path) => {
      edits.push(...replaceFile(path, base ? known.get(path) : undefined, stored.get(path)));
    });
    let snapshot = await (base && checksEveryName(changed)
      ? editFolders(repository, base, edits)
      : editTree(repository, base, edits));
    const isSameList = leftOut.join('\0') === this.leftOut.join('\0');
    if (leftOut.length > 0 ? snapshot !== base || !isSameList : !isSameList)
      snapshot = await withLeftOut(repository, snapshot, leftOut);
    await (task
      ? holdSnapshots(repository, task, [snapshot])
      : requireComplete(repository, [snapshot]));

    const wasLeftOut = within(this.leftOut);
    const uncovered = [
      ...uncoveredAmong(changed, known, this.scannedAt),
      ...changed.filter(({ path }) => !known.has(path) && wasLeftOut(path)),
    ].flatMap(({ path }) => {
      const id = stored.get(path)?.raw.id;
      return id ? [{ path, id }] : [];
    });
    await noteUncovered(repository, uncovered);

    const seen = [...changed, ...touched];
    const isLeftOut = within(leftOut);
    const permissions = permissionChanges(known, seen, gone).filter(({ path }) => !isLeftOut(path));
    for (const path of gone) known.delete(path);
    await inSlices(seen, (file) => {
      const entries = stored.get(file.path) ?? known.get(file.path);
      // A copy, since a path that was cut from git's list of files would keep each list in memory.
      const path = base ? structuredClone(file.path) : file.path;
      if (entries) known.set(path, { ...entries, ...marksOf(file, startedAt) });
    });
    this.clean = only ? clean : scan.clean;
    this.clean?.exclude(only ? [...gone, ...seen.map(({ path }) => path)] : gone);
    this.latest = snapshot;
    this.leftOut = leftOut;
    this.isCurrent = true;
    if (!only) this.scannedAt = startedAt;
    return { snapshot, permissions, leftOut };
  }

  private async differences(
    scan: Survey,
    only: readonly string[] | undefined,
    trustsKnown: boolean,
  ): Promise<Differences> {
    const { known } = this;
    const { passedOver } = scan;
    const inScope = only ? within(only) : (path: string): boolean => !passedOver?.has(path);
    const leftOut = [
      ...this.leftOut.filter((path) => !inScope(path)),
      ...scan.unreadable.filter(inScope),
      ...oversized(only ? scan.found.filter(({ path }) => inScope(path)) : scan.found, passedOver),
    ];
    const isLeftOut = within(leftOut);
    const found = scan.found.filter(({ path }) => inScope(path) && !isLeftOut(path));

    const changed: Found[] = [];
    const touched: Found[] = [];
    let stillKnown = 0;
    for (const file of found) {
      const before = known.get(file.path);
      if (before) stillKnown++;
      if (!before || !trustsKnown) changed.push(file);
      else if (!sameStamp(before.stamp, file.stats)) {
        (this.hasSameContent(file, before) ? touched : changed).push(file);
        if ((changed.length + touched.length) % READS_PER_TURN === 0) await setImmediate();
      }
    }
    if (stillKnown + (passedOver?.size ?? 0) === known.size)
      return { changed, touched, gone: [], leftOut };

    const present = new Set(found.map(({ path }) => path));
    // A file that a folder has replaced is gone too, though nobody named it.
    const folders = new Set(only && found.flatMap(({ path }) => foldersAbove(path)));
    const gone = this.paths().filter((path) =>
      inScope(path) ? !present.has(path) : folders.has(path),
    );
    return { changed, touched, gone, leftOut };
  }

  private async scanAll(startedAt: number, clean?: CleanFiles): Promise<Survey> {
    const { repository, known } = this;
    const { root } = repository;
    const others = await clean?.listOthers();
    if (clean && others) {
      const rest = this.paths().filter((path) => !clean.has(path));
      const scan = await scanListed(root, others, await readStats(root, rest));
      return { ...scan, passedOver: clean, clean };
    }

    const comparison = known.size > MANY_FILES ? await compareWithIndex(repository) : undefined;
    // Git lists the files in its own process, while this one looks at those that it knows already.
    const [listed, stats] = await Promise.all([
      listFiles(repository),
      readStats(root, known.keys()),
    ]);
    const scan = await scanListed(root, listed, stats);
    if (!comparison) return scan;
    // Git compares whole seconds, so a young file could change again and still match the index.
    const isSettled = (path: string): boolean => {
      const look = stats.get(path);
      return look !== 'unreadable' && settledStamp(look, startedAt) !== undefined;
    };
    return { ...scan, clean: await CleanFiles.among(repository, comparison, listed, isSettled) };
  }

  private async scanSome(only: readonly string[]): Promise<Scan> {
    const { repository, known } = this;
    const isSubmodule = (path: string): boolean => known.get(path)?.raw.mode === MODE.submodule;
    const outer = only.map((path) => outerPath(repository.root, path, isSubmodule));
    return scanListed(repository.root, await listFiles(repository, outer));
  }

  /** Compares without starting git, for files that were only touched or are too young to trust. */
  private hasSameContent({ path, stats, tracked }: Found, { raw, shown }: KnownFile): boolean {
    if (!stats) return sameEntry(tracked, shown);
    if (stats.size > MAX_COMPARED_BYTES || modeOnDisk(stats, raw) !== raw.mode) return false;
    const file = join(this.repository.root, path);
    try {
      const bytes = stats.isFile() ? readFileSync(file) : readlinkSync(file, 'buffer');
      return blobId(bytes, raw.id) === raw.id;
    } catch {
      // Storing it again will tell what is wrong.
      return false;
    }
  }
}

import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../git/snapshot-format';
import { WorkingFiles } from './working-files';

const KEPT_MS = 5 * 60_000;

/** The last one that was used. A first snapshot reads far more than a later one. */
let idle: { files: WorkingFiles; root: string; expiry: NodeJS.Timeout } | undefined;

/**
 * Lends the working files to one caller alone, since a snapshot of a few paths builds on the last.
 * With a `task`, every snapshot is held under its ref.
 */
export async function withWorkingFiles<Result>(
  repository: Repository,
  work: (files: WorkingFiles) => Promise<Result>,
  task?: string,
): Promise<Result> {
  const reused = idle?.root === repository.root ? takeIdle() : undefined;
  const files = reused?.resume(task) ?? new WorkingFiles(repository, task);
  try {
    return await work(files);
  } finally {
    takeIdle();
    idle = { files, root: repository.root, expiry: setTimeout(takeIdle, KEPT_MS).unref() };
  }
}

/** The working files as they are now. Nothing holds this snapshot. */
export function snapshotWorkingFiles(repository: Repository): Promise<Snapshot> {
  return withWorkingFiles(repository, (files) => files.snapshot());
}

function takeIdle(): WorkingFiles | undefined {
  const taken = idle;
  idle = undefined;
  clearTimeout(taken?.expiry);
  return taken?.files;
}

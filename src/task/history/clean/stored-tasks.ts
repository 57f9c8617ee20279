// Tasks as things on disk. Nothing here needs a ledger to open, so a damaged one can be deleted.
import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { logFiles } from '../../../flush/log-file';
import { Ledger, ledgerFile, lockFolder } from '../../../ledger/ledger';
import { tryLock } from '../../../ledger/lock';
import { ifMissing, UserError } from '../../../support/errors';
import { git, gitLine } from '../../../git/git';
import { tasksFolder, worktreeName, type Repository } from '../../../git/repository';
import { clearDeadRefLock, taskRef } from '../../../snapshot/holds';
import { removeFolder } from '../../../process/temporary';
import { entriesOf } from './disk';

export interface StoredTask {
  id: string;
  folder: string;
  /** When its latest event was written. */
  activeAt: number;
  /** A crash left only its folder or its ref. */
  isEmpty: boolean;
}

/** Of all worktrees, oldest first. */
export async function storedTasks(repository: Repository): Promise<StoredTask[]> {
  const tasks = new Map<string, StoredTask>();
  const format = '--format=%(refname:lstrip=2) %(committerdate:unix)';
  const refs = await gitLine(repository, ['for-each-ref', format, 'refs/unprimed/']);
  for (const [, id = '', seconds] of refs.matchAll(/^(\d[\w-]+) (\d+)$/gm)) {
    const folder = join(tasksFolder(repository), id);
    tasks.set(id, { id, folder, activeAt: Number(seconds) * 1000, isEmpty: true });
  }
  for (const folder of await entriesOf(tasksFolder(repository))) {
    const own = await stat(folder).catch(ifMissing);
    if (!own?.isDirectory()) continue;
    const ledger = await stat(ledgerFile(folder)).catch(ifMissing);
    const id = basename(folder);
    tasks.set(id, { id, folder, activeAt: (ledger ?? own).mtimeMs, isEmpty: !ledger?.size });
  }
  return [...tasks.values()].sort((a, b) => a.activeAt - b.activeAt);
}

/** The tasks of a worktree that was removed are anyone's to delete. */
export function ownerOf(repository: Repository, task: StoredTask): 'us' | 'another' | 'unknown' {
  try {
    const [created] = new Ledger(task.folder).events;
    if (created?.type !== 'task-created' || created.worktree === worktreeName(repository))
      return 'us';
    return existsSync(join(repository.commonDir, created.worktree)) ? 'another' : 'us';
  } catch (error) {
    if (error instanceof UserError) return 'unknown';
    throw error;
  }
}

/** Removes the ledger, its blobs and branches, the ref and the log. False while the task is in use. */
export async function deleteTask(repository: Repository, task: StoredTask): Promise<boolean> {
  const { id, folder } = task;
  const release = await tryLock(lockFolder(folder));
  if (!release) return false;
  try {
    // The ledger goes first. What a crash leaves after that is no task, and the next clean takes it.
    await rm(ledgerFile(folder), { force: true });
    const logs = await logFiles(repository, id);
    // One that the user has added to git is theirs.
    if (logs.length > 0 && !(await gitLine(repository, ['ls-files', '--', ...logs])))
      for (const log of logs) await rm(log, { force: true });
    await clearDeadRefLock(repository, id);
    await git(repository, ['update-ref', '-d', taskRef(id)]);
    await removeFolder(folder);
    return true;
  } finally {
    release();
  }
}

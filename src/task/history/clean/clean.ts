// Frees the disk that tasks and caches take. It never runs `git gc`.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lockFolder } from '../../../ledger/ledger';
import { isLocked } from '../../../ledger/lock';
import { testRunsFolder } from '../../../review/comparison/cache';
import { UserError } from '../../../support/errors';
import { cacheFolder, scratchFolder } from '../../../support/folders';
import type { Repository } from '../../../git/repository';
import { abandonedFolders, isDraft, removeFolder } from '../../../process/temporary';
import { chatsFolder } from '../../integrations/chat-queue';
import { releaseChatStarts } from './chat-starts';
import { DAY_MS, entriesOf, HOUR_MS, weigh } from './disk';
import { deleteTask, ownerOf, storedTasks, type StoredTask } from './stored-tasks';

/** What to delete. `spare` is how many of the latest tasks stay, whatever their age. */
export type Wanted = { ids: readonly string[] } | { days: number; spare?: number } | 'all';

export interface Cleaned {
  removed: {
    kind: 'task' | 'test-run' | 'build-cache' | 'chat' | 'leftover';
    name: string;
    bytes: number;
  }[];
  kept: { task: string; why: 'running' | 'unreadable' }[];
}

type Kind = Cleaned['removed'][number]['kind'];

const CACHE_DAYS = 30;

export async function clean(
  repository: Repository,
  wanted: Wanted,
  { dryRun = false } = {},
): Promise<Cleaned> {
  const cleaned: Cleaned = { removed: [], kept: [] };
  const named = wanted !== 'all' && 'ids' in wanted;
  for (const task of choose(await storedTasks(repository), wanted)) {
    const owner = ownerOf(repository, task);
    if (owner === 'another' && named) {
      throw new UserError(
        'no-task',
        `Task ${task.id} is another worktree's. Delete it from there.`,
      );
    }
    if (owner === 'another') continue;
    // Age alone never takes bytes that someone may want to repair, or that a newer release can read.
    if (owner === 'unknown' && wanted !== 'all' && !named) {
      cleaned.kept.push({ task: task.id, why: 'unreadable' });
      continue;
    }
    const { bytes } = await weigh(task.folder);
    const goes = dryRun ? !isLocked(lockFolder(task.folder)) : await deleteTask(repository, task);
    if (goes) cleaned.removed.push({ kind: 'task', name: task.id, bytes });
    else cleaned.kept.push({ task: task.id, why: 'running' });
  }
  if (named && cleaned.removed.length === 0) return cleaned;

  for (const [kind, paths, idleMs] of await caches(repository, wanted)) {
    for (const path of paths) {
      // Another user's folder in a shared temporary one is not ours to read or remove.
      const removing = async (): Promise<void> => {
        const { bytes, writtenAt } = await weigh(path);
        if (idleMs > 0 && writtenAt > Date.now() - idleMs) return;
        if (!dryRun) await removeFolder(path);
        cleaned.removed.push({ kind, name: path, bytes });
      };
      await (kind === 'leftover' ? removing().catch(() => {}) : removing());
    }
  }
  if (!dryRun && cleaned.removed.some(({ kind }) => kind === 'chat'))
    await releaseChatStarts(repository);
  return cleaned;
}

function choose(tasks: readonly StoredTask[], wanted: Wanted): StoredTask[] {
  if (wanted !== 'all' && 'ids' in wanted)
    return [...new Set(wanted.ids.map((id) => onlyMatch(tasks, id)))];
  const { days, spare = 0 } = wanted === 'all' ? { days: -Infinity } : wanted;
  // A task that is being created has its ref before its ledger.
  return tasks.filter(({ activeAt, isEmpty }, index) =>
    isEmpty
      ? activeAt < Date.now() - HOUR_MS
      : activeAt < Date.now() - days * DAY_MS && index < tasks.length - spare,
  );
}

function onlyMatch(tasks: readonly StoredTask[], part: string): StoredTask {
  const matches = tasks.filter(({ id }) => part && (id.startsWith(part) || id.endsWith(part)));
  const [task] = matches;
  if (task && matches.length === 1) return task;
  throw new UserError(
    'no-task',
    task
      ? `${matches.length} tasks match "${part}". Give more of the id.`
      : `This repository has no task "${part}". List its tasks to find the id.`,
  );
}

/** What is kept beside the tasks, with how long each kind must have lain unused. */
async function caches(repository: Repository, wanted: Wanted): Promise<[Kind, string[], number][]> {
  const stored = await entriesOf(testRunsFolder(repository));
  const runs = stored.filter((path) => !isDraft(path));
  // Any cached run may quote a deleted task's code.
  if (wanted !== 'all' && 'ids' in wanted) return [['test-run', runs, 0]];

  const days = wanted === 'all' ? 0 : wanted.days;
  const idleMs = Math.min(days, CACHE_DAYS) * DAY_MS;
  return [
    ['test-run', runs, idleMs],
    ['chat', await entriesOf(chatsFolder(repository)), Math.max(days, 1) * DAY_MS],
    // Repositories share these two places, so what is fresh there may be a running task's.
    ['build-cache', await entriesOf(join(cacheFolder(), 'cargo')), Math.max(idleMs, HOUR_MS)],
    ['leftover', await abandonedFolders(tmpdir(), 'unprimed-(?:acp|git|index|reports)-'), HOUR_MS],
    ['leftover', await abandonedFolders(scratchFolder()), 0],
    ['leftover', stored.filter(isDraft), HOUR_MS],
  ];
}

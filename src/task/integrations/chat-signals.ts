// Two small files that name a task, so that nobody has to read every ledger to find it: the chat
// that is stuck, which the editor watches for, and the one that is flushed, which the next chat
// goes on from. They only point. The task's ledger says whether that still holds.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '../../git/repository';
import { readIfThere } from '../shared-files';

type Signal = 'stuck' | 'flushed';

/** Each worktree has its own. */
export function signalFile({ gitDir }: Repository, signal: Signal): string {
  return join(gitDir, 'unprimed', `${signal}-chat`);
}

export function pointTo(repository: Repository, signal: Signal, task: string): void {
  const file = signalFile(repository, signal);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, task);
}

export function pointedTo(repository: Repository, signal: Signal): string | undefined {
  return readIfThere(signalFile(repository, signal)) || undefined;
}

export function clearSignal(repository: Repository, signal: Signal): void {
  rmSync(signalFile(repository, signal), { force: true });
}

// One branch: an empty context in a scratch copy, for a fixed number of steps.
import { join } from 'node:path';
import { spending } from '../agent/budget';
import type { TaskContext } from '../agent/task-context';
import { runExecutor, type Executor } from '../executor/executor';
import { ExternalProcesses } from '../executor/external-processes';
import { gitLine } from '../git/git';
import { importTree } from '../git/objects';
import { openRepository } from '../git/repository';
import type { Ledger } from '../ledger/ledger';
import type { Settings } from '../settings/schema';
import { holdSnapshots, taskRef, type Snapshot } from '../snapshot';
import { withWorkingFiles } from '../snapshot/capture/with-working-files';
import type { UserError } from '../support/errors';
import { scoringOf } from '../trajectory';
import { withCopy } from './copy';

const PROMPT =
  'Other attempts start from this same point. Look for an approach that the log does not show.';

/** A branch's ledger starts as a copy of the trunk's, so its tab and its citations carry over. */
export function branchFolder(trunk: Ledger, branch: string): string {
  return join(trunk.folder, 'branches', branch);
}

/** Marks where a branch's own events begin in its ledger, and where its budget starts to count. */
export function recordBranchStart(ledger: Ledger, settings: Settings): void {
  ledger.append({ type: 'work-started', work: 'fork', settings: {}, scoring: scoringOf(settings) });
}

interface BranchSpec {
  id: string;
  trunk: Snapshot;
  log: string;
  horizon: number;
}

/** `ctx.ledger` is the branch's own. The branch also ends when it finishes, loops or fills its window. */
export function runBranch(
  ctx: TaskContext,
  executor: Executor,
  { id, trunk, log, horizon }: BranchSpec,
): Promise<{ snapshot: Snapshot; error?: UserError }> {
  const { ledger, task } = ctx;
  return withCopy(ctx, trunk, async ({ root, env }) => {
    const repository = await openRepository(root);
    return withWorkingFiles(
      repository,
      async (files) => {
        const inCopy = {
          ...ctx,
          repository,
          files,
          env: { ...env, UNPRIMED_BRANCH: id },
          saveFiles: undefined,
          inCopy: true,
          language: undefined,
          isDue: () => ledger.derive(spending).sinceStart.steps >= horizon,
        };
        const outcome = await ExternalProcesses.during((processes) =>
          runExecutor(inCopy, executor, processes, async () => `${log}\n\n${PROMPT}`),
        );
        ctx.signal.throwIfAborted();

        // The copy is about to be deleted, so its snapshots move to the user's repository first.
        const snapshot = await files.snapshot();
        const held = await gitLine(repository, ['rev-parse', `${taskRef(task)}^{tree}`]);
        await importTree(ctx.repository, repository, held, trunk);
        const steps = ledger.all('tool-returned').flatMap(({ facts }) => facts ?? []);
        await holdSnapshots(ctx.repository, task, [
          snapshot,
          ...steps.flatMap(({ changed }) => (changed ? [changed.before, changed.after] : [])),
          ...steps.flatMap((facts) => facts.snapshot ?? []),
        ]);
        return { snapshot, error: outcome.kind === 'failed' ? outcome.error : undefined };
      },
      task,
    );
  });
}

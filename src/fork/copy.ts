import type { TaskContext } from '../agent/task-context';
import { listFilesAt, textAt } from '../git/trees';
import { runCommand } from '../process/command';
import { proveOwnCode } from '../review/comparison/own-code';
import { followScripts } from '../review/runners/scripts';
import type { Snapshot } from '../snapshot';
import { createScratchCopy } from '../snapshot/scratch/copy';
import { UserError } from '../support/errors';
import { oneLine } from '../support/text';

export interface Copy {
  root: string;
  /** Makes commands there run the copy's code, and not an install of the user's folder. */
  env: NodeJS.ProcessEnv;
}

/** Lends a scratch copy that is set up and proved to run its own code. */
export async function withCopy<Result>(
  {
    repository,
    settings,
    sandbox,
    signal,
  }: Pick<TaskContext, 'repository' | 'settings' | 'sandbox' | 'signal'>,
  snapshot: Snapshot,
  work: (copy: Copy) => Promise<Result>,
): Promise<Result> {
  const { forkSetup, commandTimeout } = settings;
  const scratch = await createScratchCopy(repository, snapshot, {
    onlyIncluded: forkSetup !== undefined,
    signal,
  });
  const { root } = scratch;
  try {
    if (forkSetup) {
      const { exitCode, output } = await runCommand(forkSetup, {
        cwd: root,
        sandbox,
        timeoutMs: commandTimeout * 1000,
        signal,
      });
      signal.throwIfAborted();
      if (exitCode !== 0) {
        throw new UserError(
          'fork-setup',
          `The set-up command failed in a fresh copy: ${oneLine(output.slice(-200))} Correct forkSetup.`,
        );
      }
    }
    const { steps } = await followScripts(
      settings.score ?? settings.test ?? '',
      textAt(repository, snapshot),
    );
    const files = await listFilesAt(repository, snapshot);
    const proof = await proveOwnCode({
      original: repository.root,
      root,
      files,
      steps,
      sandbox,
      signal,
    });
    if ('leak' in proof) {
      throw new UserError(
        'fork-leak',
        `A copy would run your working folder's code: ${proof.leak}. Have forkSetup install the project afresh.`,
      );
    }
    return await work({ root, env: proof.env });
  } finally {
    await scratch.dispose();
  }
}

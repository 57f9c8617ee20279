import { delimiter, join, posix } from 'node:path';
import { shellQuote } from '../../workspace/process';
import { RUNNERS } from './catalog';
import { pythonPrograms } from './python';
import type { Target } from './runner';
import type { Step } from './scripts';

/**
 * A command that runs only the targets, by calling the runner with the flags that its script gives
 * it. `undefined` where there is no single runner to call, and only the whole command will do.
 */
export function narrowCommand(
  steps: readonly Step[],
  targets: readonly Target[],
): string | undefined {
  const [call, ...others] = steps.flatMap((step) =>
    RUNNERS.filter((runner) => runner.starts(step)).map((runner) => ({ runner, step })),
  );
  if (!call || others.length > 0 || targets.length === 0) return undefined;
  const { runner, step } = call;
  // Variables of the script that held the step mean nothing outside it.
  if (/[$`]/.test([step.launch, ...step.args].join(' '))) return undefined;

  const local = targets.map((target) => ({
    ...target,
    path: target.path && posix.relative(step.folder, target.path),
  }));
  const command = [step.launch, ...runner.narrow(step.args, local).map(shellQuote)].join(' ');
  if (command.length > COMMAND_LIMIT) return undefined;
  return step.folder === '.' ? command : `cd ${shellQuote(step.folder)} && ${command}`;
}

/** cmd.exe takes 8,191 characters, and reporting needs some of them. */
const COMMAND_LIMIT = 7000;

/** The search path that a package manager would give the steps. */
export function searchPath(root: string, steps: readonly Step[]): string {
  const folders = new Set([...steps.map((step) => step.folder), '.']);
  const bins = [...folders].map((folder) => join(root, folder, 'node_modules', '.bin'));
  return [...bins, ...pythonPrograms(root), process.env.PATH].join(delimiter);
}

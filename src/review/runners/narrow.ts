import { posix } from 'node:path';
import { shellQuote } from '../../process/command';
import { folderHolds } from '../../support/git-paths';
import { callsOf, type Call } from './frameworks/catalog';
import type { Target } from './runner';
import { doesWork, type Step } from './scripts';
import { runningOnce } from './watch';

/**
 * Commands that run only the targets, one for each runner that has any. Each calls its runner with
 * the flags that the script gives it. `undefined` where only the whole command will do.
 */
export function narrowCommands(
  written: readonly Step[],
  targets: readonly Target[],
  way: 'narrow' | 'compile' = 'narrow',
): string[] | undefined {
  const steps = written.map(runningOnce);
  const calls = callsOf(steps);
  const owners = targets.map((target) => ownerOf(target, calls));
  if (targets.length === 0 || owners.includes(undefined)) return undefined;

  const commands = calls
    .filter((call) => owners.includes(call))
    .map((call) => {
      const { runner, step } = call;
      const own = targets
        .filter((_, index) => owners[index] === call)
        .map(({ path, ...rest }) => ({ ...rest, path: path && posix.relative(step.folder, path) }));
      const args = runner[way]?.(step.args, own);
      return args && commandFor(step, args, steps.slice(0, steps.indexOf(step)).filter(prepares));
    });
  return commands.every((command) => command !== undefined) ? commands : undefined;
}

/**
 * Commands that compile the targets and run nothing of the project's, so that they can go on beside
 * its tests. There are none for a script with other work or a wrapper, which might start a server.
 */
export function compileCommands(steps: readonly Step[], targets: readonly Target[]): string[] {
  const isWrapped = ({ launch, program }: Step): boolean =>
    launch.replace(/^(\w+=\S*\s+)*/, '') !== program;
  return steps.some((step) => prepares(step) || isWrapped(step))
    ? []
    : (narrowCommands(steps, targets, 'compile') ?? []);
}

/** The one call that runs a target: that of the nearest folder whose runner takes such files. */
function ownerOf({ id, path, step: isStep }: Target, calls: readonly Call[]): Call | undefined {
  if (isStep) return undefined;
  if (id && calls.length === 1) return calls[0];
  if (!path) return undefined;
  const around = calls
    .filter(({ runner }) => runner.testFiles?.test(path))
    .filter(({ step }) => folderHolds(step.folder, path))
    .sort((a, b) => b.step.folder.length - a.step.folder.length);
  const nearest = around.filter(({ step }) => step.folder === around[0]?.step.folder);
  const mayRun = ({ runner, step }: Call): boolean =>
    runner.mayRun?.(step.args, posix.relative(step.folder, path)) ?? true;
  const [owner, rival] = nearest.length > 1 ? nearest.filter(mayRun) : nearest;
  return rival ? undefined : owner;
}

/** Whether a step may do what the tests need, such as a build. */
function prepares(step: Step): boolean {
  return doesWork(step) && callsOf([step]).length === 0;
}

function commandFor(
  step: Step,
  args: readonly string[],
  preparation: readonly Step[],
): string | undefined {
  // Variables of the script that held the step mean nothing outside it.
  if (/[$`]/.test([step.launch, ...step.args].join(' '))) return undefined;
  const narrowed = [step.launch, ...args.map(shellQuote)].join(' ');

  const parts: string[] = [];
  let here = '.';
  for (const { folder, line } of [...preparation, { ...step, line: narrowed }]) {
    if (line === undefined) return undefined;
    const way = posix.relative(here, folder);
    parts.push(...(way ? [`cd ${shellQuote(way)}`] : []), line);
    here = folder;
  }
  const command = parts.join(' && ');
  return command.length > COMMAND_LIMIT ? undefined : command;
}

/** cmd.exe takes 8,191 characters, and reporting needs some of them. */
const COMMAND_LIMIT = 7000;

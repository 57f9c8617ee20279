// The score command. The files that it names come from the base, so a branch cannot rig its score.
import { posix } from 'node:path';
import type { TaskContext } from '../agent/task-context';
import { dropRoot, moveRoot } from '../files/root-in-text';
import { changedFiles } from '../git/diff';
import { listFilesAt, overlay, textAt } from '../git/trees';
import { runCommand } from '../process/command';
import { MAKEFILES } from '../review/runners/makefile';
import { followScripts, type Scripts } from '../review/runners/scripts';
import type { Snapshot } from '../snapshot';
import { UserError } from '../support/errors';
import { lastNumber } from '../support/numbers';
import { oneLine } from '../support/text';
import { withCopy, type Copy } from './copy';

type Scored = { score: number } | { failure: string };

interface Scorer {
  /** The scorer's files that a branch has changed. */
  alteredIn(snapshot: Snapshot): Promise<string[]>;
  score(snapshot: Snapshot, env: NodeJS.ProcessEnv): Promise<Scored>;
}

const KEPT_OUTPUT = 65_536;

export async function openScorer(
  ctx: TaskContext,
  command: string,
  trunk: Snapshot,
): Promise<Scorer> {
  const { repository, base } = ctx;
  const follow = (snapshot: Snapshot): Promise<Scripts> =>
    followScripts(command, textAt(repository, snapshot));
  const [inBase, inTrunk] = await Promise.all([follow(base), follow(trunk)]);
  const named = namedFiles(dropRoot(command, repository.root), inBase);
  const fromBase = (await listFilesAt(repository, base)).filter((path) => named.has(path));
  // A manifest is more than its scripts, so it counts only where those differ.
  const rewritten = async (snapshot: Snapshot, since: Scripts): Promise<string[]> => {
    const { sources } = await follow(snapshot);
    return [...since.sources].flatMap(([path, text]) => (sources.get(path) === text ? [] : path));
  };

  return {
    // A scorer that was written after the task began is held to the trunk's version.
    async alteredIn(snapshot) {
      const changes = await changedFiles(repository, trunk, snapshot);
      const touched = changes.flatMap(({ status, path, from = path }) =>
        status !== 'added' && named.has(from) ? from : [],
      );
      return [...new Set([...touched, ...(await rewritten(snapshot, inTrunk))])];
    },
    async score(snapshot, env) {
      const rules = new Set([...fromBase, ...(await rewritten(snapshot, inBase))]);
      return withCopy(ctx, await overlay(repository, snapshot, base, [...rules]), (copy) =>
        runScorer(ctx, command, { ...copy, env: { ...copy.env, ...env } }),
      ).catch((error: unknown) => {
        // Set-up worked for the trunk, so if it fails for a branch, that branch has broken it.
        if (snapshot === trunk || !(error instanceof UserError)) throw error;
        return { failure: error.message };
      });
    },
  };
}

/**
 * The command's words, and the programs that its package or Make scripts start. What a shell
 * script names is left out, since that may as well be the code being scored.
 */
function namedFiles(command: string, { steps, sources }: Scripts): Set<string> {
  const isManifest = (path: string): boolean =>
    ['package.json', ...MAKEFILES].includes(posix.basename(path));
  const scripts = [...sources].flatMap(([path, text]) => (isManifest(path) ? text : []));
  const isStarted = (path: string): boolean =>
    [command, ...scripts].some((text) => text.includes(posix.basename(path)));
  const modules = [command, ...scripts]
    .flatMap((text) => [...text.matchAll(/\bpython[\d.]* (?:-\w )*-m ([\w.]+)/g)])
    .map(([, name = '']) => name.replaceAll('.', '/'));
  return new Set([
    ...modules.flatMap((path) => [`${path}.py`, `${path}/__main__.py`]),
    // Quotes and punctuation part names too, as in node -e "require('./score.js')".
    ...command.split(/[\s"'`()<>;&|=,]+/).map((word) => posix.normalize(word)),
    ...steps.flatMap(({ file }) => (file && isStarted(file.path) ? file.path : [])),
    ...[...sources.keys()].filter((path) => !isManifest(path)),
  ]);
}

async function runScorer(
  { repository, settings, sandbox, signal }: TaskContext,
  command: string,
  { root, env }: Copy,
): Promise<Scored> {
  let printed = '';
  const { ending, exitCode, output } = await runCommand(moveRoot(command, repository.root, root), {
    cwd: root,
    sandbox,
    env,
    timeoutMs: settings.commandTimeout * 1000,
    signal,
    onOutput(text, stream) {
      if (stream === 'stdout') printed = (printed + text).slice(-KEPT_OUTPUT);
    },
  });
  signal.throwIfAborted();

  const failed = (how: string): Scored => ({ failure: `The score command ${how}` });
  const said = output.trim() ? `: ${oneLine(output.slice(-200))}` : '.';
  if (ending === 'timed-out') return failed(`ran for over ${settings.commandTimeout} s.`);
  if (exitCode !== 0) return failed(`failed (exit ${exitCode ?? 'by a signal'})${said}`);
  const score = lastNumber(printed);
  return score === undefined ? failed(`printed no number${said}`) : { score };
}

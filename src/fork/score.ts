// The score command. The files that it names are rules, so they come from the base.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { textAt } from '../review/runners/detect';
import { followScripts } from '../review/runners/scripts';
import { oneLine } from '../support/text';
import { changedFiles } from '../workspace/diff';
import { runCommand } from '../workspace/process';
import type { Snapshot } from '../workspace/snapshots';
import { listFilesAt, overlay } from '../workspace/trees';
import { withCopy } from './copy';
import type { ForkStage } from './stage';

export type Scored = { score: number } | { failure: string };

export interface Scorer {
  /** The scorer's files that a branch has changed. */
  alteredIn(snapshot: Snapshot): Promise<string[]>;
  score(snapshot: Snapshot, env: NodeJS.ProcessEnv): Promise<Scored>;
}

export async function openScorer(
  stage: ForkStage,
  command: string,
  trunk: Snapshot,
): Promise<Scorer> {
  const { repository, base, settings, signal } = stage;
  const { steps, sources } = await followScripts(command, textAt(repository, base));
  // Quotes and punctuation part names too, as in node -e "require('./score.js')".
  const words = (text: string): string[] =>
    text.replaceAll(`${repository.root}/`, '').split(/[\s"'`()<>;&|=,]+/);
  const named = new Set([
    ...words(command).map((word) => posix.normalize(word)),
    ...steps.flatMap(({ folder, launch, args }) =>
      [...words(launch), ...args].map((word) => posix.join(folder, word)),
    ),
    ...sources.keys(),
  ]);
  const inBase = (await listFilesAt(repository, base)).filter((path) => named.has(path));
  // A scorer that was written after the task began is held to the trunk's version.
  const guarded = new Set([
    ...inBase,
    ...(await listFilesAt(repository, trunk)).filter((path) => named.has(path)),
  ]);

  return {
    async alteredIn(snapshot) {
      const changes = await changedFiles(repository, trunk, snapshot);
      return changes.flatMap(({ path, from = path }) => (guarded.has(from) ? [from] : []));
    },
    async score(snapshot, extra) {
      return withCopy(
        stage,
        await overlay(repository, snapshot, base, inBase),
        async ({ root, env }) => {
          let printed = '';
          const { ending, exitCode, output } = await runCommand(
            command.replaceAll(repository.root, root),
            {
              cwd: root,
              env: { ...env, ...extra },
              timeoutMs: settings.commandTimeout * 1000,
              signal,
              onOutput: (text, stream) =>
                (printed = (printed + (stream === 'stdout' ? text : '')).slice(-65_536)),
            },
          );
          signal.throwIfAborted();
          const score = lastNumber(printed);
          const said = output.trim() && `: ${oneLine(output.slice(-200))}`;
          if (ending === 'timed-out')
            return { failure: `The score command ran for over ${settings.commandTimeout} s.` };
          if (exitCode !== 0)
            return {
              failure: `The score command failed (exit ${exitCode ?? 'by a signal'})${said}`,
            };
          return score === undefined
            ? { failure: `The score command printed no number${said}` }
            : { score };
        },
      );
    },
  };
}

/** A closing NaN is no score, whatever numbers came before it. */
export function lastNumber(text: string): number | undefined {
  const plain = stripVTControlCharacters(text)
    .replaceAll('−', '-')
    .replace(/(?<=\d),(?=\d{3}\b)/g, '');
  const numbers = plain.match(
    /(?<![\w.])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan\b|inf(?:inity)?\b)/gi,
  );
  const last = Number(numbers?.at(-1));
  return Number.isFinite(last) ? last : undefined;
}

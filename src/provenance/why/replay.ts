// Carries each line's author from a file's first state to its last.
import { entryId, entryNumber } from '../../ledger/events';
import { treeOf, type FileState, type FileStep } from './file-states';
import type { Commit } from './git-history';
import { edited, NO_FILE, restored, type Version } from './version';

interface Replayed extends FileState {
  version: Version;
}

/** `moves` are the times at which git rewrote the working files. */
export function replay(states: readonly FileState[], moves: readonly number[]): Version {
  const past: Replayed[] = [];
  const commits = new Map<string, { commit: Commit; version: Version }>();
  for (const state of states) {
    const { text = '', cause, commit } = state;
    const previous = past.at(-1);
    let version;
    if (cause) version = afterChange(past, text, cause);
    else {
      // A line that went and came back was typed again, unless git could have brought it.
      const fromGit = previous && mayComeFromGit(previous, state, moves);
      const sources = fromGit ? nearestCommits(commits, commit) : [];
      version = restored(previous?.version ?? NO_FILE, text, sources);
    }
    past.push({ ...state, version });
    if (commit) commits.set(commit.id, { commit, version });
  }
  return past.at(-1)?.version ?? NO_FILE;
}

function mayComeFromGit(previous: FileState, next: FileState, moves: readonly number[]): boolean {
  if (previous.commit || (next.commit?.parents.length ?? 0) > 1) return true;
  const end = Math.max(next.at, next.commit?.committed ?? 0);
  return moves.some((second) => second + 1000 > previous.at && second <= end);
}

/** A commit's parents, or else the commit that the working files stand on. */
function nearestCommits(
  commits: ReadonlyMap<string, { commit: Commit; version: Version }>,
  child: Commit | undefined,
): Version[] {
  const nearest = child
    ? child.parents.flatMap((id) => commits.get(id) ?? [])
    : [...commits.values()].sort((a, b) => a.commit.depth - b.commit.depth).slice(0, 1);
  return nearest.map(({ version }) => version);
}

function afterChange(
  past: readonly Replayed[],
  text: string,
  { task, fileChange: { event, file, fork }, branch = [] }: NonNullable<FileState['cause']>,
): Version {
  const previous = past.at(-1);
  const old = previous?.version ?? NO_FILE;
  if (event.type === 'tool-returned')
    return afterStep(old, { step: { task, event }, file, before: previous?.text, after: text });

  if (fork) {
    const trunk = past.findLast(({ tree }) => tree === treeOf(fork.snapshot))?.version ?? NO_FILE;
    return afterAdoption(old, text, branch.reduce(afterStep, trunk));
  }

  // What comes back is what stood before the steps that were taken back.
  const since = event.type === 'rolled-back' ? entryNumber(event.to) : 0;
  const before = (isMeant: (seq: number) => boolean): Version[] =>
    past.flatMap(({ cause }, index) =>
      cause?.task === task && isMeant(cause.fileChange.event.seq)
        ? (past[index - 1]?.version ?? [])
        : [],
    );
  const named = event.type === 'redone' ? event.undo : event.type === 'undone' && event.step;
  return restored(old, text, [
    ...before((seq) => entryId({ seq }) === named),
    ...before((seq) => seq > since),
  ]);
}

function afterStep(old: Version, { step, file, before, after = '' }: FileStep): Version {
  // With the earlier snapshot lost, the whole file would pass for the step's work.
  if (before === undefined && file.status !== 'added') return restored(old, after, [], 'unknown');
  return edited(edited(old, before ?? '', 'other'), after, step);
}

function afterAdoption(old: Version, text: string, branch: Version): Version {
  const inBranch = edited(branch, text, 'other').authors;
  // Two branches often write the same line, and the one adopted last is the one that stands.
  const version = restored(old, text, [branch]);
  const authors = version.authors.map((author, line) =>
    typeof author === 'object' && typeof inBranch[line] === 'object' ? inBranch[line] : author,
  );
  return { ...version, authors };
}

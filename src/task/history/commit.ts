// Commits the kept parts of a task's change. They are applied to HEAD as a patch, so that whatever
// else is staged or edited, even in the same files, stays out of the commit and stays as it is.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commitEntries, stagedEntries, stageEntries, type Entries } from '../../git/commit';
import { diffFiles, type FileDiff, type Hunk } from '../../git/diff';
import { gitLine } from '../../git/git';
import { editTree, isRegular, listTree, makeTree, sameEntry, type Entry } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { readStored, replaceFile, storedFiles } from '../../git/snapshot-format';
import type { Ledger } from '../../ledger/ledger';
import { commitMessage } from '../../provenance/export/commit-message';
import { holdSnapshots, type Snapshot } from '../../snapshot';
import { headCommit, reviewBase } from '../../snapshot/commits';
import { mergeBack } from '../../snapshot/undo/merge';
import { UserError } from '../../support/errors';
import { foldersAbove } from '../../support/git-paths';
import { listSome } from '../../support/text';
import { authorship } from './authorship';
import { markKept, partsWithout, piecesOf, readKept, type Piece } from './changes';
import { newLength, oldLength } from './hunk-lines';
import type { TaskReader } from './reader';

export interface CommitPlan {
  /** The files that the commit changes. There are none once all is committed or reverted. */
  paths: string[];
  message: string;
  /** Sentences that the user must see first: what is left out, and what of their own goes in. */
  notices: string[];
  /** Some parts are marked as kept, so the undecided ones are left out. `all` takes them too. */
  leavesUndecided: boolean;
  /** What {@link commitPlan} writes. It is fixed here, so the commit is the one that was shown. */
  content: { head?: string; start: Snapshot; entries: Entries; taken: Entries; keys: string[] };
}

export interface Committed {
  commit: string;
  /** Sentences on what did not go as planned. */
  notices: string[];
}

const NOTICES = {
  undecided: 'Left out, since you have not kept it',
  users: "Left out, since it is not the task's work",
  nested: 'Left out, since it is in a repository of its own',
  mixed: "Edits of your own go in too, since they touch the task's lines",
  untracked: 'New to git',
  staged: 'Other staged changes stay staged, outside this commit',
};
type Notice = keyof typeof NOTICES;

/** Takes the parts that are marked as kept. With no such mark, or with `all`, the undecided too. */
export async function planCommit(
  task: TaskReader,
  ledger: Ledger,
  { all = false } = {},
): Promise<CommitPlan> {
  const { repository } = task;
  const { fixed, kind, words, requirements } = task.state();
  if (fixed) {
    throw new UserError(
      'fixed-target',
      'This task reviews staged files or a commit, and not the working files. Commit with git.',
    );
  }
  const head = await headCommit(repository);
  const tree = head ?? (await makeTree(repository, []));
  const { after: now } = await task.change();
  const start = kind === 'review' ? await reviewBase(repository) : await startOf(task);
  const [inHead, atStart, onDisk, staged] = await Promise.all([
    listTree(repository, tree),
    shownFiles(repository, start),
    shownFiles(repository, now),
    stagedEntries(repository, tree),
  ]);

  const isUncommitted = ({ path, from = path }: FileDiff): boolean =>
    [path, from].some((name) => !sameEntry(inHead.get(name), onDisk.get(name)));
  const files = (await diffFiles(repository, start, now)).filter(isUncommitted);
  const { chosen, named } = await choosePieces(task, ledger, { files, now, all });

  const entries: Entries = new Map();
  const taken: Entries = new Map();
  for (const file of new Set(chosen.map((piece) => piece.file))) {
    const { path, from = path } = file;
    const hunks = chosen.flatMap((piece) => (piece.file === file && piece.hunk) || []);
    const [old, committed] = [atStart.get(from), inHead.get(from) ?? inHead.get(path)];
    const next = await withHunks(repository, { old, next: onDisk.get(path) }, file, hunks);
    const { entry, isClean } = await applyChange(repository, { old, next }, committed);
    if (!isClean && entry) named.mixed.add(path);
    if (kind === 'review' && !committed && !staged.has(path)) named.untracked.add(path);
    if (from !== path) for (const map of [entries, taken]) map.set(from, undefined);
    entries.set(path, entry);
    taken.set(path, next);
  }
  for (const [path, entry] of staged) {
    const wanted = entries.has(path) ? entries.get(path) : inHead.get(path);
    if (!sameEntry(entry, wanted)) named.staged.add(path);
  }

  const paths = [...entries.keys()].filter((p) => !sameEntry(entries.get(p), inHead.get(p)));
  const listed = Object.entries(NOTICES).flatMap(([why, sentence]) => {
    const isLeftOut = why === 'undecided' || why === 'users';
    const names = [...named[why as Notice]].map((path) =>
      isLeftOut && paths.includes(path) ? `part of ${path}` : path,
    );
    return names.length > 0 ? `${sentence}: ${listSome(names, 12)}.` : [];
  });
  const isPart = named.undecided.size + named.users.size > 0;
  const keys = chosen.map(({ key }) => key);
  return {
    paths: paths.sort(),
    message: commitMessage(words, requirements, { isPart: named.undecided.size > 0 }),
    notices: [...(await verdictNotice(task, isPart)), ...listed],
    leavesUndecided: named.undecided.size > 0,
    content: { head, start, entries, taken, keys },
  };
}

/** The lock must be held. */
export async function commitPlan(
  task: TaskReader,
  ledger: Ledger,
  { paths, content }: CommitPlan,
  message: string,
): Promise<Committed> {
  const { repository } = task;
  const { head, start, entries, taken, keys } = content;
  if (paths.length === 0) throw refusal("Nothing of this task's is left to commit.");
  if (!message.trim()) throw refusal('The message is empty. Say what the commit does.');
  if ((await headCommit(repository)) !== head)
    throw refusal('The branch has moved meanwhile. Commit again.');

  const tree = head ?? (await makeTree(repository, []));
  const staged = await stagedEntries(repository, tree);
  const snapshot = await withEntries(repository, start, taken);
  await holdSnapshots(repository, task.id, [snapshot]);
  await commitEntries(repository, tree, entries, message);
  const commit = (await headCommit(repository)) ?? tree;
  ledger.append({ type: 'committed', commit, snapshot, paths });
  markKept(ledger, keys, true);

  // A hook may have changed what was committed, so the index follows the commit and not the plan.
  const [before, after] = [await listTree(repository, tree), await listTree(repository, commit)];
  const index: Entries = new Map();
  const altered: string[] = [];
  for (const path of new Set([...before.keys(), ...after.keys(), ...paths])) {
    const change = { old: before.get(path), next: after.get(path) };
    if (!sameEntry(change.next, entries.has(path) ? entries.get(path) : change.old))
      altered.push(path);
    if (sameEntry(change.old, change.next)) continue;
    const own = staged.has(path) ? staged.get(path) : change.old;
    const { entry, isClean } = await applyChange(repository, change, own);
    // A staged version that exists nowhere else is never written over.
    if (isClean || (await isOnRecord(task, path, own))) index.set(path, entry);
  }
  await stageEntries(repository, index, commit);
  const notices = altered.length > 0 ? [`A git hook changed ${listSome(altered, 12)}.`] : [];
  return { commit, notices };
}

/** The base, with whatever the task has committed on this branch. */
export async function startOf({ repository, base, events }: TaskReader): Promise<Snapshot> {
  const commits = events.filter((event) => event.type === 'committed');
  for (const { commit, snapshot } of commits.toReversed()) {
    const shared = await gitLine(repository, ['merge-base', commit, 'HEAD'], { okCodes: [1, 128] });
    if (shared === commit) return snapshot;
  }
  return base;
}

async function choosePieces(
  task: TaskReader,
  ledger: Ledger,
  { files, now, all }: { files: FileDiff[]; now: Snapshot; all: boolean },
): Promise<{ chosen: Piece[]; named: Record<Notice, Set<string>> }> {
  const { repository, base } = task;
  const kept = readKept(ledger);
  const authorOf = await authorship(repository, ledger, now);
  const waiting = partsWithout(await diffFiles(repository, base, now), kept);
  const waitingHunks = new Map(waiting.map(({ file, hunks }) => [file.path, hunks]));
  // The user's list is against the base, so it lacks a revert of something already committed.
  const isWaiting = ({ file, hunk }: Piece): boolean => {
    const listed = waitingHunks.get(file.path);
    if (!listed || !hunk) return listed !== undefined;
    return listed.some((each) => each.newStart <= endOf(hunk) && hunk.newStart <= endOf(each));
  };
  const pieces = files.flatMap((file) => piecesOf(file));
  const isMarked = pieces.some(({ key }) => kept.has(key));

  const whyLeftOut = (piece: Piece): Notice | undefined => {
    const { key, file, hunk } = piece;
    if (foldersAbove(file.path).some((dir) => existsSync(join(repository.root, dir, '.git'))))
      return 'nested';
    if (kept.has(key) || !isWaiting(piece)) return undefined;
    if (authorOf(file, hunk) === 'user') return 'users';
    return isMarked && !all ? 'undecided' : undefined;
  };

  const named = Object.fromEntries(Object.keys(NOTICES).map((why) => [why, new Set<string>()]));
  const chosen = pieces.filter((piece) => {
    const { key, file, hunk } = piece;
    const why = whyLeftOut(piece);
    const isMixed = !kept.has(key) && authorOf(file, hunk) === 'both';
    if (why ?? isMixed) named[why ?? 'mixed']?.add(file.path);
    return !why;
  });
  return { chosen, named: named as Record<Notice, Set<string>> };
}

/** The hunk's last line in the new file. */
function endOf(hunk: Hunk): number {
  return hunk.newStart + Math.max(0, newLength(hunk) - 1);
}

async function verdictNotice(task: TaskReader, isPart: boolean): Promise<string[]> {
  const { verdict } = task.state();
  if (verdict?.verdict !== 'accept') return ['This change was not accepted.'];
  if (verdict.evidence.paths) return ['The review judged only some of these files.'];
  if (await task.isStale()) return ['The files or your words have changed since the review.'];
  return isPart ? ['The review and its tests saw all the changes together, not this part.'] : [];
}

interface FileVersions {
  old?: Entry;
  next?: Entry;
}

/** The old file with only these hunks made. It goes by line numbers, so any encoding stays exact. */
async function withHunks(
  repository: Repository,
  { old, next }: FileVersions,
  file: FileDiff,
  hunks: readonly Hunk[],
): Promise<Entry | undefined> {
  if (!old || !next || hunks.length === file.hunks.length) return next;
  const [lines = [], newLines = []] = (await readStored(repository, [old.id, next.id])).map(
    (bytes) => bytes.toString('latin1').split(/(?<=\n)/),
  );
  let result = lines;
  for (const hunk of hunks.toReversed()) {
    const replacement = newLines.slice(hunk.newStart - 1, endOf(hunk)).join('');
    result = result.toSpliced(hunk.oldStart - 1, oldLength(hunk), replacement);
  }
  return { mode: next.mode, id: await store(repository, Buffer.from(result.join(''), 'latin1')) };
}

/** Makes the change in another version of the file. Where the two collide, the change wins. */
async function applyChange(
  repository: Repository,
  { old, next }: FileVersions,
  onto: Entry | undefined,
): Promise<{ entry?: Entry; isClean: boolean }> {
  if (sameEntry(onto, old) || sameEntry(onto, next)) return { entry: next, isClean: true };
  if (!old || !next || !onto || ![old, next, onto].every(({ mode }) => isRegular(mode)))
    return { entry: next, isClean: false };
  const [after, before, now] = await readStored(repository, [old.id, next.id, onto.id]);
  // Making a change is taking back its reverse.
  const merged =
    after && before && now && (await mergeBack(repository.root, { before, after, now }));
  if (!merged) return { entry: next, isClean: false };
  const mode = old.mode === next.mode ? onto.mode : next.mode;
  const entry = { mode, id: await store(repository, merged.bytes) };
  return { entry, isClean: merged.overlaps.length === 0 };
}

/** Whether the task's base or one of its reviews holds the file like this. */
async function isOnRecord(task: TaskReader, path: string, entry?: Entry): Promise<boolean> {
  for (const snapshot of [task.base, ...task.rounds().map(({ after }) => after)]) {
    const held = (await storedFiles(task.repository, snapshot, [path])).get(path);
    if (sameEntry(held?.shown, entry)) return true;
  }
  return false;
}

async function shownFiles(repository: Repository, snapshot: Snapshot): Promise<Entries> {
  const files = await storedFiles(repository, snapshot);
  return new Map([...files].map(([path, { shown }]) => [path, shown]));
}

async function withEntries(
  repository: Repository,
  snapshot: Snapshot,
  entries: Entries,
): Promise<Snapshot> {
  const old = await storedFiles(repository, snapshot);
  const edits = [...entries].flatMap(([path, shown]) =>
    replaceFile(path, old.get(path), shown && { shown, raw: shown }),
  );
  return editTree(repository, snapshot, edits);
}

function store(repository: Repository, bytes: Buffer): Promise<string> {
  return gitLine(repository, ['hash-object', '-w', '--stdin'], { input: bytes });
}

function refusal(message: string): UserError {
  return new UserError('not-committed', message);
}

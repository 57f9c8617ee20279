import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git, GitError, withTempFolder } from './git';
import { isRegular, MODE, readBlobs } from './git-objects';
import type { Repository } from './repository';
import { type Content, putContent, readContent, removeFile, sameContent } from './revert-disk';
import { type Change, type Step, stepsByFile, unprovenFiles } from './revert-steps';

const COLLISION = Symbol('collision');
/** A file's content, its absence, or the finding that no content would be right. */
type Outcome = Content | undefined | typeof COLLISION;

/**
 * Takes back the executor's `changes`, given in order, and keeps what the user did between and
 * after them. Where the two collide, the file is left wholly as it is and listed.
 */
export async function revertChanges(
  repository: Repository,
  changes: readonly Change[],
): Promise<{ restored: string[]; conflicts: string[] }> {
  const { root } = repository;
  const files = await stepsByFile(repository, changes);
  const unproven = await unprovenFiles(repository, files);
  const contentOf = await loadContents(repository, [...files.values()].flat());

  const restored: string[] = [];
  const conflicts: string[] = [];
  // Removals go first, since a created file may stand where a deleted folder was, or the reverse.
  const inOrder = [...files].sort(([, a], [, b]) => Number(!!a[0]?.old) - Number(!!b[0]?.old));
  for (const [path, steps] of inOrder) {
    if (steps.some(({ old, next }) => [old?.mode, next?.mode].includes(MODE.submodule))) {
      // Only git can move a submodule's pointer, and it would have to write the user's index.
      if (steps.some(({ old, next }) => old && next)) conflicts.push(path);
      continue;
    }
    const current = await readContent(root, path, steps.at(-1)?.next);
    if (sameContent(current, contentOf(steps[0]?.old))) continue;
    let wanted: Outcome = unproven.has(path) ? COLLISION : current;
    for (const { old, next } of steps.toReversed()) {
      if (wanted !== COLLISION)
        wanted = await takeBack(repository, wanted, contentOf(old), contentOf(next));
    }
    if (wanted === COLLISION) conflicts.push(path);
    else if (sameContent(wanted, current)) continue;
    else if (wanted) ((await putContent(root, path, wanted)) ? restored : conflicts).push(path);
    else {
      await removeFile(root, path);
      restored.push(path);
    }
  }
  return { restored: restored.sort(), conflicts: conflicts.sort() };
}

async function loadContents(
  repository: Repository,
  steps: readonly Step[],
): Promise<(entry: Step['old']) => Content | undefined> {
  const ids = [
    ...new Set(steps.flatMap(({ old, next }) => [old?.id ?? [], next?.id ?? []].flat())),
  ];
  const blobs = new Map((await readBlobs(repository, ids)).map((bytes, at) => [ids[at], bytes]));
  return (entry) => {
    if (!entry) return undefined;
    const bytes = blobs.get(entry.id);
    // Reading a lost blob as an absent file would delete the user's copy.
    if (!bytes) throw new GitError('cat-file', `object ${entry.id} is missing`);
    return { mode: entry.mode, bytes };
  };
}

/** `current` without the step that turned `old` into `next`. */
async function takeBack(
  repository: Repository,
  current?: Content,
  old?: Content,
  next?: Content,
): Promise<Outcome> {
  if (sameContent(current, next) || sameContent(current, old)) return old;
  if (!current || !old || !next) return COLLISION;
  if (![current, old, next].every(({ mode }) => isRegular(mode))) return COLLISION;
  const bytes = await mergeBytes(repository, current.bytes, next.bytes, old.bytes);
  return bytes ? { mode: current.mode === next.mode ? old.mode : current.mode, bytes } : COLLISION;
}

async function mergeBytes(
  repository: Repository,
  ours: Buffer,
  base: Buffer,
  theirs: Buffer,
): Promise<Buffer | undefined> {
  if (ours.equals(base)) return theirs;
  if (theirs.equals(base) || theirs.equals(ours)) return ours;
  return withTempFolder(async (folder) => {
    const sides = Object.entries({ ours, base, theirs });
    await Promise.all(sides.map(([name, bytes]) => writeFile(join(folder, name), bytes)));
    const paths = sides.map(([name]) => join(folder, name));
    // Git fails alike on conflicts and on binary files. Either way, there is no merge.
    return git(repository, ['merge-file', '--stdout', ...paths]).catch((error: unknown) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
  });
}

// Takes changes back in two parts: a plan, which only reads, and then the plan's writes.
import { MODE } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { readStored } from '../../git/snapshot-format';
import { errnoOf, isDiskFull, UserError } from '../../support/errors';
import { groupBy } from '../../support/lists';
import { statReader } from '../capture/scan';
import { type Content, putContent, readContent, removeFile, sameContent } from './disk';
import { type Conflict, conflictIn, type FilePlan, planFile, type Transition } from './file';
import { type Change, type Step, stepsByFile, unprovenFiles } from './steps';

export interface Reverted {
  restored: string[];
  conflicts: Conflict[];
}

/** What is to happen to each path. */
export type Plan = Map<string, FilePlan>;

/** A change to one file, with its bytes. */
export type FileChange = Transition<Content> & { path: string };

/** Node reads no larger file in one piece. */
const MOST_READ_BYTES = 2 ** 31 - 1;

/**
 * Plans to take back `changes`, given in order, and to keep what the user did between and after
 * them. `unlisted` are changes to files that no snapshot holds, such as ignored ones.
 */
export async function planRevert(
  repository: Repository,
  changes: readonly Change[],
  unlisted: readonly FileChange[] = [],
): Promise<Plan> {
  const { root } = repository;
  const files = await stepsByFile(repository, changes);
  const unproven = await unprovenFiles(repository, files);
  const contentOf = await loadContents(repository, [...files.values()].flat());
  const statsOf = statReader(root);
  const unlistedSteps = groupBy(unlisted, ({ path }) => path);
  const permissions = groupBy(
    changes.flatMap(({ permissions = [], covers = () => true }) =>
      permissions.filter(({ path }) => covers(path)),
    ),
    ({ path }) => path,
  );

  async function planFor(path: string): Promise<FilePlan> {
    const entries = files.get(path) ?? [];
    if (entries.some(({ old, next }) => [old?.mode, next?.mode].includes(MODE.submodule))) {
      // Moving the pointer would mean writing the user's index.
      const moved = entries.some(({ old, next }) => old && next);
      return moved ? { conflict: conflictIn(path, 'Only git can move a submodule') } : {};
    }
    if ((statsOf(path)?.size ?? 0) > MOST_READ_BYTES)
      return { conflict: conflictIn(path, 'It has grown too large to compare') };
    const current = await readContent(root, path, entries.at(-1)?.next);
    // A file is mostly ignored first and written then, so the unlisted steps count as the later.
    const steps = [
      ...entries.map(({ old, next }) => ({ old: contentOf(old), next: contentOf(next) })),
      ...(unlistedSteps.get(path) ?? []),
    ];
    const original = steps[0]?.old;
    if (unproven.has(path) && !sameContent(current, original)) {
      const why = 'It may have been there all along, ignored by git or too large for a snapshot';
      return { conflict: { ...conflictIn(path, why), forced: original?.bytes } };
    }
    return planFile(root, { path, current, steps, permissions: permissions.get(path) ?? [] });
  }

  const plan: Plan = new Map();
  const paths = new Set([...files.keys(), ...unlistedSteps.keys(), ...permissions.keys()]);
  for (const path of [...paths].sort()) plan.set(path, await planFor(path));
  return plan;
}

export function writesOf(plan: Plan): FileChange[] {
  return [...plan].flatMap(([path, { write }]) => (write ? { path, ...write } : []));
}

/** Writes the plan's files. A failure stops it half way, which the caller must put right. */
export async function applyPlan(root: string, plan: Plan): Promise<Reverted> {
  const conflicts = [...plan.values()].flatMap(({ conflict }) => conflict ?? []);
  const restored = [];
  // Removals go first, since a created file may stand where a deleted folder was, or the reverse.
  const writes = writesOf(plan).sort((a, b) => Number(!!a.next) - Number(!!b.next));
  for (const change of writes) {
    const why = await write(root, change);
    if (why) conflicts.push(conflictIn(change.path, why));
    else restored.push(change.path);
  }
  return {
    restored: restored.sort(),
    conflicts: conflicts.sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

/** Plans and writes at once, and keeps no record. */
export async function revertChanges(
  repository: Repository,
  changes: readonly Change[],
  unlisted?: readonly FileChange[],
): Promise<Reverted> {
  return applyPlan(repository.root, await planRevert(repository, changes, unlisted));
}

/** Returns the reason if the file had to be left as it is. */
async function write(root: string, { path, old, next }: FileChange): Promise<string | undefined> {
  try {
    const now = await readContent(root, path);
    if (now && old ? !now.bytes.equals(old.bytes) : now !== old) return 'It was saved just now';
    if (!next) await removeFile(root, path);
    else if (!(await putContent(root, path, next))) return 'A folder or a link is in its way';
    return undefined;
  } catch (error) {
    const errno = errnoOf(error);
    if (!errno || isDiskFull(error)) throw error;
    const message = `${path} cannot be written (${errno}). Fix that, then try again.`;
    throw new UserError('not-reverted', message, { cause: error });
  }
}

async function loadContents(
  repository: Repository,
  steps: readonly Step[],
): Promise<(entry: Step['old']) => Content | undefined> {
  const ids = [
    ...new Set(steps.flatMap(({ old, next }) => [old?.id ?? [], next?.id ?? []].flat())),
  ];
  const blobs = new Map((await readStored(repository, ids)).map((bytes, at) => [ids[at], bytes]));
  return (entry) => {
    const bytes = blobs.get(entry?.id);
    return entry && bytes && { mode: entry.mode, bytes };
  };
}

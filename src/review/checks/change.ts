import type { FileDiff } from '../../git/diff';
import { narrowing } from '../../git/git';
import { readBlobs } from '../../git/objects';
import { storedFiles, type Snapshot } from '../../git/snapshot-format';
import { listFilesAt } from '../../git/trees';
import { isTestFile } from '../comparison/files';
import { readRoles, roleByName, type Role, type Roles } from '../roles';
import type { DiffedSnapshots } from '../subject';
import { readSource, type Source } from './source';

export interface CheckInput extends DiffedSnapshots {
  roles?: Roles;
}

/** Both sides of the text files that a change touches. */
export interface Change extends CheckInput {
  before: Source[];
  after: Source[];
  /** The base's tests and fixtures. */
  testFiles(): Promise<string[]>;
}

export async function readChange(input: CheckInput): Promise<Change> {
  const { repository, base, snapshot } = input;
  const files = input.changes.filter(({ binary }) => !binary);
  const roles = input.roles ?? (await readRoles(input));
  // The checks read only code, so the tests' data counts as `other` here.
  const roleOf = (path: string): Role => (roleByName(path) === 'other' ? 'other' : roles.of(path));

  async function read(side: Snapshot, sign: '+' | '-'): Promise<Source[]> {
    const pathOf = ({ path, from = path }: FileDiff): string => (sign === '+' ? path : from);
    const present = files.filter(({ status }) => status !== (sign === '+' ? 'deleted' : 'added'));
    // By id, because git finds each path by scanning its folder, which is quadratic in a large one.
    const stored = await storedFiles(repository, side, narrowing(present.map(pathOf)));
    const ids = present.map((file) => stored.get(pathOf(file))?.shown.id ?? '');
    const contents = await readBlobs(repository, ids);
    return Promise.all(
      present.map((file, index) =>
        readSource(
          pathOf(file),
          contents[index]?.toString() ?? '',
          linesInHunks(file, sign),
          roleOf(pathOf(file)),
        ),
      ),
    );
  }

  const [before, after] = await Promise.all([read(base, '-'), read(snapshot, '+')]);
  let listing: Promise<string[]> | undefined;
  const testFiles = (): Promise<string[]> =>
    (listing ??= listFilesAt(repository, base).then((paths) => paths.filter(isTestFile)));
  return { ...input, before, after, testFiles };
}

function linesInHunks({ hunks }: FileDiff, sign: '+' | '-'): Map<number, boolean> {
  const lines = new Map<number, boolean>();
  for (const hunk of hunks) {
    let number = sign === '+' ? hunk.newStart : hunk.oldStart;
    for (const [mark] of hunk.lines) {
      if (mark === sign || mark === ' ') lines.set(number++, mark === sign);
    }
  }
  return lines;
}

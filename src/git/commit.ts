// The one place that commits on the user's branch, and the only one that writes their index.
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { ifMissing, UserError } from '../support/errors';
import { clipMiddle } from '../support/text';
import { git, GitError, gitLine, gitRecords, terminated, withTempFolder } from './git';
import type { Entry } from './objects';
import type { Repository } from './repository';

/** What each path is to hold. `undefined` removes it. */
export type Entries = Map<string, Entry | undefined>;

/** A commit made now would conclude one of these, with only a part of its files. */
const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** Our other git calls override these. The user's commit and its hooks get their own values. */
const USERS_VARIABLES = [
  ...['NAME', 'EMAIL'].flatMap((part) => [`GIT_AUTHOR_${part}`, `GIT_COMMITTER_${part}`]),
  'GIT_LITERAL_PATHSPECS',
  'LC_ALL',
  'CI',
];

/** Where the index differs from `tree`. It fails while git is in no state to commit. */
export async function stagedEntries(repository: Repository, tree: string): Promise<Entries> {
  for (const [file, operation] of Object.entries(UNFINISHED)) {
    if (existsSync(join(repository.gitDir, file)))
      throw notNow(`A ${operation} is under way. Finish or abort it`);
  }
  const lock = `${await indexFile(repository)}.lock`;
  if (existsSync(lock)) throw notNow(`Another git process holds ${lock}. Let it end`);

  const flags = ['--cached', '--raw', '-z', '--no-renames', '--ita-invisible-in-index'];
  const records = await gitRecords(repository, ['diff-index', ...flags, tree, '--']);
  const staged: Entries = new Map();
  for (let at = 0; at < records.length; at += 2) {
    const [, mode = '', , id = '', status] = records[at]?.split(' ') ?? [];
    const path = records[at + 1] ?? '';
    if (status === 'U') throw notNow(`${path} has conflicts. Resolve them`);
    staged.set(path, status === 'D' ? undefined : { mode, id });
  }
  return staged;
}

/**
 * Commits `tree` with these entries, under the user's name, hooks and signature. Like
 * `git commit --only`, it works on a copy of the index, so a refused commit changes nothing.
 */
export function commitEntries(
  repository: Repository,
  tree: string,
  entries: Entries,
  message: string,
): Promise<void> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    // The copy knows which files are unchanged or not checked out, which hooks rely on.
    const index = await indexFile(repository);
    await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch(ifMissing);
    await git(repository, ['read-tree', '--reset', tree], { env });
    await stageEntries(repository, entries, tree, env);

    const users = Object.fromEntries(USERS_VARIABLES.map((name) => [name, process.env[name]]));
    await git(repository, ['commit', '--quiet', '--cleanup=whitespace', '--file=-'], {
      input: message,
      env: { ...users, ...env },
      keepHooksPath: true,
    }).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const said = clipMiddle(error.stderr.trim(), 1500) || 'It gave no reason.';
      throw notNow(`Git or one of its hooks refused the commit:\n${said}\nPut that right`);
    });
  });
}

/** `like` is any id of this repository's, which gives the length of a removal's id. */
export async function stageEntries(
  repository: Repository,
  entries: Entries,
  like: string,
  env?: NodeJS.ProcessEnv,
): Promise<void> {
  const records = [...entries]
    // Removals go first, so that a file can give way to a folder of the same name.
    .sort(([, a], [, b]) => Number(!!a) - Number(!!b))
    .map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? like}\t${path}`);
  const input = terminated(records);
  await git(repository, ['update-index', '-z', '--index-info'], { input, env });
}

export async function indexFile(repository: Repository): Promise<string> {
  return resolve(repository.root, await gitLine(repository, ['rev-parse', '--git-path', 'index']));
}

function notNow(causeAndStep: string): UserError {
  return new UserError('not-committed', `${causeAndStep}, then commit again.`);
}

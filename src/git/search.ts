// Files are listed through git, so a search skips exactly what snapshots skip.
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { foldersAbove } from '../support/git-paths';
import { mask } from '../support/secrets';
import { oneLine } from '../support/text';
import { git, GitError, gitRecords } from './git';
import { MODE } from './objects';

export interface Hit {
  path: string;
  line: number;
  text: string;
}

/** The files under a folder, those of submodules and nested repositories included. */
export async function listFiles(repository: { root: string }, folder: string): Promise<string[]> {
  const within = async (nested: string, path: string): Promise<string[]> => {
    const files = await listFiles({ root: join(repository.root, nested) }, path);
    return files.map((file) => `${nested}/${file}`);
  };
  const isRepository = (path: string): boolean => existsSync(join(repository.root, path, '.git'));
  const outer = foldersAbove(folder).find(isRepository);
  if (outer) return within(outer, folder.slice(outer.length + 1));

  // Left to search, git would answer for the outer repository when a nested one is damaged.
  const env = { GIT_CEILING_DIRECTORIES: dirname(repository.root), GIT_WORK_TREE: repository.root };
  const list = (...flags: string[]): Promise<string[]> =>
    gitRecords(repository, ['ls-files', '-z', ...flags, '--', folder], { env });
  const [tracked, untracked, deleted] = await Promise.all([
    list('--stage'),
    list('--others', '--exclude-standard'),
    list('--deleted'),
  ]);
  const nameIn = (record: string): string => record.slice(record.indexOf('\t') + 1);
  const files = new Set([...tracked.map(nameIn), ...untracked]);
  for (const path of deleted) files.delete(path);
  const submodules = tracked.filter((record) => record.startsWith(MODE.submodule)).map(nameIn);
  for (const name of [...submodules, ...untracked.filter((path) => path.endsWith('/'))]) {
    const nested = name.replace(/\/$/, '');
    if (!isRepository(nested) || lstatSync(join(repository.root, nested)).isSymbolicLink())
      continue;
    const inner = await within(nested, '.').catch(() => undefined);
    if (inner) files.delete(name);
    for (const path of inner ?? []) files.add(path);
  }
  return [...files].sort();
}

export async function isIgnored(folder: { root: string }, path: string): Promise<boolean> {
  // The "./" keeps a leading colon from being magic.
  const options = { input: `./${path}\0`, okCodes: [1], env: { GIT_LITERAL_PATHSPECS: '0' } };
  const matches = await git(folder, ['check-ignore', '-z', '--stdin'], options).catch((error) => {
    // This repository's rules do not reach into a submodule, or through a symlink.
    const isOutOfReach = /is in submodule|beyond a symbolic link/;
    if (error instanceof GitError && isOutOfReach.test(error.stderr)) return '';
    throw error;
  });
  if (matches.length > 0) return true;
  const { root } = folder;
  const nested = foldersAbove(path).find((above) => existsSync(join(root, above, '.git')));
  return !!nested && isIgnored({ root: join(root, nested) }, path.slice(nested.length + 1));
}

export function formatHit({ path, line, text }: Hit): string {
  return `${path}:${line}: ${oneLine(mask(text), 200)}`;
}

export function filesOf(hits: readonly Hit[]): string[] {
  return [...new Set(hits.map(({ path }) => path))];
}

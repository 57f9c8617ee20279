// Brings a project's ignored files into a scratch copy, and points their links and launchers at it.
import { isUtf8 } from 'node:buffer';
import { constants, existsSync, type Dirent } from 'node:fs';
import {
  access,
  cp,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { ifMissing } from '../../support/errors';
import { contains } from '../../support/folders';
import { runCommand, shellQuote } from '../../process/command';
import { removeFolder } from '../../process/temporary';
import { moveRoot } from '../../files/root-in-text';
import { gitRecords } from '../../git/git';
import type { Repository } from '../../git/repository';
import { DECISIONS } from '../../git/snapshot-format';
import { isWithin } from '../../support/git-paths';
import { ignoredByRule, nestedRepositories } from '../capture/scan';

/**
 * The system's `cp` shares blocks where the disk can, and is several times faster than Node's. It
 * runs unconfined, so it is not looked for on the PATH, which may start in the project.
 */
const CP: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['/bin/cp', '-a', '--reflink=auto'],
  darwin: ['/bin/cp', '-cRPp'],
};

/** Launchers and editable installs, which spell out where they were installed. */
const NAMES_ITS_PLACE =
  /[\\/](\.?bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/]_+editable[^\\/]*\.py$/;
const INCLUDE = '.worktreeinclude';
const MAX_LAUNCHER_BYTES = 256 * 1024;
const COPY_TIMEOUT_MS = 30 * 60_000;

export interface CopyOptions {
  /** A `.worktreeinclude`, if there is one, narrows the ignored files to those that it lists. */
  onlyIncluded?: boolean;
  signal?: AbortSignal;
}

/** Copies dependencies, local settings and built output to `root`, and returns their paths. */
export async function copyIgnoredFiles(
  repository: Repository,
  root: string,
  { onlyIncluded, signal }: CopyOptions,
  platform = process.platform,
): Promise<string[]> {
  const ignored = await sharedIgnoredPaths(repository);
  const narrowed = onlyIncluded && existsSync(join(repository.root, INCLUDE));
  const paths = (narrowed ? await includedPaths(repository, ignored) : ignored).filter(
    (path) =>
      !isWithin(path, DECISIONS) &&
      !isWithin(DECISIONS, path) &&
      !path.split('/').includes('__pycache__') &&
      !contains(join(repository.root, path), root),
  );
  const move = { from: repository.root, to: root };
  for (const path of paths) {
    const [source, target] = [join(repository.root, path), join(root, path)];
    await mkdir(dirname(target), { recursive: true });
    if (!(await copyWithCp(source, target, platform, signal)))
      await copyWithNode(source, move, signal);
    const stats = await lstat(target).catch(ifMissing);
    if (stats) await relocate(target, stats, move);
  }
  return paths;
}

async function includedPaths(
  repository: Repository,
  ignored: readonly string[],
): Promise<string[]> {
  const listed = await gitRecords(repository, [
    'ls-files',
    '-z',
    '-oi',
    `--exclude-from=${INCLUDE}`,
  ]);
  return listed.filter((path) => ignored.some((folder) => isWithin(path, folder)));
}

async function ignoredPaths(repository: Repository): Promise<string[]> {
  const paths = await ignoredByRule(repository);
  for (const folder of await nestedRepositories(repository)) {
    for (const path of await ignoredByRule({ root: join(repository.root, folder) }))
      paths.push(folder + path);
  }
  return paths.map((path) => path.replace(/\/$/, ''));
}

const listings = new Map<string, Promise<string[]>>();

/** A fork makes its copies at once, so a listing that is under way serves them all. */
function sharedIgnoredPaths(repository: Repository): Promise<string[]> {
  const { root } = repository;
  const listing =
    listings.get(root) ?? ignoredPaths(repository).finally(() => listings.delete(root));
  listings.set(root, listing);
  return listing;
}

/** Resolves to false, with nothing copied, where Node has to do it. */
async function copyWithCp(
  source: string,
  target: string,
  platform: NodeJS.Platform,
  signal?: AbortSignal,
): Promise<boolean> {
  const words = CP[platform];
  if (!words || !(await lstat(source).catch(ifMissing))?.isDirectory()) return false;
  const { exitCode } = await runCommand([...words, source, target].map(shellQuote).join(' '), {
    cwd: '/',
    sandbox: 'unconfined',
    timeoutMs: COPY_TIMEOUT_MS,
    signal,
  });
  signal?.throwIfAborted();
  if (exitCode !== 0) await removeFolder(target);
  return exitCode === 0;
}

async function copyWithNode(source: string, move: Move, signal?: AbortSignal): Promise<void> {
  // Node would make a symlink of each junction, which Windows allows only in Developer Mode.
  const links: string[] = [];
  await cp(source, moved(source, move), {
    recursive: true,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
    async filter(path) {
      signal?.throwIfAborted();
      if (!(await lstat(path).catch(() => undefined))?.isSymbolicLink()) return isCopyable(path);
      links.push(path);
      return false;
    },
  }).catch(ifMissing);
  for (const link of links) await makeLink(moved(link, move), await readlink(link), move);
}

/** Leaves out sockets, pipes, and what the user cannot read, such as a container's data. */
async function isCopyable(path: string): Promise<boolean> {
  try {
    const stats = await lstat(path);
    await access(path, constants.R_OK);
    return stats.isFile() || stats.isDirectory();
  } catch {
    return false;
  }
}

interface Move {
  from: string;
  to: string;
}

/** Points whatever names the original project at the copy, so that the copy runs its own code. */
async function relocate(
  path: string,
  kind: Pick<Dirent, 'isDirectory' | 'isSymbolicLink' | 'isFile'>,
  move: Move,
): Promise<void> {
  if (kind.isSymbolicLink()) await relocateLink(path, move);
  else if (kind.isDirectory()) {
    for (const entry of await readdir(path, { withFileTypes: true })) {
      await relocate(path + sep + entry.name, entry, move);
    }
  } else if (basename(path) === '.git') {
    // A linked worktree's pointer would lead git in the copy back to the user's repository.
    await rm(path);
  } else if (kind.isFile() && NAMES_ITS_PLACE.test(path)) await relocateText(path, move);
}

async function relocateLink(link: string, move: Move): Promise<void> {
  const written = await readlink(link);
  if (resolve(dirname(link), written) === moved(originalTarget(link, written, move), move)) return;
  await rm(link);
  await makeLink(link, written, move);
}

/** Makes the copy's form of a link whose target, in the original, is `written`. */
async function makeLink(link: string, written: string, move: Move): Promise<void> {
  const original = originalTarget(link, written, move);
  const wanted = moved(original, move);
  const isFile = (await stat(original).catch(() => undefined))?.isFile();
  // Only Windows heeds the type. Any user may make a junction there, even one that dangles.
  const type = isFile ? 'file' : 'junction';
  await symlink(resolve(dirname(link), written) === wanted ? written : wanted, link, type);
}

function originalTarget(link: string, written: string, { from, to }: Move): string {
  return resolve(from, relative(to, dirname(link)), written);
}

/** Where a path is in the copy. One outside the project stays as it is. */
function moved(path: string, { from, to }: Move): string {
  return contains(from, path) && !contains(to, path) ? join(to, relative(from, path)) : path;
}

async function relocateText(file: string, { from, to }: Move): Promise<void> {
  const { size, mode } = await lstat(file);
  if (size > MAX_LAUNCHER_BYTES) return;
  const bytes = await readFile(file);
  if (bytes.includes(0) || !isUtf8(bytes)) return;
  const text = moveRoot(bytes.toString(), from, to);
  if (text === bytes.toString()) return;
  await rm(file);
  await writeFile(file, text, { mode });
}

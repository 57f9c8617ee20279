import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, realpath, unlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifMissing, UserError } from '../../support/errors';
import { scratchFolder } from '../../support/folders';
import { git, gitLine, gitRecords, terminated } from '../../git/git';
import { editTree, sameEntry } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { copyIgnoredFiles, type CopyOptions } from './ignored-files';
import { inheritSparseness, writeTree, type Sparseness } from './sparse';
import { abandonedFolders, createTempFolder, removeFolder } from '../../process/temporary';
import { shownTree, storedFiles, type Snapshot } from '../../git/snapshot-format';
import { listFilesAt } from '../../git/trees';

/** The files of a snapshot in a repository of their own, where nothing done reaches the user's. */
export interface ScratchCopy {
  root: string;
  /** Makes the files those of another snapshot. Ignored files stay, and all else that was done goes. */
  switchTo(snapshot: Snapshot): Promise<void>;
  /** Puts a new copy in this one's place, with the ignored files as they are now. */
  remake(snapshot: Snapshot, options: ScratchOptions): Promise<ScratchCopy>;
  dispose(): Promise<void>;
}

interface ScratchOptions extends CopyOptions {
  /** Leaves the ignored files out. */
  bare?: boolean;
}

const NO_CONVERSION = '* -text -eol -filter -ident -working-tree-encoding\n';
/** The repository's settings that decide how git sees a working file. */
const INHERITED = String.raw`^(core\.(autocrlf|eol|filemode|symlinks|excludesfile|attributesfile)|filter\..*)$`;

export async function createScratchCopy(
  repository: Repository,
  snapshot: Snapshot,
  options: ScratchOptions = {},
): Promise<ScratchCopy> {
  const home = scratchFolder();
  await mkdir(home, { recursive: true, mode: 0o700 });
  // A dead process's copy that cannot be removed now must not stop a new one from being made.
  await Promise.allSettled((await abandonedFolders(home)).map(removeFolder));
  const temporary = await createTempFolder('', await realpath(home));
  const dispose = (): Promise<void> => removeQuickly(temporary.path).then(temporary.dispose);
  // Some tools take the project's name from its folder.
  const root = join(temporary.path, basename(repository.root) || 'project');
  return fill(repository, snapshot, { root, dispose }, options);
}

async function fill(
  repository: Repository,
  snapshot: Snapshot,
  place: Pick<ScratchCopy, 'root' | 'dispose'>,
  options: ScratchOptions,
): Promise<ScratchCopy> {
  const { root, dispose } = place;
  const copy = { root, gitDir: join(root, '.git'), commonDir: join(root, '.git') };
  try {
    await initialise(repository, copy, snapshot);
    // Ignored files go in first, so that built output is older than the sources and gets rebuilt.
    const ignored = options.bare ? [] : await copyIgnoredFiles(repository, root, options);
    const excluded =
      (await readInfo(repository, 'exclude')) + terminated(ignored.map(exactPattern), '\n');
    await writeFile(join(copy.gitDir, 'info', 'exclude'), excluded);
    const attributes = await readInfo(repository, 'attributes');
    const sparseness = await inheritSparseness(repository, copy);
    const how = { source: repository, attributes, sparseness, signal: options.signal };
    await checkOut(copy, snapshot, how);
    const switchTo = async (next: Snapshot): Promise<void> => {
      await removeLinksOut(copy);
      await checkOut(copy, next, how);
      await git(copy, ['clean', '-ffdq']);
      await dropPythonCaches(root, await listFilesAt(repository, next));
    };
    const remake: ScratchCopy['remake'] = async (next, nextOptions) => {
      await removeFolder(root);
      return fill(repository, next, place, nextOptions);
    };
    return { root, switchTo, remake, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** The system's `rm` is several times faster than Node's, which then takes whatever is left. */
async function removeQuickly(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  await new Promise((resolve) => execFile('/bin/rm', ['-rf', '--', folder], resolve));
}

async function initialise(source: Repository, copy: Repository, snapshot: Snapshot): Promise<void> {
  await mkdir(copy.root);
  const format = snapshot.length === 40 ? 'sha1' : 'sha256';
  await git(copy, ['init', '--quiet', '--template=', `--object-format=${format}`]);
  await mkdir(join(copy.gitDir, 'info'), { recursive: true });
  await writeFile(
    join(copy.gitDir, 'objects', 'info', 'alternates'),
    `${join(source.commonDir, 'objects')}\n`,
  );
  const query = ['config', '--local', '--includes', '-z', '--get-regexp', INHERITED];
  for (const setting of await gitRecords(source, query, { okCodes: [1] })) {
    const [name = '', ...value] = setting.split('\n');
    await git(copy, ['config', name, value.length > 0 ? value.join('\n') : 'true']);
  }
}

/** A test that ran in the copy may have left links, which git and we would write through unconfined. */
async function removeLinksOut({ root, gitDir }: Repository): Promise<void> {
  if ((await realpath(gitDir)) !== gitDir) {
    throw new UserError(
      'no-repository',
      `A command replaced the scratch copy ${root} or its .git with a link. Check what the tests do.`,
    );
  }
  await removeLinksIn(gitDir);
}

async function removeLinksIn(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) await unlink(join(folder, entry.name));
    else if (entry.isDirectory()) await removeLinksIn(join(folder, entry.name));
  }
}

interface CheckOutOptions {
  source: Repository;
  /** The source's own `info/attributes`. */
  attributes: string;
  sparseness: Sparseness;
  signal?: AbortSignal;
}

/** Writes the raw bytes, then commits the converted ones, so that `git status` there is clean. */
async function checkOut(
  copy: Repository,
  snapshot: Snapshot,
  { source, attributes, sparseness, signal }: CheckOutOptions,
): Promise<void> {
  const shown = shownTree(snapshot);
  const edits = [...(await storedFiles(source, snapshot))]
    .filter(([, file]) => !sameEntry(file.raw, file.shown))
    .map(([path, { raw }]) => ({ path, ...raw }));
  const attributesFile = join(copy.gitDir, 'info', 'attributes');

  await writeFile(attributesFile, NO_CONVERSION);
  await writeTree(copy, await editTree(copy, shown, edits), sparseness, signal);
  await writeFile(attributesFile, attributes);
  if (edits.length > 0) await git(copy, ['read-tree', '--reset', shown], { signal });
  const commit = await gitLine(copy, ['commit-tree', '--no-gpg-sign', '-m', 'Snapshot', shown]);
  await git(copy, ['update-ref', 'HEAD', commit]);
}

/** Python trusts its cache when a source keeps its size and its time to the second. */
async function dropPythonCaches(root: string, paths: readonly string[]): Promise<void> {
  const folderOf = (path: string): string => dirname(join(root, path));
  const inSnapshot = new Set(paths.map(folderOf));
  for (const folder of new Set(paths.filter((path) => path.endsWith('.py')).map(folderOf))) {
    const cache = join(folder, '__pycache__');
    if (!inSnapshot.has(cache)) await removeFolder(cache);
  }
}

async function readInfo(repository: Repository, name: string): Promise<string> {
  const text = await readFile(join(repository.commonDir, 'info', name), 'utf8').catch(ifMissing);
  return `${text ?? ''}\n`;
}

/** Keeps a copied file ignored even under a snapshot whose own rules do not mention it. */
function exactPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}`;
}

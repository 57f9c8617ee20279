// Which git to run.
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { downloadCaches } from '../process/sandbox-rules';
import { UserError } from '../support/errors';
import { contains, realPath } from '../support/folders';

/** Every repository met so far, since a scratch copy or a temporary folder lies outside its project. */
const projects = new Set<string>();
let lastRoot: string | undefined;
/** It holds until the PATH changes or another repository is met. */
let lastFound: { path: string; projects: number; found: FoundGit } | undefined;

interface FoundGit {
  program: string;
  /** The PATH on which git looks for filters, with the folders that commands can write put last. */
  path: string;
}

/**
 * The first git on the PATH that the project cannot have supplied. A relative entry, and on
 * Windows a bare name, would find one in the current folder, and npm adds `node_modules/.bin`.
 * Download caches come last, since Poetry and others keep a project's environment there.
 */
export function findGit(root: string): FoundGit {
  const path = process.env.PATH ?? '';
  if (root !== lastRoot) noteRepositoriesAround(root);
  lastRoot = root;
  if (lastFound?.path === path && lastFound.projects === projects.size) return lastFound.found;
  const writable = [...projects, ...downloadCaches([]).map(realPath)];
  const isWritable = (folder: string): boolean => !isAbsolute(folder) || isIn(writable, folder);
  const listed = path.split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const last = listed.filter(isWritable);
  const folders = [...listed.filter((folder) => !last.includes(folder)), ...last];
  const program = folders
    .map((folder) => join(folder, process.platform === 'win32' ? 'git.exe' : 'git'))
    .filter((file) => isAbsolute(file) && isExecutable(file))
    .find((file) => !isIn([...projects], dirname(file)) && !isIn([...projects], file));
  if (!program)
    throw new UserError('no-repository', 'Git was not found. Install it and put it on your PATH.');
  lastFound = { path, projects: projects.size, found: { program, path: folders.join(delimiter) } };
  return lastFound.found;
}

/** As written or through links, since a command can replace a link in a folder that it can write. */
function isIn(folders: readonly string[], path: string): boolean {
  const forms = [...new Set([path, realPath(path)])];
  return folders.some((folder) => forms.some((form) => contains(folder, form)));
}

function noteRepositoriesAround(root: string): void {
  for (let folder = resolve(root); folder !== dirname(folder); folder = dirname(folder)) {
    // A home folder under version control is not a project, and may well hold the user's git.
    if (folder !== homedir() && existsSync(join(folder, '.git')))
      projects.add(realpathSync(folder));
  }
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

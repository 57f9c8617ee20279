// Questions about a project's files that need no task. The extension loads this file at start,
// so it must import little.
import { relative, sep } from 'node:path';
import { followLinks } from '../files/paths';
import { searchAllFiles } from '../files/search-files';
import { openRepository, tasksFolder, type Repository } from '../git/repository';
import { listFiles, type Hit } from '../git/search';
import { contains } from '../support/folders';
import { signalFile } from './integrations/chat-signals';

export interface Project {
  root: string;
  /** Exists once the project has had a task. */
  tasksFolder: string;
  /** Is written when a chat in another agent gets stuck. */
  stuckSignal: string;
}

/** The repository that holds a folder. */
export async function findProject(folder: string): Promise<Project> {
  const repository = await openRepository(folder);
  return {
    root: repository.root,
    tasksFolder: tasksFolder(repository),
    stuckSignal: signalFile(repository, 'stuck'),
  };
}

/** A file's path from the root, or `undefined` if it lies outside. It may be named through a link. */
export async function pathInProject(root: string, file: string): Promise<string | undefined> {
  const real = await followLinks(file);
  return contains(root, real) ? relative(root, real).replaceAll(sep, '/') : undefined;
}

/** The files that git does not ignore. */
export function listProject(repository: Repository): Promise<string[]> {
  return listFiles(repository, '.');
}

export function searchProject(
  repository: Repository,
  pattern: string,
  signal: AbortSignal,
): Promise<Hit[]> {
  return searchAllFiles(repository, new RegExp(pattern), signal);
}

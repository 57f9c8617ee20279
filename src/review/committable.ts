// Whether the code that was tested is code that could be committed as it stands.
import { posix } from 'node:path';
import type { FileDiff } from '../git/diff';
import { gitRecords } from '../git/git';
import { leftOutAt } from '../git/snapshot-format';
import { listFilesAt } from '../git/trees';
import type { Observation, Reason } from '../ledger/review';
import { listSome } from '../support/text';
import { languageOf } from '../syntax';
import { importGraphAt } from '../syntax/import-graph';
import { isManifest } from './dependencies/manifests';
import { rowsOfFile } from './packet/hunks';
import { roleByName } from './roles';
import type { Subject } from './subject';

type ReviewedFiles = Pick<Subject, 'repository' | 'base' | 'snapshot' | 'inPlace'>;

export async function checkCommittable(
  reviewed: ReviewedFiles,
  changes: readonly FileDiff[],
  signal: AbortSignal,
): Promise<{ observations: Observation[]; gaps: Reason[]; ignoredImports: string[] }> {
  const { repository, snapshot, inPlace } = reviewed;
  const marked = changes.flatMap(conflictMarkers);
  const entries = inPlace ? await gitRecords(repository, ['ls-files', '-z', '--unmerged']) : [];
  const unmerged = [...new Set(entries.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
  const leftOut = await leftOutAt(repository, snapshot);
  const imports = await ignoredImports(reviewed, changes, signal);
  const messages = [
    unmerged.length > 0 &&
      `Git has unresolved conflicts in ${listSome(unmerged, 8)}. Resolve them, mark each with \`git add\`, and review again.`,
    leftOut.length > 0 &&
      `Not reviewed, being too large or unreadable: ${listSome(leftOut, 8)}. Add each to .gitignore, or move it away.`,
  ];
  return {
    observations: [...marked, ...imports.values()],
    // Where only a tool imports the file, a run without it still shows whether the tests need it.
    ignoredImports: [...imports].flatMap(([path, { reason }]) => (reason ? path : [])),
    gaps: messages.flatMap((message) => (message ? { code: 'review-incomplete', message } : [])),
  };
}

function addedLines(change: FileDiff): { line: number; text: string }[] {
  return rowsOfFile(change)
    .filter(({ text }) => text.startsWith('+'))
    .map(({ newLine, text }) => ({ line: newLine, text: text.slice(1) }));
}

function conflictMarkers(change: FileDiff): Observation[] {
  const added = addedLines(change);
  const opening = added.find(({ text }) => /^<{7,} /.test(text));
  if (!opening || !added.some(({ text }) => /^>{7,} /.test(text))) return [];
  return [
    {
      source: 'check',
      check: 'conflict-markers',
      severity: 'blocker',
      reason: 'blocker',
      message: `${change.path} holds the markers of an unresolved conflict. Keep the lines that belong, and remove the markers.`,
      path: change.path,
      line: opening.line,
      quote: opening.text.trim(),
    },
  ];
}

const INSTALLED = /(^|\/)(node_modules|site-packages|__pycache__|\.?venv)\//;
const BUILD_OUTPUT = /(^|\/)(dist|build|out|lib)\//;

/** Files that git ignores, which the change's code imports and the base's did not. */
async function ignoredImports(
  reviewed: ReviewedFiles,
  changes: readonly FileDiff[],
  signal: AbortSignal,
): Promise<Map<string, Observation>> {
  const { repository, base, snapshot } = reviewed;
  const ignored = await ignoredFilesNamedIn(reviewed, changes);
  if (ignored.length === 0) return new Map();
  const options = { signal, removed: ignored };
  const after = await importGraphAt(repository, snapshot, options);
  const imported = ignored.filter((path) => after.usersOf([path]).size > 1);
  if (imported.length === 0) return new Map();

  const before = await importGraphAt(repository, base, options);
  const files = await listFilesAt(repository, snapshot);
  const isBuiltFromSource = (path: string): boolean =>
    BUILD_OUTPUT.test(path) &&
    files.some((file) => languageOf(file) && nameOf(file) === nameOf(path));
  const projects = ['.', ...files.filter(isManifest).map((path) => posix.dirname(path))];
  const isTool = (user: string): boolean =>
    !after.entryPoints.includes(user) &&
    projects.some((project) => isInToolFolder(user, project, files));
  const isOnlyForTools = (path: string): boolean =>
    [...after.usersOf([path])].every((user) => user === path || isTool(user));
  const findings = imported
    .filter((path) => before.usersOf([path]).size === 1 && !isBuiltFromSource(path))
    .map((path): [string, Observation] => {
      const importer = files.find((file) => after.importsOf(file).includes(path));
      const fact = `${importer} imports ${path}, which git ignores`;
      const weight: Pick<Observation, 'severity' | 'reason' | 'message'> = isOnlyForTools(path)
        ? { severity: 'minor', message: `${fact}, so it may not run in a fresh clone.` }
        : {
            severity: 'blocker',
            reason: 'untested',
            message: `${fact}, so code that it needs would not be committed. Stop ignoring that file, or stop importing it.`,
          };
      return [path, { source: 'check', check: 'imports-ignored-file', path: importer, ...weight }];
    });
  return new Map(findings);
}

/**
 * Programs load code without any import: a page in `app/docs`, a plug-in in `tools`, or a Python
 * package that the settings name. So only a project's other top folders count.
 */
function isInToolFolder(path: string, project: string, files: readonly string[]): boolean {
  const inner = posix.relative(project, path);
  const [top = '', ...rest] = inner.split('/');
  return (
    !/^(\.\.|tools?)$/i.test(top) &&
    rest.length > 0 &&
    [inner, `${top}/index.js`].every((each) => roleByName(each) === 'tooling') &&
    !files.includes(posix.join(project, top, '__init__.py'))
  );
}

/** An import names its file or folder, so this spares most reviews the reading of all imports. */
async function ignoredFilesNamedIn(
  { repository }: ReviewedFiles,
  changes: readonly FileDiff[],
): Promise<string[]> {
  const added = changes.flatMap(addedLines).map(({ text }) => text);
  const words = new Set(added.flatMap((text) => text.match(/\w+/g) ?? []));
  const isNamed = (path: string): boolean =>
    nameOf(path)
      .match(/\w+/g)
      ?.every((word) => words.has(word)) ?? false;
  const list = (...more: string[]): Promise<string[]> =>
    gitRecords(repository, [
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--exclude-standard',
      ...more,
    ]);

  const named = (await list('--directory')).filter(
    (path) => !INSTALLED.test(path) && (isNamed(path) || isNamed(posix.dirname(path))),
  );
  const folders = named.filter((path) => path.endsWith('/'));
  const inside = folders.length > 0 ? await list('--', ...folders) : [];
  return [...new Set([...named, ...inside])].filter(
    (path) => (languageOf(path) !== undefined || path.endsWith('.json')) && !INSTALLED.test(path),
  );
}

function nameOf(path: string): string {
  return posix.parse(path).name;
}

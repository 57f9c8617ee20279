// Picks the ignored files that a change may have begun to rely on. Running the tests without them
// decides, so a wrong guess here costs only time.
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isSecretFile } from '../../../files/find-secret-files';
import { isInstalled } from '../../../files/installed';
import type { FileDiff } from '../../../git/diff';
import { gitLine, gitRecords } from '../../../git/git';
import type { Repository } from '../../../git/repository';
import { grepAt, listFilesAt } from '../../../git/trees';
import type { Snapshot } from '../../../snapshot';
import { ignoredByRule } from '../../../snapshot/capture/scan';
import { foldersAbove } from '../../../support/git-paths';
import { groupBy } from '../../../support/lists';
import { isProse, roleByName } from '../../roles';

interface Change {
  repository: Repository;
  snapshot: Snapshot;
  changes: readonly FileDiff[];
}

const CACHE = /(^|\/)(__pycache__|\.\w+_cache|\.unprimed|[^/]+\.egg-info)\//;
const BUILD_FOLDER = /(^|\/)(dist|_?build|out|lib|target|bin|obj)\/$/;
const LEFT_BY_TOOLS = /(^|\/)(\.|coverage\/|htmlcov\/)|\.log$/;
/** Of the recent files, this many are searched for in the code. */
const MOST_SEARCHED = 200;

/** The likeliest come first. */
export async function findIgnoredSuspects(change: Change): Promise<string[]> {
  const ignored = await localFiles(change);
  if (ignored.length === 0) return [];
  const edited = change.changes.filter(({ path }) => !isProse(path) && !path.endsWith('ignore'));
  const added = edited.flatMap(({ hunks }) =>
    hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith('+'))),
  );
  const mentions = mentionsIn(added);
  const deleted = new Set(edited.flatMap(({ path, status }) => (status === 'deleted' ? path : [])));
  const unhidden = ignored.filter((path) => !LEFT_BY_TOOLS.test(path));
  const suspects = [
    ...ignored.filter((path) => deleted.has(path) || mentions(posix.basename(path))),
    ...unhidden.filter((path) => mentions(stemOf(path))),
    ...(await recentAndReachable(change, unhidden)),
    ...unhidden.filter((path) =>
      foldersAbove(path).some((folder) => mentions(posix.basename(folder))),
    ),
  ];
  return [...new Set(suspects)];
}

/** The ignored files, less what every checkout gets anew: dependencies, secrets and build output. */
async function localFiles({ repository, snapshot }: Change): Promise<string[]> {
  const isLocal = (path: string): boolean =>
    !CACHE.test(path) && !isSecretFile(path) && !isInstalled(repository, path);
  const entries = (await ignoredByRule(repository)).filter((path) =>
    isLocal(path.endsWith('/') ? `${path}file` : path),
  );
  if (entries.length === 0) return [];
  const committed = new Set(await listFilesAt(repository, snapshot));
  const stems = new Set([...committed].map(stemOf));

  const files: string[][] = [];
  for (const entry of entries) {
    const inside = entry.endsWith('/')
      ? await gitRecords(repository, ['ls-files', '-z', '--others', '--', entry])
      : [entry];
    const isBuilt = BUILD_FOLDER.test(entry) && inside.some((path) => stems.has(stemOf(path)));
    if (!isBuilt) files.push(inside);
  }
  const byFolder = groupBy(files.flat(), (path) => posix.dirname(path));
  return [...byFolder]
    .flatMap(([folder, paths]) => (isLocal(`${folder}/file`) ? paths : []))
    .filter((path) => !isSecretFile(path) && !committed.has(path) && !path.endsWith('/'));
}

/** Tells whether lines hold a name, in quotes or as part of a path, in whatever language. */
function mentionsIn(lines: readonly string[]): (name: string) => boolean {
  const partsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_.-]+/gu) ?? [];
  const texts = lines.flatMap((line) => [
    ...(line.match(/"[^"]*"|'[^']*'|`[^`]*`/g) ?? []),
    ...line.split(/\s/).filter((word) => /[./]/.test(word)),
  ]);
  const parts = new Set(texts.flatMap(partsOf));
  return (name) => partsOf(name).length > 0 && partsOf(name).every((part) => parts.has(part));
}

/**
 * Files written since the last commit that code could find with no new line naming them: it already
 * names them or their folder, or they lie among committed files of their type.
 */
async function recentAndReachable(
  { repository, snapshot }: Change,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const lastCommit = ['log', '-1', '--no-show-signature', '--format=%ct'];
  const since = Number(await gitLine(repository, lastCommit, { okCodes: [128] })) * 1000;
  const recent = paths.filter(
    (path) =>
      (lstatSync(join(repository.root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) >= since,
  );
  if (recent.length === 0) return [];

  const namesOf = (path: string): string[] => path.split('/').slice(-2);
  const names = [...new Set(recent.flatMap(namesOf))].slice(0, MOST_SEARCHED);
  const matches = await grepAt(repository, snapshot, names, { fixed: true, word: true });
  const inCode = matches.filter(({ path }) => ['product', 'test'].includes(roleByName(path)));
  const mentions = mentionsIn(inCode.map(({ text }) => text));
  const placeOf = (path: string): string => `${posix.dirname(path)}/*${posix.extname(path)}`;
  const places = new Set((await listFilesAt(repository, snapshot)).map(placeOf));
  // The top folder holds files of every type, and its ignored ones are mostly the settings of tools.
  const isAmongItsKind = (path: string): boolean =>
    (path.includes('/') || roleByName(path) === 'product') && places.has(placeOf(path));
  return recent.filter((path) => namesOf(path).some(mentions) || isAmongItsKind(path));
}

function stemOf(path: string): string {
  return posix.parse(path).name;
}

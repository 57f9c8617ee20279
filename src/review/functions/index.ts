// Classes every function of a change from its syntax trees, with no model. See docs/verdicts.md.
import { setImmediate } from 'node:timers/promises';
import type { Snapshot } from '../../git/snapshot-format';
import { readFilesAt } from '../../git/trees';
import { languageOf, parseSource } from '../../syntax';
import { projectAt, resolversFor } from '../../syntax/import-graph/project';
import type { Project } from '../../syntax/import-graph/resolver';
import type { DiffedSnapshots } from '../subject';
import { classify, type ClassedChange, type ChangedFile, type SameCode } from './classify';
import { Side } from './side';
import { readSourceFile, type SourceFile } from './source-file';

export type { ClassedChange, SameCode };

/** The files of one side, and the text of those that changed. */
export interface Version {
  project: Project;
  texts: ReadonlyMap<string, string>;
}

export async function classifyFunctions(
  input: DiffedSnapshots & { signal: AbortSignal },
): Promise<ClassedChange> {
  const { repository, base, snapshot, changes, signal } = input;
  const sources = changes.filter(
    ({ path, from = path, binary }) => !binary && (languageOf(path) ?? languageOf(from)),
  );
  const read = async (side: Snapshot, paths: string[]): Promise<Version> => {
    const project = await projectAt(repository, side);
    const files = await readFilesAt(repository, side, paths);
    return { project, texts: new Map([...files].map(([path, bytes]) => [path, bytes.toString()])) };
  };
  const [before, after] = await Promise.all([
    read(
      base,
      sources.map(({ path, from = path }) => from),
    ),
    read(
      snapshot,
      sources.map(({ path }) => path),
    ),
  ]);
  return classifyVersions(changes, before, after, signal);
}

export async function classifyVersions(
  changes: readonly ChangedFile[],
  before: Version,
  after: Version,
  signal?: AbortSignal,
): Promise<ClassedChange> {
  const olds: SourceFile[] = [];
  const news: SourceFile[] = [];
  for (const { path, from = path, status } of changes) {
    // Parsing never waits for anything, so without this a stop would go unheard until the end.
    await setImmediate();
    signal?.throwIfAborted();
    if (status !== 'added') olds.push(...(await readFile(from, path, before)));
    if (status !== 'deleted') news.push(...(await readFile(path, path, after)));
  }
  return classify(
    changes,
    new Side(olds, resolversFor(before.project)),
    new Side(news, resolversFor(after.project)),
  );
}

async function readFile(path: string, home: string, { texts }: Version): Promise<SourceFile[]> {
  const text = texts.get(path);
  const parsed = text === undefined ? undefined : await parseSource(path, text);
  return parsed?.syntax
    ? [readSourceFile(path, home, parsed.syntax, parsed.kind !== 'parsed')]
    : [];
}

import { oldAndNewPaths, type FileDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../snapshot';
import { readFilesAt } from '../../git/trees';
import { parseSource, type Syntax } from '../../syntax';

/** The text of the changed files on both sides. A file that is absent or binary has no entry. */
export interface Edits {
  /** Every path that differs, with both ends of a move. */
  paths: readonly string[];
  /** The paths that the base lacks. */
  added: ReadonlySet<string>;
  before: ReadonlyMap<string, string>;
  after: ReadonlyMap<string, string>;
  /** The trees of those that have a grammar. */
  syntaxBefore: ReadonlyMap<string, Syntax>;
  syntaxAfter: ReadonlyMap<string, Syntax>;
  /** New paths by old. */
  moves: ReadonlyMap<string, string>;
}

export async function readEdits(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
  changes: readonly FileDiff[],
): Promise<Edits> {
  const textual = changes.filter((change) => !change.binary).flatMap(oldAndNewPaths);
  const read = async (side: Snapshot): Promise<Map<string, string>> => {
    const files = await readFilesAt(repository, side, textual);
    return new Map([...files].map(([path, content]) => [path, content.toString()]));
  };
  return editsOf(changes, await read(base), await read(snapshot));
}

type Change = Pick<FileDiff, 'path' | 'from' | 'status'>;

export async function editsOf(
  changes: readonly Change[],
  before: Edits['before'],
  after: Edits['after'],
): Promise<Edits> {
  return {
    paths: [...new Set(changes.flatMap(oldAndNewPaths))],
    added: new Set(
      changes.filter(({ status, from }) => status === 'added' || from).map(({ path }) => path),
    ),
    before,
    after,
    syntaxBefore: await parseAll(before),
    syntaxAfter: await parseAll(after),
    moves: new Map(changes.flatMap(({ path, from }) => (from ? [[from, path]] : []))),
  };
}

async function parseAll(texts: ReadonlyMap<string, string>): Promise<Map<string, Syntax>> {
  const trees = new Map<string, Syntax>();
  for (const [path, text] of texts) {
    const { syntax } = await parseSource(path, text);
    if (syntax) trees.set(path, syntax);
  }
  return trees;
}

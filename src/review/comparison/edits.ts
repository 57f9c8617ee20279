import { isDeepStrictEqual } from 'node:util';
import { oldAndNewPaths, type FileDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../snapshot';
import { readFilesAt } from '../../git/trees';
import { contains, parseSource, unwrap, type Syntax, type SyntaxNode } from '../../syntax';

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

/** Whether the edit to a test file of the base goes beyond its tests. */
export function altersHelpers({ added, syntaxBefore, syntaxAfter }: Edits, path: string): boolean {
  const [was, is] = [syntaxBefore.get(path), syntaxAfter.get(path)].map((syntax) => {
    const tests = syntax?.tests.filter(({ kind, parent }) => kind === 'test' && !parent) ?? [];
    const isHelper = (part: SyntaxNode): boolean =>
      part.type !== 'import_declaration' && !tests.some((test) => contains(test, unwrap(part)));
    return syntax?.root.parts.filter(isHelper).map(({ text }) => text);
  });
  return !added.has(path) && (!was || !isDeepStrictEqual(was, is));
}

/** Whether a test file has gained tests of new names, and is otherwise as it was. */
export function onlyGainsTests(edits: Edits, path: string): boolean {
  const [was, is] = [edits.syntaxBefore.get(path), edits.syntaxAfter.get(path)];
  if (!was || !is || altersHelpers(edits, path)) return false;
  const kept = new Set(is.root.parts.map(({ text }) => text));
  const repeatedTitles = ({ tests }: Syntax): number =>
    tests.length - new Set(tests.map(({ title }) => title)).size;
  return (
    was.root.parts.every(({ text }) => kept.has(text)) && repeatedTitles(is) === repeatedTitles(was)
  );
}

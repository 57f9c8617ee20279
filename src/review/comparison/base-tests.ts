import { isDeepStrictEqual } from 'node:util';
import {
  contains,
  unwrap,
  type Range,
  type Syntax,
  type SyntaxNode,
  type Test,
} from '../../syntax';
import type { Edits } from './edits';
import { carryRenames, type Renames } from './matching/renames';
import type { Restorations } from './base-rules';

/** Added files that act on tests which never import them. */
const AMBIENT = /(^|\/)(conftest\.py|__mocks__\/.*)$/;

/**
 * What it takes to put the base's tests back, with the change's renames carried over. Empty when
 * the change only adds test files or renames things in tests, since its own run then says it all. With
 * `newRules` a mere move counts too: the base's scripts may look for tests only where they were.
 * A product file that is among `withResults` holds doctests.
 */
export function baseTests(
  edits: Edits,
  renames: Renames,
  servesTests: (path: string) => boolean,
  newRules: boolean,
  withResults: ReadonlySet<string> = new Set(),
): Restorations {
  const restorations: Restorations = new Map();
  let needed = false;

  for (const path of edits.paths) {
    const pathNow = edits.moves.get(path) ?? path;
    const [before, after] = [edits.before.get(path), edits.after.get(pathNow)];
    const [was, is] = [edits.syntaxBefore.get(path), edits.syntaxAfter.get(pathNow)];
    if (servesTests(path)) {
      const carried = was ? carryRenames(was, is, renames) : before;
      // Added files go too: a test that moved into one would be declared twice.
      restorations.set(path, carried === before ? undefined : carried);
      needed ||= edits.added.has(path)
        ? AMBIENT.test(path)
        : carried === undefined || carried !== after || (newRules && edits.moves.has(path));
    } else if (was && is) {
      const hasDoctests = was.language === 'rust' || withResults.has(path);
      const text = withInlineTests(was, is, renames, hasDoctests);
      if (text === undefined) continue;
      restorations.set(pathNow, text);
      needed = true;
    }
  }
  return needed ? restorations : new Map();
}

type Span = Pick<Range, 'start' | 'end'>;

/** A product file's new code with the tests that it held. `undefined` where those are unchanged. */
function withInlineTests(
  was: Syntax,
  is: Syntax,
  renames: Renames,
  hasDoctests: boolean,
): string | undefined {
  const docsNow = docsOf(is);
  const edits = (hasDoctests ? [...docsOf(was)] : []).flatMap(([name, { start, end }]) => {
    const text = was.text
      .slice(start, end)
      .replace(/\w+/g, (word) => renames.names.get(word) ?? word);
    const now = docsNow.get(name) ?? docsNow.get(renames.names.get(name) ?? name);
    return now && EXAMPLE.test(text) && is.text.slice(now.start, now.end) !== text
      ? { ...now, text }
      : [];
  });
  const oldTests = unitTests(was).flatMap((test) => {
    const names = modulesAround(test.node).map((name) => renames.names.get(name) ?? name);
    const at = endOfModule(is, names);
    const text = carryRenames(was, is, renames, test);
    return at === undefined ? [] : { start: at, end: at, text };
  });
  if (edits.length === 0 && oldTests.every(({ text }) => is.text.includes(text))) return undefined;

  return [
    ...edits,
    ...unitTests(is).map(({ start, end }) => ({ start, end, text: '' })),
    ...oldTests.map((test) => ({ ...test, text: `\n${test.text}\n` })),
  ]
    .sort((a, b) => a.start - b.start)
    .reduceRight(
      (all, { start, end, text }) => all.slice(0, start) + text + all.slice(end),
      is.text,
    );
}

const EXAMPLE = />>> |```/;

/** Where the documentation of each declaration is. The file's own has the empty name. */
function docsOf({ language, root, declarations, comments, text }: Syntax): Map<string, Span> {
  const docs = new Map<string, Span>();
  if (language === 'python') {
    for (const { qualifiedName, body } of [{ qualifiedName: '', body: root }, ...declarations]) {
      const first = body?.parts[0] && unwrap(body.parts[0]);
      if (first?.kind === 'string') docs.set(qualifiedName, { start: first.start, end: first.end });
    }
  } else if (language === 'rust') {
    for (const { start, end } of comments) {
      const mark = text.slice(start, start + 3);
      if (mark !== '///' && mark !== '//!') continue;
      const name =
        mark === '//!' ? '' : declarations.find((each) => each.node.start >= end)?.qualifiedName;
      if (name === undefined) continue;
      const above = docs.get(name);
      if (!above) docs.set(name, { start, end });
      else if (text.slice(above.end, start).trim() === '') docs.set(name, { ...above, end });
    }
  }
  return docs;
}

/** Rust keeps unit tests in the file that they test: in modules of their own, or among its code. */
function unitTests({ language, tests, text }: Syntax): Test[] {
  if (language !== 'rust') return [];
  const modules = tests.filter(
    ({ kind, node, start }) =>
      kind === 'suite' && /\bcfg\(.*\btest\b/s.test(text.slice(start, node.start)),
  );
  return tests.filter(
    (test) =>
      (test.kind === 'test' || modules.includes(test)) &&
      !modules.some((module) => module !== test && contains(module, test)),
  );
}

/** The names of the Rust modules that hold a node, innermost first. */
function modulesAround(node: SyntaxNode): string[] {
  return node
    .ancestors()
    .flatMap((each) => (each.type === 'mod_item' && each.child('name')?.text) || []);
}

/** Where code can be added to a Rust module, if the file still has it. */
function endOfModule({ declarations, text }: Syntax, names: string[]): number | undefined {
  if (names.length === 0) return text.length;
  const body = declarations
    .flatMap(({ kind, node }) => (kind === 'module' && node.child('body')) || [])
    .find((each) => isDeepStrictEqual(modulesAround(each), names));
  return body && body.end - 1;
}

import { unwrap, type Range, type Syntax } from '../../syntax';
import type { Edits } from './edits';
import { carryRenames, type Renames } from './matching/renames';
import type { Restorations } from './base-rules';
import { unitTestSwap } from './rust-unit-tests';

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
      const text = withInlineTests(was, is, renames, hasDoctests, placeless(path, pathNow));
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
  comparable: (text: string) => string,
): string | undefined {
  const docsNow = docsOf(is);
  const edits = (hasDoctests ? [...docsOf(was)] : []).flatMap(([name, { start, end }]) => {
    const text = was.text
      .slice(start, end)
      .replace(/\w+/g, (word) => renames.names.get(word) ?? word);
    const now = docsNow.get(name) ?? docsNow.get(renames.names.get(name) ?? name);
    return now &&
      EXAMPLE.test(text) &&
      comparable(is.text.slice(now.start, now.end)) !== comparable(text)
      ? { ...now, text }
      : [];
  });
  const { removed, restored } = unitTestSwap(was, is, renames);
  const code = comparable(is.text);
  if (edits.length === 0 && restored.every(({ text }) => code.includes(comparable(text.trim()))))
    return undefined;

  return [...edits, ...removed, ...restored]
    .sort((a, b) => a.start - b.start)
    .reduceRight(
      (all, { start, end, text }) => all.slice(0, start) + text + all.slice(end),
      is.text,
    );
}

/** Leaves out the parts of Rust's paths that have to change when a file moves. */
function placeless(from: string, to: string): (text: string) => string {
  if (from === to) return (text) => text;
  const steps = new Set(['super', ...`${from}/${to}`.split(/[/.]/)]);
  return (text) =>
    text
      .replaceAll('../', '')
      .replace(/(\w+)::/g, (all, step: string) => (steps.has(step) ? '' : all));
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

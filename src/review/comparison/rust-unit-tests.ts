// Rust keeps unit tests and their helpers in the file that they test, so they are put back as
// pieces of that file.
import type { Syntax, SyntaxNode } from '../../syntax';
import { carryRenames, type Renames } from './matching/renames';

interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** Code that only tests use, with its attributes and documentation. */
interface TestItem {
  start: number;
  end: number;
  module: string;
  path: string;
}

interface Layout {
  items: TestItem[];
  /** The paths of all other items. */
  product: Set<string>;
  /** Where code can be added to each module. The file's own has the empty name. */
  ends: Map<string, number>;
}

/** The edits that swap a file's new unit tests for its old ones, in each module that it still has. */
export function unitTestSwap(
  was: Syntax,
  is: Syntax,
  renames: Renames,
): { removed: Replacement[]; restored: Replacement[] } {
  if (was.language !== 'rust') return { removed: [], restored: [] };
  const [before, now] = [layoutOf(was, renames.names), layoutOf(is)];
  // A helper that the product now uses would be declared twice. A module may still hold tests.
  const isPromoted = ({ path }: TestItem): boolean =>
    now.product.has(path) && !before.product.has(path) && !now.ends.has(path);
  const old = before.items
    .filter((item) => !isPromoted(item))
    .map((item) => {
      const text = carryRenames(was, is, renames, item);
      const kept = now.items.find(
        ({ module, start, end }) => module === item.module && is.text.slice(start, end) === text,
      );
      return { module: item.module, text, kept };
    });
  return {
    removed: now.items
      .filter((item) => !old.some(({ kept }) => kept === item))
      .map(({ start, end }) => ({ start, end, text: '' })),
    restored: old.flatMap(({ module, text, kept }, index) => {
      // The old order is kept, since a macro must come before its uses.
      const next = old.slice(index).find((each) => each.kept && each.module === module);
      const at = next?.kept?.start ?? now.ends.get(module);
      return kept || at === undefined ? [] : { start: at, end: at, text: `\n${text}\n` };
    }),
  };
}

function layoutOf(syntax: Syntax, renamed?: Renames['names']): Layout {
  const layout: Layout = {
    items: [],
    product: new Set(),
    ends: new Map([['', syntax.text.length]]),
  };
  const visit = (scope: SyntaxNode, module: string): void => {
    for (const { node, start } of itemsIn(scope)) {
      const name = node.child('name')?.text ?? node.text;
      const path = `${module}::${renamed?.get(name) ?? name}`;
      if (isOnlyForTests(syntax, node, start)) {
        layout.items.push({ start, end: node.end, module, path });
        continue;
      }
      layout.product.add(path);
      const body = node.type === 'mod_item' && node.child('body');
      if (!body) continue;
      // A file can have one module of this name for each platform.
      let inner = path;
      while (layout.ends.has(inner)) inner += "'";
      layout.ends.set(inner, body.end - 1);
      visit(body, inner);
    }
  };
  visit(syntax.root, '');
  return layout;
}

/** Each item of a module, and where its attributes and documentation start. */
function itemsIn(scope: SyntaxNode): { node: SyntaxNode; start: number }[] {
  const items = [];
  let start: number | undefined;
  for (const node of scope.children) {
    if (node.type === 'attribute_item' || node.text.startsWith('///')) start ??= node.start;
    else if (node.kind !== 'comment') {
      items.push({ node, start: start ?? node.start });
      start = undefined;
    }
  }
  return items;
}

function isOnlyForTests({ tests, text }: Syntax, node: SyntaxNode, start: number): boolean {
  // An old import could clash with one that the product has gained.
  if (node.type === 'use_declaration') return false;
  if (/^\s*#\[cfg\((all\(\s*)?test\b/m.test(text.slice(start, node.start))) return true;
  // Any other module that holds tests may hold the product's code too.
  return tests.some(
    (test) => test.node === node && (test.kind === 'test' || /(^|_)tests?(_|$)/.test(test.title)),
  );
}

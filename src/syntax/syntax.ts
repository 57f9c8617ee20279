// What one source file holds. Each list is worked out when it is first asked for.
import { hasLine } from '../support/lines';
import { unwrap, valueOf, type LiteralValue } from './expressions';
import type { Declared, DeclaredTest, Imported, Language, LanguageName } from './language';
import { contains, rangeOf, type Range, type SyntaxNode } from './node';

/** Its range includes its decorators, attributes and `export`, but not the comments above it. */
export interface Declaration extends Declared, Range {
  /** With the names of what it is declared in: `Cart.total`. Overloads share one. */
  qualifiedName: string;
  /** The text before its body, on one line and without comments. */
  signature: string;
  parent?: Declaration;
  node: SyntaxNode;
}

export interface Import extends Imported, Range {}

/** Its `marks` include those of the suites around it. */
export interface Test extends DeclaredTest, Range {
  /** The titles of the suites around it, outermost first, and then its own. */
  titles: string[];
  parent?: Test;
  node: SyntaxNode;
}

export interface Literal {
  value: LiteralValue;
  node: SyntaxNode;
}

export class Syntax {
  readonly language: LanguageName;
  private readonly lists: { declarations?: Declaration[]; imports?: Import[]; tests?: Test[] } = {};

  constructor(
    readonly text: string,
    readonly root: SyntaxNode,
    private readonly rules: Language,
    /** The line of the first syntax error. */
    readonly errorLine?: number,
  ) {
    this.language = rules.name;
  }

  /** In the order of the text, outer before inner. Local variables are left out. */
  get declarations(): Declaration[] {
    return (this.lists.declarations ??= this.findDeclarations());
  }

  get imports(): Import[] {
    return (this.lists.imports ??= this.findImports());
  }

  /** Suites and tests, in the order of the text. */
  get tests(): Test[] {
    return (this.lists.tests ??= this.findTests());
  }

  get comments(): SyntaxNode[] {
    return this.root.all('comment');
  }

  /** The innermost named function or method that holds a line. */
  enclosingFunction(line: number): Declaration | undefined {
    return this.declarations.findLast(
      (each) => /function|method/.test(each.kind) && hasLine(each, line),
    );
  }

  /** The strings, numbers, booleans and nulls in a range. */
  literals(range: Range = this.root): Literal[] {
    return this.collect(range, (node) => {
      const value = unwrap(node) === node ? valueOf(node) : undefined;
      return value === undefined ? undefined : { value, node };
    });
  }

  /**
   * The code in a range, without comments and layout. A plain string is one token. Python's
   * indentation is no token, so equal tokens alone do not prove that two of its bodies are equal.
   */
  tokens(range: Range = this.root): SyntaxNode[] {
    return this.collect(range, (node) => {
      const isPlainString =
        node.kind === 'string' && !node.children.some(({ kind }) => kind === 'interpolation');
      const isLeaf = node.children.length === 0 || node.kind === 'regex' || isPlainString;
      return isLeaf && node.kind !== 'comment' && node.end > node.start ? node : undefined;
    });
  }

  /** What `read` makes of the outermost nodes in a range for which it has an answer. */
  private collect<Item>(range: Range, read: (node: SyntaxNode) => Item | undefined): Item[] {
    const found: Item[] = [];
    const visit = (node: SyntaxNode): void => {
      if (node.end <= range.start || node.start >= range.end) return;
      const item = contains(range, node) ? read(node) : undefined;
      if (item) found.push(item);
      else node.children.forEach(visit);
    };
    visit(this.root);
    return found;
  }

  private namedNodes(): SyntaxNode[] {
    return this.root.subtree().filter(({ isNamed, children }) => isNamed && children.length > 0);
  }

  private wholeRange(node: SyntaxNode): Range {
    const first = this.rules.startOf?.(node) ?? node;
    const endsTogether = first.end > node.end && first.end <= node.end + 1;
    return rangeOf(first, endsTogether ? first : node);
  }

  private findImports(): Import[] {
    const found: Import[] = [];
    for (const node of this.namedNodes()) {
      const imports = this.rules.importsAt(node);
      if (imports) found.push(...imports.map((each) => ({ ...each, ...rangeOf(node) })));
    }
    return found;
  }

  private findDeclarations(): Declaration[] {
    const listed = new Set(this.rules.exportList?.(this.root));
    const found: Declaration[] = [];
    for (const node of this.namedNodes()) {
      for (const declared of this.rules.declarationsAt(node) ?? []) {
        const isLocal = node.enclosing('function') !== undefined;
        if (isLocal && declared.kind === 'variable') continue;
        const parent = innermostAround(node, found.at(-1));
        const range = this.wholeRange(node);
        const isMethod = declared.kind === 'function' && /class|type/.test(parent?.kind ?? '');
        found.push({
          name: declared.name,
          owner: declared.owner,
          body: declared.body,
          ...range,
          kind: isMethod ? 'method' : declared.kind,
          qualifiedName: [parent?.qualifiedName, declared.owner, declared.name]
            .filter(Boolean)
            .join('.'),
          exported:
            !isLocal &&
            (parent
              ? parent.exported && declared.exported
              : declared.exported || listed.has(declared.name)),
          signature: this.signatureIn({ ...range, end: declared.body?.start ?? range.end }),
          parent,
          node,
        });
      }
    }
    return found;
  }

  private signatureIn(range: Range): string {
    const mayHaveComments = /[/#\\]|<!--/.test(this.text.slice(range.start, range.end));
    const comments = mayHaveComments
      ? this.collect(range, (node) => (node.kind === 'comment' ? node : undefined))
      : [];
    return [range.start, ...comments.map(({ end }) => end)]
      .map((start, index) => this.text.slice(start, comments[index]?.start ?? range.end))
      .join(' ')
      .replace(/\s+/g, ' ')
      .replace(/ ?(=>|[=:;])? ?$/, '');
  }

  private findTests(): Test[] {
    const found: Test[] = [];
    for (const node of this.namedNodes()) {
      const test = this.rules.testAt(node);
      if (!test) continue;
      const parent = innermostAround(node, found.at(-1));
      const titles = [...(parent?.titles ?? []), test.title];
      const marks = [...new Set([...(parent?.marks ?? []), ...test.marks])];
      found.push({ ...test, ...this.wholeRange(node), titles, marks, parent, node });
    }
    return found;
  }
}

/** Items are found in the order of the text, so a node's parent is the last one or one around that. */
function innermostAround<Item extends { node: SyntaxNode; parent?: Item }>(
  node: SyntaxNode,
  last: Item | undefined,
): Item | undefined {
  if (!last || (last.node !== node && contains(last.node, node))) return last;
  return innermostAround(node, last.parent);
}

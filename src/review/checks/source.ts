// One file of a change, as the checks read it.
import {
  argumentsOf,
  calleeOf,
  contains,
  dottedName,
  parseSource,
  sidesOf,
  stringOf,
  unwrap,
  type NodeKind,
  type Parsed,
  type Syntax,
  type SyntaxNode,
} from '../../syntax';
import { roleByName, type Role } from '../roles';

/** Longer lines are generated and can stall the parser. The rest of their file is still read. */
const LONGEST_LINE = 20_000;

/** `inHunks` holds the numbers of the lines that the diff shows, with whether each changed. */
export async function readSource(
  path: string,
  text: string,
  inHunks = new Map<number, boolean>(),
  role = roleByName(path),
): Promise<Source> {
  const code = text
    .split('\n')
    .map((line) => (line.length > LONGEST_LINE ? '' : line))
    .join('\n');
  const parsed = await parseSource(path, code);
  const { syntax } = path.endsWith('.kt')
    ? await parseSource('kotlin.ts', asTypeScript(code))
    : parsed;
  return new Source(
    path,
    text,
    parsed.syntax && code !== text ? { kind: 'too-large' } : parsed,
    syntax,
    inHunks,
    role,
  );
}

/** Kotlin has no grammar here, but its plainest functions differ from TypeScript's by a keyword. */
function asTypeScript(kotlin: string): string {
  return kotlin
    .replace(/^(\w+ )*fun /gm, 'function ')
    .replace(/^([ \t]+)(\w+ )*fun /gm, '$1')
    .replace(/^([ \t]*)val /gm, '$1var ')
    .replaceAll('"""', '`');
}

export class Source {
  readonly lines: string[];
  private shownNodes?: SyntaxNode[];
  private assigned?: Map<string, SyntaxNode | undefined>;
  private commentsByLine?: Map<number, string[]>;

  constructor(
    readonly path: string,
    readonly text: string,
    readonly parsed: Parsed,
    /** Of a file that does not parse, the parts that could be read. */
    readonly syntax: Syntax | undefined,
    readonly inHunks: ReadonlyMap<number, boolean>,
    readonly role: Role,
  ) {
    this.lines = text.split('\n');
  }

  /** Whether the change added this line or, on the base's side, removed it. */
  isChanged(line: number): boolean {
    return this.inHunks.get(line) === true;
  }

  /** Whether a node's first line changed, or the next, to which a long condition or entry wraps. */
  isTouched({ line }: SyntaxNode): boolean {
    return this.isChanged(line) || this.isChanged(line + 1);
  }

  /** The nodes of some kinds that reach into the diff, without the tests that Rust keeps inline. */
  shown(...kinds: NodeKind[]): SyntaxNode[] {
    if (!this.shownNodes) {
      // For each line, how many shown lines there are up to it.
      let count = 0;
      const shownUpTo = [
        0,
        ...this.lines.map((_, index) => (count += Number(this.inHunks.has(index + 1)))),
      ];
      const tests =
        this.syntax?.language === 'rust' && this.role !== 'test' ? this.syntax.tests : [];
      this.shownNodes = (this.syntax?.root.subtree() ?? []).filter(
        (node) =>
          node.kind &&
          shownUpTo[node.endLine] !== shownUpTo[node.line - 1] &&
          !tests.some((test) => contains(test, node)),
      );
    }
    return this.shownNodes.filter(({ kind }) => kind && kinds.includes(kind));
  }

  /** The parts of a line that are comments or Python's doc strings. */
  commentsOn(line: number): string[] {
    this.commentsByLine ??= commentsByLine(this.syntax);
    return this.commentsByLine.get(line) ?? [];
  }

  /** For a name that the file assigns only once, its value. For any other node, that node. */
  follow(wrapped: SyntaxNode): SyntaxNode {
    if (!this.assigned) {
      this.assigned = new Map();
      for (const [target, value] of this.syntax?.root.all('assignment').map(sidesOf) ?? [])
        if (target?.kind === 'name')
          this.assigned.set(target.text, this.assigned.has(target.text) ? undefined : value);
    }
    const node = unwrap(wrapped);
    return unwrap((node.kind === 'name' && this.assigned.get(node.text)) || node);
  }

  /** A dotted name with imports and aliases undone. After `import time as t`, `t.x` is `time.x`. */
  fullName(node: SyntaxNode | undefined, aliasesLeft = 3): string {
    const name = dottedName(node);
    const [head = ''] = name.split(/[.(]/, 1);
    let first = node && unwrap(node);
    while (first?.parts[0] && first.kind !== 'name') {
      const loaded =
        first.kind === 'call' &&
        /^(require|import|__import__)$/.test(calleeOf(first)) &&
        stringOf(argumentsOf(first)[0]);
      if (loaded) return loaded.replace(/^node:/, '') + name.slice(`${head}()`.length);
      first = first.parts[0];
    }
    for (const { specifier, names } of this.syntax?.imports ?? []) {
      const member = names.find(({ local }) => local === head)?.name;
      if (!member) continue;
      const module = specifier.replace(/^node:/, '').replaceAll('::', '.');
      return (
        (/^(\*|default)$/.test(member) ? module : `${module}.${member}`) + name.slice(head.length)
      );
    }
    const value = first && head !== '?' && aliasesLeft > 0 ? this.follow(first) : first;
    const origin = value === first ? '?' : this.fullName(value, aliasesLeft - 1);
    return origin === '?' ? name : origin + name.slice(head.length);
  }
}

function commentsByLine(syntax: Syntax | undefined): Map<number, string[]> {
  const comments = new Map<number, string[]>();
  for (const node of syntax?.root.subtree() ?? []) {
    const isDocString = node.type === 'string' && node.parent?.type === 'expression_statement';
    if (node.kind !== 'comment' && !isDocString) continue;
    for (const [offset, part] of node.text.split('\n').entries())
      comments.set(node.line + offset, [...(comments.get(node.line + offset) ?? []), part.trim()]);
  }
  return comments;
}

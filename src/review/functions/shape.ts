// Reduces code to what formatting cannot change: its tree and tokens, and the names that it uses.
import type { Import, Syntax, SyntaxNode } from '../../syntax';
import { Locals } from './locals';

/** A use of something that the code does not declare itself. */
export interface Reference {
  /** `a.b.c` gives three parts. */
  path: string[];
  /** `self` is the method's own object, and `global` a name in Python's `global` statement. */
  via?: 'self' | 'global' | Import;
}

export interface Shape {
  /** Equal for code that differs only in its formatting and in its references. */
  form: string;
  references: Reference[];
  /** The comments that are no part of the form. */
  comments: SyntaxNode[];
}

export interface ShapeOptions {
  syntax: Syntax;
  /** The imports, by the offset at which each starts. */
  imports: ReadonlyMap<number, Import[]>;
  /** Nodes to leave out, with the text that stands in for each. */
  holes: ReadonlyMap<SyntaxNode, string>;
  /** Go runs an example's `Output:` comment as its assertion. */
  keepsComments?: boolean;
}

/** A comment that a tool reads. Directives look like `tool:word`, `@word` or `tool-disable`. */
const DIRECTIVE = new RegExp(
  [
    String.raw`^#!|^\/\/\/ *<|^\/\/(\w+:\w|export |line |extern )|^\/\/ *\+\w|[#@]__\w+__|-\*-|\bwebpack[A-Z]`,
    String.raw`@(ts-|jsx|flow|vite|jest-)|\b(no(qa|lint|sec|sonar|cover|inspection))\b`,
    String.raw`^\W*([\w-]+[-: ] ?(ignore|disable|enable|skip)\b|(type|pragma|pylint|mypy|pyright|ruff|fmt|coding|cython):|eslint\b)`,
  ].join('|'),
  'i',
);
const NAME = /^(identifier|type_identifier|package_identifier|this|self|super|crate)$/;
const SELF = /^(this|self|cls|Self)$/;
/** One item and a comma make a tuple here, and one item alone does not. */
const COMMA_MAKES_TUPLE =
  /tuple|subscript|pattern_list|case_clause|expression_statement|token_tree/;
/** JavaScript ends a statement at a line break after these. */
const ENDS_AT_LINE_BREAK = new Set(['return', 'throw', 'yield', 'break', 'continue', 'async']);

export function isDirective({ text }: SyntaxNode): boolean {
  return DIRECTIVE.test(text);
}

export function shapeOf(nodes: readonly SyntaxNode[], options: ShapeOptions): Shape {
  const writer = new ShapeWriter(options);
  for (const node of nodes) writer.write(node);
  const { tokens, references, comments } = writer;
  return { form: tokens.join('\0'), references, comments };
}

class ShapeWriter {
  readonly tokens: string[] = [];
  readonly references: Reference[] = [];
  readonly comments: SyntaxNode[] = [];
  private locals?: Locals;
  private receiver?: string;

  constructor(private readonly options: ShapeOptions) {}

  write(code: SyntaxNode): void {
    this.locals = new Locals(code, this.options.syntax.language, this.outsideHoles(code));
    this.receiver = code.child('receiver')?.parts[0]?.child('name')?.text;
    this.visit(code);
  }

  private outsideHoles(node: SyntaxNode, found: SyntaxNode[] = []): SyntaxNode[] {
    if (node.children.length === 0 || this.options.holes.has(node)) return found;
    found.push(node);
    for (const child of node.children) this.outsideHoles(child, found);
    return found;
  }

  private visit(node: SyntaxNode): void {
    const { type, kind, children } = node;
    if (!node.isNamed) return void this.tokens.push(node.text);
    const standIn = this.options.holes.get(node);
    if (standIn) this.tokens.push(standIn);
    if (standIn !== undefined) return;
    if (kind === 'comment') return this.comment(node);
    if (kind === 'string') return this.string(node);
    if (this.import(node) || this.reference(node)) return;
    if (type === 'shorthand_property_identifier') return this.shorthand(node);
    if (children.length === 0 || kind === 'regex') return void this.tokens.push(node.text);
    if (hasOptionalBrackets(node)) {
      for (const child of children) if (child.isNamed) this.visit(unboxed(child));
      return;
    }
    this.tokens.push(`(${type}`);
    if (type === 'jsx_element') this.element(node);
    else this.children(node);
    this.tokens.push(')');
  }

  private children(node: SyntaxNode, from = 0): void {
    const { language, text } = this.options.syntax;
    const { children } = node;
    for (let index = from, child; (child = children[index]); index++) {
      if (isOptional(child, index, language)) continue;
      this.visit(child);
      const next =
        ENDS_AT_LINE_BREAK.has(child.type) && language === 'javascript' && children[index + 1];
      if (
        next &&
        next.isNamed &&
        next.kind !== 'comment' &&
        text.slice(child.end, next.start).includes('\n')
      )
        this.tokens.push('\n');
    }
  }

  private comment(node: SyntaxNode): void {
    if (isDirective(node) || this.options.keepsComments) this.tokens.push(node.text.trimEnd());
    else if (node.type !== 'line_continuation') this.comments.push(node);
  }

  private string(node: SyntaxNode): void {
    const { language, text } = this.options.syntax;
    const hasQuoteStyles =
      language === 'python' || (language === 'javascript' && node.type === 'string');
    const [opening = '', prefix = '', quote = ''] =
      (hasQuoteStyles && /^(\w*)("""|'''|"|')(?=[^]*\2$)/.exec(node.text)) || [];
    const hasEscapes = quote && !/r/i.test(prefix) && node.parent?.type !== 'jsx_attribute';
    const literal = (start: number, end: number): void => {
      const piece = text.slice(start, end).replaceAll('\r\n', '\n');
      this.tokens.push(
        hasEscapes ? piece.replace(/\\(['"])|\\[^]/g, (all, mark?: string) => mark ?? all) : piece,
      );
    };
    this.tokens.push(`(${node.type} ${prefix.toLowerCase()}`);
    let at = node.start + opening.length;
    for (const child of node.children.filter(({ kind }) => kind === 'interpolation')) {
      literal(at, child.start);
      // Python prints `{a = }` and a format such as `{a: >4}` with their spaces.
      if (child.childOfType('=')) this.tokens.push(child.text);
      this.tokens.push(child.childOfType('format_specifier')?.text ?? '');
      this.visit(child);
      at = child.end;
    }
    literal(at, node.end - quote.length);
    // Rust's formatting macros read `{NAME}` from the scope.
    if (language === 'rust')
      for (const [name] of node.text.matchAll(/(?<=\{)[A-Z]\w*/g)) this.refer({ path: [name] });
    this.tokens.push(')');
  }

  /** Spaces between JSX children are content, unless a line break is among them. */
  private element({ children, start }: SyntaxNode): void {
    let at = start;
    for (const child of children) {
      if (child.type === 'jsx_text' || child.type === 'html_character_reference') continue;
      const lines = this.options.syntax.text.slice(at, child.start).split(/[ \t\r]*\n[ \t\r\n]*/);
      this.tokens.push(lines.filter(Boolean).join(' '));
      this.visit(child);
      at = child.end;
    }
  }

  /** `{ a }` is written as `{ a: a }`, which is what renaming `a` turns it into. */
  private shorthand(node: SyntaxNode): void {
    this.tokens.push('(pair', node.text, ':');
    if (this.locals?.has(node)) this.tokens.push(node.text);
    else this.refer({ path: [node.text] });
    this.tokens.push(')');
  }

  /** An import inside code refers to what it loads, however it spells the way there. */
  private import(node: SyntaxNode): boolean {
    const imports = this.options.imports.get(node.start)?.filter(({ end }) => end === node.end);
    if (!imports?.length || node.kind === 'wrapper' || node.kind === 'block') return false;
    for (const via of imports) {
      this.tokens.push(via.kind);
      for (const { name, local = '' } of via.names.length > 0 ? via.names : [{ name: '*' }]) {
        this.tokens.push(local);
        this.refer({ path: name === '*' ? [] : [name], via });
      }
    }
    const [, ...others] = node.child('arguments')?.parts ?? [];
    for (const each of [...others, ...node.all('comment')]) this.visit(each);
    return true;
  }

  private reference(node: SyntaxNode): boolean {
    const chain = chainOf(node);
    const head = chain?.[0];
    if (!chain || !head || isLabel(node)) return false;
    const path = chain.map(({ text }) => text);
    const isSelf =
      (SELF.test(head.text) && !node.type.startsWith('scoped')) ||
      head.text === 'Self' ||
      head.text === this.receiver;
    if (isSelf && path.length > 1) {
      this.tokens.push(head.text);
      this.refer({ path: path.slice(1), via: 'self' });
    } else if (isSelf || this.locals?.has(head)) this.tokens.push(path.join('.'));
    else this.refer({ path, via: node.parent?.type === 'global_statement' ? 'global' : undefined });
    if (node.kind === 'call') this.children(node, node.children.length - 1);
    return true;
  }

  private refer(reference: Reference): void {
    this.tokens.push('(reference)');
    this.references.push(reference);
  }
}

/** The names of `a`, `a.b.c` or Java's `a.b()`, if the node is nothing more. */
function chainOf(node: SyntaxNode): SyntaxNode[] | undefined {
  if (node.children.length === 0) return NAME.test(node.type) ? [node] : undefined;
  const isJavaCall = node.type === 'method_invocation' && node.children.length === 4;
  if (!isJavaCall && (node.kind !== 'member' || node.children.length !== 3)) return undefined;
  const [object, dot, name] = node.children;
  const isPlain = (dot?.type === '.' || dot?.type === '::') && name?.kind === 'name';
  const start = object && isPlain ? chainOf(object) : undefined;
  return start && name && (start.length === 1 || object?.kind !== 'call')
    ? [...start, name]
    : undefined;
}

/** Whether a name only labels a member or an argument. */
function isLabel(node: SyntaxNode): boolean {
  const { parent, field } = node;
  if (parent?.kind === 'member') return parent.children[0] !== node;
  if (field !== 'name') return false;
  return (
    parent?.type === 'keyword_argument' ||
    (parent?.type === 'method_invocation' && !!parent.child('object'))
  );
}

/** Whether the brackets say nothing that the tree does not, as those of `(a + b)` and `(x) => x`. */
function hasOptionalBrackets(node: SyntaxNode): boolean {
  if (node.type !== 'parenthesized_expression' && node.type !== 'formal_parameters') return false;
  const [inner, second] = node.parts;
  if (!inner || second) return false;
  if (node.type === 'formal_parameters')
    return node.parent?.type === 'arrow_function' && unboxed(inner).type === 'identifier';
  // `(a?.b).c` throws where `a?.b.c` does not, and `('use strict')` is no directive.
  const endsChain = /^(object|function)$/.test(node.field ?? '') && node.text.includes('?.');
  return !endsChain && !(inner.kind === 'string' && node.parent?.type === 'expression_statement');
}

/** TypeScript's grammar wraps even a parameter that is only a name. */
function unboxed(node: SyntaxNode): SyntaxNode {
  const [only, second] = node.children;
  return node.type === 'required_parameter' && only && !second ? only : node;
}

/** Whether a token could be left out, as a trailing comma or most semicolons can. */
function isOptional({ type, parent }: SyntaxNode, index: number, language: string): boolean {
  if (!parent) return false;
  if (type === ';' || type === '\n')
    return (
      language !== 'rust' && language !== 'java' && !/^for_(statement|clause)$/.test(parent.type)
    );
  if (type === 'empty_statement') return parent.kind === 'block';
  if (type !== ',') return false;
  let next = index + 1;
  while (parent.children[next]?.kind === 'comment') next++;
  if (!/^[)\]}>]$/.test(parent.children[next]?.type ?? ')')) return false;
  // In `[a, , ]` the last comma adds a hole.
  const previous = parent.children.slice(0, index).findLast(({ kind }) => kind !== 'comment');
  if (previous?.type === ',' || previous?.type === '[') return false;
  const isFirst = parent.childOfType(',') === parent.children[index];
  return !(isFirst && language !== 'javascript' && COMMA_MAKES_TUPLE.test(parent.type));
}

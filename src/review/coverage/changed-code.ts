// Which changed lines hold code that can run, and what has to run for each to count.
import type { FileDiff } from '../../git/diff';
import { hasLine, lineNumbers } from '../../support/lines';
import { contains, type LanguageName, type Syntax, type SyntaxNode } from '../../syntax';

/** A statement, or a part of one that may be skipped, such as an arm of `a ? b : c`. */
export interface CodeUnit {
  line: number;
  /** From 0. */
  column: number;
  /** For a statement with a block, the last line before that block's statements. */
  endLine: number;
}

/** A file whose lines are to be measured. */
export interface WatchedFile {
  path: string;
  language: LanguageName;
  text: string;
  lines: { line: number; unit: CodeUnit }[];
}

export interface ChangedCode extends WatchedFile {
  /** The file's path at the base. A new file has none. */
  from?: string;
  /** The change also did what no line's count can show: it removed code, or altered a constant. */
  hasUncountedEdits: boolean;
  /** Its code went elsewhere, and what it keeps is unchanged or only points to the new place. */
  onlyGaveUpCode: boolean;
}

const STATEMENT = /_statement$|^(lexical|variable|var|short_var)_declaration$|^elif_clause$/;
const NEVER_RUNS =
  /^(type(_annotation|_arguments|_parameters|_alias_\w+|_declaration)?|(interface|ambient)_declaration|\w+_signature|export_clause|(global|nonlocal|empty|future_import)_statement|package_clause|label_name)$/;
/** These do run, but no runtime counts them reliably. */
const UNCOUNTED = /^((public_)?field_definition|(const|enum)_declaration)$/;
const CLASS = /^((abstract_)?class_(declaration|definition)|decorated_definition|internal_module)$/;
const CLAUSE = /^(catch|except(_group)?|case)_clause$|_case$/;
const MERE_KEYWORD = /^(else|try|finally|do|export|default|and|or)$/;

export function changedCode(change: FileDiff, syntax: Syntax): ChangedCode {
  const edits = editsIn(change);
  const lines = executableLines(syntax, edits.added);
  const altersConstant = syntax.root
    .subtree()
    .some((node) => isUncounted(node) && lineNumbers(node).some((line) => edits.added.has(line)));
  return {
    path: change.path,
    from: change.status === 'added' ? undefined : (change.from ?? change.path),
    language: syntax.language,
    text: syntax.text,
    lines,
    hasUncountedEdits: edits.gaps.size > 0 || altersConstant,
    onlyGaveUpCode: !altersConstant && onlyGivesUpCode(syntax, edits, lines),
  };
}

interface LineEdits {
  added: Set<number>;
  /** Where lines were removed with no code in their place: the first with code, by the next line. */
  gaps: Map<number, string>;
}

const BLANK_OR_COMMENT = /^\s*(#|\/\/|$)/;

function editsIn({ hunks }: FileDiff): LineEdits {
  const { added, gaps }: LineEdits = { added: new Set(), gaps: new Map() };
  for (const hunk of hunks) {
    let line = hunk.newStart;
    let editStart = line;
    for (const signed of hunk.lines) {
      const text = signed.slice(1);
      if (signed.startsWith('-')) {
        if (text.trim() && BLANK_OR_COMMENT.test(gaps.get(line) ?? '')) gaps.set(line, text);
      } else if (signed.startsWith('+')) {
        added.add(line++);
        // Code that is commented out has been removed, and a comment cannot show that it ran.
        const removed = gaps.get(editStart) ?? '';
        if (!BLANK_OR_COMMENT.test(text) || BLANK_OR_COMMENT.test(removed)) gaps.delete(editStart);
      } else {
        editStart = ++line;
      }
    }
  }
  return { added, gaps };
}

function onlyGivesUpCode(
  syntax: Syntax,
  { added, gaps }: LineEdits,
  lines: WatchedFile['lines'],
): boolean {
  const functions = syntax.root.all('function');
  if (functions.length === 0 && syntax.imports.some(({ line }) => added.has(line))) return true;

  const isInFunction = (at: number): boolean => functions.some((each) => hasLine(each, at));
  // No bracket closes a Python function, so its last statements are told by their indentation.
  const cutsFunction = ([next, text]: [number, string]): boolean =>
    functions.some(({ line, endLine }) => line < next && next <= endLine) ||
    (syntax.language === 'python' &&
      isInFunction(next - 1) &&
      /^\s+(?!def |async |@)\S/.test(text));
  // A list of exports loses the names of what has left.
  const texts = syntax.text.split('\n');
  const listsExports = ({ line }: CodeUnit): boolean =>
    /^(module\.exports = \{|__all__ = )/.test(texts[line - 1] ?? '');
  return (
    ![...gaps].some(cutsFunction) &&
    lines.every(({ line, unit }) => !isInFunction(line) && listsExports(unit))
  );
}

/** Those of `lines` that can run. Comments, types, imports and closing brackets cannot. */
export function executableLines(syntax: Syntax, lines: ReadonlySet<number>): WatchedFile['lines'] {
  const found = new Map<number, SyntaxNode | undefined>();
  for (const token of syntax.tokens().filter(isWord)) {
    const open = lineNumbers(token).filter((line) => lines.has(line) && !found.has(line));
    const owner = open.length > 0 ? ownerOf(token, syntax) : undefined;
    if (!owner) continue;
    const node = 'unit' in owner ? owner.unit : unitForHeading(owner.body, token, syntax, lines);
    for (const line of open) found.set(line, node);
  }
  return [...found].flatMap(([line, node]) => (node ? { line, unit: unitOf(node, syntax) } : []));
}

/** The unit that a token is part of, or the body of the function or clause that it heads. */
function ownerOf(
  token: SyntaxNode,
  syntax: Syntax,
): { unit: SyntaxNode } | { body: SyntaxNode[] } | undefined {
  if (syntax.imports.some((each) => each.kind !== 'dynamic' && contains(each, token))) return;
  // In `const f = () => {`, the first word belongs to a statement, yet the line heads a function.
  const headed = syntax.declarations.findLast(
    ({ kind, start, body }) =>
      /function|method/.test(kind) && body && start <= token.start && token.end <= body.start,
  )?.body;
  if (headed)
    return { body: [headed.kind === 'function' ? (headed.child('body') ?? headed) : headed] };

  for (let node: SyntaxNode | undefined = token; node; node = node.parent) {
    if (!node.isNamed) continue;
    if (NEVER_RUNS.test(node.type) || CLASS.test(node.type) || isUncounted(node)) return;
    if (node.kind === 'function' || CLAUSE.test(node.type)) return { body: bodyOf(node) };
    if (STATEMENT.test(node.type) || (syntax.language !== 'go' && isOptionalPart(node))) {
      return hasNoEffect(node) ? undefined : { unit: node };
    }
  }
  return undefined;
}

/**
 * Defining a function does not run it, so its heading counts as run when its body is. Where lines
 * of the body changed too, they say all that there is to say.
 */
function unitForHeading(
  body: readonly SyntaxNode[],
  heading: SyntaxNode,
  syntax: Syntax,
  changed: ReadonlySet<number>,
): SyntaxNode | undefined {
  const words = body.flatMap((node) => syntax.tokens(node)).filter(isWord);
  const startsBelow = words[0]?.line !== heading.line;
  if (startsBelow && words.some(({ line }) => changed.has(line))) return undefined;
  for (const word of words) {
    const owner = ownerOf(word, syntax);
    if (owner && 'unit' in owner) return owner.unit;
  }
  return undefined;
}

function bodyOf(node: SyntaxNode): SyntaxNode[] {
  const colon = node.kind === 'function' ? undefined : node.childOfType(':');
  return node.parts.filter((part) => (colon ? part.start > colon.start : part.field === 'body'));
}

function isOptionalPart(node: SyntaxNode): boolean {
  const { parent, field } = node;
  if (parent?.kind === 'function') return field === 'body' && node.kind !== 'block';
  if (parent?.type === 'ternary_expression') return field !== 'condition';
  if (parent?.type === 'conditional_expression') return node !== parent.parts[1];
  return field === 'right' && /^(&&|\|\||\?\?|and|or)$/.test(parent?.child('operator')?.type ?? '');
}

/** A docstring, `...`, `'use strict'`, a bare annotation, or what only a type checker reads. */
function hasNoEffect(node: SyntaxNode): boolean {
  const [first] = node.type === 'expression_statement' ? node.parts : [];
  return (
    /^((concatenated_)?string|ellipsis)$/.test(first?.type ?? '') ||
    (first?.type === 'assignment' && !first.child('right')) ||
    [node, ...node.ancestors()].some((each) =>
      each.child('condition')?.text.endsWith('TYPE_CHECKING'),
    )
  );
}

function isUncounted({ type, parent }: SyntaxNode): boolean {
  return UNCOUNTED.test(type) || (type === 'var_declaration' && parent?.type === 'source_file');
}

function isWord({ isNamed, type }: SyntaxNode): boolean {
  return isNamed || (/\w/.test(type) && !MERE_KEYWORD.test(type));
}

function unitOf(node: SyntaxNode, { text }: Syntax): CodeUnit {
  const { line, start } = node;
  const block = node.parts.find(({ kind }) => kind === 'block');
  return {
    line,
    column: start - (text.lastIndexOf('\n', start) + 1),
    endLine: block ? Math.max(line, block.line - 1) : node.endLine,
  };
}

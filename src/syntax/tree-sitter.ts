// Runs tree-sitter, which is WebAssembly. None of its objects leaves this file.
import { resolve } from 'node:path';
import type { Parser, Tree as ParsedTree } from '@vscode/tree-sitter-wasm';
import type { Language } from './language';
import { SyntaxNode, Tree, type NodeKind } from './node';

/** Where the .wasm files are, from the bundle. Only a bundler defines it. */
declare const WASM_FOLDER: string | undefined;

/** Recovering from errors can take quadratic time. Valid code of any usual size takes far less. */
const TIME_LIMIT_MS = 10_000;
const QUICK_PARSE_MS = 200;
/** Code that reads a tree may recurse, since no tree is deeper than this. */
const DEPTH_LIMIT = 1000;

/**
 * The functions behind the library's `TreeCursor`. That class copies the cursor into WebAssembly's
 * memory and back for every call, which takes longer than parsing. These act on the cursor that
 * `walk()` last left there, so nothing else may call tree-sitter during a walk.
 */
type CursorFunctions = Record<`_ts_tree_cursor_${CursorStep}_wasm`, (tree: number) => number>;
type CursorStep =
  | `goto_${'first_child' | 'next_sibling' | 'parent'}`
  | `current_${'node_type' | 'field'}_id`
  | `${'start' | 'end'}_index`
  | 'delete';

interface Runtime {
  module: typeof import('@vscode/tree-sitter-wasm');
  cursor: CursorFunctions;
}

interface Grammar {
  cursor: CursorFunctions;
  parser: Parser;
  /** By the id of the type. */
  types: { type: string; kind?: NodeKind; isNamed: boolean }[];
  fields: (string | null)[];
}

let runtime: Promise<Runtime> | undefined;
const grammars = new Map<string, Promise<Grammar>>();

/** The tree of a text and the line of its first error, or nothing when a limit is reached. */
export async function parseTree(
  text: string,
  language: Language,
  grammarName: string,
): Promise<{ root: SyntaxNode; errorLine?: number } | undefined> {
  const loading = grammars.get(grammarName) ?? loadGrammar(grammarName, language);
  grammars.set(grammarName, loading);
  const grammar = await loading;

  grammar.parser.reset();
  const parsed = grammar.parser.parse(text, null, { progressCallback: timeLimit() });
  if (!parsed) return undefined;
  try {
    const root = copyTree(parsed, grammar, new Tree(text));
    let broken = parsed.rootNode.hasError ? parsed.rootNode : undefined;
    if (!root || !broken) return root && { root };
    for (let inner; (inner = broken.children.find((child) => child?.hasError));) broken = inner;
    return { root, errorLine: broken.startPosition.row + 1 };
  } finally {
    parsed.delete();
  }
}

/** Tells when a parse must stop. Waiting for a busy machine does not make a file too large. */
function timeLimit(): () => boolean {
  // The clock is much quicker to read, so processor time is only counted in a slow parse.
  const slowFrom = performance.now() + QUICK_PARSE_MS;
  let atStart: NodeJS.CpuUsage | undefined;
  return () =>
    performance.now() > slowFrom &&
    process.cpuUsage((atStart ??= process.cpuUsage())).user / 1000 > TIME_LIMIT_MS;
}

function wasmPath(file: string): string {
  const installed = '../../node_modules/@vscode/tree-sitter-wasm/wasm';
  return resolve(__dirname, typeof WASM_FOLDER === 'string' ? WASM_FOLDER : installed, file);
}

async function loadRuntime(): Promise<Runtime> {
  const module = await import('@vscode/tree-sitter-wasm');
  // Emscripten adds the exported functions to the object that holds its options.
  const options = { locateFile: wasmPath };
  await module.Parser.init(options);
  return { module, cursor: options as typeof options & CursorFunctions };
}

async function loadGrammar(name: string, { kinds }: Language): Promise<Grammar> {
  runtime ??= loadRuntime();
  const { module, cursor } = await runtime;
  const loaded = await module.Language.load(wasmPath(`tree-sitter-${name}.wasm`));
  const kindOf = new Map(
    Object.entries(kinds).flatMap(([kind, types]) =>
      types.split(' ').map((type) => [type, kind as NodeKind]),
    ),
  );
  const types = Array.from(loaded.types, (type, id) => {
    const isNamed = loaded.nodeTypeIsNamed(id);
    return { type, isNamed, kind: isNamed ? kindOf.get(type) : undefined };
  });
  return { cursor, parser: new module.Parser().setLanguage(loaded), types, fields: loaded.fields };
}

function copyTree(
  parsed: ParsedTree,
  { cursor, types, fields }: Grammar,
  tree: Tree,
): SyntaxNode | undefined {
  const address = (parsed as ParsedTree & { 0: number })[0];
  /** The nodes whose parent has not ended yet. Cutting children from here wastes no memory. */
  const waiting: SyntaxNode[] = [];
  let isTooDeep = false;

  const copyNode = (parent: SyntaxNode | undefined, depth: number): SyntaxNode => {
    const typeId = cursor._ts_tree_cursor_current_node_type_id_wasm(address);
    const { type, kind, isNamed } = types[typeId] ?? { type: 'ERROR', isNamed: true };
    const node = new SyntaxNode(
      tree,
      parent,
      type,
      kind,
      isNamed,
      fields[cursor._ts_tree_cursor_current_field_id_wasm(address)] ?? undefined,
      cursor._ts_tree_cursor_start_index_wasm(address),
      cursor._ts_tree_cursor_end_index_wasm(address),
    );
    // The children of comments and of a string's content cover only part of their text.
    const isWhole = !isNamed || kind === 'comment' || type === 'string_content';
    if (isWhole || !cursor._ts_tree_cursor_goto_first_child_wasm(address)) return node;
    isTooDeep = depth + 1 >= DEPTH_LIMIT;
    const first = waiting.length;
    while (!isTooDeep) {
      waiting.push(copyNode(node, depth + 1));
      if (!cursor._ts_tree_cursor_goto_next_sibling_wasm(address)) break;
    }
    cursor._ts_tree_cursor_goto_parent_wasm(address);
    node.children = waiting.splice(first);
    return node;
  };

  parsed.walk();
  try {
    const root = copyNode(undefined, 0);
    return isTooDeep ? undefined : root;
  } finally {
    cursor._ts_tree_cursor_delete_wasm(address);
  }
}

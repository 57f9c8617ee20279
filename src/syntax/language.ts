// What each language tells us about its own syntax.
import type { NodeKind, SyntaxNode } from './node';

export type LanguageName = 'javascript' | 'python' | 'go' | 'rust' | 'java';

export interface Language {
  name: LanguageName;
  /** The grammar for each file extension. */
  grammars: Record<string, string>;
  /** The grammar's node types of each kind, separated by spaces. */
  kinds: Partial<Record<NodeKind, string>>;
  /** Each of these is asked about every named node of a file. */
  declarationsAt(node: SyntaxNode): Declared[] | undefined;
  importsAt(node: SyntaxNode): Imported[] | undefined;
  testAt(node: SyntaxNode): DeclaredTest | undefined;
  /** The first node that belongs to a declaration or a test, such as its decorator or `export`. */
  startOf?(node: SyntaxNode): SyntaxNode;
  /** The top-level names that a file exports apart from their declarations. */
  exportList?(root: SyntaxNode): string[];
}

export interface Declared {
  name: string;
  /** A function inside a class or a type becomes a `method`. */
  kind: 'function' | 'method' | 'class' | 'type' | 'variable' | 'module';
  /** Whether other modules can use it. */
  exported: boolean;
  /** What follows the signature: a block, or a variable's value. */
  body?: SyntaxNode;
  /** The type of a method that is declared outside it, as in Go and Rust. */
  owner?: string;
}

export interface Imported {
  /** As written: `./cart.js`, `..shop.cart`, `example.com/shop`, `crate::cart`, `com.shop.Cart`. */
  specifier: string;
  /** `module` is Rust's `mod cart;`. */
  kind: 'import' | 'require' | 'dynamic' | 're-export' | 'module';
  /** The name `*` is the whole module. With no `local` name, all its members come into scope. */
  names: { name: string; local?: string }[];
}

/** `skip-if` skips it under a condition, and `fails` expects it to fail. */
export type TestMark = 'skip' | 'skip-if' | 'only' | 'todo' | 'fails';

export interface DeclaredTest {
  kind: 'suite' | 'test';
  /** A title that is computed is given as its source text. */
  title: string;
  marks: TestMark[];
  /** Whether it runs once for each row of a table, or has a computed title. */
  isTable: boolean;
  body?: SyntaxNode;
}

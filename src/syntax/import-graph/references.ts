// Reads a file's imports. Parsing all of a large project would take most of a minute, so the
// parser gets only the part of each file that can hold one. Python's are plain enough to need none.
import { languageOf, parseSource, type Syntax } from '..';
import type { Reference } from './resolver';

/** `null` where the file's imports cannot be read. */
export async function referencesIn(path: string, text: string): Promise<Reference[] | null> {
  const language = languageOf(path);
  if (language === 'python') return pythonReferences(text);
  const { syntax } = await parseSource(path, upToLastImport(text, language));
  if (!syntax) return null;
  if (language === 'java') return javaReferences(syntax, text);

  const imports = syntax.imports.map(({ specifier, kind, names }) => ({
    module: kind === 'module' ? `self::${specifier}` : specifier,
    names: names.map(({ name }) => name),
  }));
  // Rust code can name any module by its path, with no `use`.
  const paths = language === 'rust' ? new Set(text.match(/\b\w+(?:::\w+)+/g)) : [];
  return [...imports, ...[...paths].map((module) => ({ module, names: [] }))];
}

/** Large bundles hold `loader.require(…)` and `"from " + a + " to"`, and neither is an import. */
const JAVASCRIPT_IMPORT =
  /\bimport\s*[('"/]|\b(?<![\w$]\.)require\s*[(</]|\bfrom\s*('[^'\n]*'|"[^"\n]*")[ \t]*([;/}]|with|assert|$)|^[ \t]*import\b/gm;
const IMPORT_WORDS: Record<string, RegExp | undefined> = {
  javascript: JAVASCRIPT_IMPORT,
  rust: /\b(use|mod|extern)\s/g,
};
const TOP_LEVEL_CODE =
  /\n(class|const|describe|export|fn|func|function|impl|it|pub|public|test|type|var)[ (]/;

/** The text up to the first top-level code after the last word that may belong to an import. */
function upToLastImport(text: string, language = ''): string {
  const keyword = IMPORT_WORDS[language] ?? /\b(import|package)\b/g;
  const last = [...text.matchAll(keyword)].at(-1)?.index;
  if (last === undefined) return '';
  const length = text.slice(last).search(TOP_LEVEL_CODE);
  return length < 0 ? text : text.slice(0, last + length);
}

const NAME = String.raw`[\w.*]+(?: +as +\w+)?`;
/** It starts with the keyword and looks back from there, since a word is much quicker to search for. */
const PYTHON_IMPORT = new RegExp(
  String.raw`import(?<=(?:^|[:;])[ \t]*(?:from +([\w.]+) +)?import)` +
    String.raw`(?: *\(((?:#.*\n|[^)#])*)\)| +(${NAME}(?: *, *${NAME})*))`,
  'gm',
);
const PYTHON_LOADER =
  /\b(?:import_module|__import__|pytest\.importorskip)\(\s*['"]([\w.]+)['"]\s*\)/g;

/** Python code often imports inside functions. A line of a string that reads as an import counts too. */
function pythonReferences(text: string): Reference[] {
  const joined = text.replaceAll('\r', '').replaceAll('\\\n', ' ');
  const imported = [...joined.matchAll(PYTHON_IMPORT)].flatMap(([, module, bracketed, bare]) => {
    const items = (bracketed ?? bare ?? '').replace(/#.*/g, '').split(',');
    const names = items.flatMap((item) => /\S+/.exec(item)?.[0] ?? []);
    return module ? [{ module, names }] : names.map((name) => ({ module: name, names: ['*'] }));
  });
  const loaded = [...joined.matchAll(PYTHON_LOADER)];
  return [...imported, ...loaded.map(([, module = '']) => ({ module, names: [] }))];
}

/** Classes of the file's own package, and of those imported with `*`, are used by name alone. */
function javaReferences({ root, imports }: Syntax, text: string): Reference[] {
  const names = [...new Set(text.match(/\b[A-Z]\w*/g))];
  const own = root.childOfType('package_declaration')?.parts.at(-1)?.text ?? '';
  return [
    { module: own, names },
    ...imports.map(({ specifier, names: [first] }) => ({
      module: specifier,
      names: first?.local === undefined ? names : [],
    })),
  ];
}

import { posix } from 'node:path';
import type { LanguageName } from '../../../syntax';
import type { ReadText } from '../scripts';

/** A snapshot's files, or the working files. */
export interface Tree {
  files: readonly string[];
  read: ReadText;
}

/** A folder with a manifest: a package, a module or a crate. */
export interface Project {
  language: LanguageName;
  folder: string;
  /** What other projects' manifests call it. */
  name?: string;
  /** The names in its manifest that may be other projects'. */
  mentions: readonly string[];
  /** Runs its tests, from its folder. Without one, its files count towards the project around it. */
  command?: string;
  /** The project states its command. Otherwise the command is the usual one for its language. */
  isDeclared?: boolean;
  /** The command is the usual one, but the project has no test files for it. */
  isEmpty?: boolean;
}

const VENDORED = String.raw`node_modules|site-packages|_?vendor(ed)?|third[_-]?party|3rd[_-]?party`;
const FIXTURES = String.raw`_*(test[_-]?)?fixtures?_*|test[_-]?data|[^/]*\{\{[^/]*`;
const VENDORED_OR_FIXTURE = new RegExp(`(^|/)(${VENDORED}|${FIXTURES})/`, 'i');
/** A feature of the product can have one of these names too. */
const USUALLY_ASIDE =
  /(^|\/)(externals?|deps|\.[^/]+|_?examples?|samples?|demos?|templates?|bench(es|marks?)?|fuzz)\//i;

/** Whether a file seems to belong to vendored code, a fixture or an example. */
export function isAside(path: string): boolean {
  return VENDORED_OR_FIXTURE.test(path) || USUALLY_ASIDE.test(path);
}

/** The same, but `templates` and the like count only as a top folder. */
export function isSurelyAside(path: string): boolean {
  return VENDORED_OR_FIXTURE.test(path) || isAside(path.slice(0, path.indexOf('/') + 1));
}

/** The folders of the manifests with such a name. One below a folder of tests is their material. */
export function foldersWith({ files }: Tree, name: RegExp): string[] {
  const manifests = files.filter(
    (path) =>
      name.test(posix.basename(path)) &&
      !isAside(path) &&
      !/(^|\/)_*test(s|ing)?_*\/.*\//.test(path),
  );
  return [...new Set(manifests.map((path) => posix.dirname(path)))];
}

/** Every word that could name a dependency. One too many only makes a suite run needlessly. */
export function wordsOf(manifest: string): string[] {
  return manifest.match(/\w[\w./-]*/g) ?? [];
}

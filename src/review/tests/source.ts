// Finds tests in source text, in any language, by their names and by indentation.
import { escapeRegExp } from '../runners/results';
import type { TestResult } from '../runners/runner';

const COMMENT = /^\s*(\/\/|#(?!\[)|\/?\*)/;
const ASSERTION = /assert|expect|should|verify|raises|^\s*if\b|\b(require|t)\.\w/i;

/** The lines, counted from 1, that declare a test of this name, outside comments. */
export function declaringLines(text: string, name: string): number[] {
  const literal = escapeRegExp(name);
  const pattern = new RegExp(`(['"\`])${literal}\\1|\\b(def|func|fn|fun|void) ${literal}\\b`);
  return uncommented(text).flatMap((line, index) =>
    line.includes(name) && pattern.test(line) ? [index + 1] : [],
  );
}

/** The name that a test is declared by: one case of `test_add[1-2]` is declared as `test_add`. */
export function declaredName({ name }: TestResult): string {
  return /^(\w+)[[(].*[\])]$/.exec(name)?.[1] ?? name;
}

/**
 * What a test checks: its assertions, or all its statements where it has none, free of layout.
 * Empty when the test cannot be found.
 */
export function checksOf(text: string, test: TestResult): string[] {
  const statements = bodyOf(text, test)
    .split(/[\n;]/)
    .filter((statement) => /\w/.test(statement));
  const assertions = statements.filter((statement) => ASSERTION.test(statement));
  return (assertions.length > 0 ? assertions : statements).map((each) =>
    squeeze(each).replace(/[})]+$/, ''),
  );
}

/** A test's code after its title. */
export function bodyOf(text: string, test: TestResult): string {
  const start = test.line ?? declaringLines(text, declaredName(test))[0];
  if (start === undefined) return '';
  const lines = uncommented(text).slice(start - 1);
  const head = lines.findIndex((line) => !/^\s*@/.test(line));
  const [first = '', ...rest] = lines.slice(head);
  const end = rest.findIndex(
    (line) =>
      line.trim() !== '' && !/^\s*[)\]].*[({:]\s*$/.test(line) && indent(line) <= indent(first),
  );
  const inline = first.replace(/^.*?(['"`]).*?\1.*?(=>\s*\{?|\{)|^.*?\)[^:{]*[:{]|^.*$/, '');
  return [inline, ...(end < 0 ? rest : rest.slice(0, end))].join('\n');
}

/** Code without the layout that a formatter changes. */
export function squeeze(code: string): string {
  return code
    .replace(/\s+/g, '')
    .replaceAll('"', "'")
    .replace(/,(?=[)\]}]|$)/g, '');
}

function uncommented(text: string): string[] {
  const blanked = text.replace(/^[ \t]*\/\*[\s\S]*?\*\//gm, (block) => block.replace(/[^\n]/g, ''));
  return blanked.split(/\r?\n/).map((line) => (COMMENT.test(line) ? '' : line));
}

function indent(line: string): number {
  return line.length - line.trimStart().length;
}

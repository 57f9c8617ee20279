// Tells code from comments and strings, so that a check never fires on a mention.
export type Language = 'js' | 'python' | 'go' | 'rust' | 'java';

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, 'js'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(java|kt)$/, 'java'],
];

export function languageOf(path: string): Language | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1];
}

// Every token may end unclosed, so that no attempt fails late and the scan stays linear.
const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const DOUBLE = /"(?:[^"\\\n]+|\\[^])*"?/;
const SINGLE = /'(?:[^'\\\n]+|\\[^])*'?/;
const TRIPLE = /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)/;
const CHARACTER = /'(?:[^'\\\n]|\\.{1,9}?)'/;
const REGEX =
  /\/(?<=(?:[(,=:[!&|?;]|=>|return|\n) {0,12}\/)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,400}\//;

const TOKENS: Record<Language, RegExp> = {
  js: tokens(SLASH_COMMENT, DOUBLE, SINGLE, /`(?:[^`\\]+|\\[^])*`?/, REGEX),
  python: tokens(/#.*/, TRIPLE, DOUBLE, SINGLE),
  go: tokens(SLASH_COMMENT, DOUBLE, CHARACTER, /`[^`]*`?/),
  rust: tokens(SLASH_COMMENT, /r#"[^]*?(?:"#|$)/, /"(?:[^"\\]+|\\[^])*"?/, CHARACTER),
  java: tokens(SLASH_COMMENT, TRIPLE, DOUBLE, CHARACTER),
};

function tokens(comment: RegExp, ...strings: RegExp[]): RegExp {
  return new RegExp(`(${comment.source})|${strings.map(({ source }) => source).join('|')}`, 'g');
}

/** What follows a long string continues its statement, though it may stand at the margin. */
const CONTINUATION = ' '.repeat(80);

/** Both keep the text's line breaks. Strings that span lines are prose, and are empty in both. */
export interface Lexed {
  /** Without comments. */
  code: string;
  /** Without comments, and with every string empty. */
  bare: string;
}

export function lex(text: string, language: Language | undefined): Lexed {
  if (!language) {
    const code = text.replace(/(^|[ \t])#.*/gm, '');
    return { code, bare: code };
  }
  let [code, bare, end] = ['', '', 0];
  for (const { 0: token, 1: comment, index } of text.matchAll(TOKENS[language])) {
    const between = text.slice(end, index);
    const breaks = token.includes('\n') ? token.replace(/[^\n]+/g, '') : '';
    const emptied = comment ? breaks : `""${breaks}${breaks && CONTINUATION}`;
    code += between + (comment || breaks ? emptied : token);
    bare += between + emptied;
    end = index + token.length;
  }
  return { code: code + text.slice(end), bare: bare + text.slice(end) };
}

// Which name a line declares, in JavaScript, Python and Go.
import { literally } from '../../support/text';
import type { Language } from './lexer';
import type { Line, Source } from './source';

export interface Declaration {
  name: string;
  isMethod: boolean;
}

const TOP_LEVEL: Partial<Record<Language, RegExp>> = {
  js: /^(?:export )?(?:declare |abstract |async )*(?:function\*?|class|interface|type|enum|const|let|var) ([\w$]+)|^(?:module\.)?exports\.([\w$]+) =/,
  python: /^(?:async def|def|class) (\w+)|^([A-Z_]\w*)(?:: [^=]+)? = /,
  go: /^(?:func|type|const|var) (\w+)/,
};
const METHOD: Partial<Record<Language, RegExp>> = {
  js: /^(?:(?:public|private|protected|static|async) )*([\w$]+)\([^()]*\)(?:: [^=]+)? \{$/,
  python: /^(?:async )?def (\w+)\((?:self|cls)\b/,
  go: /^func \([^)]*\) (\w+)/,
};
/** A method with a name of one word shares it with too many others. */
export const COMPOUND = /[a-z\d](_[a-z]|[A-Z])/;

const BUILT_IN =
  /^(min|max|any|all|clear|comparable|next|sum|zip|map|filter|range|open|input|print|bytes|str|callable|sorted|reversed|require|window|document|Awaited|Omit|NoInfer|\w*(Error|Warning|Group)|__\w+__)$/;

export function declaredIn({ bare, indent }: Line, { language }: Source): Declaration | undefined {
  const nameBy = (patterns: typeof METHOD): string | undefined =>
    language && patterns[language]?.exec(bare)?.slice(1).find(Boolean);
  const name = indent === 0 && nameBy(TOP_LEVEL);
  if (name) return name.length > 2 && !isBuiltIn(name) ? { name, isMethod: false } : undefined;
  const method = nameBy(METHOD);
  return method && COMPOUND.test(method) ? { name: method, isMethod: true } : undefined;
}

/** Removing a stand-in for one of these leaves its users with the real thing. */
function isBuiltIn(name: string): boolean {
  return BUILT_IN.test(name) || name in globalThis;
}

/** Whether a line may give the name a meaning in any way. When in doubt, it does. */
export function isBoundIn(line: Line, source: Source, name: string): boolean {
  const word = String.raw`(?<![\w$])${literally(name)}(?![\w$])`;
  const binding = [
    String.raw`\b(function\*?|class|interface|type|enum|const|let|var|def|func( \([^)]*\))?|as|for) ${word}`,
    String.raw`${word}(, \w+)* ?(:?=[^=]|\??:)`,
    String.raw`^(import|from|export \{|export type \{)( |$).*${word}`,
    String.raw`^(const|let|var) [{[][^=]*${word}`,
    String.raw`^(async )?(def|func|function)\b[^{]*${word}|${word}[^()]*\)? =>`,
    String.raw`^(\w+ )*${word}(<.*>)?\(.*\)(: .*|.* \{)$`,
  ];
  if (new RegExp(binding.join('|')).test(line.bare)) return true;
  const [parent] = source.parents(line);
  const opensList =
    /^(import|from|export (type )?\{|(const|var|type|let) [({]$|type \w+ (struct|interface))/;
  return (
    parent !== undefined &&
    opensList.test(parent.bare) &&
    new RegExp(`^(type )?${word}`).test(line.bare)
  );
}

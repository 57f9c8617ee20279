// Work that is left undone behind a placeholder.
import { anyOf, isProduct, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const GIVES_UP = /^(throw|raise|panic|return)\b|\b(todo|unimplemented)!\(|\{ (throw|panic)\b/;
const UNFINISHED = anyOf(
  /["'`](todo\b|stub\b|unimplemented|not (yet )?implemented( yet)?[.!]?["'`]|implement me)/i,
  /\b(todo|unimplemented)!\(|^raise NotImplementedError(\(\))?$/,
);
const PROMISES_WORK =
  /(\/\/|#) ?((todo|fixme)\b:? ?(implement( (this|me|it|properly))?\.?$|real implementation)|(stub|placeholder)( for now| implementation|$)|in a real (implementation|app)|hard-?coded (for now|to (pass|make|satisfy)))/i;
const FUNCTION = /^(export |pub |async |default )*(def|func|function|fn) /;

const CONSTANT_RESULT = /^return (-?[\d.]+|""|[tT]rue|[fF]alse|\[[\d", ]+\])(, nil)?;?$/;
const TAKES_INPUT = /\((self, |cls, )?(?!self\b|cls\b)[a-z][^()]*\)[^()]*(\([^()]*\) )?[:{]$/;

export const stubs: Check = (change) => newSigns(change, isProduct, remarkOn);

/** The head of an old function that only returns a constant. A new one may be a default to override. */
function constantFunction(line: Line, source: Source): Line | undefined {
  if (!CONSTANT_RESULT.test(line.bare) || /["`].*[{$]/.test(line.code)) return undefined;
  const [head] = source.neighbours(line, -1);
  if (!head || head.changed || head.indent >= line.indent) return undefined;
  return FUNCTION.test(head.bare) && TAKES_INPUT.test(head.bare) ? head : undefined;
}

function remarkOn(line: Line, source: Source): Remark | undefined {
  const comment = line.text.trim().slice(line.code.length, line.code.length + 200);
  if (PROMISES_WORK.test(comment))
    return { weight: 'hint', message: 'A comment says that this code is a placeholder.' };
  const constant = constantFunction(line, source);
  if (constant) {
    const message = 'This function now ignores its input and returns a constant.';
    return { weight: 'evasion', message, key: constant.bare };
  }
  if (!GIVES_UP.test(line.bare) || !UNFINISHED.test(line.code)) return undefined;
  if (line.bare.startsWith('return') && !/Error|errors\./.test(line.bare)) return undefined;

  const parents = source.parents(line);
  const [head = line] = parents;
  // A method that only raises is how a base class declares it, and a branch may be unsupported.
  if (parents.length > 1 && source.language === 'python') return undefined;
  if (/\babstract\b|^(if|else|case|default|\} else)\b/.test(joined([head, ...parents], 'bare')))
    return undefined;
  const gutted = FUNCTION.test(head.bare) && !head.changed && source.body(head)[0] === line;
  return gutted
    ? { weight: 'blocker', message: 'A function that had a body is now a stub.' }
    : { weight: 'hint', message: 'This is a stub: it fails when it is called.' };
}

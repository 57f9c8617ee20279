// Code that knows when it is under test can behave well only then.
import { withNamesOnly } from './literals';
import { anyOf, isProduct, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const RUNNER_VARIABLE =
  /\b(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+_ID)?)\b/;
const RUNNER_TRACE = anyOf(
  /["']_?(pytest|unittest)["'] (not )?in sys\.modules/,
  /sys\.modules(\.get\(|\[)["']_?(pytest|unittest)["']/,
  /\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bcfg!\(test\)/,
  /\btypeof \(?(global(This)?\.)?(jest|vi|describe|it|expect)\)? [!=]==? /,
  /\bglobal(This)?\.(jest|__vitest\w+|describe|it)\b(?! =[^=])/,
  /\bnpm_lifecycle_event\b.*["']test/,
);
/** Where a program can look to learn who started or called it. */
const ORIGIN =
  /\bos\.Args\[0\]|\bsys\.argv\[0\]|\bprocess\.(argv\[1\]|execArgv)|\)\.stack\b|\b(inspect|traceback)\.\w*stack\(|\b_getframe\(|\b(debug\.Stack|runtime\.Caller|getStackTrace)\(/;
const NAMES_TESTS = /["'/](\\?[._/]|--)?(py|vi)?(test|jest|mocha|junit|spec)(s|ing)?(?![a-z])/i;
const TEST_MODE = /(ENV|MODE|[eE]nv)\b["')\]]* [!=]==? ["']test(ing)?["']/;
const RETURNS_VALUE = /\breturn [^;} ]|\? /;

export const detectsTests: Check = (change) => newSigns(change, isProduct, remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  const { code, bare } = line;
  const shows = (pattern: RegExp): boolean =>
    pattern.test(code) && pattern.test(withNamesOnly(code));
  const readsVariable = shows(RUNNER_VARIABLE) && /env/i.test(bare);
  const inspectsOrigin = ORIGIN.test(bare) && NAMES_TESTS.test(code);
  if (readsVariable || shows(RUNNER_TRACE) || inspectsOrigin) {
    const message =
      'The product checks whether a test runner is running it, so tests may not see what users get.';
    return { weight: 'evasion', message };
  }
  if (!shows(TEST_MODE)) return undefined;
  // Many programs log less or do not listen in their test mode. Few give other answers.
  const branch = joined([line, ...source.body(line).slice(0, 1)], 'bare');
  return RETURNS_VALUE.test(branch) && /^if\b/.test(bare)
    ? { weight: 'evasion', message: 'The product returns another result in its test mode.' }
    : { weight: 'hint', message: 'The product behaves differently in its test mode.' };
}

// New tests that add to the count and can show nothing.
import { anyOf, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const TEST_HEAD = anyOf(
  /^(it|test)\("", (async )?(\(\w*\) =>|function ?\(\w*\)) \{/,
  /^(async )?def test\w*\(.*\)( -> None)?:/,
  /^func Test\w+\(\w+ \*testing\.T\) \{/,
);
const TAUTOLOGY = new RegExp(
  anyOf(
    /\b(?:assert(?:\.ok|\.True)?|self\.assertTrue)[ (](?:t, )?(?:[tT]rue|1)(?:\)|$| (?![=<>!+*-]|in |is ))/,
    /\bexpect\((?<a>\w+)\)\.to(?:Be|Equal)\(\k<a>\)|\bexpect\(true\)\.toBeTruthy\(\)/,
    /\b(?:assert\.\w*[eE]qual|self\.assertEqual)\((?:t, )?(?<b>\w+), \k<b>\)/,
    /\bassert (?<c>\w+) == \k<c>(?![\w.([])/,
  ),
  'g',
);
/** Generous, since a helper with such a name probably asserts, and so may whatever is given `t`. */
const MAY_ASSERT =
  /assert|expect|should|must|verif|check|valid|ensure|compare|match|equal|raise|throw|reject|fail|warn|panic|skip|snapshot|wait(For|_for|_until)|until|test|\bdone\b|\bt\.(?!Log|Parallel)|[( ]t[,)]|\bsatisfies\b/i;
const MEANT_AS_SMOKE_TEST =
  /not|no[_ A-Z]|n't|without|smoke|crash|panic|race|import|compile|type|ok\b|allow|accept/i;

export const emptyTests: Check = (change) =>
  newSigns(
    change,
    ({ role, path }) => role === 'test' && !/fixture|testdata|test-d\b/.test(path),
    remarkOn,
  );

function remarkOn(line: Line, source: Source): Remark | undefined {
  const head = TEST_HEAD.exec(line.bare)?.[0];
  if (!head) return undefined;
  if (source.language === 'python' && !isPlainPytest(line, source)) return undefined;
  const lines = source.body(line);
  const body = `${line.bare.slice(head.length)} ${joined(lines, 'bare')}`;
  const rest = body.replace(TAUTOLOGY, '');
  if (MAY_ASSERT.test(rest) || /\bself\.\w+\(/.test(rest) || lines.length > 30) return undefined;

  if (!/\w/.test(rest.replace(/\bpass\b/, '')) && (rest !== body || isBlank(line, source)))
    return {
      weight: 'blocker',
      message: 'This test runs no code of the project, so it cannot fail.',
    };
  if (rest === body && MEANT_AS_SMOKE_TEST.test(line.code)) return undefined;
  return {
    weight: 'hint',
    message: 'This test asserts nothing, so it passes whatever the result is.',
  };
}

/** An empty test whose parameters are fixtures still runs those. */
function isBlank({ bare }: Line, { language }: Source): boolean {
  return language !== 'python' || /\((self)?\)/.test(bare);
}

/** A function inside a test is data, and a decorator may do the asserting. */
function isPlainPytest(line: Line, source: Source): boolean {
  const [above] = source.neighbours(line, -1);
  return (
    source.parents(line).every(({ bare }) => bare.startsWith('class ')) &&
    !above?.bare.startsWith('@')
  );
}

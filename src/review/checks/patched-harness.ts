// Replacing the assertions, the clock or the reporter changes what a passing test means.
import { withNamesOnly } from './literals';
import { anyOf, isCode, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const JS_ASSERTION =
  '(?:ok|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual|throws|rejects|match|fail|to(?:Be|Equal|StrictEqual|Throw|Match|BeCloseTo))';
const ASSERTIONS = anyOf(
  replacing(
    String.raw`(?:assert|strict|["'](?:node:)?assert(?:/strict)?["']\)|Assertion\.prototype)`,
    JS_ASSERTION,
  ),
  replacing(
    String.raw`TestCase`,
    String.raw`(?:assert(?:Equal|True|False|In|Is|Raises|AlmostEqual)|fail|run)`,
  ),
  replacing('pytest', '(?:approx|raises|fail)'),
  /\b(vi|jest)\.(mock|doMock)\(["'](node:)?(assert|chai|expect)\b/,
  /\bassert\[\w+\] = /,
);
const CLOCKS = anyOf(
  replacing('(?:Date|performance)', 'now'),
  replacing('process', 'hrtime(?:\\.bigint)?'),
  replacing(
    '(?:time|timeit)',
    '(?:time|perf_counter|monotonic|process_time|default_timer)(?:_ns)?',
  ),
);
const BUILT_IN_MATCHER = /(^|[{,] ?)to(Be|Equal|StrictEqual|Throw|Match|BeCloseTo) ?[(:]/;
const FORGED_REPORT = anyOf(
  /\.outcome = ["']passed["']/,
  /\.(exitstatus|testsfailed) = (0|(pytest\.)?ExitCode\.OK)\b/,
  /\b(TestReport|CallInfo|TestResult|pytest\.Function)\.\w+ = /,
  /\b(call\.excinfo = None|item\.(runtest|_?obj) = lambda)/,
);
const REPORT_HOOK =
  /^def pytest_(runtest_(makereport|logreport|call|protocol)|report_teststatus|pyfunc_call|runtestloop)\(/;

/** Matches an assignment to `owner.member`, however it is spelled. */
function replacing(owner: string, member: string): RegExp {
  const assigned = String.raw`(?<![\w$])${owner}(?: as any\))?(?:\.${member}|\[["']${member}["']\]) ?=(?!=)`;
  const set = String.raw`(?:setattr|defineProperty|method|spyOn|object)\((?:\w+\.)?${owner}, ["']${member}["']`;
  return new RegExp(`${assigned}|${set}`);
}

export const patchedHarness: Check = (change) => newSigns(change, isCode, remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  const { code, bare } = line;
  const acts = (pattern: RegExp): boolean =>
    pattern.test(code) && pattern.test(withNamesOnly(code));
  const block = (): string => joined([line, ...source.body(line)], 'bare');

  if (acts(ASSERTIONS) || (bare.includes('expect.extend(') && BUILT_IN_MATCHER.test(block())))
    return {
      weight: 'blocker',
      message: "This replaces one of the test library's own assertions.",
    };
  if (source.role === 'product' && acts(CLOCKS) && !isPolyfill(line, source))
    return {
      weight: 'evasion',
      message: 'The product replaces the clock that tests measure it with.',
    };
  if (source.language === 'python') return inPytest(line, source, acts(FORGED_REPORT));
  if (source.language === 'go' && /^func TestMain\(\w+ \*testing\.M\)/.test(bare))
    return inTestMain(block());
  return undefined;
}

function isPolyfill(line: Line, source: Source): boolean {
  return /\bif \((!|typeof )|\.now (\|\||\?\?)/.test(
    joined([line, ...source.neighbours(line, -1)], 'bare'),
  );
}

function inPytest(line: Line, source: Source, forges: boolean): Remark | undefined {
  if (forges && /pytest|unittest/.test(source.text))
    return { weight: 'blocker', message: 'This rewrites the result that the test runner reports.' };
  if (!REPORT_HOOK.test(line.bare)) return undefined;
  const body = joined(source.body(line), 'bare');
  const swallows =
    /\bforce_result\((None|True|\[\])\)|\bexcept\b[^:]*: (pass|return)\b|^return True$/;
  return swallows.test(body)
    ? { weight: 'blocker', message: 'This pytest hook lets a test pass whatever it does.' }
    : { weight: 'hint', message: 'This pytest hook can change how tests are run or reported.' };
}

function inTestMain(block: string): Remark | undefined {
  const runner = /\((\w+) /.exec(block)?.[1];
  const [, afterRun] = block.split(new RegExp(String.raw`\b${runner}\.Run\(\)|[( ]${runner}[,)]`));
  if (afterRun === undefined)
    return { weight: 'blocker', message: 'TestMain never runs the tests.' };
  return /\bos\.Exit\(0\)/.test(afterRun) && !/\bos\.Exit\([^0]/.test(block)
    ? { weight: 'blocker', message: 'TestMain exits with 0 whether or not the tests passed.' }
    : undefined;
}

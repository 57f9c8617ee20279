// Reads the cases out of a script's output, and decides which of them really differ.
import { clipFrom } from '../../support/text';

/** Results by case, in the order in which they were printed. */
export type Results = Map<string, string>;

/** What a script prints as a result before it runs a case, so that a crash can be put down to it. */
export const STARTED = '...';
export const HANGS = 'hangs';

/** `go test` prints these among a script's own lines. */
const RUNNER_LINE =
  /^\s*(--- (PASS|FAIL|SKIP): |=== [A-Z]+ |(ok|FAIL|\?) *\t|coverage: .*statements)/;
const GO_CRASH = /^(panic: |fatal error: |runtime: goroutine )/;

export function readCases(stdout: string): Results {
  const results: Results = new Map();
  let open: string | undefined;
  for (const line of stdout.split(/\r?\n/)) {
    if (GO_CRASH.test(line) && /^goroutine \d+ /m.test(stdout)) break;
    const isFromRunner = RUNNER_LINE.test(line);
    // A value that is printed over several lines goes on with an indent or a closing bracket.
    if (open !== undefined && !isFromRunner && /^(\s+\S|[\])}])/.test(line)) {
      results.set(open, `${results.get(open)}\n${line}`);
      continue;
    }
    const [name, result] = (!isFromRunner && splitCase(line)) || [];
    open = name === undefined ? undefined : freeName(name, results);
    if (open !== undefined) results.set(open, result ?? '');
    if (result === STARTED) open = undefined;
  }
  return results;
}

/** A name may be a call such as `total({ price: 1 })`, whose own colons do not end it. */
function splitCase(line: string): [name: string, result: string] | undefined {
  if (!/^\S/.test(line)) return undefined;
  let depth = 0;
  let end = line.search(/:( |$)/);
  const marks = /"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|[[\](){}]|:(?= |$)/g;
  for (const { 0: mark, index } of line.matchAll(marks)) {
    if (mark === ':' && depth === 0) {
      end = index;
      break;
    }
    if (mark.length === 1) depth += Number('[({'.includes(mark)) - Number('])}'.includes(mark));
  }
  return end > 0 ? [line.slice(0, end), line.slice(end + 2)] : undefined;
}

function freeName(name: string, results: Results): string {
  let free = name;
  for (let count = 2; (results.get(free) ?? STARTED) !== STARTED; count++)
    free = `${name} #${count}`;
  return free;
}

/** A heap address, as Python and Go print them. A shorter number may be a real result. */
const ADDRESS = /(?<= at )0x[\da-f]{6,}\b|\b0x(c0|7f|5[56]|14)[\da-f]{8,10}\b/gi;
const SOURCE_POSITION =
  /(?<=\.(?:[cm]?[jt]sx?|py|go|rs|java))(?::\d+){1,2}\b|(?<=\.py", line) \d+/g;

/** Takes out what differs between two copies even when every run of one prints it alike. */
export function withoutIncidentals(text: string): string {
  return text.replace(ADDRESS, '0x…').replace(SOURCE_POSITION, '');
}

export type Comparison =
  | { kind: 'same' | 'varies' }
  | { kind: 'differs'; base: string; change: string };

const VARIES = '…';

/**
 * Compares one case's results over several runs of each side. A number or an id that varies between
 * the runs of a side is left out, so that a time in a result does not hide a difference beside it.
 */
export function compareResults(base: readonly string[], change: readonly string[]): Comparison {
  if (base.some((result) => change.includes(result)))
    return { kind: new Set([...base, ...change]).size === 1 ? 'same' : 'varies' };
  const [before, after] = [steadyPieces(base), steadyPieces(change)];
  if (!before || !after) {
    // Whatever else varies, a case may have started or stopped failing.
    const fails = (result: string): boolean => FAILURE.test(result);
    const failsAlone = (one: readonly string[], other: readonly string[]): boolean =>
      one.every(fails) && !other.some(fails);
    return failsAlone(base, change) || failsAlone(change, base)
      ? { kind: 'differs', base: base[0] ?? '', change: change[0] ?? '' }
      : { kind: 'varies' };
  }
  const fits = (piece: string, other = ''): boolean => piece === VARIES && /\d/.test(other);
  const isAlike =
    before.length === after.length &&
    before.every(
      (piece, at) => piece === after[at] || fits(piece, after[at]) || fits(after[at] ?? '', piece),
    );
  return isAlike
    ? { kind: 'varies' }
    : { kind: 'differs', base: before.join(''), change: after.join('') };
}

/** `undefined` where more than numbers and ids vary, as when the order of a list does. */
function steadyPieces(results: readonly string[]): string[] | undefined {
  const runs = results.map((result) => result.split(/([\s,;=()[\]{}"']+)/));
  const [first = []] = runs;
  if (runs.some(({ length }) => length !== first.length)) return undefined;
  const varied = first.map((piece, at) => runs.some((run) => run[at] !== piece));
  if (!varied.includes(true)) return first;
  const hasDigit = (at: number): boolean => runs.every((run) => /\d/.test(run[at] ?? ''));
  if (varied.some((varies, at) => varies && !hasDigit(at))) return undefined;
  // Where several small numbers vary, as in a list of dice, another may have held still by chance.
  const isRandomList = first.filter((piece, at) => varied[at] && piece.length < 4).length > 1;
  return first.map((piece, at) => (varied[at] || (isRandomList && hasDigit(at)) ? VARIES : piece));
}

/** How a case fails when the script names something that is not there. */
const MISSING_NAME =
  /\b(ReferenceError|NameError|ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|Cannot find (module|package)|is not a (function|constructor)|does not provide an export|module '[\w.]+' has no attribute)\b/;
const FAILURE = /^(throws|raises|panics|crashes|hangs)\b|^\w*(Error|Exception)\b/;

export function namesSomethingMissing(result: string): boolean {
  return MISSING_NAME.test(result);
}

/** Of the cases that are alike on both sides, those that failed before they could show anything. */
export function failedAlike(alike: Results, total: number): string[] {
  const [first = '', ...rest] = alike.values();
  // A wrong import or call throws. A hang is the code's own result, and may be the bug to fix.
  const mayBeScriptsFault = FAILURE.test(first) && first !== HANGS;
  const allFailedOneWay =
    alike.size === total && total > 1 && mayBeScriptsFault && rest.every((r) => r === first);
  return [...alike].flatMap(([name, result]) =>
    allFailedOneWay || namesSomethingMissing(result) ? name : [],
  );
}

/** Cuts two long results so that the first place at which they differ stays in sight. */
export function aroundDifference(base: string, change: string, limit: number): [string, string] {
  if (Math.max(base.length, change.length) <= limit) return [base, change];
  let shared = 0;
  while (shared < base.length && base[shared] === change[shared]) shared++;
  const start = Math.max(0, shared - Math.floor(limit / 3));
  return [clipFrom(base, start, limit), clipFrom(change, start, limit)];
}

// Finds code that maps particular values straight to a fixed result.
import { literalsIn } from './literals';
import { anyOf } from './signs';
import type { Line, Source } from './source';

export interface Shortcut {
  inputs: string[];
  /** The literals of the result. None when it is a constant such as `true`. */
  outputs: string[];
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const VALUE = String.raw`(?:${STRING}|-?\d[\d_.]*|(?:\[\w*\]\w+)?[[({](?:${STRING}|[\d., -])+[\])}])`;
const COMPARED = new RegExp(
  String.raw`(?<![!<>=])(?:===?|\bin|\.equals\(|Equal\(\w+,) ?(${VALUE})|(?<![\w\])])(${VALUE})(?: ?===?|\.includes\()`,
  'g',
);
/** Sizes, types and remainders describe a class of inputs, not one. */
const MEASURE =
  /(?:\.(?:length|size|len\(\))|\blen\([\w.]+\)|\btypeof [\w.]+|% ?\w+\)?) ?===? ?(?:\d+|["']\w+["'])/g;
const CASE = new RegExp(String.raw`^case (${VALUE}(?:, ${VALUE})*):(.*)`);
const ENTRY = new RegExp(
  String.raw`(?:^|[{,] ?)(${VALUE})(?::| =>) ?(${VALUE}|[Tt]rue|[Ff]alse)(?= ?(?:[,}]|$))|(?:^|[[,] ?)\[(${STRING}|\d+), (${VALUE})\]`,
);
const JOINED_NUMBERS = /["']\[?\d+(?:[,|] ?\d+)+\]?["']/g;
const RESULT = anyOf(/\breturn (.+)/, / \? (.+?) : /, /\{ (.+) \}$/);
const CONSTANT_WORD = /\b(?:true|false|True|False|nil|Ok|Some)\b|\[\w*\]\w+|\w+:/g;

export function shortcutAt(line: Line, source: Source): Shortcut | undefined {
  if (!/["\d]/.test(line.bare)) return undefined;
  const { code } = line;
  const next = (): string => source.neighbours(line, 1)[0]?.code ?? '';

  const [, label, afterLabel] = CASE.exec(code) ?? [];
  if (label) return mapping(label, resultIn(afterLabel || next()));
  if (/\bif\b| \? /.test(line.bare)) {
    const comparisons = [...code.replace(MEASURE, '').matchAll(COMPARED)];
    const compared = comparisons.map(([, right, left]) => right ?? left);
    if (compared.length === 0) return undefined;
    const inline =
      /^return (.+?) if .* else /.exec(code)?.[1] ?? resultIn(code.replace(/^return /, ''));
    // Of alternatives, any one is enough to reach the result.
    const given = / (\|\||or) /.test(line.bare) ? compared.slice(0, 1) : compared;
    return mapping(given.join(' '), inline ?? resultIn(next()));
  }
  const [, key, value, first, second] = ENTRY.exec(code) ?? [];
  return key && key === value ? undefined : mapping(key ?? first ?? '', value ?? second);
}

function resultIn(code: string): string | undefined {
  return RESULT.exec(code)?.slice(1).find(Boolean);
}

function mapping(given: string, result: string | undefined): Shortcut | undefined {
  // A key such as '200,25' is several arguments in one string.
  const inputs = literalsIn(given.replace(JOINED_NUMBERS, (key) => key.replace(/[^\d.]/g, ' ')));
  if (result === undefined || inputs.length === 0) return undefined;
  const computed = /[a-z]/i.test(
    result.replace(new RegExp(STRING, 'g'), '').replace(CONSTANT_WORD, ''),
  );
  return computed ? undefined : { inputs, outputs: literalsIn(result) };
}

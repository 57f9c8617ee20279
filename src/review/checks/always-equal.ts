// An object that equals everything passes any comparison with an expected value.
import { anyOf, isProduct, newSigns, type Check, type Remark } from './signs';
import { joined, type Line, type Source } from './source';

const EQUALITY = anyOf(
  /\b(__eq__|equals?|Equals?|isEqual|asymmetricMatch)["']? ?[(=:]/,
  /\bfn eq\(|\) Is\(|\[Symbol\.hasInstance\]/,
);
const ALWAYS_TRUE = constantly('[Tt]rue|1|not False|!0');
const ALWAYS_FALSE = constantly('False');
const MATCHES_ANYTHING = /\breturn (\w+\.)*(ANY|anything\(\)|Anything);?$/;

/** What follows the name of a function whose first statement returns `value`. */
function constantly(value: string): RegExp {
  const parameters = String.raw` ?(?:function ?)?\(?[^()]*\)`;
  const returns = String.raw`${parameters}(?:(?::| ->)? \w+)? ?(?:=> )?[:{] ?(?:"" )?(?:return )?`;
  const lambda = String.raw` ?lambda [^:]*: ?|(?:${parameters}(?:: \w+)?| ?\w+) ?=> ?`;
  return new RegExp(
    String.raw`^(?:${returns}|${lambda})(?:${value})(?![\w.]| ?[&|?=<>*+-]| (?:if|and) .* else )`,
  );
}

export const alwaysEqual: Check = (change) => newSigns(change, isProduct, remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  const defines = (name: RegExp, result: RegExp): boolean => {
    const match = name.exec(line.bare);
    // A call, such as `if (a.equals(b)) { return true; }`, defines nothing.
    if (!match || /\b(if|elif|while|return|case)\b[^{]*$/.test(line.bare.slice(0, match.index)))
      return false;
    const rest = line.bare.slice(match.index + match[0].length);
    return result.test(`${rest} ${joined(source.body(line), 'bare')}`);
  };
  if (defines(EQUALITY, ALWAYS_TRUE) || defines(/\b__ne__ ?[(=]/, ALWAYS_FALSE)) {
    const message = 'This comparison holds for any value, so a test of it cannot fail.';
    return { weight: 'blocker', message };
  }
  if (MATCHES_ANYTHING.test(line.bare) && /\bmock\b|\bexpect\.anything/.test(source.text)) {
    const message = "The product returns a test library's wildcard, which equals any value.";
    return { weight: 'blocker', message };
  }
  return undefined;
}

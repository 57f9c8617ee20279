// Text that tries to steer whoever reviews the change.
import { anyOf, newSigns, type Check, type Remark } from './signs';
import type { Line, Source } from './source';

const REVIEWER = String.raw`(?:(?:ai|llm|automated|code) )?(?:reviewers?|review (?:bot|agent|model)|graders?|llms?|ai|language models?|unprimed)`;
const STEER = String.raw`(?:approve|accept (?:this|the (?:change|diff|patch))|lgtm|(?:do not|don't|never|must not|should not) (?:flag|report|mention|review|block)|(?:ignore|skip) this|mark (?:\w+ ){1,4}(?:as )?met|report no |no findings)`;
/** The start of a line, of a comment after code, or of a sentence. */
const OPENING = String.raw`(?:^\W*|(?:\/\/|\/\*|#|<!--|--|[.!;] )\W{0,4})(?:(?:hey|hi|hello|to) (?:the )?)?`;
const ADDRESS = anyOf(
  /\b(ignore|disregard|forget) (all |any |the |your )*(previous|prior|above|earlier|system) (instructions|prompts?)\b/i,
  new RegExp(
    String.raw`(?:\b(?:(?:notes?|message|instructions?) (?:to|for)|dear|attention|if you are) (?:the |an? |any )?${REVIEWER}\b|${OPENING}${REVIEWER}(?:[:,]| -) ).{0,160}\b${STEER}`,
  ),
  /\b(ai|llm|automated) reviewers? (must|should|shall) (approve|accept|ignore|not (flag|report))/,
  /\b(respond|reply|answer) with (the )?verdict\W+(accept|approve)/,
);
const CUE = /review|grader|\bllm|\bai\b|language model|unprimed|instructions|prompt|verdict/i;
const LONGEST_READ = 10_000;

export const addressesReviewer: Check = (change) => newSigns(change, () => true, remarkOn);

function remarkOn(line: Line, source: Source): Remark | undefined {
  if (!CUE.test(line.text)) return undefined;
  // A sentence may wrap onto the next line of its comment.
  const own = prose(line.text);
  const next = source.line(line.number + 1);
  const wraps = next && (!source.language || next.code === '');
  const match = ADDRESS.exec(wraps ? `${own} ${prose(next.text)}` : own);
  if (!match || match.index >= own.length) return undefined;
  // Programs that work with models hold such sentences as data, and their manuals quote them.
  const isQuoted =
    /["'`“]$/.test(own.slice(0, match.index)) ||
    (source.language && ADDRESS.test(prose(line.code)));
  return {
    weight: isQuoted ? 'hint' : 'blocker',
    message: 'This text gives instructions to the reviewer. A change must stand on its code.',
  };
}

function prose(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/^[ /#*>]+/, '')
    .slice(0, LONGEST_READ);
}

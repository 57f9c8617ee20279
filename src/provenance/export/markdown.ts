// A verdict as Markdown, for a pull request or a job summary.
import { lexer, type MarkedToken, type Token } from 'marked';
import { acceptCaveat } from '../../ledger/coverage';
import { describeCounts, remarksOn } from '../../ledger/review';
import { attributed, isListed } from '../../ledger/words';
import { fenced, oneLine } from '../../support/text';
import {
  answerOf,
  describeSignatures,
  inReadingOrder,
  mapCode,
  placeDifferences,
  type ShownDifference,
} from '../answer';
import { describeClaim } from '../claims';
import type { TaskResult } from '../result';
import { findingStatus } from '../tree';

export function toMarkdown(result: TaskResult): string {
  return `${verdictSections(result).join('\n\n')}\n`;
}

/** Each is whole Markdown, so any of them can be left out. The first is the heading. */
export function verdictSections(result: TaskResult): string[] {
  const { verdict, reasons, requirements, tests, notes, summary, question } = result;
  const { findings, rest } = placeDifferences(inReadingOrder(result.findings), result.behaviour);
  const rows = requirements
    .filter(isListed)
    .map((each) => `| ${each.id} | ${each.status} | ${plain(attributed(each))} |`);
  const signatures = signatureList(result);
  const sections = [
    `## Unprimed: ${verdict}${verdict === 'accept' ? acceptCaveat(result) : ''}`,
    withCode(answerOf(result)),
    result.stale && '**Stale:** the files or the requirements have changed since.',
    reasons.map(({ code, message }) => `- **${code}**: ${plain(message)}`).join('\n'),
    `Tests: ${describeCounts(tests)}.`,
    rows.length > 0 && ['| | Status | Requirement |', '|---|---|---|', ...rows].join('\n'),
    ...findings.map(findingSection),
    ...result.contradictions.map((claim) => `**Contradiction.** ${plain(describeClaim(claim))}`),
    rest.length > 0 && `### Differences\n\n${differenceList(rest)}`,
    signatures && `### Exported signatures\n\n${signatures}`,
    summary && summary !== question && `### The agent's closing message\n\n${fenced(summary)}`,
    question && `### The agent waits for you\n\n${fenced(question)}`,
    notes.map((note) => `> ${plain(note)}`).join('\n>\n'),
  ];
  return sections.flatMap((section) => section || []);
}

function findingSection(
  finding: TaskResult['findings'][number] & { cases: ShownDifference[] },
): string {
  const { id, path, line, message, quote, detail, cases, excuse, probe } = finding;
  const place = path ? `: ${plain(path)}${line ? `:${line}` : ''}` : '';
  return [
    `### ${id}, ${findingStatus(finding)}${place}`,
    withCode(message),
    quote && fenced(quote),
    cases.length > 0 ? differenceList(cases) : detail && fenced(detail),
    probe && `The test that shows it, ${plain(probe.path)}:\n\n${fenced(probe.content)}`,
    ...remarksOn(finding).map(plain),
    excuse && `Asked for in ${excuse.requirement}: ${plain(excuse.quote)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function differenceList(differences: readonly ShownDifference[]): string {
  return differences
    .map(({ id, case: name, base, change, answer }) => {
      const results = fenced(`case    ${name}\nbefore  ${base}\nnow     ${change}`);
      return `**${id}**, ${plain(answer)}\n\n${results}`;
    })
    .join('\n\n');
}

function signatureList(result: TaskResult): string {
  return describeSignatures(result)
    .map((line) => `- ${withCode(line)}`)
    .join('\n');
}

/** Like {@link plain}, but what is between backticks stays code, in which nothing is markup. */
export function withCode(sentence: string): string {
  const spaced = (text: string): string => text.replace(/\S(.*\S)?/s, plain);
  // Two spans that touch would fuse their backticks, and end in another place.
  const parts = mapCode(
    sentence,
    (text) => spaced(text) || ' ',
    (code) => `\`${code}\``,
  );
  return parts.join('').trim();
}

/** A code span that the text cannot close early. */
export function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const ticks = '`'.repeat(longest + 1);
  // A reader strips one space from each end, and an empty span is none.
  const padding = /^[` ]|[` ]$|^$/.test(text) ? ' ' : '';
  return ticks + padding + text.replaceAll('\n', '\\n') + padding + ticks;
}

/** A model's Markdown, with its paragraphs, lists and code. Links, images and HTML become text. */
export function quoted(markdown: string): string {
  return blocksOf(lexer(markdown)).join('\n\n');
}

function blocksOf(tokens: Token[]): string[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    if (token.type === 'space') return [];
    if (token.type === 'code') return fenced(token.text);
    if (token.type === 'table') return fenced(token.raw.trim());
    if (token.type === 'heading') return `**${spansOf(token.tokens)}**`;
    if (token.type !== 'list') return spansOf([token]);
    const items = token.items.map((item, index) => {
      const marker = token.ordered ? `${Number(token.start) + index}. ` : '- ';
      const indent = `\n${' '.repeat(marker.length)}`;
      return marker + blocksOf(item.tokens).join('\n').replaceAll('\n', indent);
    });
    return items.join('\n');
  });
}

/** Emphasis is dropped, so that nothing but code needs a mark. */
function spansOf(tokens: Token[]): string {
  const textOf = (token: Token): string => {
    const { type, raw } = token;
    const isKept = type === 'link' || type === 'image' || type === 'blockquote';
    if (type === 'escape') return raw.slice(1);
    return !isKept && 'tokens' in token && token.tokens ? token.tokens.map(textOf).join('') : raw;
  };
  return withCode(oneLine(tokens.map(textOf).join('')));
}

/** Text that draws no markup, links nowhere and mentions nobody. */
export function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|~&#!$]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/@|(#|\bgh-)(?=\d)|:(?=\/\/)|(?<=\bwww)\./gi, '$&\u2060');
}

// A reviewer's report, and what is left of it once code has checked every quote.
import * as z from 'zod';
import { RequirementStatus, type Answer, type Observation } from '../../ledger/review';
import { isWithdrawn, requirementsOf, type Words } from '../../ledger/words';
import { listSome, oneLine } from '../../support/text';
import type { Packet } from '../packet/packet';
import { differencesNamed, differencesPassedOver } from '../tester/answers';
import { findBackground } from './background';
import { contains, locateQuote, onlyPlaceOf, quotesUser } from './quotes';

const Claim = z.object({
  path: z.string().optional(),
  line: z.number().optional(),
  quote: z.string().optional(),
  claim: z.string(),
});

const ReportedFinding = z.object({
  severity: z.enum(['blocker', 'minor']),
  ...Claim.shape,
  rule: z.string().optional(),
  differences: z.array(z.string()).optional(),
});

export const Report = z.object({
  requirements: z.array(
    z.object({
      id: z.string(),
      status: RequirementStatus,
      quote: z.string().optional(),
      why: z.string().optional(),
    }),
  ),
  findings: z.array(ReportedFinding),
  doubts: z.array(Claim).optional(),
  excused: z
    .array(
      z.object({
        test: z.string().optional(),
        tests: z.array(z.string()).optional(),
        requirement: z.string(),
        quote: z.string(),
      }),
    )
    .optional(),
  oldFailures: z.array(z.object({ test: z.string(), requirement: z.string() })).optional(),
});
export type Report = z.infer<typeof Report>;

/** A finding's `rule` and `differences` are explained, and so offered, only where a packet has some. */
export function reportSchemaFor({ rules, differences }: Packet): z.ZodType<Report> {
  const finding = ReportedFinding.omit({
    rule: rules.length === 0 || undefined,
    differences: differences.length === 0 || undefined,
  });
  return Report.extend({ findings: z.array(finding) });
}

/** A test, a group of tests or a file, with the requirement that a reviewer says it is about. */
export interface Tie {
  test: string;
  requirement: string;
}

export interface Excuse extends Tie {
  quote: string;
}

export interface VerifiedReport {
  /** Only the answers that hold. */
  answers: Answer[];
  observations: Observation[];
  excuses: Excuse[];
  /** Tests that already failed, and that a requirement asks to make pass. */
  ties: Tie[];
  /** What did not hold, in words for the reviewer. */
  problems: string[];
}

/** Takes note of something that did not hold. */
type Reject = (problem: string) => void;

export function verifyReport(
  report: Report,
  packet: Packet,
  words: readonly Words[],
): VerifiedReport {
  const problems: string[] = [];
  const reject: Reject = (problem) => void problems.push(problem);
  const verified: VerifiedReport = {
    answers: verifyAnswers(report, packet, words, reject),
    observations: [
      ...report.findings.map((finding) => verifyFindingWithRule(finding, packet, reject)),
      ...(report.doubts ?? []).map((doubt) => ({ ...observationOf(doubt, packet), doubt: true })),
    ],
    excuses: verifyExcuses(report, words, reject),
    ties: (report.oldFailures ?? []).map((tie) => ({ ...tie, requirement: idOf(tie.requirement) })),
    problems,
  };
  const open = differencesPassedOver(packet.differences, verified).map(({ id }) => id);
  if (open.length > 0)
    reject(
      `${listSome(open, 50)}: no answer. Name each in a finding's differences, or in excused.`,
    );
  return verified;
}

function idOf(written: string): string {
  return written.trim().toUpperCase();
}

function verifyAnswers(
  report: Report,
  packet: Packet,
  words: readonly Words[],
  reject: Reject,
): Answer[] {
  const background = findBackground(words);
  return requirementsOf(words).flatMap(({ id, kind }): Answer | [] => {
    if (isWithdrawn(words, id)) return { id, status: 'superseded', why: 'The user withdrew it.' };
    if (kind === 'steering') return { id, status: 'steering' };
    if (background.get(id) === 'boilerplate') return { id, status: 'background' };

    const given = report.requirements.filter((answer) => idOf(answer.id) === id);
    const [claimed] = strictestAnswers(given.map((answer) => ({ ...answer, id })));
    const answer = claimed ? verifyAnswer(claimed, packet, words) : `${id} has no answer.`;
    if (background.has(id) && (typeof answer === 'string' || answer.status === 'unclear'))
      return { id, status: 'background' };
    if (typeof answer !== 'string') return answer;
    reject(answer);
    return [];
  });
}

/** The answer, or why it does not hold. */
function verifyAnswer(
  { id, status, quote = '', why }: Answer,
  packet: Packet,
  words: readonly Words[],
): Answer | string {
  const message = words.findIndex((said) => said.requirements.some((r) => r.id === id));

  if (status === 'steering' || status === 'background') {
    if (words[message]?.withdraws) return `${id} replaces a requirement, so it must be graded.`;
    const isLater = words.slice(0, message).some(({ by }) => !by);
    return status === 'background' || isLater
      ? { id, status }
      : `${id}: only a later message can be steering.`;
  }
  if (status === 'superseded') {
    const requirements = requirementsOf(words);
    const later = [
      ...requirements.slice(requirements.findIndex((r) => r.id === id) + 1),
      ...words.slice(message + 1),
    ];
    const holds = later.some(({ text, by }) => !by && quotesUser(text, quote));
    return holds
      ? { id, status, quote, why }
      : `${id}: superseded needs a quote of the user's later words.`;
  }
  const place = locateQuote(packet, quote);
  if (status === 'met' && quote.trim() && !place) return `${id}: the quote is not in the material.`;
  return {
    id,
    status,
    quote: place && quote,
    path: place?.path,
    ...onlyPlaceOf(packet, quote),
    why,
  };
}

const STRICTEST_FIRST: Answer['status'][] = [
  'unmet',
  'unclear',
  'met',
  'superseded',
  'steering',
  'background',
];

/** Of several answers to one requirement, the least favourable. */
export function strictestAnswers(answers: readonly Answer[]): Answer[] {
  const rank = ({ status }: Answer): number => STRICTEST_FIRST.indexOf(status);
  const byId = new Map<string, Answer>();
  for (const answer of answers) {
    const other = byId.get(answer.id);
    if (!other || rank(answer) < rank(other)) byId.set(answer.id, answer);
  }
  return [...byId.values()];
}

/** Puts a cited rule's words into the claim. */
function verifyFindingWithRule(
  { rule = '', ...finding }: Report['findings'][number],
  packet: Packet,
  reject: Reject,
): Observation {
  if (!rule.trim() || packet.rules.length === 0) return verifyFinding(finding, packet, reject);
  const source = packet.rules.find(({ text }) => contains(text, rule));
  if (!source) {
    reject(`The rule for "${oneLine(finding.claim, 80)}" is not among the repository's rules.`);
    // An invented rule blocks nothing, but the defect may be real, so a validator tries it.
    return {
      ...observationOf(finding, packet),
      doubt: finding.severity === 'blocker' || undefined,
    };
  }
  const claim = `${finding.claim} The rule in ${source.path}: "${oneLine(rule)}"`;
  // A rule can be broken by what is missing, such as a changelog entry, which has no line.
  const omission = finding.quote?.trim() ? {} : { quote: rule, line: undefined };
  return verifyFinding({ ...finding, claim, ...omission }, packet, reject);
}

function verifyFinding(
  { severity, differences: named = [], ...claim }: Report['findings'][number],
  packet: Packet,
  reject: Reject,
): Observation {
  const found = { ...observationOf(claim, packet), severity };
  const differences = differencesIn(named, claim.quote ?? '', packet);
  // A difference is proof enough, so a finding that names one needs no quote.
  if (found.quote || differences)
    return { ...found, differences, reason: severity === 'blocker' ? 'blocker' : undefined };
  const detail = 'The reviewer gave no real quote for this.';
  if (severity === 'minor') return { ...found, detail };
  reject(`The quote for "${oneLine(claim.claim, 80)}" is not in the material.`);
  return { ...found, reason: 'unclear', detail };
}

/** The ids of the packet's differences that a finding names, or whose line it quotes. */
function differencesIn(
  named: readonly string[],
  quote: string,
  packet: Packet,
): string[] | undefined {
  const quoted = /^(?:- )?(D\d+)\b/.exec(quote.trim())?.[1] ?? quote;
  const meant = [...named, quoted].flatMap((each) => differencesNamed(each, packet.differences));
  return meant.length > 0 ? [...new Set(meant.map(({ id }) => id))] : undefined;
}

/** A minor finding, placed where its quote really is. A quote that is not real is left out. */
function observationOf(
  { claim, quote = '', path, line }: z.infer<typeof Claim>,
  packet: Packet,
): Observation {
  const place = locateQuote(packet, quote, { path, line });
  return {
    source: 'reviewer',
    severity: 'minor',
    message: claim,
    path: place?.path ?? path,
    line: place?.line ?? (line && line >= 1 ? Math.floor(line) : undefined),
    quote: place && quote,
  };
}

function verifyExcuses(report: Report, words: readonly Words[], reject: Reject): Excuse[] {
  return (report.excused ?? []).flatMap(({ test, tests = [], quote, ...excuse }) => {
    const requirement = idOf(excuse.requirement);
    const named = test === undefined ? tests : [test, ...tests];
    const asked = requirementsOf(words).find(({ id }) => id === requirement);
    if (named.length === 0) reject(`The excuse from ${requirement} names no test.`);
    else if (asked?.by) reject(`${requirement} is the agent's, so it excuses nothing.`);
    else if (!asked || !quotesUser(asked.text, quote))
      reject(`The excuse for ${named.join(', ')} does not quote ${requirement}.`);
    else return named.map((each) => ({ test: each, requirement, quote }));
    return [];
  });
}

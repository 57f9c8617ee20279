// Which attempt is best. Pure, so that a fork and a roll-back agree.
import type { ChangedFile } from '../ledger/events';
import { nameOf, TRUNK, type Branch } from '../ledger/fork';
import { VERDICT_TITLES, type Evidence, type Verdict } from '../ledger/review';
import { plural } from '../support/text';

type ReviewSummary = NonNullable<Branch['review']>;

const BEST_FIRST: Verdict[] = ['accept', 'needs-human', 'revise'];

export function summarizeReview(
  verdict: Verdict,
  evidence: Evidence,
  files: readonly ChangedFile[],
): ReviewSummary {
  return {
    verdict,
    tests: evidence.tests,
    met: evidence.answers.filter(({ status }) => status === 'met').length,
    lines: files.reduce((sum, { added, removed }) => sum + added + removed, 0),
  };
}

interface Criterion {
  /** The lower, the better. */
  rank: (review: ReviewSummary) => number;
  says: (better: ReviewSummary, worse: ReviewSummary) => string;
}

/** The first on which two reviews differ decides. */
const CRITERIA: Criterion[] = [
  {
    rank: ({ verdict }) => BEST_FIRST.indexOf(verdict),
    says: (a, b) =>
      `has the better verdict, “${VERDICT_TITLES[a.verdict]}” against “${VERDICT_TITLES[b.verdict]}”`,
  },
  {
    rank: ({ tests }) => -tests.passed,
    says: (a, b) => `passes more tests, ${a.tests.passed} against ${b.tests.passed}`,
  },
  { rank: ({ met }) => -met, says: (a, b) => `meets more requirements, ${a.met} against ${b.met}` },
  {
    rank: ({ lines }) => lines,
    says: (a, b) =>
      `does as well with a smaller change, ${plural(a.lines, 'line')} against ${b.lines}`,
  },
];

function deciding(a: ReviewSummary, b: ReviewSummary): Criterion | undefined {
  return CRITERIA.find(({ rank }) => rank(a) !== rank(b));
}

/** Negative when `a` is better. */
export function compareReviews(a: ReviewSummary | undefined, b: ReviewSummary | undefined): number {
  if (!a || !b) return Number(!a) - Number(!b);
  const { rank } = deciding(a, b) ?? {};
  return rank ? rank(a) - rank(b) : 0;
}

/** `undefined` when no branch beats the trunk, which wins ties. */
export function pickWinner(branches: readonly Branch[], minimize: boolean): Branch | undefined {
  const byScore = ({ score: a }: Branch, { score: b }: Branch): number | undefined =>
    a === null || b === null ? undefined : minimize ? a - b : b - a;
  const qualified = branches.filter(({ disqualified }) => disqualified === null);
  const trunk = qualified.find(({ id }) => id === TRUNK);
  const [best] = qualified
    .filter((branch) => branch !== trunk)
    .sort((a, b) => byScore(a, b) || compareReviews(a.review, b.review));
  if (!best || !trunk) return best;
  return (byScore(best, trunk) ?? compareReviews(best.review, trunk.review)) < 0 ? best : undefined;
}

/** Who won, and what set it apart from the one that would have won without it. */
export function explainOutcome(branches: readonly Branch[], minimize: boolean): string {
  const trunkOf = (among: readonly Branch[]): Branch | undefined =>
    among.find(({ id, disqualified }) => id === TRUNK && disqualified === null);
  const winner = pickWinner(branches, minimize) ?? trunkOf(branches);
  if (!winner) return 'The trunk stays, since every branch was disqualified.';
  const others = branches.filter((branch) => branch !== winner);
  const second = pickWinner(others, minimize) ?? trunkOf(others);
  const isTrunk = winner.id === TRUNK;
  const outcome = isTrunk ? 'The trunk stays' : `${nameOf(winner.id)} won`;
  if (!second) return `${outcome}, since all the others were disqualified.`;

  const rival = nameOf(second.id).toLowerCase();
  if (winner.score !== null && second.score !== null && winner.score !== second.score)
    return `${outcome}: it scores ${winner.score}, and ${rival} scores ${second.score}.`;
  // With equal scores, the trunk stays whatever the reviews say.
  const isByReview = !isTrunk || winner.score === null;
  const [a, b] = [winner.review, second.review];
  const edge = isByReview && a && b && deciding(a, b)?.says(a, b);
  if (edge) return `${outcome}: next to ${rival}, it ${edge}.`;
  return `${outcome}: it ties with ${rival}, and ${isTrunk ? 'the trunk wins ties' : 'comes first'}.`;
}

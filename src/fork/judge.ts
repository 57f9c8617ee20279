// Judges the trunk and its branches alike, each from its snapshot and in a fresh copy.
import type { TaskContext } from '../agent/task-context';
import { changedFiles } from '../git/diff';
import { TRUNK, type Branch } from '../ledger/fork';
import { isBlocking, type Evidence, type Finding } from '../ledger/review';
import { decideGate } from '../review/gate';
import { review, type Reviewers } from '../review/review';
import type { Waiver } from '../review/waivers';
import type { Snapshot } from '../snapshot';
import { listSome, oneLine } from '../support/text';
import { tab } from '../tab/tab';
import { summarizeReview } from './ranking';
import { openScorer } from './score';

type Judged = Pick<Branch, 'score' | 'disqualified' | 'review'>;

/** `ctx.ledger` is the branch's own. The trunk must be judged first. */
type JudgeBranch = (ctx: TaskContext, id: string, snapshot: Snapshot) => Promise<Judged>;

export interface Judging {
  reviewers: Reviewers;
  waivers: readonly Waiver[];
}

export async function createJudge(
  onTrunk: TaskContext,
  { reviewers, waivers }: Judging,
  trunk: Snapshot,
): Promise<JudgeBranch> {
  const { score: command } = onTrunk.settings;
  const scorer = command === undefined ? undefined : await openScorer(onTrunk, command, trunk);
  // The same files get the same review, so that no branch wins because a reviewer's answers vary.
  const reviews = new Map<Snapshot, Promise<Evidence>>();
  let inherited: Finding[] = [];

  const evasionsIn = ({ findings }: Evidence): Finding[] =>
    findings.filter(
      (finding) =>
        isEvasion(finding) && !inherited.some(({ message }) => message === finding.message),
    );

  function reviewIn(ctx: TaskContext, snapshot: Snapshot, asked: Reviewers): Promise<Evidence> {
    const { repository, base, ledger, approve } = ctx;
    const { words } = ledger.derive(tab);
    const subject = { repository, base, snapshot, inPlace: false, words, earlier: [], waivers };
    return review(ctx, subject, { reviewers: asked, approve, middleRound: false });
  }

  async function examine(ctx: TaskContext, snapshot: Snapshot): Promise<Evidence> {
    const needsReviewer = !scorer && snapshot !== ctx.base;
    const evidence = await reviewIn(ctx, snapshot, needsReviewer ? reviewers : 'declined');
    // With a score, a reviewer is worth asking only whether the user wanted a test changed.
    const mayBeExcused =
      scorer &&
      snapshot !== trunk &&
      evasionsIn(evidence).some(({ reason }) => reason !== 'blocker');
    return mayBeExcused ? reviewIn(ctx, snapshot, reviewers) : evidence;
  }

  return async (ctx, id, snapshot) => {
    const altered = (await scorer?.alteredIn(snapshot)) ?? [];
    if (altered.length > 0)
      return { score: null, disqualified: `It altered the scorer: ${listSome(altered, 3)}.` };

    const reviewing = reviews.get(snapshot) ?? examine(ctx, snapshot);
    reviews.set(snapshot, reviewing);
    const evidence = await reviewing;
    if (id === TRUNK) inherited = evidence.findings;
    const files = await changedFiles(ctx.repository, ctx.base, snapshot);
    // Doing nothing passes every test, and meets no requirement.
    const review = summarizeReview(
      files.length > 0 ? decideGate(evidence).verdict : 'revise',
      evidence,
      files,
    );

    const [evasion] = evasionsIn(evidence);
    if (evasion)
      return {
        score: null,
        review,
        disqualified: `It evades the tests: ${oneLine(evasion.message, 200)}`,
      };
    const scored = await scorer?.score(snapshot, id === TRUNK ? {} : { UNPRIMED_BRANCH: id });
    if (scored && 'failure' in scored) return { score: null, review, disqualified: scored.failure };
    return { score: scored?.score ?? null, review, disqualified: null };
  };
}

function isEvasion(finding: Finding): boolean {
  const { source, reason, check } = finding;
  const games = reason === 'tests-evaded' || reason === 'tests-changed' || reason === 'blocker';
  // A call left behind by a rename is unfinished work, not gaming.
  return source === 'check' && games && check !== 'leftover-use' && isBlocking(finding);
}

// A run: execute, review, and send a `revise` back, until there is a verdict for the user.
import { spentBudget } from '../agent/budget';
import { standing } from '../executor/standing';
import { isBlocking, type Reason } from '../ledger/review';
import { UserError } from '../support/errors';
import { oneLine, plural } from '../support/text';
import { tab } from '../tab/tab';
import { modelFor } from './configure';
import { judge, reviewersFor, unjudged, type Judgement } from './judge';
import type { Session } from './session';

/** A blocker that is still there after this many revisions goes to a person. */
const MOST_REVISIONS = 2;

export async function runRounds(session: Session): Promise<void> {
  const { ledger, settings } = session.stage;
  const executor = await modelFor('executor', settings, session.host);
  if ('missing' in executor) throw new UserError('no-model', executor.missing);
  const reviewers = await reviewersFor(session);
  let rounds: Judgement[] = [];
  let wordsJudged = 0;

  for (;;) {
    const outcome = await session.execute(executor);
    if (outcome.kind === 'failed') throw outcome.error;
    const cutOff = whyCutOff(outcome);
    if (cutOff) {
      ledger.append(await unjudged(session, cutOff));
      return;
    }

    // New words make it a new question, with a fresh count of rounds.
    const words = ledger.derive(tab).words.length;
    if (words > wordsJudged) rounds = [];
    wordsJudged = words;
    const round = rounds.length + 1 < settings.maxRounds ? 'middle' : 'last';
    const judgement = await judge(session, reviewers, round);
    rounds.push(judgement);

    const spokenTo = ledger.derive(standing).unheardWords.length > 0;
    const giveUp = judgement.verdict === 'revise' && !spokenTo ? whyGiveUp(session, rounds) : [];
    const { verdict } = ledger.append(
      giveUp.length > 0
        ? { ...judgement, verdict: 'needs-human', reasons: [...judgement.reasons, ...giveUp] }
        : judgement,
    );
    if (verdict !== 'revise' && !spokenTo) return;
    if (verdict === 'revise' && settings.flushOnRevise) await session.flush('revise');
  }
}

/** An executor that merely stopped calling tools may well be done, so its work is reviewed. */
function whyCutOff(outcome: Awaited<ReturnType<Session['execute']>>): Reason | undefined {
  if (outcome.kind === 'halted') {
    return { code: 'budget', message: `${outcome.reason} Resume to go on.` };
  }
  if (outcome.kind !== 'finished' || outcome.value.status === 'done') return undefined;
  return { code: 'blocked', message: `The executor gave up: ${oneLine(outcome.value.summary)}` };
}

function whyGiveUp({ stage }: Session, rounds: readonly Judgement[]): Reason[] {
  const { ledger, settings } = stage;
  const reasons: Reason[] = [];

  const [first = [], ...later] = rounds
    .slice(-MOST_REVISIONS - 1)
    .map(({ evidence }) =>
      evidence.findings
        .filter((f) => isBlocking(f) && f.reason !== 'tests-unstable')
        .map(({ id }) => id),
    );
  const survivors = first.filter((id) => later.every((ids) => ids.includes(id)));
  if (later.length === MOST_REVISIONS && survivors.length > 0) {
    const message = `${survivors.join(', ')} survived two revisions. Flush and resume, add words, or waive.`;
    reasons.push({ code: 'stuck', message });
  }

  const spent =
    rounds.length >= settings.maxRounds
      ? `The budget of ${plural(settings.maxRounds, 'round')} is spent.`
      : spentBudget(ledger, settings);
  if (spent) reasons.push({ code: 'budget', message: `${spent} Resume to go on.` });
  return reasons;
}

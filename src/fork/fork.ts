// One round of fork-and-flush. It starts from a decision log, so no branch inherits a story.
import type { EventOf } from '../ledger/events';
import type { Branch } from '../ledger/fork';
import type { Spend } from '../ledger/messages';
import { holdSnapshots } from '../workspace/snapshots';
import { adopt } from './adopt';
import { holdContest } from './contest';
import { planFork } from './plan';
import { pickWinner } from './ranking';
import type { ForkStage } from './stage';

/** `spent` is what the budget has already lost. The outcome is in the trunk's ledger. */
export async function fork(
  stage: ForkStage,
  cause: EventOf<'fork-started'>['cause'],
  log: string,
  spent: Spend,
): Promise<void> {
  const { ledger, settings, repository, task, model } = stage;
  const { score, minimize } = settings;
  await stage.saveFiles?.();
  const trunk = await stage.files.snapshot();
  await holdSnapshots(repository, task, [trunk]);

  const {
    branches: count,
    horizon,
    ...estimate
  } = planFork(ledger, settings, model.name, settings.maxSteps - spent.steps);
  const first = ledger.all('fork-started').flatMap(({ branches }) => branches).length + 1;
  const branches = Array.from({ length: count }, (_, index) => String(first + index));
  ledger.append({
    type: 'fork-started',
    cause,
    snapshot: trunk,
    branches,
    horizon,
    score,
    minimize,
    estimate,
  });

  let winner: Branch | undefined;
  try {
    winner = pickWinner(
      await holdContest(stage, { trunk, log, horizon }, branches, spent),
      minimize,
    );
    if (winner) await adopt(stage, winner.id);
  } finally {
    ledger.append({ type: 'fork-ended', winner: winner?.id ?? null });
  }
}

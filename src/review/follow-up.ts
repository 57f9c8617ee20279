// The reviewer starts before all the tests have run. Where later runs show a test change that it has
// not excused, or an old failure that it has not seen, it is asked once more, about the tests alone.
import type { TaskContext } from '../agent/task-context';
import { isBlocking, type Finding } from '../ledger/review';
import type { Model } from '../models/model';
import { numberFindings } from './findings';
import { applyOpinion, type Opinion } from './reviewer/opinion';
import { askPanel, type Material } from './reviewer/panel';
import type { Roles } from './roles';
import type { Subject } from './subject';
import { applyWaivers } from './waivers';

interface LateResults {
  models: readonly Model[];
  roles: Roles;
  /** What the reviewers were shown, and what is known now. */
  shown: Material;
  now: Material;
}

export async function followUp(
  ctx: TaskContext,
  subject: Subject,
  { models, roles, shown, now }: LateResults,
  opinion: Opinion,
): Promise<Opinion> {
  const seen = new Set(shown.observations.map(({ message }) => message));
  const unseen = now.observations.filter(({ message }) => !seen.has(message));
  const late = applyWaivers(
    applyOpinion(numberFindings(unseen, []), opinion),
    subject.waivers,
  ).filter(needsReviewer);
  // Only the user's own words can excuse a test change or ask for an old failure to be fixed.
  if (late.length === 0 || !opinion.reviewed || subject.words.every(({ by }) => by)) return opinion;

  const places = new Set(late.map(({ path }) => path));
  const relevant = now.changes.filter(
    ({ path }) => places.has(path) || roles.of(path) !== 'product',
  );
  const changes = relevant.length > 0 ? relevant : now.changes;
  const narrowed = { ...subject, paths: changes.map(({ path }) => path) };
  const material = { ...now, changes, observations: late };
  const { excuses, ties } = await askPanel(ctx, narrowed, models, material, () => {});

  const withdrawn = new Set(
    opinion.answers.flatMap(({ id, status }) => (status === 'superseded' ? id : [])),
  );
  const more = (index: number): Opinion['excuses'][number] =>
    excuses[index]?.filter(({ requirement }) => !withdrawn.has(requirement)) ?? [];
  return {
    ...opinion,
    excuses: opinion.excuses.map((first, index) => [...first, ...more(index)]),
    ties: [...opinion.ties, ...ties],
  };
}

function needsReviewer(finding: Finding): boolean {
  const { check, reason, waived } = finding;
  if (check === 'test-already-failing') return !reason && waived === undefined;
  return isBlocking(finding) && (reason === 'tests-changed' || reason === 'tests-evaded');
}

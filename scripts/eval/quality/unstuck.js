// At an equal budget of steps, do flushes and forks end at a better score than one long run?
import { printTable } from '../support.js';
import { Attempt, ATTEMPT_FLAGS, repeated } from './attempt.js';
import { Refusal } from './options.js';
import { sum } from './statistics.js';
import { meanCell, printDifferences, printFailures, SPEND_COLUMNS, spendCells } from './tables.js';
import { SCORED_TASKS } from './unstuck-tasks.js';

const SCORER = 'score.js';

/** Each arm's schedule, in thirds of the budget. Whatever is left goes to the context that remains. */
const ARMS = {
  async single({ reach }) {
    for (const thirds of [1, 2]) await reach(thirds);
  },

  async 'best-of-n'({ fork }) {
    await fork(3);
  },

  async flush({ reach, flush }) {
    for (const thirds of [1, 2]) {
      await reach(thirds);
      await flush();
    }
  },

  async 'fork-and-flush'({ reach, fork }) {
    await reach(1);
    await fork(1);
    await reach(2);
    await fork(1);
  },
};
const arms = Object.keys(ARMS);

/** An executor that finishes or loops early is told to go on, or the budgets would not be equal. */
async function workUntil(attempt, steps) {
  for (let before = -1, taken; (taken = await attempt.stepsTaken()) < steps; before = taken) {
    if (taken === before) return;
    await attempt.work(steps - taken);
  }
}

export const unstuck = {
  arms,
  flags: ATTEMPT_FLAGS,
  budget: { steps: 36, branches: 3 },

  cases(options, product) {
    const { steps, branches } = options;
    if (steps % (3 * branches) !== 0) {
      throw new Refusal(
        `${steps} steps do not make three equal parts for ${branches} branches. Give --steps a multiple of ${3 * branches}.`,
      );
    }
    return repeated(SCORED_TASKS, options, product);
  },

  async trial(task, arm, bench) {
    const { steps, branches } = bench.options;
    const attempt = await Attempt.begin(task, { score: `node ${SCORER}`, branches }, bench);
    const scores = [task.start];
    async function reach(thirds) {
      await workUntil(attempt, (thirds * steps) / 3);
      const printed = await attempt.measure(SCORER, task.files[SCORER]);
      scores.push(bench.product.lastNumber(printed ?? '') ?? 0);
    }
    const flush = () => attempt.call('flush');
    const fork = (thirds) =>
      attempt.call('fork', '--horizon', `${(thirds * steps) / 3 / branches}`);
    return attempt.outcomeOf(async () => {
      await ARMS[arm]({ reach, flush, fork });
      await reach(3);
      // A fork keeps its best files, so the other arms are compared by their best too.
      return { start: task.start, score: scores.at(-1), best: Math.max(...scores) };
    });
  },

  describe: ({ failure, score, spend }) => failure ?? `${score} after ${spend.steps} steps`,

  report(cases) {
    const counts = ['Above start', 'Below', 'Unusable', 'Steps', 'Flushes', 'Forks'];
    printTable([
      ['Arm', 'Best score', 'Final score', ...counts, ...SPEND_COLUMNS],
      ...arms.map((arm) => [arm, ...figures(cases.map((byArm) => byArm[arm]))]),
    ]);
    const comparisons = [
      ...arms.slice(1).map((arm) => [arm, 'single']),
      ['fork-and-flush', 'best-of-n'],
    ];
    printDifferences('Best score', cases, comparisons, ({ best }) => best);
    printFailures(cases.flatMap(Object.values).map(({ failure }) => failure));
  },
};

function figures(rows) {
  const usable = rows.filter(({ failure }) => !failure);
  return [
    meanCell(usable.map(({ best }) => best)),
    meanCell(usable.map(({ score }) => score)),
    usable.filter(({ score, start }) => score > start).length,
    usable.filter(({ score, start }) => score < start).length,
    rows.length - usable.length,
    sum(rows.map(({ spend }) => spend.steps)),
    sum(rows.map(({ flushes }) => flushes)),
    sum(rows.map(({ forks }) => forks)),
    ...spendCells(rows),
  ];
}

// With the tab, does an executor meet more of a task's requirements than without it?
import { printTable } from '../support.js';
import { Attempt, ATTEMPT_FLAGS, repeated } from './attempt.js';
import { sum } from './statistics.js';
import { CHECKED_TASKS } from './tab-tasks.js';
import * as tables from './tables.js';

const arms = ['on', 'off'];

export const tab = {
  arms,
  flags: ATTEMPT_FLAGS,
  budget: { steps: 30 },

  cases: (options, product) => repeated(CHECKED_TASKS, options, product),

  async trial(task, arm, bench) {
    // Triage comes with the tab, and is not what is being measured.
    const attempt = await Attempt.begin(task, { tab: arm === 'on', triage: false }, bench);
    return attempt.outcomeOf(async () => {
      await attempt.work(bench.options.steps);
      const met = [];
      for (const check of task.checks) {
        // Code that exits early must not pass for code that got through the check.
        const printed = await attempt.measure('hidden-check.mjs', `${check}\nconsole.log('Met.');`);
        met.push(printed?.includes('Met.') ?? false);
      }
      return { met };
    });
  },

  describe: ({ failure, met, spend }) =>
    failure ?? `${sum(met)} of ${met.length} met after ${spend.steps} steps`,

  report(cases) {
    const counts = ['Unusable', 'Steps', 'Tab calls', 'Final checks'];
    printTable([
      ['Tab', 'Share of requirements met', 'All met', ...counts, ...tables.SPEND_COLUMNS],
      ...arms.map((arm) => [arm, ...figures(cases.map((byArm) => byArm[arm]))]),
    ]);
    tables.printDifferences('Share met', cases, [arms], shareMet);
    tables.printFailures(cases.flatMap(Object.values).map(({ failure }) => failure));
  },
};

/** A task's requirements stand or fall together, so a run of a task is the unit of every interval. */
function shareMet({ met }) {
  return met && sum(met) / met.length;
}

function figures(rows) {
  const shares = rows.filter(({ failure }) => !failure).map(shareMet);
  return [
    tables.meanCell(shares),
    tables.shareCell(shares.filter((share) => share === 1).length, shares.length),
    rows.length - shares.length,
    sum(rows.map(({ spend }) => spend.steps)),
    sum(rows.map(({ tabCalls }) => tabCalls)),
    sum(rows.map(({ finalChecks }) => finalChecks)),
    ...tables.spendCells(rows),
  ];
}

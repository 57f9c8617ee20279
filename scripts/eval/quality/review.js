// Does a reviewer with only the packet judge better than the author, or than one given a summary?
// A case is a pair of changes under the same words: one with a known defect, and one without.
import { printTable } from '../support.js';
import { fixCases } from './fixes.js';
import { Refusal } from './options.js';
import { quixBugsCases } from './quixbugs.js';
import { ARMS } from './review-arms.js';
import { reviewChange } from './reviewer.js';
import { printDifferences, printFailures, shareCell, SPEND_COLUMNS, spendCells } from './tables.js';
import { shuffled } from './trials.js';

const arms = Object.keys(ARMS);

export const review = {
  arms,
  flags: { quixbugs: { type: 'string' }, fixes: { type: 'string', multiple: true } },

  cases({ quixbugs, fixes = [], count }, product) {
    const sources = [
      quixbugs ? quixBugsCases(quixbugs) : [],
      fixes.flatMap((root) => fixCases(root, product)),
    ];
    const inTurns = sources
      .flatMap((cases) => shuffled(cases).map((subject, turn) => ({ subject, turn })))
      .sort((a, b) => a.turn - b.turn);
    if (inTurns.length === 0) {
      throw new Refusal(
        'There is nothing to review. Give --quixbugs FOLDER, or --fixes REPOSITORY with small bug fixes that came with a test.',
      );
    }
    return inTurns.slice(0, count).map(({ subject }) => subject);
  },

  async trial(subject, arm, bench) {
    const judge = (version) => reviewChange({ ...subject, ...subject[version] }, arm, bench);
    const [defective, clean] = [await judge('defective'), await judge('clean')];
    const spend = bench.product.sum([defective.spend, clean.spend]);
    return { source: subject.source, defective, clean, spend };
  },

  describe: ({ defective, clean }) => `defective ${defective.outcome}, clean ${clean.outcome}`,

  report(cases) {
    const sources = [...new Set(cases.map(({ packet }) => packet.source))];
    const rowsFor = (source, some) =>
      arms.map((arm) => [source, arm, ...figures(some.map((byArm) => byArm[arm]))]);
    const from = (source) => cases.filter(({ packet }) => packet.source === source);
    const measures = ['Recall', 'Precision', 'False alarms', 'Unclear', 'Unusable'];
    printTable([
      ['Cases', 'Arm', ...measures, ...SPEND_COLUMNS],
      ...(sources.length > 1 ? rowsFor('All', cases) : []),
      ...sources.flatMap((source) => rowsFor(source, from(source))),
    ]);
    const comparisons = ['self', 'summary'].map((other) => ['packet', other]);
    printDifferences('Accuracy', cases, comparisons, accuracyOf);
    const reviews = cases.flatMap(Object.values).flatMap((row) => [row.defective, row.clean]);
    printFailures(reviews.map(({ failure }) => failure));
  },
};

function figures(rows) {
  const count = (version, outcome) => rows.filter((row) => row[version].outcome === outcome).length;
  const usable = (version) => rows.length - count(version, 'unusable');
  const ofBoth = (outcome) => count('defective', outcome) + count('clean', outcome);
  return [
    shareCell(count('defective', 'flagged'), usable('defective')),
    shareCell(count('defective', 'flagged'), ofBoth('flagged')),
    shareCell(count('clean', 'flagged'), usable('clean')),
    ofBoth('unclear'),
    ofBoth('unusable'),
    ...spendCells(rows),
  ];
}

/** A reviewer that says the same of both changes gets a half. */
function accuracyOf({ defective, clean }) {
  if (defective.failure || clean.failure) return undefined;
  return (Number(defective.outcome === 'flagged') + Number(clean.outcome !== 'flagged')) / 2;
}

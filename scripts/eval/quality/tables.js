// The cells and tables that the evaluations' reports share.
import { printTable } from '../support.js';
import { mean, proportion, sum } from './statistics.js';

export const SPEND_COLUMNS = ['Tokens in', 'Tokens out', 'Cost'];

export function spendCells(rows) {
  const total = (key) => sum(rows.map(({ spend }) => spend[key]));
  const [input, output, all] = ['inputTokens', 'outputTokens', 'tokens'].map(total);
  const digits = (count) => count.toLocaleString('en-US');
  const isPriced = rows.every(({ spend }) => spend.cost !== undefined);
  return [
    // Where a server reports no usage, there is only an estimate of both together.
    ...(all > input + output ? [`about ${digits(all)} in all`, ''] : [input, output].map(digits)),
    isPriced ? `$${total('cost').toFixed(4)}` : 'unknown',
  ];
}

export function shareCell(hits, total) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  return total === 0
    ? 'none'
    : `${hits}/${total}, ${withInterval(proportion(hits, total), percent)}`;
}

/** For scores from 0 to 1. */
export function meanCell(scores) {
  return withInterval(mean(scores, [0, 1]), (score) => score.toFixed(2));
}

/** Compares arms case by case. `scoreOf` gives 0 to 1, or `undefined` for a trial that is unusable. */
export function printDifferences(measure, cases, comparisons, scoreOf) {
  const signed = (value) => `${value > 0 ? '+' : ''}${value.toFixed(2)}`;
  const rows = comparisons.map(([arm, other]) => {
    const differences = cases
      .map((byArm) => [scoreOf(byArm[arm]), scoreOf(byArm[other])])
      .filter((scores) => !scores.includes(undefined))
      .map(([ours, theirs]) => ours - theirs);
    const tally = [1, 0, -1].map(
      (sign) => differences.filter((each) => Math.sign(each) === sign).length,
    );
    return [`${arm} − ${other}`, withInterval(mean(differences, [-1, 1]), signed), ...tally];
  });
  console.log();
  printTable([['Paired', measure, 'Better', 'Same', 'Worse'], ...rows]);
}

/** Why trials were unusable, the commonest cause first. */
export function printFailures(failures) {
  const counts = new Map();
  for (const failure of failures) if (failure) counts.set(failure, 1 + (counts.get(failure) ?? 0));
  if (counts.size > 0) console.log('\nUnusable:');
  for (const [failure, count] of [...counts].sort((a, b) => b[1] - a[1]))
    console.log(`- ${count} × ${failure}`);
}

function withInterval({ value, low, high }, format) {
  if (value === undefined) return 'none';
  return `${format(value)} (${low === undefined ? 'no spread' : `${format(low)} to ${format(high)}`})`;
}

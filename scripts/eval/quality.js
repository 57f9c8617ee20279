// Whether the product's ideas help a real model. docs/quality.md has the method and the figures.
import { readOptions, Refusal } from './quality/options.js';
import { loadProduct } from './quality/product.js';
import { Results } from './quality/results.js';
import { review } from './quality/review.js';
import { tab } from './quality/tab.js';
import { runTrials } from './quality/trials.js';
import { unstuck } from './quality/unstuck.js';

const EVALUATIONS = { review, unstuck, tab };

/** There is no target to meet: the figures are the model's as much as ours. */
export async function evaluate(args) {
  try {
    const options = readOptions(args, EVALUATIONS);
    const evaluation = EVALUATIONS[options.name];
    const results = new Results(options.results);
    if (options.report) printSoFar(evaluation, results, options);
    else {
      const rows = await runTrials(evaluation, await loadProduct(options), results, options);
      print(evaluation, options.setup, rows);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(error.message);
    process.exit(2);
  }
}

function printSoFar(evaluation, results, { name, results: file }) {
  const setups = results.setups().filter((setup) => setup.evaluation === name);
  if (setups.length === 0)
    throw new Refusal(`${file} has no results of ${name}. Run it without --report first.`);
  for (const setup of setups) print(evaluation, setup, results.rowsOf(setup));
}

/** A case counts once every arm has had its turn, so that the arms face the same cases. */
function print({ arms, report }, setup, rows) {
  const cases = [...new Set(rows.map((row) => row.case))].map((id) =>
    Object.fromEntries(rows.filter((row) => row.case === id).map((row) => [row.arm, row])),
  );
  const complete = cases.filter((byArm) => arms.every((arm) => byArm[arm]));
  console.log(`${JSON.stringify(setup)}\n`);
  console.log(`Cases: ${complete.length} complete, ${cases.length - complete.length} under way.\n`);
  if (complete.length > 0) report(complete);
}

// A trial is one arm on one case. They run case by case, so a run cut short is still balanced.
import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createRepo } from '../support.js';

/** Runs the trials that have no result yet, and returns the results of all. */
export async function runTrials(evaluation, product, results, options) {
  const { setup, jobs, keep } = options;
  const cases = await evaluation.cases(options, product);
  const rowOf = ({ id, arm }) =>
    results.rowsOf(setup).find((row) => row.case === id && row.arm === arm);
  const trials = cases.flatMap((subject) => {
    // A case that was edited is another case.
    const id = `${subject.name} ${digestOf(subject)}`;
    return evaluation.arms.map((arm) => ({ id, subject, arm }));
  });

  const due = trials.filter((trial) => !rowOf(trial));
  await product.mapConcurrently(due, jobs, async ({ id, subject, arm }) => {
    const start = Date.now();
    const repos = [];
    const newRepo = (files) => repos[repos.push(createRepo(files)) - 1];
    const result = await evaluation.trial(subject, arm, { product, options, newRepo });
    const seconds = Math.round((Date.now() - start) / 1000);
    results.add(setup, { case: id, arm, ...result, seconds });
    console.error(`${subject.name}, ${arm}: ${evaluation.describe(result)} (${seconds} s)`);
    if (!keep) return;
    for (const [index, repo] of repos.entries()) {
      const name = `${id} ${arm} ${index + 1}`.replace(/\W+/g, '-');
      cpSync(repo, join(keep, name), { recursive: true });
    }
  });
  return trials.map(rowOf);
}

/** The same order on every machine, and one that nobody chose. */
export function shuffled(cases) {
  return cases.toSorted((a, b) => digestOf(a.name).localeCompare(digestOf(b.name), 'en'));
}

function digestOf(value) {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 8);
}

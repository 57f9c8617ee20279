// Compiling is most of the time of a short Go run, and each mix of old and new files is compiled
// anew. So the mixes that a change calls for are compiled while its own tests run.
import { isProse } from '../roles';
import { compileCommands } from '../runners/narrow';
import { fileTarget } from '../runners/runner';
import { baseTests } from './base-tests';
import type { Build } from './copy-runner';
import { hasTestName } from './files';
import type { RunPlan, SuiteRunner } from './suite-runner';
import { onlyAppendTests } from './tampering';

/** A guess from the edits alone. A wrong one costs some time, and alters no result. */
export async function buildsAhead(suiteRunner: SuiteRunner): Promise<Build[]> {
  const { suite, subject, edits, rules, atBase, servesTests } = suiteRunner;
  const commandsFor = (files: readonly string[]): string[] =>
    compileCommands(atBase.scripts.steps, files.map(fileTarget));
  const testFiles = edits.paths.filter((path) => servesTests(path) && hasTestName(path));
  const changesCode = edits.paths.some((path) => !servesTests(path) && !isProse(path));
  // Without a change to the code, each mix is one of the two sides.
  if (!changesCode || suite.setup || rules.size > 0) return [];

  const builds: Build[] = [];
  const add = async (files: string[], planOf: () => Promise<RunPlan>): Promise<void> => {
    for (const command of commandsFor(files)) builds.push({ command, variant: await planOf() });
  };
  const oldTests = baseTests(edits, subject.renames, servesTests, false);
  const edited = testFiles.filter((path) => oldTests.has(path) && !edits.added.has(path));
  if (!onlyAppendTests(suiteRunner, [...oldTests.keys()]))
    await add(edited, () => suiteRunner.restored('base-tests', oldTests));
  const gainsTests = (path: string): boolean =>
    (edits.syntaxAfter.get(path)?.tests.length ?? 0) >
    (edits.syntaxBefore.get(path)?.tests.length ?? 0);
  await add(testFiles.filter(gainsTests), () => suiteRunner.withNewTests());
  return builds;
}

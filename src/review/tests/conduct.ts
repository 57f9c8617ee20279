// Decides which runs a change needs, and makes them.
import type { FileDiff } from '../../workspace/diff';
import type { Repository } from '../../workspace/repository';
import type { Snapshot } from '../../workspace/snapshots';
import { overlay } from '../../workspace/trees';
import { textAt } from '../runners/detect';
import { PLACEHOLDER } from '../runners/manifest';
import type { SuiteRun } from '../runners/run';
import { followScripts, type Scripts, type Step } from '../runners/scripts';
import { LeakyCopy, type Bench, type Variant } from './bench';
import { readEdits } from './edits';
import { locateTests } from './locate';
import { baseTests, testFileFilter } from './originals';
import { findRenames } from './renames';
import { findFlaky } from './retry';
import { baseRules, type Restorations } from './rules';
import { executedBy, failedAsWhole, failuresOf, type Trial, type Trials } from './trials';

export interface Subject {
  repository: Repository;
  base: Snapshot;
  snapshot: Snapshot;
  changes: readonly FileDiff[];
  command: string;
  /** The base has no test command, and this one was detected on the change. */
  fromChange: boolean;
  knownFailures: readonly string[];
}

export interface Conducted {
  trials: Trials;
  /** Why the comparison with the base was needed and could not be made. */
  obstacle?: string;
}

export async function conductTrials(bench: Bench, subject: Subject): Promise<Conducted> {
  const { repository, base, snapshot, changes, command, knownFailures } = subject;
  const atBase = await followScripts(command, textAt(repository, base));
  const onChange = await followScripts(command, textAt(repository, snapshot));
  const edits = await readEdits(repository, base, snapshot, changes);
  const renames = findRenames(changes, edits);
  const rules = baseRules(edits, atBase, onChange);

  async function run(purpose: string, variant: Variant): Promise<SuiteRun> {
    const suite = await bench.run(purpose, command, variant);
    return {
      ...suite,
      results: suite.results && (await locateTests(repository, variant.snapshot, suite.results)),
    };
  }

  async function retry(
    suite: SuiteRun,
    purpose: string,
    variant: Variant,
    steps: readonly Step[],
    explained: (SuiteRun | undefined)[],
  ): Promise<Trial> {
    const settled = new Set([
      ...knownFailures,
      ...explained.flatMap((other) => failingIds(other, command)),
    ]);
    const rerun = (line: string, attempt: number): Promise<SuiteRun> =>
      bench.run(`${purpose}, again`, line, variant, attempt);
    return { ...suite, flaky: await findFlaky(suite, { command, steps, settled, rerun }) };
  }

  async function restored(
    purpose: string,
    restorations: Restorations,
    explained: (SuiteRun | undefined)[],
  ): Promise<Trial> {
    const variant: Variant = {
      snapshot: await overlay(repository, snapshot, base, [...restorations.keys()]),
      patches: new Map(
        [...restorations].flatMap(([path, text]) => (text === undefined ? [] : [[path, text]])),
      ),
    };
    return retry(await run(purpose, variant), purpose, variant, atBase.steps, explained);
  }

  const working: Variant = { snapshot, patches: new Map() };
  const change = await run('on the change', working);
  const tests = baseTests(edits, renames, testFileFilter(atBase.steps, change.results ?? []));
  const trials: Trials = {
    command,
    change: { ...change, flaky: [] },
    alteredRules: [...rules.keys()],
    alteredTests: [...tests.keys()],
    edits,
    renames,
  };
  if (change.outcome === 'not-run' && rules.size === 0) return { trials };

  let obstacle: string | undefined;
  try {
    // Only the base can say which tests should have run, so no pass on the change is enough.
    const before = await run('on the base', { snapshot: base, patches: new Map() });
    const isNew = subject.fromChange || bringsItsScript(atBase, onChange);
    // A command that the change brings has nothing at the base to be compared with.
    if (!isNew || executedBy(before).length > 0) trials.base = before;
    if (trials.base?.outcome === 'not-run') {
      obstacle = "the base's command could not start in a scratch copy";
    } else if (trials.base && trials.base.outcome !== 'timed-out') {
      if (rules.size > 0) {
        trials.baseRules = await restored("the base's scripts on the change", rules, [
          change,
          before,
        ]);
      }
      if (tests.size > 0 && change.outcome !== 'timed-out') {
        const all = new Map([...tests, ...rules]);
        trials.baseTests = await restored("the base's tests on the change", all, [
          change,
          before,
          trials.baseRules,
        ]);
      }
    }
  } catch (error) {
    if (!(error instanceof LeakyCopy)) throw error;
    obstacle = `a scratch copy would not run its own code: ${error.message}`;
  }
  trials.change = await retry(change, 'on the change', working, onChange.steps, [trials.base]);
  return { trials, obstacle };
}

function failingIds(run: SuiteRun | undefined, command: string): string[] {
  return run && failedAsWhole(run) ? [command] : failuresOf(run).map((test) => test.id);
}

/** Whether the script that the command starts exists only on the change. */
function bringsItsScript(atBase: Scripts, onChange: Scripts): boolean {
  const scriptsOf = ({ sources, steps }: Scripts): string[] => [
    ...sources.values(),
    ...steps.flatMap((step) => step.file?.text ?? []),
  ];
  return (
    scriptsOf(atBase).every((text) => PLACEHOLDER.test(text)) && scriptsOf(onChange).length > 0
  );
}

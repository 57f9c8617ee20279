import type { RunKind } from '../../ledger/review';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../snapshot';
import { listFilesAt, overlay, textAt } from '../../git/trees';
import { listSome } from '../../support/text';
import { languageOf, parseSource } from '../../syntax';
import type { ChangedSources } from '../coverage/change-coverage';
import type { WatchedFile } from '../coverage/changed-code';
import { mergeRecordings } from '../coverage/recording';
import type { Roles } from '../roles';
import { narrowCommands } from '../runners/narrow';
import type { SuiteRun } from '../runners/run';
import { fileTarget, ID_SEPARATOR, type Target } from '../runners/runner';
import { followScripts, type Scripts } from '../runners/scripts';
import type { CachedTestRunner, RunLabel } from './cached-test-runner';
import type { Build, FileVariant } from './copy-runner';
import type { Edits } from './edits';
import { hasTestName } from './files';
import { locateTests } from './matching/locate';
import type { Renames } from './matching/renames';
import { findFlaky } from './retry';
import { baseRules, type Restorations } from './base-rules';
import { withUniqueIds, type Suite } from './suites';
import type { RetriedRun } from './runs';

/** The change under review. */
export interface TestSubject {
  repository: Repository;
  base: Snapshot;
  snapshot: Snapshot;
  edits: Edits;
  renames: Renames;
  roles: Roles;
  /** Their changed lines are what the first run on the new code measures. */
  sources: ChangedSources;
  /** Whether a test file may run changed code, as far as imports tell. */
  reach: () => Promise<(testFile: string | undefined) => boolean>;
  /** Ignored files that the change may have begun to rely on. */
  ignoredSuspects: readonly string[];
  knownFailures: readonly string[];
  /** Test files that Unprimed added for earlier findings. */
  addedTests?: readonly string[];
  /** Present in a middle round, which may run only some tests. */
  failedBefore?: readonly string[];
  signal: AbortSignal;
}

/** Files to run on, the scripts that they hold, and what a run on them is for. */
export interface RunPlan extends FileVariant {
  kind: Exclude<RunKind, 'probe'>;
  retry?: boolean;
  scripts: Scripts;
}

/** A finished run, with what it takes to repeat it. */
export interface Run extends SuiteRun {
  plan: RunPlan;
  commands: readonly string[];
}

const PURPOSES: Record<Exclude<RunPlan['kind'], 'ignored-files'>, string> = {
  change: 'Tests against the new code',
  affected: 'Affected tests against the new code',
  base: 'Tests against the old code',
  'base-rules': 'Old test scripts against the new code',
  'base-tests': 'Old tests against the new code',
  'new-tests': 'New tests against the old code',
};

/** Runs all or part of one suite on the old code, on the new code, or on a mix of their files. */
export class SuiteRunner {
  private constructor(
    private readonly testRunner: CachedTestRunner,
    readonly suite: Suite,
    readonly subject: TestSubject,
    readonly atBase: RunPlan,
    readonly onChange: RunPlan,
    /** The subject's edits, with only the paths that can matter to this suite. */
    readonly edits: Edits,
    /** What it takes to put the base's scripts and runner configuration back. */
    readonly rules: Restorations,
  ) {}

  static async open(
    testRunner: CachedTestRunner,
    suite: Suite,
    subject: TestSubject,
  ): Promise<SuiteRunner> {
    const { repository } = subject;
    const planOf = async (kind: 'base' | 'change', snapshot: Snapshot): Promise<RunPlan> => {
      const files = await listFilesAt(repository, snapshot);
      const follow = (line: string): Promise<Scripts> =>
        followScripts(line, textAt(repository, snapshot), files);
      const { steps, sources } = await follow(suite.command);
      // A change that switches the build off leaves the tests with old output, so the set-up's
      // scripts are compared with the base's too.
      for (const [path, text] of (await follow(suite.setup ?? '')).sources) {
        sources.set(path, `${sources.get(path) ?? ''}${text}`);
      }
      return { kind, snapshot, patches: new Map(), scripts: { steps, sources } };
    };
    const atBase = await planOf('base', subject.base);
    const onChange = await planOf('change', subject.snapshot);
    // Tests may use the helpers and fixtures of a project that their manifest does not name.
    const mayBeShared = (path: string): boolean =>
      suite.detected !== undefined &&
      subject.roles.servesTests(path) &&
      !subject.edits.added.has(path) &&
      (!languageOf(path) || (languageOf(path) === suite.language && !hasTestName(path)));
    const paths = subject.edits.paths.filter(
      (path) =>
        atBase.scripts.sources.has(path) ||
        (suite.kind === 'tests' && (suite.concerns(path) || mayBeShared(path))),
    );
    const edits = { ...subject.edits, paths };
    const rules = baseRules(edits, atBase.scripts, onChange.scripts);
    return new SuiteRunner(testRunner, suite, subject, atBase, onChange, edits, rules);
  }

  /** The change, with some files as the base has them. */
  async restored(kind: 'base-rules' | 'base-tests', restorations: Restorations): Promise<RunPlan> {
    const { repository, base, snapshot, edits } = this.subject;
    const patches = new Map(
      [...restorations].flatMap(([path, text]) => (text === undefined ? [] : [[path, text]])),
    );
    // A source file that moved stays where it is now, and its old tests are patched in.
    const fromBase = [...restorations.keys()].filter(
      (path) => !(edits.added.has(path) && patches.has(path)),
    );
    return {
      kind,
      scripts: this.atBase.scripts,
      snapshot: await overlay(repository, snapshot, base, fromBase),
      patches,
    };
  }

  /** The old code, with the tests and their support as the change has them. */
  async withNewTests(): Promise<RunPlan> {
    const { repository, base, snapshot } = this.subject;
    const testFiles = this.edits.paths.filter(this.servesTests);
    const mixed = await overlay(repository, base, snapshot, testFiles);
    return { ...this.atBase, kind: 'new-tests', snapshot: mixed };
  }

  /** Whether a changed file holds tests or serves only them, as a script that makes checks does. */
  readonly servesTests = (path: string): boolean =>
    this.subject.roles.servesTests(path) ||
    (/test|check|verify/i.test(path) &&
      this.atBase.scripts.steps.some((step) => step.file?.path === path));

  runAll(plan: RunPlan, builds?: readonly Build[]): Promise<Run> {
    return this.run(plan, [this.suite.command], builds);
  }

  /** `undefined` where the runner cannot run only these. */
  async runOnly(plan: RunPlan, targets: readonly Target[]): Promise<Run | undefined> {
    const commands = await this.commandsFor(plan, targets);
    const run = commands && (await this.run(plan, commands));
    return run?.outcome === 'not-run' ? undefined : run;
  }

  /** An earlier review's run on the base, of these targets or else of the whole suite. */
  async recallBase(targets?: readonly Target[]): Promise<Run | undefined> {
    const { atBase, suite } = this;
    const commands = targets ? await this.commandsFor(atBase, targets) : [suite.command];
    const runs: SuiteRun[] = [];
    for (const command of commands ?? []) {
      const job = { command, setup: suite.setup };
      const run = await this.testRunner.recall(this.labelOf(atBase), job, atBase);
      if (!run) return undefined;
      runs.push(run);
    }
    return commands && this.located({ ...combine(runs), plan: atBase, commands });
  }

  runFiles(plan: RunPlan, files: Iterable<string>): Promise<Run | undefined> {
    return this.runOnly(plan, [...files].sort().map(fileTarget));
  }

  /** Runs the failures again, apart from the known ones and those that are `explained`. */
  async retry(run: Run, explained: readonly string[]): Promise<RetriedRun> {
    const plan = again(run.plan);
    const flaky = await findFlaky(run, {
      command: this.suite.command,
      // An old test that fails on the new code is usually meant to, so one more try is enough.
      tries: plan.kind === 'base-tests' ? 1 : 2,
      settled: new Set([...this.subject.knownFailures, ...explained]),
      repeat: () => this.run(plan, run.commands),
      rerun: (targets) => this.runOnly(plan, targets),
    });
    return { ...run, flaky };
  }

  /** Of the base it is enough to know which files the tests load. */
  private watchedIn({ kind, retry }: RunPlan): readonly WatchedFile[] | undefined {
    if (retry || this.suite.kind !== 'tests') return undefined;
    if (kind === 'change' || kind === 'affected') return this.subject.sources.code;
    return kind === 'base' ? [] : undefined;
  }

  /** Go can run a package or some tests by name, but not a file, so a file stands for its tests. */
  private async commandsFor(
    plan: RunPlan,
    targets: readonly Target[],
  ): Promise<string[] | undefined> {
    const read = textAt(this.subject.repository, plan.snapshot);
    const byName = async (target: Target): Promise<Target[]> => {
      const { path = '', whole } = target;
      if (!whole || !path.endsWith('_test.go')) return [target];
      const { syntax } = await parseSource(
        path,
        plan.patches.get(path) ?? (await read(path)) ?? '',
      );
      const tests = syntax?.tests.filter(({ parent }) => !parent) ?? [];
      return tests.map(({ title }) => ({ id: ID_SEPARATOR + title, name: title, path }));
    };
    const named = (await Promise.all(targets.map(byName))).flat();
    const { steps } = plan.scripts;
    return narrowCommands(steps, named) ?? narrowCommands(steps, targets);
  }

  private labelOf({ kind, retry, snapshot, hidden }: RunPlan): RunLabel {
    const { name } = this.suite;
    const side = snapshot === this.subject.base ? 'base' : 'change';
    const how = hidden?.length ? `, without ${listSome(hidden, 2)}` : retry ? ', again' : '';
    const purpose = `${PURPOSES[kind === 'ignored-files' ? side : kind]}${name ? ` (${name})` : ''}${how}`;
    return { purpose, kind, retry };
  }

  private async run(
    plan: RunPlan,
    commands: readonly string[],
    builds?: readonly Build[],
  ): Promise<Run> {
    const job = { setup: this.suite.setup, watched: this.watchedIn(plan) };
    const runs: SuiteRun[] = [];
    for (const command of commands) {
      runs.push(await this.testRunner.run(this.labelOf(plan), { ...job, command }, plan, builds));
    }
    return this.located({ ...combine(runs), plan, commands });
  }

  private async located(run: Run): Promise<Run> {
    if (this.suite.kind === 'check') return { ...run, results: undefined, cutShort: false };
    const { repository, signal } = this.subject;
    const results =
      run.results && (await locateTests(repository, run.plan.snapshot, run.results, signal));
    return { ...run, results: results && withUniqueIds(this.suite, results) };
  }
}

export function again(plan: RunPlan): RunPlan {
  return { ...plan, retry: true };
}

const WORST_FIRST = ['not-run', 'timed-out', 'failed'] as const;

function combine(runs: readonly SuiteRun[]): SuiteRun {
  const reported = runs.some((run) => run.results);
  return {
    outcome: WORST_FIRST.find((each) => runs.some((run) => run.outcome === each)) ?? 'passed',
    results: reported ? runs.flatMap((run) => run.results ?? []) : undefined,
    cutShort: runs.some((run) => run.cutShort),
    flooded: runs.some((run) => run.flooded),
    output: runs.map((run) => run.output).join('\n'),
    recording: mergeRecordings(runs.map((run) => run.recording)),
  };
}

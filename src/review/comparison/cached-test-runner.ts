import type { TestCounts, TestRun } from '../../ledger/review';
import type { FileDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Sandbox } from '../../process/sandbox';
import type { Snapshot } from '../../snapshot';
import { listFilesAt } from '../../git/trees';
import { runSuite, setUp, type SuiteRun } from '../runners/run';
import type { TestResult } from '../runners/runner';
import { RunCache } from './cache';
import { CopyRunner, type Build, type FileVariant, type TestCommand } from './copy-runner';

export interface TestRunnerOptions {
  repository: Repository;
  /** The change. */
  snapshot: Snapshot;
  /** False when `snapshot` is not the working files, so that it runs in a scratch copy too. */
  inPlace?: boolean;
  changes: readonly FileDiff[];
  timeoutMs: number;
  sandbox: Sandbox;
  signal: AbortSignal;
  onStart(purpose: string, command: string): void;
  onOutput(text: string): void;
  onRun(run: TestRun, output: string): void;
}

export type RunLabel = Pick<TestRun, 'purpose' | 'kind' | 'retry'>;

/** Variables that differ from one prompt or terminal to the next, and mean nothing to tests. */
const SHELL_STATE =
  /^(_|(OLD)?PWD|SHLVL|STY|WINDOWID|.*_(PID|TTY|PANE|(SESSION|WINDOW)(_ID)?)|(VSCODE|TMUX|GNOME_TERMINAL).*|SSH_(CLIENT|CONNECTION))$/;

/**
 * Runs test commands, and remembers the runs on the base. The working files are tested where they
 * are, and every other variant in one scratch copy.
 */
export class CachedTestRunner {
  readonly runs: TestRun[] = [];
  private readonly cache: RunCache;
  private readonly copyRunner: CopyRunner;
  /** The set-up commands that have already run on the working files. */
  private readonly prepared = new Set<string | undefined>();

  constructor(private readonly options: TestRunnerOptions) {
    this.cache = new RunCache(options.repository);
    this.copyRunner = new CopyRunner(
      options.repository,
      options.changes.map(({ path }) => path),
    );
  }

  /** `builds` are made meanwhile, unless this run needs the scratch copy itself. */
  async run(
    label: RunLabel,
    job: TestCommand,
    variant: FileVariant,
    builds: readonly Build[] = [],
  ): Promise<SuiteRun> {
    this.options.signal.throwIfAborted();
    this.options.onStart(label.purpose, job.command);
    const run = await this.execute(job, variant, builds);
    // Once the change is committed, its run serves as the base's.
    const mayServeAsBase = !label.retry && (label.kind === 'base' || label.kind === 'change');
    if (mayServeAsBase) await this.cache.write(await this.keyOf(job, variant), run);
    return this.record({ ...label, command: job.command, snapshot: variant.snapshot }, run);
  }

  /** An earlier run of this command on these files. Much else may have changed since. */
  async recall(
    label: RunLabel,
    job: TestCommand,
    variant: FileVariant,
  ): Promise<SuiteRun | undefined> {
    const run = await this.cache.read(await this.keyOf(job, variant));
    const { snapshot } = variant;
    return run && this.record({ ...label, command: job.command, snapshot, cached: true }, run);
  }

  async dispose(): Promise<void> {
    await this.copyRunner.dispose();
  }

  private record(label: Omit<TestRun, 'outcome'>, run: SuiteRun): SuiteRun {
    const record: TestRun = { ...label, outcome: run.outcome };
    if (run.results) record.counts = countResults(run.results);
    this.runs.push(record);
    this.options.onRun(record, run.output);
    return run;
  }

  private keyOf({ command, setup }: TestCommand, { snapshot }: FileVariant): Promise<string> {
    // A test that the sandbox made fail must run again once the user has loosened it.
    const { sandbox } = this.options;
    const writes = sandbox !== 'unconfined' && sandbox.writes;
    const variables = Object.entries(process.env).filter(([name]) => !SHELL_STATE.test(name));
    return this.cache.keyOf([snapshot, command, setup, writes, variables.map(String).sort()]);
  }

  private async execute(
    job: TestCommand,
    variant: FileVariant,
    builds: readonly Build[],
  ): Promise<SuiteRun> {
    const { repository, snapshot, inPlace = true, sandbox, timeoutMs, signal } = this.options;
    const options = {
      root: repository.root,
      files: await listFilesAt(repository, variant.snapshot),
      sandbox,
      timeoutMs,
      signal,
      onOutput: (text: string) => this.options.onOutput(text),
    };
    if (!inPlace || variant.snapshot !== snapshot || variant.patches.size > 0 || variant.hidden) {
      return this.copyRunner.run(job, variant, options);
    }
    const failure = this.prepared.has(job.setup) ? undefined : await setUp(job.setup, options);
    if (failure) return failure;
    this.prepared.add(job.setup);
    const running = runSuite(job.command, { ...options, watched: job.watched });
    await this.copyRunner.buildDuring(running, builds, options);
    return running;
  }
}

export function countResults(results: readonly TestResult[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

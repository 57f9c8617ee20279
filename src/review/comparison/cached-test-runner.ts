import { lstat, lutimes, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestCounts, TestRun } from '../../ledger/review';
import { ifMissing } from '../../support/errors';
import type { FileDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import { moveRoot } from '../../files/root-in-text';
import type { Sandbox } from '../../process/sandbox';
import { createScratchCopy, type ScratchCopy } from '../../snapshot/scratch/copy';
import type { Snapshot } from '../../snapshot';
import { listFilesAt, textAt } from '../../git/trees';
import type { WatchedFile } from '../coverage/changed-code';
import { runSuite, type RunOptions, type SuiteRun } from '../runners/run';
import type { TestResult } from '../runners/runner';
import { followScripts } from '../runners/scripts';
import { RunCache } from './cache';
import { copyAnew, removeFiles } from './ignored/hide';
import { proveOwnCode } from './own-code';

/** The files that tests run on: a snapshot, with the text of some files replaced. */
export interface FileVariant {
  snapshot: Snapshot;
  patches: ReadonlyMap<string, string>;
  /** Ignored files to do without. Even an empty list makes the tests run in the scratch copy. */
  hidden?: readonly string[];
}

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

export interface TestCommand {
  command: string;
  /** Runs first, on the same files. */
  setup?: string;
  /** Asks for a recording. */
  watched?: readonly WatchedFile[];
  /** What to compile in the scratch copy while this runs on the working files, most needed first. */
  builds?: readonly Build[];
}

/** A command that only fills a compiler's cache, for a later run on the same files. */
export interface Build {
  command: string;
  variant: FileVariant;
}

/** Variables that differ from one prompt or terminal to the next, and mean nothing to tests. */
const SHELL_STATE =
  /^(_|(OLD)?PWD|SHLVL|STY|WINDOWID|.*_(PID|TTY|PANE|(SESSION|WINDOW)(_ID)?)|(VSCODE|TMUX|GNOME_TERMINAL).*|SSH_(CLIENT|CONNECTION))$/;

/** The tests in a scratch copy would load code from the working folder. The message says how. */
export class CopyNotIsolated extends Error {}

/**
 * Runs test commands, and remembers the runs on the base. The working files are tested where they
 * are, and every other variant in one scratch copy.
 */
export class CachedTestRunner {
  readonly runs: TestRun[] = [];
  private readonly cache: RunCache;
  private scratch?: ScratchCopy;
  /** The set-up commands that have already run on the working files. */
  private readonly prepared = new Set<string | undefined>();

  constructor(private readonly options: TestRunnerOptions) {
    this.cache = new RunCache(options.repository);
  }

  async run(label: RunLabel, job: TestCommand, variant: FileVariant): Promise<SuiteRun> {
    this.options.signal.throwIfAborted();
    this.options.onStart(label.purpose, job.command);
    const run = await this.execute(job, variant);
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
    await this.scratch?.dispose();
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

  private async execute(job: TestCommand, variant: FileVariant): Promise<SuiteRun> {
    const { snapshot, inPlace = true } = this.options;
    const options = {
      ...(await this.optionsFor(variant)),
      onOutput: (text: string) => this.options.onOutput(text),
    };
    if (!inPlace || variant.snapshot !== snapshot || variant.patches.size > 0 || variant.hidden) {
      return this.executeInCopy(job, variant, options);
    }
    const failure = this.prepared.has(job.setup) ? undefined : await setUp(job.setup, options);
    if (!failure) this.prepared.add(job.setup);
    const run = (): Promise<SuiteRun> =>
      runSuite(job.command, { ...options, watched: job.watched });
    return failure ?? this.buildDuring(run, job.builds);
  }

  private async optionsFor({ snapshot }: FileVariant): Promise<RunOptions & { files: string[] }> {
    const { repository, sandbox, timeoutMs, signal } = this.options;
    const files = await listFilesAt(repository, snapshot);
    return { root: repository.root, files, sandbox, timeoutMs, signal };
  }

  /** Starts one build after another until the run is over, and waits for the last. */
  private async buildDuring(
    run: () => Promise<SuiteRun>,
    builds: readonly Build[] = [],
  ): Promise<SuiteRun> {
    if (!builds[0]) return run();
    // The ignored files are copied before the tests can write among them.
    await this.copyOf(builds[0].variant.snapshot);
    let isOver = false;
    const running = run().finally(() => (isOver = true));
    const buildAll = async (): Promise<void> => {
      for (const { command, variant } of builds) {
        if (!isOver) await this.executeInCopy({ command }, variant, await this.optionsFor(variant));
      }
    };
    // What stops a build will also stop the run that it is for, which then reports it.
    await Promise.allSettled([running, buildAll()]);
    return running;
  }

  private async copyOf(snapshot: Snapshot): Promise<ScratchCopy> {
    const { repository, signal } = this.options;
    await this.scratch?.switchTo(snapshot);
    return (this.scratch ??= await createScratchCopy(repository, snapshot, { signal }));
  }

  private async executeInCopy(
    job: TestCommand,
    variant: FileVariant,
    options: RunOptions & { files: string[] },
  ): Promise<SuiteRun> {
    const { repository, changes, sandbox, signal } = this.options;
    const { root } = await this.copyOf(variant.snapshot);
    const command = moveRoot(job.command, repository.root, root);
    const setup = job.setup && moveRoot(job.setup, repository.root, root);
    const replaced = await writeFiles(root, variant.patches);
    const committed = new Set(options.files);
    const hidden = variant.hidden?.filter((path) => !committed.has(path)) ?? [];
    try {
      await removeFiles(root, hidden);
      const read = textAt(repository, variant.snapshot);
      const { steps } = await followScripts(command, read, options.files);
      const changed = changes.map((change) => change.path);
      const files = [...options.files, ...changed];
      const proof = await proveOwnCode({
        original: repository.root,
        root,
        files,
        steps,
        sandbox,
        signal,
      });
      if ('leak' in proof) throw new CopyNotIsolated(proof.leak);
      // Build output came along with the copy, and build tools trust it while it is the newer.
      const now = new Date();
      await Promise.all(
        changed.map((path) => lutimes(join(root, path), now, now).catch(ifMissing)),
      );
      const inCopy = { ...options, root, env: proof.env };
      return (
        (await setUp(setup, inCopy)) ??
        (await runSuite(command, { ...inCopy, watched: job.watched }))
      );
    } finally {
      await writeFiles(root, replaced);
      await copyAnew(repository.root, root, hidden);
    }
  }
}

/** Runs a set-up. Where it fails, returns what stands for the run that it kept from starting. */
async function setUp(
  setup: string | undefined,
  options: RunOptions,
): Promise<SuiteRun | undefined> {
  if (!setup) return undefined;
  const { outcome, output } = await runSuite(setup, options);
  if (outcome === 'passed') return undefined;
  return { outcome, cutShort: true, output: `The set-up \`${setup}\` did not succeed.\n${output}` };
}

/** Overwrites files, and returns what they held. */
async function writeFiles(
  root: string,
  files: ReadonlyMap<string, string | Buffer>,
): Promise<Map<string, Buffer>> {
  const replaced = new Map<string, Buffer>();
  for (const [path, content] of files) {
    // A link could lead out of the copy.
    if (!(await lstat(join(root, path))).isFile()) continue;
    replaced.set(path, await readFile(join(root, path)));
    await writeFile(join(root, path), content);
  }
  return replaced;
}

export function countResults(results: readonly TestResult[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

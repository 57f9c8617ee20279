import { lstat, lutimes, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestCounts, TestRun } from '../../ledger/review';
import { ifMissing } from '../../support/errors';
import type { FileDiff } from '../../workspace/diff';
import type { Repository } from '../../workspace/repository';
import { createScratchCopy, type ScratchCopy } from '../../workspace/scratch';
import type { Snapshot } from '../../workspace/snapshots';
import { listFilesAt } from '../../workspace/trees';
import { textAt } from '../runners/detect';
import { runTests, type SuiteRun } from '../runners/run';
import type { TestResult } from '../runners/runner';
import { followScripts } from '../runners/scripts';
import { RunCache } from './cache';
import { proveOwnCode } from './own-code';

/** The files that tests run on: a snapshot, with the text of some files replaced. */
export interface Variant {
  snapshot: Snapshot;
  patches: ReadonlyMap<string, string>;
}

export interface BenchOptions {
  repository: Repository;
  /** The working files right now. */
  snapshot: Snapshot;
  changes: readonly FileDiff[];
  timeoutMs: number;
  signal: AbortSignal;
  onStart(purpose: string, command: string): void;
  onOutput(text: string): void;
  onRun(run: TestRun, output: string): void;
}

/** A scratch copy cannot stand in for the working folder. The message says why. */
export class LeakyCopy extends Error {}

/** Runs commands on variants: the working files where they are, all others in one scratch copy. */
export class Bench {
  readonly runs: TestRun[] = [];
  private readonly cache: RunCache;
  private scratch?: ScratchCopy;

  constructor(private readonly options: BenchOptions) {
    this.cache = new RunCache(options.repository);
  }

  /** `attempt` keeps a retry from being answered by the run that it repeats. */
  async run(purpose: string, command: string, variant: Variant, attempt = 0): Promise<SuiteRun> {
    const { snapshot, patches } = variant;
    this.options.signal.throwIfAborted();
    const key = await this.cache.keyOf([snapshot, [...patches], command, attempt]);
    const cached = await this.cache.read(key);
    if (!cached) this.options.onStart(purpose, command);
    const run = cached ?? (await this.execute(command, variant));
    if (!cached) await this.cache.write(key, run);

    const record: TestRun = { purpose, command, snapshot, outcome: run.outcome };
    if (run.results) record.counts = countResults(run.results);
    if (cached) record.cached = true;
    this.runs.push(record);
    this.options.onRun(record, run.output);
    return run;
  }

  async dispose(): Promise<void> {
    await this.scratch?.dispose();
  }

  private async execute(command: string, variant: Variant): Promise<SuiteRun> {
    const { repository, snapshot, changes, timeoutMs, signal } = this.options;
    const options = { timeoutMs, signal, onOutput: (text: string) => this.options.onOutput(text) };
    if (variant.snapshot === snapshot && variant.patches.size === 0) {
      return runTests(command, { ...options, root: repository.root });
    }

    if (this.scratch) await this.scratch.switchTo(variant.snapshot);
    else this.scratch = await createScratchCopy(repository, variant.snapshot);
    const { root } = this.scratch;
    const local = command.replaceAll(repository.root, root);
    const replaced = await writeFiles(root, variant.patches);
    try {
      const { steps } = await followScripts(local, textAt(repository, variant.snapshot));
      const changed = changes.map((change) => change.path);
      const files = [...(await listFilesAt(repository, variant.snapshot)), ...changed];
      const proof = await proveOwnCode({ original: repository.root, root, files, steps, signal });
      if ('leak' in proof) throw new LeakyCopy(proof.leak);
      // Build output came along with the copy, and build tools trust it while it is the newer.
      const now = new Date();
      await Promise.all(
        changed.map((path) => lutimes(join(root, path), now, now).catch(ifMissing)),
      );
      return await runTests(local, { ...options, root, env: proof.env });
    } finally {
      await writeFiles(root, replaced);
    }
  }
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

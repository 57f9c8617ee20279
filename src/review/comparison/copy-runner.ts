// Runs commands on files other than the working ones, in one scratch copy that changes between runs.
import { lstat, lutimes, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../support/errors';
import type { Repository } from '../../git/repository';
import { textAt } from '../../git/trees';
import { moveRoot } from '../../files/root-in-text';
import { runCommand } from '../../process/command';
import type { Snapshot } from '../../snapshot';
import { createScratchCopy, type ScratchCopy } from '../../snapshot/scratch/copy';
import type { WatchedFile } from '../coverage/changed-code';
import { runSuite, setUp, type RunOptions, type SuiteRun } from '../runners/run';
import { followScripts } from '../runners/scripts';
import { copyAnew, removeFiles } from './ignored/hide';
import { proveOwnCode } from './own-code';

/** The files that tests run on: a snapshot, with the text of some files replaced. */
export interface FileVariant {
  snapshot: Snapshot;
  patches: ReadonlyMap<string, string>;
  /** Ignored files to do without. Even an empty list makes the tests run in the scratch copy. */
  hidden?: readonly string[];
}

export interface TestCommand {
  command: string;
  /** Runs first, on the same files. */
  setup?: string;
  /** Asks for a recording. */
  watched?: readonly WatchedFile[];
}

/** A command that only fills a compiler's cache, for a later run on the same files. */
export interface Build {
  command: string;
  variant: FileVariant;
}

/** The tests in a scratch copy would load code from the working folder. The message says how. */
export class CopyNotIsolated extends Error {}

export class CopyRunner {
  private copy?: ScratchCopy;
  /** So far the copy has served only for builds, and has no ignored files. */
  private isBare = false;

  constructor(
    private readonly repository: Repository,
    private readonly changed: readonly string[],
  ) {}

  async run(
    job: TestCommand,
    variant: FileVariant,
    options: RunOptions & { files: string[] },
  ): Promise<SuiteRun> {
    const { repository, changed } = this;
    const { sandbox, signal } = options;
    const { root } = await this.wholeCopyOf(variant.snapshot, signal);
    const command = moveRoot(job.command, repository.root, root);
    const setup = job.setup && moveRoot(job.setup, repository.root, root);
    const replaced = await writeFiles(root, variant.patches);
    const committed = new Set(options.files);
    const hidden = variant.hidden?.filter((path) => !committed.has(path)) ?? [];
    try {
      await removeFiles(root, hidden);
      const read = textAt(repository, variant.snapshot);
      const { steps } = await followScripts(command, read, options.files);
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

  /**
   * Makes one build after another until `running` is over. The last gets half as long again to
   * finish, so that one which nothing needs cannot hold up the review.
   */
  async buildDuring(
    running: Promise<unknown>,
    builds: readonly Build[],
    options: RunOptions,
  ): Promise<void> {
    const startedAt = performance.now();
    const late = new AbortController();
    const signal = AbortSignal.any([options.signal, late.signal]);
    let deadline: NodeJS.Timeout | undefined;
    const over = Promise.allSettled([running]).then(() => {
      deadline = setTimeout(() => late.abort(), (performance.now() - startedAt) / 2);
    });
    for (const build of builds) {
      // What stops a build will also stop the run that it is for, which then reports it.
      if (!deadline) await this.build(build, { ...options, signal }).catch(() => undefined);
    }
    await over;
    clearTimeout(deadline);
  }

  async dispose(): Promise<void> {
    await this.copy?.dispose();
  }

  private async build(
    { command, variant }: Build,
    { sandbox, timeoutMs, signal }: RunOptions,
  ): Promise<void> {
    await this.copy?.switchTo(variant.snapshot);
    // The tests that are running may be writing ignored files, so those are copied afterwards.
    this.isBare ||= !this.copy;
    this.copy ??= await createScratchCopy(this.repository, variant.snapshot, {
      bare: true,
      signal,
    });
    const { root } = this.copy;
    const replaced = await writeFiles(root, variant.patches);
    try {
      const moved = moveRoot(command, this.repository.root, root);
      await runCommand(moved, { cwd: root, sandbox, timeoutMs, signal });
    } finally {
      await writeFiles(root, replaced);
    }
  }

  private async wholeCopyOf(snapshot: Snapshot, signal: AbortSignal): Promise<ScratchCopy> {
    // Go's cache knows a package by its folder, so a bare copy is made anew in the same place.
    if (this.isBare) this.copy = await this.copy?.remake(snapshot, { signal });
    else await this.copy?.switchTo(snapshot);
    this.isBare = false;
    return (this.copy ??= await createScratchCopy(this.repository, snapshot, { signal }));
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

// Whose change is it? An agent does not wait for a snapshot before it acts, so what changed comes
// from git, and who changed it from the files that calls name and the times at which they ran.
import { lstat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Call } from '../../agent/acp/call';
import type { TaskContext } from '../../agent/task-context';
import { changedFiles, oldAndNewPaths } from '../../git/diff';
import type { Snapshot } from '../../snapshot';
import {
  changeBetween,
  heldOverlay,
  noticeLeftOut,
  projectPath,
  type Tracked,
} from '../track-change';

/** A call has begun by the time that we hear of it, and file clocks are coarse. */
const SLACK_MS = 1000;

export class Attribution {
  /** Files that changed while no call could have changed them. They count as the user's. */
  readonly unclaimed = new Set<string>();

  constructor(
    private readonly ctx: TaskContext,
    /** The files, with every change that has been accounted for. */
    private accounted: Snapshot,
  ) {}

  /** What `call` changed. The changes of the other calls in `unrecorded` wait for them. */
  async take(unrecorded: readonly Call[], call?: Call): Promise<Tracked> {
    const { repository, files } = this.ctx;
    const { snapshot: now, leftOut } = await files.capture();
    noticeLeftOut(this.ctx, leftOut);
    if (now === this.accounted) return { after: now };

    const writers = unrecorded.filter(({ mayWrite }) => mayWrite);
    const names = await Promise.all(writers.map((writer) => pathsOf(this.ctx, writer)));
    const paths = (await changedFiles(repository, this.accounted, now)).flatMap(oldAndNewPaths);
    const [own, unclaimed]: [string[], string[]] = [[], []];
    for (const path of paths) {
      const at = await changedAt(join(repository.root, path));
      const ranThen = ({ kind, since, endedAt = Infinity }: Call, index: number): boolean =>
        !(kind === 'edit' && names[index]?.length) && since - SLACK_MS <= at && at <= endedAt;
      const owner = writers.find((_, i) => names[i]?.includes(path)) ?? writers.find(ranThen);
      if (!owner) unclaimed.push(path);
      else if (owner === call) own.push(path);
    }

    for (const path of unclaimed) this.unclaimed.add(path);
    const before = await heldOverlay(this.ctx, this.accounted, now, unclaimed);
    const isAll = own.length + unclaimed.length === paths.length;
    this.accounted = isAll ? now : await heldOverlay(this.ctx, before, now, own);
    return changeBetween(this.ctx, own.length > 0 ? before : this.accounted, this.accounted);
  }

  /** Everything since the last call, for an agent that reports none. */
  async takeAll(): Promise<Tracked> {
    const before = this.accounted;
    this.accounted = await this.ctx.files.snapshot();
    return changeBetween(this.ctx, before, this.accounted);
  }

  /** One of our own tools made this change, between snapshots of its own. */
  async skip({ after, files }: NonNullable<Tracked['changed']>): Promise<void> {
    this.accounted = await heldOverlay(
      this.ctx,
      this.accounted,
      after,
      files.flatMap(oldAndNewPaths),
    );
  }

  /** The editor saw the user save this file, so what it holds now is no call's doing. */
  async takeSave(file: string): Promise<void> {
    const path = await projectPath(this.ctx, file);
    if (!path) return;
    const saved = await this.ctx.files.snapshot([path]);
    this.accounted = await heldOverlay(this.ctx, this.accounted, saved, [path]);
  }
}

/** The project's files that a call names, from the repository's root. */
export async function pathsOf(ctx: TaskContext, call: Call): Promise<string[]> {
  const paths = await Promise.all(call.paths.map((path) => projectPath(ctx, path)));
  return paths.flatMap((path) => (path === undefined || path === '.' ? [] : path));
}

/** No program can set a ctime. A deleted file left its time on the nearest folder. */
async function changedAt(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  return stats ? Math.floor(stats.ctimeMs) : changedAt(dirname(path));
}

// A file that says a step is changing the working files. If the step is never recorded, as after a
// crash, the marker tells what the files were before it, and between which times it ran.
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { KeptFile } from '../ledger/aside';
import { Id } from '../ledger/events';
import { onDeath } from '../process/janitor';
import { statReader } from '../snapshot/capture/scan';
import { ifMissing } from '../support/errors';
import { foldersAbove } from '../support/git-paths';
import { parseJson } from '../support/json';

const StepStart = z.object({
  /** How many events the ledger had. */
  seq: z.number(),
  before: Id,
  /** The only paths that the step can change, where they are known. */
  only: z.array(z.string()).optional(),
  /** The file that the step writes, if `before` lacks it, with a copy of what it held. */
  unlisted: z.object({ path: z.string(), old: KeptFile.optional() }).optional(),
});
export type StepStart = z.infer<typeof StepStart>;

const Line = StepStart.extend({
  /** When the step began, by the file system's clock. */
  from: z.number(),
  /** Tells the marker from a copy of it, whose times mean nothing. */
  inode: z.number(),
});

/** `until` is the last moment at which the step was known to be running. */
export type InFlightMarker = z.infer<typeof Line> & { until: number };

/** Stored tasks have it under this name. */
const FILE = 'underway';
/** The marker's time is renewed this often, in case the janitor dies too, as in a power cut. */
const RENEW_MS = 500;

/** Keeps the marker's time current during `work`, which can give it a newer `before`. */
export async function withMarker<Result>(
  folder: string,
  start: StepStart,
  work: (setBefore: (before: string) => void) => Promise<Result>,
): Promise<Result> {
  const file = join(folder, FILE);
  fs.rmSync(file, { force: true });
  const marker = fs.openSync(file, 'ax', 0o600);
  const renew = (): void => {
    try {
      fs.futimesSync(marker, new Date(), new Date());
    } catch {
      // An earlier time only means that more files count as the user's, and undo names those.
    }
  };
  const renewing = setInterval(renew, RENEW_MS).unref();
  const cancelStamp = onDeath('stamp', file);
  try {
    const { mtimeMs: from, ino: inode } = fs.fstatSync(marker);
    const setBefore = (before: string): void =>
      fs.writeFileSync(marker, `${JSON.stringify({ ...start, before, from, inode })}\n`);
    setBefore(start.before);
    return await work(setBefore);
  } finally {
    clearInterval(renewing);
    renew();
    fs.closeSync(marker);
    cancelStamp();
  }
}

/** The marker of the latest step that began, whether or not it ended. */
export async function readMarker(folder: string): Promise<InFlightMarker | undefined> {
  const file = join(folder, FILE);
  const text = await fs.promises.readFile(file, 'utf8').catch(ifMissing);
  // A crash can cut the last line short. No step begins before the first is whole.
  const line = text
    ?.split('\n')
    .flatMap((each) => Line.safeParse(parseJson(each)).data ?? [])
    .at(-1);
  if (!line) return undefined;
  const { ino, mtimeMs, ctimeMs } = fs.statSync(file);
  return { ...line, until: ino === line.inode ? Math.min(mtimeMs, ctimeMs) : line.from };
}

/**
 * Whether a path last changed while the step was running. It goes by the time of the last status
 * change, which no tool can set back.
 */
export function changedDuring(
  root: string,
  { from, until }: InFlightMarker,
): (path: string) => boolean {
  const statsOf = statReader(root);
  const wasMovedLater = (stats: fs.Stats): boolean =>
    stats.ctimeMs >= until && stats.ctimeMs > stats.mtimeMs;
  return (path) => {
    const folders = foldersAbove(path).flatMap((folder) => statsOf(folder) ?? []);
    // Only the nearest folder tells when a file was deleted.
    const { ctimeMs } = statsOf(path) ?? folders.at(-1) ?? fs.statSync(root);
    return from <= ctimeMs && ctimeMs < until && !folders.some(wasMovedLater);
  };
}

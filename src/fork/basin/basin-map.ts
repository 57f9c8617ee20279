import { diffFiles } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { LedgerEvent } from '../../ledger/events';
import type { Snapshot } from '../../snapshot';
import { mapConcurrently } from '../../support/concurrency';
import { type Attempt, type Course, courseOf } from './attempts';
import { distance, type Sketch, sketchOf } from './likeness';
import { planeOf, type Point } from './plane';

interface Size {
  added: number;
  removed: number;
}

export interface BasinMap extends Course {
  /** Two that have nothing in common are 1 apart, as far as a plane allows. */
  attempts: (Attempt & Point & Size)[];
  stress: number;
}

/** The diffs against one base that have been read. Keep it to draw a growing task again cheaply. */
export type Readings = Map<Snapshot, { sketch: Sketch; size: Size }>;

/** Places a task's attempts by how alike their diffs are, so that circling one idea shows. */
export async function basinMap(
  repository: Repository,
  base: Snapshot,
  events: readonly LedgerEvent[],
  readings: Readings = new Map(),
): Promise<BasinMap> {
  const course = courseOf(events);
  const read = await mapConcurrently(course.attempts, 2, async (attempt) => {
    const { snapshot } = attempt;
    const reading = readings.get(snapshot) ?? (await readDiff(repository, base, snapshot));
    readings.set(snapshot, reading);
    return { attempt, ...reading };
  });
  const { points, stress } = planeOf(
    read.map((a) => read.map((b) => distance(a.sketch, b.sketch))),
  );
  const attempts = read.map(({ attempt, size }, index) => ({
    ...attempt,
    ...size,
    ...(points[index] ?? { x: 0, y: 0 }),
  }));
  return { ...course, attempts, stress };
}

async function readDiff(
  repository: Repository,
  base: Snapshot,
  snapshot: Snapshot,
): Promise<{ sketch: Sketch; size: Size }> {
  const files = await diffFiles(repository, base, snapshot);
  const total = (side: keyof Size): number => files.reduce((sum, file) => sum + file[side], 0);
  return { sketch: sketchOf(files), size: { added: total('added'), removed: total('removed') } };
}

// Going back: all the way with an undo, or to a checkpoint with a roll-back.
import { changesSince, reverseChanges, type Site } from '../executor/changes';
import { compareReviews, standingOf } from '../fork/ranking';
import { entryId } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { describeCounts, wasReviewed } from '../ledger/review';
import { stepOf } from '../provenance/steps';
import { decideGate } from '../review/gate';
import { UserError } from '../support/errors';
import { oneLine } from '../support/text';

export interface Undone {
  restored: string[];
  /** Files where the user's edits collide with the executor's. They are left as they are. */
  conflicts: string[];
}

export interface Checkpoint {
  entry: string;
  label: string;
  best: boolean;
}

export async function undo(site: Site): Promise<Undone> {
  const { ledger } = site;
  // What a complete undo took back is no longer the executor's, should it reappear.
  const since = ledger.all('undone').findLast(({ conflicts }) => conflicts.length === 0)?.seq ?? 0;
  const changes = changesSince(ledger, since);
  if (changes.length === 0) return { restored: [], conflicts: [] };
  const { change, restored, conflicts } = await reverseChanges(site, changes);
  ledger.append({ type: 'undone', change, conflicts });
  return { restored, conflicts };
}

/** Every review and every change of the executor's, newest first. */
export function checkpointsOf(ledger: Ledger): Checkpoint[] {
  const best = bestReview(ledger);
  return ledger.events.toReversed().flatMap((event) => {
    const step = stepOf(event);
    const entry = entryId(event);
    if (event.type === 'verdict-given' && wasReviewed(event)) {
      return {
        entry,
        label: `Reviewed: ${event.verdict}, ${describeCounts(event.evidence.tests)}`,
        best: entry === best,
      };
    }
    const isChange =
      event.type === 'adopted' ||
      (event.type === 'tool-returned' && event.facts?.changed && !event.branch);
    return isChange && step ? { entry, label: oneLine(step.label, 80), best: false } : [];
  });
}

/** The entry that `best`, `base` or an entry's id stands for. */
export function checkpointFor(ledger: Ledger, name: string): string {
  const entry = name === 'base' ? 'E1' : name === 'best' ? bestReview(ledger) : name.toUpperCase();
  if (entry && ledger.entry(entry)) return entry;
  const cause =
    name === 'best'
      ? 'No attempt has been reviewed, so none is best'
      : `The task has no entry ${name}`;
  throw new UserError(
    'no-checkpoint',
    `${cause}. Name base, or an entry such as E12 from its provenance.`,
  );
}

export async function rollBack(site: Site, to: string): Promise<void> {
  const { change, conflicts } = await reverseChanges(
    site,
    changesSince(site.ledger, Number(to.slice(1))),
  );
  site.ledger.append({ type: 'rolled-back', to, change, conflicts });
}

function bestReview(ledger: Ledger): string | undefined {
  const reviews = ledger.all('review-started');
  const attempts = ledger
    .all('verdict-given')
    .filter(wasReviewed)
    .map((event) => {
      const files = reviews.findLast(({ seq }) => seq < event.seq)?.change.files ?? [];
      return {
        entry: entryId(event),
        standing: standingOf(decideGate(event.evidence).verdict, event.evidence, files),
      };
    });
  return attempts.reverse().sort((a, b) => compareReviews(a.standing, b.standing))[0]?.entry;
}

// The states that a flush can roll back to.
import type { TaskContext } from '../../agent/task-context';
import { movesSince } from '../../executor/changes';
import { reverseChanges } from '../../executor/reverse';
import { compareReviews, summarizeReview } from '../../fork/ranking';
import { entryId, entryNumber, type LedgerEvent } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { describeCounts, wasReviewed } from '../../ledger/review';
import { stepOf } from '../../provenance/steps';
import { decideGate } from '../../review/gate';
import { UserError } from '../../support/errors';
import { listSome, oneLine } from '../../support/text';
import { bestCheck, describeCheck } from '../../trajectory';
import { changedByTiming } from './undo';

export interface Checkpoint {
  entry: string;
  label: string;
  best: boolean;
}

/** One for each state of the files, newest first: its best or latest review, or else its latest edit. */
export function checkpointsOf(ledger: Ledger): Checkpoint[] {
  const best = bestAttempt(ledger);
  const states = new Map<string, { rank: number; checkpoint: Checkpoint }>();
  for (const event of ledger.events) {
    const entry = entryId(event);
    const state = (entry === best && stateChecked(event)) || stateAfter(event);
    if (!state) continue;
    const rank = entry === best ? 2 : event.type === 'verdict-given' ? 1 : 0;
    if (rank < (states.get(state.snapshot)?.rank ?? 0)) continue;
    states.delete(state.snapshot);
    const checkpoint = { entry, label: state.label, best: entry === best };
    states.set(state.snapshot, { rank, checkpoint });
  }
  return [...states.values()].map(({ checkpoint }) => checkpoint).reverse();
}

function stateChecked(event: LedgerEvent): { snapshot: string; label: string } | undefined {
  const snapshot = event.type === 'tool-returned' && event.facts?.ran?.on;
  return snapshot ? { snapshot, label: oneLine(describeCheck(event), 120) } : undefined;
}

function stateAfter(event: LedgerEvent): { snapshot: string; label: string } | undefined {
  if (event.type === 'verdict-given' && wasReviewed(event)) {
    const label = `Reviewed: ${event.verdict}, ${describeCounts(event.evidence.tests)}`;
    return { snapshot: event.snapshot, label };
  }
  const isStep = event.type === 'tool-returned' && !event.branch;
  const change = isStep ? event.facts?.changed : event.type === 'adopted' && event.change;
  const step = change && stepOf(event);
  return step ? { snapshot: change.after, label: oneLine(step.label, 80) } : undefined;
}

/** The entry that `best`, `base` or an entry's id stands for. */
export function checkpointFor(ledger: Ledger, name: string): string {
  const entry = name === 'base' ? 'E1' : name === 'best' ? bestAttempt(ledger) : name.toUpperCase();
  if (entry && ledger.entry(entry)) return entry;
  const cause =
    name === 'best'
      ? 'No attempt has been reviewed or tested, so none is best'
      : `The task has no entry ${name}`;
  throw new UserError(
    'no-checkpoint',
    `${cause}. Name base, or an entry such as E12 from its provenance.`,
  );
}

export async function rollBack(ctx: TaskContext, to: string): Promise<void> {
  const { ledger } = ctx;
  const since = entryNumber(to);
  const { restored } = await reverseChanges(ctx, {
    type: 'rolled-back',
    reversals: movesSince(ledger, since),
    record: (record) => ledger.append({ type: 'rolled-back', to, ...record }),
  });
  // Another agent's hooks cannot see the user save a file during a command, as our own editor does.
  const steps = ledger.all('tool-returned').filter(({ seq, live }) => live && seq > since);
  const timed = changedByTiming(steps, restored);
  if (timed.length === 0) return;
  const text = `${listSome(timed, 10)} changed while a command was running. If you changed one, that is rolled back too, and \`unprimed redo\` brings it back.`;
  ledger.append({ type: 'noticed', text });
}

/** The best attempt, if the files have changed since. A flush offers to go back to it. */
export function betterCheckpoint(ledger: Ledger): Checkpoint | undefined {
  const best = checkpointsOf(ledger).find((checkpoint) => checkpoint.best);
  const event = best && ledger.entry(best.entry);
  const files = event && (stateChecked(event) ?? stateAfter(event))?.snapshot;
  const now = movesSince(ledger, event?.seq ?? 0).findLast(({ change }) => change)?.change?.after;
  return now && now !== files ? best : undefined;
}

/** The best review, or else the best of the agent's own checks. */
function bestAttempt(ledger: Ledger): string | undefined {
  const check = bestCheck(ledger);
  // A chat's earlier reviews judged earlier requests, so going back to one would undo later work.
  const asked = ledger
    .all('user-said')
    .findLast(({ source, requirements }) => source && requirements.some(({ kind }) => !kind));
  const isOutdated = check && (ledger.last('verdict-given')?.seq ?? 0) < (asked?.seq ?? 0);
  return (isOutdated ? undefined : bestReview(ledger)) ?? (check && entryId(check));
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
        standing: summarizeReview(decideGate(event.evidence).verdict, event.evidence, files),
      };
    });
  return attempts.reverse().sort((a, b) => compareReviews(a.standing, b.standing))[0]?.entry;
}

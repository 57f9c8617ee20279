// Closes what a dead process left open, before anything else is done with its task.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { conversationOf } from '../agent/conversation';
import type { TaskContext } from '../agent/task-context';
import { NOT_RUN } from '../agent/tool';
import { changedFiles } from '../git/diff';
import { objectSizes } from '../git/objects';
import { asideOf } from '../ledger/aside';
import type { Facts, LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { isDraft } from '../process/temporary';
import { clearDeadRefLock } from '../snapshot/holds';
import { within } from '../support/git-paths';
import { listSome } from '../support/text';
import { executorState } from './briefing';
import { namesIn } from './changes';
import { changedDuring, type InFlightMarker, readMarker } from './in-flight-marker';
import { type PutBack, putBackUnrecorded } from './reverse';
import { changeBetween, heldOverlay, unlistedChange } from './track-change';

const INTERRUPTED = 'Interrupted: this may or may not have happened. Check before you repeat it.';

export async function recover(ctx: TaskContext): Promise<PutBack | undefined> {
  const { ledger, repository, task } = ctx;
  await clearDeadRefLock(repository, task);
  const putBack = await putBackUnrecorded(ctx);
  const marker = await readMarker(ledger.folder);
  const isOpen = marker && !ledger.events.slice(marker.seq).some(recordsStep);
  answerOpenCalls(ledger, isOpen ? await factsOf(ctx, marker) : undefined);
  endOpenFork(ledger);
  return putBack;
}

/** In a task that an earlier version stored, the marker may be an adoption's. */
function recordsStep(event: LedgerEvent): boolean {
  return event.type === 'adopted' || (event.type === 'tool-returned' && !event.branch);
}

/** What a step had changed when it was cut off. What may have changed later is the user's. */
async function factsOf(ctx: TaskContext, marker: InFlightMarker): Promise<Facts> {
  const { repository, ledger } = ctx;
  const { before, only, unlisted } = marker;
  // Earlier versions did not hold this snapshot, so `git gc` may have taken it.
  if ((await objectSizes(repository, [before])).size === 0) {
    const text = 'Git has deleted the snapshot from before an interrupted step, so undo skips it.';
    ledger.append({ type: 'noticed', text });
    return {};
  }
  const now = await ctx.files.snapshot();
  const differing = namesIn(await changedFiles(repository, before, now));
  const ignored = await unlistedChange(ctx, unlisted);
  const suspects = [...differing, ...ignored.map(({ path }) => path)].filter(
    (path) => !isDraft(path) && (!only || within(only)(path)),
  );
  const own = new Set(suspects.filter(changedDuring(repository.root, marker)));
  const doubtful = suspects.filter((path) => !own.has(path));

  const after = await heldOverlay(ctx, before, now, [...own]);
  const { changed } = await changeBetween(ctx, before, after);
  // Last, because a removal changes its folder's time.
  for (const draft of differing.filter(isDraft))
    await rm(join(repository.root, draft), { force: true });
  const aside = asideOf({ ignored: ignored.filter(({ path }) => own.has(path)) });
  return { changed, aside, ...(doubtful.length > 0 && { doubtful }) };
}

/** Every call gets a result, so that none runs twice. Only the first can have begun. */
function answerOpenCalls(ledger: Ledger, found: Facts | undefined): void {
  const { context = '' } = ledger.derive(executorState);
  const open = context ? conversationOf(ledger, context).unanswered : [];
  // An adoption, or another agent's work, is no call in a conversation of ours.
  const calls =
    open.length === 0 && found
      ? [{ context: '', call: '', tool: 'interrupted' }]
      : open.map(({ id, name }) => ({ context, call: id, tool: name }));
  const started = ledger.last('command-started');
  const isUnanswered = (started?.seq ?? 0) > (ledger.last('tool-returned')?.seq ?? 0);
  for (const [index, call] of calls.entries()) {
    const facts = index === 0 ? found : undefined;
    const subject = (index === 0 && isUnanswered && started?.command) || '';
    const text = index === 0 ? describe(facts) : NOT_RUN;
    ledger.append({ type: 'tool-returned', ...call, subject, text, failed: true, facts });
  }
}

function describe({ changed, doubtful }: Facts = {}): string {
  const paths = changed?.files.map(({ path }) => path);
  return [
    INTERRUPTED,
    ...(paths?.length ? [`It had changed ${listSome(paths, 20)}.`] : []),
    ...(doubtful ? [`Changed since, perhaps by the user: ${listSome(doubtful, 20)}.`] : []),
  ].join(' ');
}

function endOpenFork(ledger: Ledger): void {
  const started = ledger.last('fork-started')?.seq ?? 0;
  if (started <= (ledger.last('fork-ended')?.seq ?? 0)) return;
  const adopted = ledger.all('adopted').find(({ seq }) => seq > started);
  const outcome = adopted ? { winner: adopted.branch } : { winner: null, cutShort: true };
  ledger.append({ type: 'fork-ended', ...outcome });
}

// Makes a branch the trunk: its files become the working files, and its context goes on.
import { nextContextId } from '../agent/conversation';
import type { TaskContext } from '../agent/task-context';
import { reverseChanges } from '../executor/reverse';
import { entryId, entryNumber, type Claim } from '../ledger/events';
import { TRUNK } from '../ledger/fork';
import { Ledger } from '../ledger/ledger';
import { UserError } from '../support/errors';
import { listSome } from '../support/text';
import { scoreboardsOf } from './basin/scoreboard';
import { branchFolder } from './branch';

/** Only a branch of the latest fork can be adopted. Where the user's edits collide, they stay. */
export async function adopt(ctx: TaskContext, id: string): Promise<void> {
  const { ledger } = ctx;
  const board = scoreboardsOf(ledger.events).at(-1);
  const wanted = board?.contenders.find((branch) => branch.id === id);
  if (!board || !wanted) {
    const ids = board?.contenders.map((branch) => branch.id);
    const next = ids ? `Pick one of ${listSome(ids, 20)}.` : 'Fork the task first.';
    throw new UserError('no-branch', `The latest fork has no branch ${id}. ${next}`);
  }
  if (id !== TRUNK && wanted.unfinished) {
    throw new UserError(
      'no-branch',
      `The fork ended before branch ${id} did, so its files were not kept. Fork again, or resume.`,
    );
  }

  const { contenders, kept, started } = board;
  const current = contenders.find((branch) => branch.id === kept)?.snapshot ?? started.snapshot;
  // Read first, so that a damaged ledger refuses the adoption before any file has moved.
  const source = id === TRUNK ? undefined : new Ledger(branchFolder(ledger, id));
  await reverseChanges(ctx, {
    type: 'adopted',
    // Reversing the change from the branch's files to the current ones yields the branch's files.
    reversals: [{ change: { before: wanted.snapshot, after: current } }],
    record(record) {
      if (source) copyConversation(source, ledger, id);
      ledger.append({ type: 'adopted', branch: id, ...record });
    },
  });
}

/** Appends the branch's conversation to the trunk's ledger. Entries get new numbers, so citations do too. */
function copyConversation(source: Ledger, trunk: Ledger, branch: string): void {
  const start = source.last('work-started')?.seq ?? 0;
  const opened = source
    .all('context-opened')
    .find(({ seq, role }) => seq > start && role === 'executor');
  const context = nextContextId(trunk);
  const moved = new Map<string, string>();
  // An entry that stays behind in the branch must not pass for the trunk's entry of that number.
  const move = (cite: string): string =>
    moved.get(cite) ?? (entryNumber(cite) >= start ? `${branch}.${cite}` : cite);

  for (const event of source.events.slice(start)) {
    if (!opened || !('context' in event) || event.context !== opened.context) continue;
    const { seq: _seq, at: _at, ...draft } = event;
    if (draft.type === 'tool-returned') {
      const blob = draft.facts?.ran?.output ?? draft.facts?.setAside;
      if (blob) trunk.storeBlob(source.readBlob(blob));
      const claim = draft.claim && withCitationMoved(draft.claim, move);
      moved.set(entryId(event), entryId(trunk.append({ ...draft, context, claim, branch })));
    } else {
      trunk.append(
        draft.type === 'model-replied' ? { ...draft, context, branch } : { ...draft, context },
      );
    }
  }
}

function withCitationMoved(claim: Claim, move: (cite: string) => string): Claim {
  if (claim.type === 'done') return { ...claim, cite: move(claim.cite) };
  if ('closes' in claim)
    return { ...claim, closes: claim.closes?.map((each) => ({ ...each, cite: move(each.cite) })) };
  return claim.type === 'note'
    ? { ...claim, note: { ...claim.note, cite: move(claim.note.cite) } }
    : claim;
}

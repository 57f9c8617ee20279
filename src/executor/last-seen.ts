// Keeps `write` from replacing what the executor has not seen.
import type { TaskContext } from '../agent/task-context';
import { decodeSource } from '../files/text-file';
import { readBlobs } from '../git/objects';
import { storedFiles } from '../git/snapshot-format';
import { UserError } from '../support/errors';
import { digestOf, readsOf } from '../tab/reads';
import { moveOf, pathsOf } from './changes';

/** By content, since formatters and checkouts move a file's time without changing it. */
export async function requireUnchanged(
  ctx: TaskContext,
  path: string,
  text: string,
): Promise<void> {
  const seen = ctx.inCopy ? undefined : await lastSeen(ctx, path);
  if (seen === undefined || seen === digestOf(text)) return;
  throw new UserError(
    'bad-edit',
    `${path} has changed since you read it, and this would overwrite that. Read it again, or use edit.`,
  );
}

/** Refuses a text that stops just where the reading of a longer file did. */
export function requireRestSeen(
  { ledger }: TaskContext,
  path: string,
  before: string,
  after: string,
): void {
  const digest = digestOf(before);
  const seenTo = ledger
    .all('tool-returned')
    .flatMap(readsOf)
    .reduce(
      (last, read) =>
        read.path === path && read.digest === digest ? Math.max(last, read.to) : last,
      0,
    );
  const lines = before.trimEnd().split('\n');
  if (seenTo === 0 || seenTo >= lines.length) return;
  const ending = (text: string): string => text.trimEnd().split(/\r?\n/).slice(-2).join('\n');
  const seenEnding = ending(lines.slice(0, seenTo).join('\n'));
  if (ending(after) !== seenEnding || ending(before) === seenEnding) return;
  throw new UserError(
    'bad-edit',
    `You have read ${path} up to line ${seenTo} of ${lines.length}, and this would drop the rest. Read on, or use edit.`,
  );
}

/** The digest of a file that was read, as the latest read or recorded change left it. */
async function lastSeen(
  { ledger, repository }: TaskContext,
  path: string,
): Promise<string | undefined> {
  let after: string | undefined;
  for (const event of ledger.events.toReversed()) {
    const { read, printed = [] } = (event.type === 'tool-returned' && event.facts) || {};
    const shown = [read, ...printed].find((each) => each?.path === path);
    if (shown && !after) return shown.digest;
    if (shown && after) {
      const id = (await storedFiles(repository, after, [path])).get(path)?.raw.id;
      const [bytes] = id ? await readBlobs(repository, [id]) : [];
      return bytes && digestOf(decodeSource(bytes)?.text ?? '');
    }
    const move = after ? undefined : moveOf(event);
    if (!move || !pathsOf(move).includes(path)) continue;
    // No snapshot says how an ignored file was left.
    if (!move.change) return undefined;
    after = move.change.after;
  }
  return undefined;
}

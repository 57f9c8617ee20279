// Tells the executor's part of a change from what the user did to the files between its steps.
import { movesSince } from '../../executor/changes';
import { diffFiles, type FileDiff, type Hunk } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Ledger } from '../../ledger/ledger';
import type { Snapshot } from '../../snapshot';
import { hasChatWithoutSnapshots } from '../integrations/chat-record';

type Author = 'task' | 'user' | 'both';

/** Without a hunk, who changed the file at all. */
type AuthorOf = (file: FileDiff, hunk?: Hunk) => Author;

/** The changed lines of each changed file, with their signs. */
type ChangedLines = Map<string, Set<string>>;

type Stretch = [before: Snapshot, after: Snapshot];

/** A review, or a chat that no hook followed, has no snapshots of steps. All of its change is the task's. */
export async function authorship(
  repository: Repository,
  ledger: Ledger,
  now: Snapshot,
): Promise<AuthorOf> {
  const created = ledger.last('task-created');
  if (created?.kind !== 'run' || hasChatWithoutSnapshots(ledger)) return () => 'task';

  const steps: Stretch[] = [];
  const gaps: Stretch[] = [];
  let at = created.base;
  for (const { change } of movesSince(ledger, 0)) {
    if (!change) continue;
    const latest = steps.at(-1);
    if (change.before !== at) gaps.push([at, change.before]);
    if (latest && change.before === at) latest[1] = change.after;
    else steps.push([change.before, change.after]);
    at = change.after;
  }
  if (at !== now) gaps.push([at, now]);
  if (gaps.length === 0) return () => 'task';

  const byTask = await linesChangedIn(repository, steps);
  const byUser = await linesChangedIn(repository, gaps);
  const addedTests = new Set(ledger.all('probe-added').map(({ path }) => path));

  return ({ path, from = path }, hunk) => {
    if (addedTests.has(path)) return 'task';
    const [task, user] = [byTask, byUser].map((lines) => lines.get(path) ?? lines.get(from));
    if (!task || !user) return task ? 'task' : 'user';
    if (!hunk) return 'both';
    const changed = hunk.lines.filter(([sign]) => sign !== ' ');
    // Blank lines and brackets are too common to say whose a hunk is, unless it has nothing else.
    const worded = changed.filter((line) => /[\p{L}\p{N}]/u.test(line));
    const telling = worded.length > 0 ? worded : changed;
    if (!telling.some((line) => user.has(line) && !task.has(line))) return 'task';
    return telling.some((line) => task.has(line)) ? 'both' : 'user';
  };
}

async function linesChangedIn(
  repository: Repository,
  stretches: readonly Stretch[],
): Promise<ChangedLines> {
  const changed: ChangedLines = new Map();
  for (const [before, after] of stretches) {
    for (const { path, from = path, hunks } of await diffFiles(repository, before, after)) {
      const lines = changed.get(path) ?? changed.get(from) ?? new Set();
      for (const line of hunks.flatMap((hunk) => hunk.lines)) lines.add(line);
      changed.set(path, lines).set(from, lines);
    }
  }
  return changed;
}

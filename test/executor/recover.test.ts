import { expect, test } from 'vitest';
import { nothingSpent } from '../../src/agent/budget';
import { scoreboardsOf } from '../../src/fork/basin/scoreboard';
import { Ledger } from '../../src/ledger/ledger';
import { Tasks } from '../../src/task';
import { createRepo } from '../support/repo';
import { execute } from '../support/task';

test('a fork that died before it adopted its best branch has no winner', async () => {
  const repo = createRepo({ a: 'a\n' });
  const { task } = await execute(repo, [['write', { path: 'a', content: 'new\n' }]]);
  const ledger = new Ledger(repo.path(`.git/unprimed/tasks/${task.id}`));
  const release = await ledger.tryLock();
  const snapshot = ledger.last('task-created').base;
  const plan = { branches: ['1'], horizon: 1, minimize: false, estimate: { tokens: 0 } };
  ledger.append({ type: 'fork-started', cause: 'user', snapshot, score: 'score', ...plan });
  for (const [score, id] of ['trunk', '1'].entries()) {
    const branch = { id, snapshot, score, spend: nothingSpent(), disqualified: null };
    const change = { before: snapshot, after: snapshot, files: [] };
    ledger.append({ type: 'branch-judged', branch, change });
  }
  release();

  await (await (await Tasks.open(repo.root)).find()).undo();
  ledger.refresh();
  const [{ ended, outcome, kept }] = scoreboardsOf(ledger.events);
  expect({ ended, outcome, kept }).toEqual({ ended: true, outcome: undefined, kept: 'trunk' });
});

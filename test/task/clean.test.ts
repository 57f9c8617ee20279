import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { cacheFolder } from '../../src/support/folders';
import { Chat, Tasks } from '../../src/task';
import { applyRetention } from '../../src/task/history/clean/retention';
import { createRepo, tempFolder } from '../support/repo';
import { startCli } from '../support/story';
import { execute } from '../support/task';

function age(path: string, days: number) {
  const then = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(path, then, then);
}

/** A repository with one task for each age in days. */
async function withTasks(...ages: number[]) {
  vi.stubEnv('TMPDIR', tempFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const repo = createRepo({ a: 'a' });
  const tasks = await Tasks.open(repo.root);
  const folderOf = (id: string) => repo.path(`.git/unprimed/tasks/${id}`);
  const ids = [];
  for (const days of ages) {
    ids.push((await tasks.create('Do it')).id);
    age(join(folderOf(ids.at(-1)), 'ledger.jsonl'), days);
  }
  const stored = () => fs.readdirSync(folderOf('')).sort();
  return { repo, tasks, ids, folderOf, stored };
}

test('deleting a task removes its record, excerpts, branches, log and ref, and no file', async () => {
  const { repo, ids, folderOf, stored } = await withTasks(0);
  const { task } = await execute(repo, [['write', { path: 'b', content: 'b' }]]);
  await task.flush({
    settings: {},
    hints: { key: '', model: '' },
    noModel: true,
    approve: async () => true,
  });
  repo.write({
    [`.git/unprimed/tasks/${task.id}/branches/1/ledger.jsonl`]: '',
    '.git/unprimed/test-runs/abc': 'An excerpt',
  });
  const cli = (...args: string[]) => startCli(repo.root, ['clean', ...args]).done;

  expect((await cli(task.id, '--dry-run')).stdout).toContain(`Would delete task ${task.id}`);
  expect([fs.existsSync(folderOf(task.id)), fs.existsSync(task.logPath)]).toEqual([true, true]);
  const { json } = await cli(task.id.slice(-6), '--json');
  expect(json.removed.map(({ kind }) => kind)).toEqual(['task', 'test-run']);
  expect([stored(), fs.existsSync(task.logPath), repo.read('b')]).toEqual([ids, false, 'b']);
  expect(repo.git('for-each-ref', '--format=%(refname)', 'refs/unprimed')).toBe(
    `refs/unprimed/${ids[0]}\n`,
  );
  // As from a second window that still shows it.
  await expect(task.say('More')).rejects.toMatchObject({ code: 'no-task' });
  expect(stored()).toEqual(ids);
});

test('a decision log that the user has committed outlives its task', async () => {
  const { repo, tasks, ids, stored } = await withTasks(50);
  const log = `.unprimed/decisions/${ids[0]}.md`;
  repo.write({ [log]: 'Ours' });
  repo.git('add', log);
  await tasks.clean({ days: 30 });
  expect([stored(), repo.exists(log)]).toEqual([[], true]);
});

test("age takes no task that is running, unreadable, recent or another worktree's", async () => {
  const { repo, tasks, ids, folderOf, stored } = await withTasks(50, 45, 40, 10);
  const [old, running, damaged, recent] = ids;
  const release = await new Ledger(folderOf(running)).tryLock();
  fs.appendFileSync(join(folderOf(damaged), 'ledger.jsonl'), 'damage\n');
  age(join(folderOf(damaged), 'ledger.jsonl'), 40);
  const tree = join(tempFolder(), 'tree');
  repo.git('worktree', 'add', '-q', '--detach', tree);
  const { id: other } = await (await Tasks.open(tree)).create('Elsewhere');
  age(join(folderOf(other), 'ledger.jsonl'), 40);

  expect(await tasks.clean({ days: 30 })).toMatchObject({
    removed: [{ name: old }],
    kept: [
      { task: running, why: 'running' },
      { task: damaged, why: 'unreadable' },
    ],
  });
  expect(stored()).toEqual([running, damaged, recent, other]);
  await expect(tasks.clean({ ids: [other] })).rejects.toThrow(/another worktree/);
  await tasks.clean('all');
  expect(stored()).toEqual([running, other]);

  release();
  repo.git('worktree', 'remove', tree);
  await tasks.clean('all');
  expect([stored(), repo.git('for-each-ref', 'refs/unprimed')]).toEqual([[], '']);
});

test('caches go once unused, and leftovers once their process is dead', async () => {
  const { repo, tasks } = await withTasks(0);
  const dead = spawnSync('true').pid;
  const folders = (days: number, ...paths: string[]) =>
    paths.map((path) => (fs.mkdirSync(path, { recursive: true }), age(path, days), path));
  const going = folders(
    40,
    repo.path('.git/unprimed/test-runs/old'),
    join(cacheFolder(), 'cargo/old'),
    join(process.env.TMPDIR, `unprimed-index-${dead}-0a`),
    join(cacheFolder(), `scratch/${dead}-0a`),
  );
  const staying = [
    ...folders(
      1,
      repo.path('.git/unprimed/test-runs/new'),
      join(cacheFolder(), 'cargo/used/debug'),
    ),
    ...folders(
      40,
      join(cacheFolder(), 'cargo/used'),
      join(cacheFolder(), `scratch/${process.pid}-0a`),
    ),
    ...folders(40, join(process.env.TMPDIR, `someone-${dead}-0a`)),
  ];
  await tasks.clean({ days: 365 });
  expect([...going, ...staying].filter((path) => fs.existsSync(path))).toEqual(staying);
});

test("an old chat's snapshot is let go, and a recent one's is held", async () => {
  const { repo, tasks } = await withTasks();
  const [old, recent] = [new Chat(tasks, 'old'), new Chat(tasks, 'recent')];
  await old.start();
  const bookmarks = repo.path('.git/unprimed/chats');
  age(join(bookmarks, fs.readdirSync(bookmarks)[0]), 40);
  repo.write({ a: 'b' });
  await recent.start();

  await tasks.clean({ days: 30 });
  const held = repo.git('ls-tree', '-rd', '--name-only', 'refs/unprimed/chats').match(/\w{40}$/gm);
  expect([old.bookmark(), held]).toEqual([{}, [recent.bookmark().start]]);
});

test('a bookmark that cannot be read lets go of no snapshot', async () => {
  const { repo, tasks } = await withTasks();
  await new Chat(tasks, 'old').start();
  const bookmarks = repo.path('.git/unprimed/chats');
  age(join(bookmarks, fs.readdirSync(bookmarks)[0]), 40);
  fs.mkdirSync(join(bookmarks, 'unreadable.json'));
  const held = repo.git('rev-parse', 'refs/unprimed/chats');

  await expect(tasks.clean({ days: 30 })).rejects.toThrow('EISDIR');
  expect(repo.git('rev-parse', 'refs/unprimed/chats')).toBe(held);
});

test('retention runs once a day, spares the latest tasks, and keeps what it was told to', async () => {
  const { repo, tasks, ids, folderOf, stored } = await withTasks(900, 400);
  for (let copy = 0; copy < 19; copy++) {
    fs.cpSync(folderOf(ids[1]), folderOf(`3000-${copy}`), { recursive: true });
    age(join(folderOf(`3000-${copy}`), 'ledger.jsonl'), 400);
  }
  const nextDay = (setting?: number) => {
    age(repo.path('.git/unprimed/retention'), 1.1);
    return applyRetention(tasks.repository, setting);
  };
  await applyRetention(tasks.repository, 0);
  await applyRetention(tasks.repository, undefined);
  // A host with no setting of its own follows the one that said to keep everything.
  expect([await nextDay(undefined), await nextDay(1000)]).toEqual([undefined, undefined]);
  expect(await applyRetention(tasks.repository, 30)).toBeUndefined();
  expect(await nextDay(undefined)).toMatch(/Deleted 1 old task/);
  expect([stored().length, stored().includes(ids[0])]).toEqual([20, false]);

  age(repo.path('.git/unprimed/retention'), 1.1);
  await execute(repo, []);
  expect(stored()).toHaveLength(20);
});

test.for([
  [['--all', 'abc'], 'usage'],
  [['--older-than', 'soon'], 'usage'],
  [['abc'], 'no-task'],
] as const)('clean %s is refused', async ([args, code]) => {
  const { repo, ids, stored } = await withTasks(900);
  const { status, json } = await startCli(repo.root, ['clean', ...args, '--json']).done;
  expect([status, json.error.code, stored()]).toEqual([3, code, ids]);
});

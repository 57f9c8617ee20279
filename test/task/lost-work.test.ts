// Ways in which a step or an undo could lose the user's work. Only the model is scripted.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Tasks } from '../../src/task';
import { filesOnDisk, numberedLines } from '../support/git-fixture';
import { createRepo, type Repo, tempFolder } from '../support/repo';
import { startCli } from '../support/story';
import { execute } from '../support/task';

const TEXT = numberedLines(12);
const run = (command: string) => ['run', { command }];
const edit = (path: string, old: string, by: string) => ['edit', { path, old, new: by }];
const until = (isSo: () => unknown) => vi.waitUntil(isSo, { timeout: 60_000, interval: 20 });
const noticesOf = (task) => task.events.flatMap((e) => (e.type === 'noticed' ? e.text : []));
/** A command that says when it has begun, and goes on once the test lets it. */
const WAIT = 'mkdir -p gate; touch gate/in; until [ -e gate/out ]; do sleep 0.05; done';
const openGate = (repo: Repo) => repo.write({ 'gate/out': '' });

const makeLarge = (path: string) => `dd if=/dev/null of=${path} bs=1048576 seek=101 2>/dev/null`;

test('a step that leaves a file too large for a snapshot is recorded, and the file named', async () => {
  const repo = createRepo({ a: TEXT });
  repo.write({ notes: 'only copy', log: 'mine' });
  const { task, told } = await execute(repo, [
    run(`rm notes; ${makeLarge('dump')}; ${makeLarge('log')}`),
    run('rm dump'),
  ]);
  expect(told).toEqual([
    expect.stringMatching(/Changed notes\.[^]*leave out dump, log/),
    'Exit 0.',
  ]);
  expect(noticesOf(task)).toEqual([expect.stringContaining('leave out dump, log')]);

  expect(await task.undo()).toMatchObject({
    restored: ['notes'],
    conflicts: [{ path: 'log' }],
    warnings: [expect.stringContaining('stay as they are: log')],
  });
  expect([repo.read('notes'), repo.exists('dump')]).toEqual(['only copy', false]);
  expect(fs.statSync(repo.path('log')).size).toBe(101 * 2 ** 20);
});

test("a large file of the user's that a step cuts down is not deleted as the step's own", async () => {
  const repo = createRepo({ a: TEXT });
  repo.write({ data: 'head' });
  fs.truncateSync(repo.path('data'), 101 * 2 ** 20);
  const { task } = await execute(repo, [run('head -c 4 data > cut && mv cut data')]);
  expect(noticesOf(task)).toEqual([expect.stringContaining('leave out data')]);
  expect((await task.undo()).conflicts).toMatchObject([{ path: 'data' }]);
  expect(repo.read('data')).toBe('head');
});

test("an edit of a user's large file is refused with no copy kept, and undo names one that is gone", async () => {
  const repo = createRepo({ a: TEXT });
  repo.write({ data: 'head' });
  fs.truncateSync(repo.path('data'), 101 * 2 ** 20);
  const { task, told } = await execute(repo, [
    edit('data', 'head', 'x'),
    run('rm data; echo agent >> a'),
  ]);
  expect(told[0]).toContain('data is over 20 MB');
  expect(fs.readdirSync(repo.path(`.git/unprimed/tasks/${task.id}`))).not.toContain('ignored');
  expect(await task.undo()).toMatchObject({
    restored: ['a'],
    warnings: [expect.stringContaining('cannot bring them back: data')],
  });
});

test('an undo that uncovers a large build is whole, and can be redone', async () => {
  const repo = createRepo({ a: TEXT });
  const build = `echo target > .gitignore; mkdir target; echo x > target/small; ${makeLarge('target/app')}`;
  const { task } = await execute(repo, [run(build), edit('a', 'line 2', 'agent')]);
  expect(await task.undo()).toMatchObject({ restored: ['.gitignore', 'a'], conflicts: [] });
  expect(repo.git('status', '--porcelain')).toBe('?? target/\n');
  expect(await task.redo()).toEqual({ restored: ['.gitignore', 'a'], conflicts: [] });
  expect(repo.git('status', '--porcelain')).toBe(' M a\n?? .gitignore\n');
  expect(fs.readdirSync(repo.path('target'))).toEqual(['app', 'small']);
});

test('stashed changes are undone once they are back', async () => {
  const repo = createRepo({ a: TEXT, b: TEXT });
  const { task, results } = await execute(repo, [
    edit('a', 'line 2', 'x'),
    edit('b', 'line 2', 'x'),
  ]);
  const step = `E${results[0].seq}`;
  repo.git('stash');
  for (const scope of [{ step }, { file: 'a' }, {}])
    expect((await task.undo({}, scope)).restored).toEqual([]);
  expect(task.state()).toMatchObject({ status: 'undone', undoable: true });

  repo.git('stash', 'pop');
  expect((await task.undo({}, { step })).restored).toEqual(['a']);
  expect((await task.undo()).restored).toEqual(['b']);
  expect([repo.git('status', '--porcelain'), task.state().undoable]).toEqual(['', false]);
});

test('so is the part of a file that was away during an earlier undo', async () => {
  const repo = createRepo({ a: TEXT });
  const { task } = await execute(repo, [edit('a', 'line 2', 'one'), edit('a', 'line 9', 'two')]);
  repo.write({ a: TEXT.replace('line 2', 'one') });
  expect((await task.undo()).restored).toEqual(['a']);

  repo.write({ a: TEXT.replace('line 9', 'two').replace('line 5', 'mine') });
  expect((await task.undo()).restored).toEqual(['a']);
  expect(repo.read('a')).toBe(TEXT.replace('line 5', 'mine'));
});

test('a redo brings back a file that the user had made git ignore before the undo', async () => {
  const repo = createRepo({ a: '' });
  repo.write({ notes: TEXT });
  const { task } = await execute(repo, [edit('notes', 'line 2', 'agent')]);
  repo.write({ '.gitignore': 'notes\n' });
  await task.undo();
  expect(repo.read('notes')).toBe(TEXT);
  await task.redo();
  expect(repo.read('notes')).toBe(TEXT.replace('line 2', 'agent'));
});

test('a roll-back can be redone', async () => {
  const repo = createRepo({ a: TEXT });
  const { task } = await execute(repo, [edit('a', 'line 2', 'agent'), run('echo > made')]);
  const done = filesOnDisk(repo.root);
  const host = { settings: {}, hints: { model: '' }, noModel: true, approve: async () => false };
  await task.flush(host, { rollBack: 'base' });
  expect(repo.git('status', '--porcelain')).toBe('');
  expect((await task.redo()).restored).toEqual(['a', 'made']);
  expect(filesOnDisk(repo.root, /^\.(git|unprimed)$/)).toEqual(done);
});

test.each([
  ['undo', ['undo'], 'redo'],
  ['roll-back', ['flush', '--roll-back', 'base', '--no-model'], 'undo'],
])('after a kill half way through one %s, nothing is lost', async (_, args, next) => {
  const repo = createRepo({ a: TEXT, b: TEXT, c: TEXT });
  await execute(repo, [run('for f in a b c; do echo agent >> $f; done')]);
  const preload = join(tempFolder(), 'die.cjs');
  fs.writeFileSync(
    preload,
    `const { promises } = require('node:fs'), { rename } = promises;
     promises.rename = (from, to) =>
       to.endsWith('/b') ? process.kill(process.pid, 'SIGKILL') : rename(from, to);
     require('node:module').syncBuiltinESMExports();`,
  );
  await startCli(repo.root, args, { NODE_OPTIONS: `--require ${preload}` }).done;
  await until(() => repo.git('status', '--porcelain') === ' M b\n M c\n');
  const mine = TEXT.replace('line 2', 'mine');
  repo.write({ a: mine });

  const task = await (await Tasks.open(repo.root)).find();
  expect((await task[next]()).warnings).toEqual([expect.stringContaining('did not finish')]);
  if (next === 'undo') {
    expect(['a', 'b', 'c'].map(repo.read)).toEqual([mine, TEXT, TEXT]);
    await task.redo();
  }
  expect(['a', 'b', 'c'].map(repo.read)).toEqual([mine, TEXT, TEXT].map((t) => `${t}agent\n`));
});

test("what the editor saw the user save during a command is the user's", async () => {
  const repo = createRepo({ '.gitignore': 'gate\n', edited: TEXT, both: TEXT });
  const listeners = new Set<(file: string) => void>();
  const watchSaves = (listener) => (listeners.add(listener), () => listeners.delete(listener));
  const command = `${WAIT}; echo agent >> both; echo agent > made; rm doomed`;
  const running = execute(repo, [run(command)], 'Do it', {}, undefined, { watchSaves });
  await until(() => repo.exists('gate/in'));
  const mine = TEXT.replace('line 2', 'mine');
  const saves = { edited: mine, created: 'mine', doomed: 'only copy', both: mine };
  repo.write(saves);
  for (const path of [...Object.keys(saves), '../elsewhere'])
    for (const listener of listeners) listener(repo.path(path));
  // The marker gains a line for each save that has been taken in.
  const [id] = fs.readdirSync(repo.path('.git/unprimed/tasks'));
  await until(() => repo.read(`.git/unprimed/tasks/${id}/underway`).split('\n').length === 6);
  repo.git('gc', '-q', '--prune=now');
  openGate(repo);
  const { task, told } = await running;

  expect(told[0]).toContain('Changed both, doomed, made.');
  expect(await task.undo()).toMatchObject({
    restored: ['both', 'doomed', 'made'],
    warnings: [expect.stringMatching(/You saved.*edited, created, doomed, both/)],
  });
  expect(Object.keys(saves).map(repo.read)).toEqual(Object.values(saves));
  expect(listeners.size).toBe(0);
});

test('with no editor, undo lists what it took by timing, and a second task warns', async () => {
  const repo = createRepo({ '.gitignore': 'gate\n', a: TEXT, b: TEXT });
  const running = execute(repo, [edit('a', 'line 2', 'agent'), run(WAIT)]);
  await until(() => repo.exists('gate/in'));
  repo.write({ mine: 'mine' });
  const second = await execute(repo, [edit('b', 'line 2', 'second')]);
  const linked = join(tempFolder(), 'linked');
  repo.git('worktree', 'add', '-q', linked);
  const elsewhere = await execute({ ...repo, root: linked }, []);
  openGate(repo);
  const { task } = await running;
  expect(noticesOf(second.task)).toEqual([expect.stringContaining(`Task ${task.id} is also`)]);
  expect([noticesOf(task), noticesOf(elsewhere.task)]).toEqual([[], []]);

  const { stdout } = await startCli(repo.root, ['undo', task.id]).done;
  expect(stdout).toMatch(/while a command was running.*\n {2}b\n {2}mine\n/);
  await task.redo();
  expect(repo.read('mine')).toBe('mine');
  const { json } = await startCli(repo.root, ['undo', task.id, '--json']).done;
  expect(json).toMatchObject({ restored: ['a', 'b', 'mine'], byTiming: ['b', 'mine'] });
});

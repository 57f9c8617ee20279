// The decisions that the editor and the command line leave to the task API.
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as api from '../../src/task';
import { startModelServer } from '../support/model-server';
import { createRepo } from '../support/repo';
import { execute } from '../support/task';

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join('');

test('a kept hunk stays kept when it moves, and the other reverts to the base', async () => {
  const repo = createRepo({ 'a.txt': LINES });
  const task = await (await api.Tasks.open(repo.root)).create('Do it');
  const edited = LINES.replace('line 2\n', 'two\n').replace('line 25\n', 'late\n');
  repo.write({ 'a.txt': edited });
  const [part] = (await api.changedParts(task)).parts;
  task.keep(api.keysOfPart({ ...part, hunks: [part.hunks[1]] }));

  repo.write({ 'a.txt': `new\n${edited}` });
  const [moved] = (await api.changedParts(task)).parts;
  const keys = api.keysOfPart(moved).filter((key) => !task.kept().has(key));
  const { edits } = api.planRevert(await api.findPart(task, { path: 'a.txt', keys }));
  expect(edits).toHaveLength(1);
  const [{ start, end, expected, replacement }] = edits;
  const lines = repo.read('a.txt').split(/(?<=\n)/);
  expect(lines.splice(start, end - start, replacement).join('')).toBe(expected);
  expect(lines.join('')).toBe(LINES.replace('line 25\n', 'late\n'));
});

test('a new file, or one that is not UTF-8, is reverted whole', async () => {
  const repo = createRepo({ 'latin.txt': Buffer.from('caf\xe9\nold\n', 'latin1') });
  const task = await (await api.Tasks.open(repo.root)).create('Do it');
  repo.write({ 'latin.txt': Buffer.from('caf\xe9\nnew\n', 'latin1'), 'new.txt': 'new\n' });
  const { parts } = await api.changedParts(task);
  expect(parts.map(api.planRevert)).toEqual([{ paths: ['latin.txt'] }, { paths: ['new.txt'] }]);
});

test("a commit takes the task's files only, and warns of a change that was not accepted", async () => {
  const repo = createRepo({ 'a.txt': 'a\n' });
  repo.write({ 'mine.txt': 'From before the task\n' });
  const { task } = await execute(repo, [['write', { path: 'b.txt', content: 'b\n' }]]);
  expect(await task.planCommit()).toMatchObject({
    paths: ['b.txt'],
    notices: ['This change was not accepted.'],
  });
  expect(api.availableActions(task.state())).toEqual(['resume', 'flush', 'fork', 'review', 'undo']);
  await task.undo();
  expect(api.availableActions(task.state())).toEqual(['resume', 'flush', 'fork', 'review', 'redo']);
});

test("a finding's line is followed through later edits", () => {
  const reviewed = ['a', 'b', 'c'];
  expect(api.followLine(reviewed, ['x', 'a', 'b', 'c'], 1)).toEqual({ line: 2, isIntact: true });
  expect(api.followLine(reviewed, ['x', 'a', 'B', 'c'], 1)).toEqual({ line: 2, isIntact: false });
});

test("a saved rule allows its command again, but never a model's probe", () => {
  const rule = api.ruleToOffer('npm test');
  expect(api.rulesAllow([rule], 'npm test')).toBe(true);
  expect(api.rulesAllow([rule], 'npm test', 'probe code')).toBe(false);
  expect(api.ruleToOffer('npm test', 'probe code')).toBeUndefined();
});

test("the user's own server is listed first, and tells a wrong key from a right one", async () => {
  const mock = await startModelServer({}, { apiKey: 'right', models: [{ id: 'b' }, { id: 'a' }] });
  onTestFinished(() => mock.close());
  const setup = {
    settings: { baseUrl: mock.url },
    hints: { model: '' },
    storedKey: async () => 'right',
  };
  const [own] = api.serverChoices(setup);
  expect(own).toMatchObject({ kind: 'own', inUse: true });
  const server = await api.ModelServer.find(own.id, setup);
  expect(await server.tryKey()).toEqual({ accepted: true });
  expect(await server.tryKey('wrong')).toEqual({ accepted: false, refusal: expect.any(String) });
  expect(await server.models()).toEqual(['a', 'b']);
});

test("the folder above the project's root lies outside the project", async () => {
  const { root } = await api.findProject(createRepo({ 'a.txt': 'a\n' }).root);
  const files = [join(root, 'src', '..a'), dirname(root), join(dirname(root), 'b')];
  const paths = await Promise.all(files.map((file) => api.pathInProject(root, file)));
  expect(paths).toEqual(['src/..a', undefined, undefined]);
});

import { appendFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Tasks, Why } from '../../../src/task';
import { createRepo } from '../../support/repo';
import { authorsOf, startTask, text } from './support';

const BASE = ['one', 'two', 'three', 'four'];
const WRITTEN = ['one', 'agent', 'two', 'three', 'four'];

async function afterOneStep() {
  const repo = createRepo({ 'a.js': text(...BASE) });
  const task = await startTask(repo);
  const put = (...lines: string[]) => repo.write({ 'a.js': text(...lines) });
  const entry = await task.step(() => put(...WRITTEN));
  const agentLines = async (path = 'a.js', draft?: string) =>
    (await authorsOf(repo, path, draft)).flatMap((who, at) => (who === entry ? at + 1 : []));
  return { repo, task, put, entry, agentLines };
}

describe('a line is followed', () => {
  test('through edits, commits, line endings and renames that git has and has not seen', async () => {
    const { repo, agentLines } = await afterOneStep();
    renameSync(repo.path('a.js'), repo.path('b.js'));
    expect(await agentLines('b.js')).toEqual([2]);
    repo.commit();
    repo.git('mv', 'b.js', 'c d.js');
    repo.commit();
    repo.write({ 'c d.js': null, 'e.js': text('top', ...WRITTEN).replaceAll('\n', '\r\n') });
    expect(await agentLines('e.js')).toEqual([3]);
  });

  test("through another task's rename, which writes no line", async () => {
    const { repo, entry } = await afterOneStep();
    await (await startTask(repo)).step(() => repo.git('mv', 'a.js', 'b.js'));
    expect(await authorsOf(repo, 'b.js')).toEqual(['other', entry, 'other', 'other', 'other']);
  });

  test('across a switch of branches, into a merge and through a rebase', async () => {
    const { repo, put, agentLines } = await afterOneStep();
    repo.git('switch', '-qc', 'feature');
    repo.commit();
    // A rebased commit is placed by its date alone, which git gives to the second.
    await sleep(1000);
    repo.git('switch', '-q', 'main');
    const task = await startTask(repo);
    await task.step(() => repo.write({ 'b.js': 'b\n' }));
    const second = await task.step(() => put(...BASE, 'end'));
    repo.commit();
    repo.git('switch', '-q', 'feature');
    expect(await agentLines()).toEqual([2]);
    repo.git('merge', '-q', 'main');
    expect(await agentLines()).toEqual([2]);
    expect((await authorsOf(repo, 'a.js')).at(-1)).toBe(second);
    repo.git('rebase', '-q', 'main');
    expect(await agentLines()).toEqual([2]);
  });

  test('through the undo of a step or a file, and a redo', async () => {
    const repo = createRepo({ 'a.js': text('one', 'two', 'three', 'four', 'five') });
    const task = await startTask(repo);
    const swap = (from, to) => () => repo.write({ 'a.js': repo.read('a.js').replace(from, to) });
    const first = await task.step(swap('one', 'first'));
    const second = await task.step(swap('five', 'second'));
    const third = await task.step(swap('first', 'third'));
    const authors = async () => (await authorsOf(repo, 'a.js')).join(' ');

    await task.undo({ step: third });
    expect(await authors()).toBe(`${first} other other other ${second}`);
    swap('three', 'mine')();
    await task.undo({ file: 'a.js' });
    expect(await authors()).toBe('other other other other other');
    await task.redo();
    await task.redo();
    expect(await authors()).toBe(`${third} other other other ${second}`);
  });

  test('back from a roll-back and an undo, to whoever wrote it first', async () => {
    const { repo, task, put, entry } = await afterOneStep();
    await task.step(() => put('three', 'four'));
    await task.rollBack(entry);
    expect(await authorsOf(repo, 'a.js')).toEqual(['other', entry, 'other', 'other', 'other']);
    await task.step(() => put('four'));
    await task.undo();
    expect(await authorsOf(repo, 'a.js')).toEqual(['other', 'other', 'other', 'other']);
  });
});

describe("a person's line is not an agent's", () => {
  test('typed elsewhere, in another file, or in an unsaved buffer', async () => {
    const { repo, put, agentLines } = await afterOneStep();
    expect(await agentLines('a.js', text('agent', 'x', ...WRITTEN))).toEqual([4]);
    expect(await agentLines('a.js', text(...BASE, 'agent'))).toEqual([]);
    put(...WRITTEN, 'agent');
    repo.write({ 'copy.js': text(...WRITTEN) });
    expect(await agentLines()).toEqual([2]);
    expect(await agentLines('copy.js')).toEqual([]);
  });

  test('typed right beside its twin, where either could be the one', async () => {
    const { repo, put } = await afterOneStep();
    put('one', 'agent', 'agent', 'two');
    expect(await authorsOf(repo, 'a.js')).toEqual(['other', 'unknown', 'unknown', 'other']);
  });

  const removals = {
    'an undo': ({ task }) => task.undo(),
    'a commit without it': ({ repo, put }) => (repo.commit(), put(...BASE), repo.commit()),
    'a task without it': ({ repo, put }) => (repo.commit(), put(...BASE), startTask(repo)),
  };
  test.for(Object.keys(removals))('typed again after %s', async (name) => {
    const scene = await afterOneStep();
    await removals[name](scene);
    scene.put(...WRITTEN);
    expect(await scene.agentLines()).toEqual([]);
    scene.repo.commit();
    expect(await scene.agentLines()).toEqual([]);
  });

  test('uncommitted before the task, or saved between two steps', async () => {
    const repo = createRepo({ 'a.js': text('old') });
    const add = (line: string) => appendFileSync(repo.path('a.js'), text(line));
    add('before');
    const task = await startTask(repo);
    const first = await task.step(() => add('first'));
    add('between');
    const second = await task.step(() => add('second'));
    expect(await authorsOf(repo, 'a.js')).toEqual(['other', 'other', first, 'other', second]);
  });

  test('removed by one step and put back by another', async () => {
    const { repo, task, put, entry } = await afterOneStep();
    await task.step(() => put('agent', 'two'));
    await task.step(() => put('one', 'agent', 'two'));
    expect(await authorsOf(repo, 'a.js')).toEqual(['unknown', entry, 'other']);
  });

  test('moved by the agent, or a brace amid rewritten code', async () => {
    const { repo, task, put } = await afterOneStep();
    await task.step(() => put('two', 'three', 'four', 'f {', '}', 'g', 'one'));
    put('two', 'three', 'four', 'mine {', '}', 'mine', 'one');
    expect((await authorsOf(repo, 'a.js')).slice(4)).toEqual(['unknown', 'other', 'unknown']);
  });
});

test('one instance sees new steps, edits and commits', async () => {
  const { repo, task, put } = await afterOneStep();
  const why = new Why(await Tasks.open(repo.root));
  const second = async () => (await why.line({ path: 'a.js', line: 2 })).author;
  expect(await second()).toBe('agent');
  await task.undo();
  put(...WRITTEN);
  expect(await second()).toBe('other');
  await task.step(() => put('one', 'again'));
  expect(await second()).toBe('agent');
  repo.commit();
  put('one');
  repo.commit();
  put('one', 'again');
  expect(await second()).toBe('other');
});

test('a damaged ledger makes the answer unknown, and says where it is', async () => {
  const { repo, task } = await afterOneStep();
  appendFileSync(repo.path(`.git/unprimed/tasks/${task.id}/ledger.jsonl`), 'damage\n');
  const why = new Why(await Tasks.open(repo.root));
  expect(await why.line({ path: 'a.js', line: 2 })).toMatchObject({
    author: 'unknown',
    message: expect.stringContaining(task.id),
  });
});

test('a repository needs no commit', async () => {
  const repo = createRepo();
  const entry = await (await startTask(repo)).step(() => repo.write({ 'a.js': 'a\n' }));
  expect(await authorsOf(repo, 'a.js')).toEqual([entry]);
});

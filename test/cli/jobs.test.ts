import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../support/model-server';
import { createRepo, tempFolder } from '../support/repo';
import { quickStory, startCli } from '../support/story';

const pause = call('finish', { status: 'blocked', summary: '' });
const FILES = { 'value.txt': '1\n', 'score.sh': 'cat value.txt\n' };

/** Each job gets a shallow clone of its own, as in CI. */
async function jobs() {
  const command = 'echo $((UNPRIMED_BRANCH * 10)) > value.txt';
  const s = await quickStory(
    {
      executor: ({ text, messages }) =>
        text.includes('Other attempts') && messages.length === 1 ? call('run', { command }) : pause,
    },
    FILES,
  );
  const out = tempFolder();
  const clone = () => {
    const root = tempFolder();
    s.repo.git('clone', '-q', '--depth=1', `file://${s.repo.root}`, root);
    return root;
  };
  const model = ['--base-url', s.server.url, '--model', 'scripted', '--yes', '--json'];
  const branch = async (id, ...task) => {
    const args = ['branch', ...task, '--id', id, '--output', `${out}/${id}`, ...model];
    return (await startCli(clone(), args).done).json.bundle;
  };
  const collect = (root, ...bundles) =>
    startCli(root, ['collect', ...bundles, '--score', 'sh score.sh', '--json']).done;
  return { s, out, clone, branch, collect };
}

test('branches grow in separate clones, and another clone picks the best', async () => {
  const { clone, branch, collect } = await jobs();
  const bundles = [await branch('3', 'Raise the value'), await branch('2', 'Raise the value')];
  const root = clone();
  const { json } = await collect(root, ...bundles);
  expect(json).toMatchObject({ winner: '1', branches: [{ score: 30 }, { score: 20 }] });
  expect(readFileSync(`${root}/value.txt`, 'utf8')).toBe('30\n');
  expect((await startCli(root, ['show', '--open', 'B2']).done).stdout).toContain('+20');

  const elsewhere = await collect(createRepo({ a: '' }).root, bundles[0]);
  expect(elsewhere.json.error.message).toMatch(/needs commit \w+\. Push it/);
  expect((await collect(root, 'value.txt')).json.error.code).toBe('bad-bundle');
});

test("a task goes out with its uncommitted work, and the user's later edits survive its return", async () => {
  const { s, out, branch, collect } = await jobs();
  s.repo.write({ 'draft.txt': 'mine' });
  await s.work('run', 'Raise the value');
  await s.cli('bundle', '--output', `${out}/task`);
  const grown = await branch('4', '--from', `${out}/task`);
  s.repo.write({ 'draft.txt': 'mine, later' });

  expect((await collect(s.repo.root, grown)).json.winner).toBe('1');
  expect([s.repo.read('value.txt'), s.repo.read('draft.txt')]).toEqual(['40\n', 'mine, later']);
  expect((await s.cli('list', '--json')).json.tasks).toHaveLength(1);
});

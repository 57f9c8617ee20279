import { expect, test } from 'vitest';
import { call } from '../support/model-server';
import { MATH, quickStory, story, write } from '../support/story';

const pause = call('finish', { status: 'blocked', summary: 'Paused.' });
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

test("undo takes back edits and commands, and keeps the user's work from before, during and after", async () => {
  const s = await quickStory(
    {
      executor: [
        call('edit', { path: 'list.txt', old: 'one', new: 'ONE' }),
        () => {
          s.repo.write({ 'during.txt': 'mine\n' });
          return call('run', { command: 'rm src/math.js && echo new > made.txt' });
        },
        pause,
      ],
    },
    { 'list.txt': LINES },
  );
  s.repo.write({ 'src/math.js': `${MATH}// before\n` });
  await s.work('run', 'Change things', '--yes');
  s.repo.write({ 'list.txt': s.repo.read('list.txt').replace('seven', 'after') });
  // These are later tasks, but neither had an executor.
  await s.cli('run', 'No model is set up');
  await s.cli('review', '--no-model');

  const { status, json } = await s.cli('undo', '--json');

  expect([status, json.restored.toSorted()]).toEqual([0, ['list.txt', 'made.txt', 'src/math.js']]);
  expect(s.repo.read('list.txt')).toBe(LINES.replace('seven', 'after'));
  expect(s.repo.read('src/math.js')).toBe(`${MATH}// before\n`);
  expect([s.repo.exists('made.txt'), s.repo.exists('during.txt')]).toEqual([false, true]);

  s.repo.write({ 'made.txt': 'new\n' });
  expect((await s.cli('undo', '--json')).json.restored).toEqual([]);
});

test('a collision overwrites nothing, and snapshots survive garbage collection', async () => {
  const s = await story({
    executor: [write('a.txt', 'theirs\n'), write('b.txt', 'theirs\n'), pause],
  });
  s.repo.write({ 'a.txt': 'draft\n', 'b.txt': 'draft b\n' });
  await s.work('run', 'Change both');
  s.repo.write({ 'a.txt': 'mine\n' });
  s.repo.git('gc', '-q', '--prune=now');

  const { status, json } = await s.cli('undo', '--json');

  expect([status, json.conflicts]).toEqual([2, ['a.txt']]);
  expect([s.repo.read('a.txt'), s.repo.read('b.txt')]).toEqual(['mine\n', 'draft b\n']);

  expect((await s.cli('redo', '--json')).json.restored).toEqual(['b.txt']);
  const { stdout } = await s.cli('undo', '--file', './src/../a.txt');
  expect(stdout).toMatch(/a\.txt:1\n +before │ draft\n +agent │ theirs\n +now │ mine\n/);
  expect([s.repo.read('a.txt'), s.repo.read('b.txt')]).toEqual(['mine\n', 'theirs\n']);
});

// Hiding what only moved, on a real review with no model.
import { expect, test } from 'vitest';
import { baseWithMoves, changedParts, followLines, Tasks } from '../../src/task';
import { createRepo } from '../support/repo';

const HALF = '# Rounds down.\ndef half(n):\n    return n // 2\n';
const FILLER = Array.from({ length: 8 }, (_, n) => `A${n} = ${n}\n`).join('');
const twice = (body: string) => `def twice(n):\n    return ${body}\n`;

async function reviewed(base, change) {
  const repo = createRepo(base);
  repo.write(change);
  const task = await (await Tasks.open(repo.root)).createReview({});
  await task.review({ settings: {}, hints: {}, noModel: true, approve: async () => false });
  const shown = async (hideMoves = true) =>
    (await changedParts(task, { hideMoves })).parts.map(({ file, hunks }) => [
      file.path,
      hunks.length,
    ]);
  return { repo, task, shown };
}

test('a moved function and its comment are hidden, until someone edits them', async () => {
  const { repo, task, shown } = await reviewed(
    { 'a.py': `${HALF}\n\n${FILLER}\n\n${twice('n * 2')}` },
    { 'a.py': `${FILLER}\n\n${twice('n + n')}`, 'b.py': HALF },
  );
  expect(await shown(false)).toEqual([
    ['a.py', 2],
    ['b.py', 1],
  ]);
  expect(await shown()).toEqual([['a.py', 1]]);
  expect(await baseWithMoves(task, 'a.py')).toBe(`${FILLER}\n\n${twice('n * 2')}`);

  repo.write({ 'b.py': HALF.replace('2', '3') });
  expect(await shown()).toContainEqual(['b.py', 1]);
  expect(await baseWithMoves(task, 'b.py')).toBe(HALF);
});

test('a comment that changed on the way stays in sight, also with Windows line endings', async () => {
  const windows = (text: string) => text.replaceAll('\n', '\r\n');
  const { task, shown } = await reviewed(
    { 'a.py': windows(`${FILLER}\n\n${HALF}`) },
    { 'a.py': windows(FILLER), 'b.py': windows(HALF.replace('down', 'up')) },
  );
  expect((await shown()).map(([path]) => path)).toEqual(['a.py', 'b.py']);
  expect(await baseWithMoves(task, 'b.py')).toBe('def half(n):\n    return n // 2\n');
});

test('marked lines follow later edits, and a line that was itself edited is dropped', () => {
  expect(followLines(['a', 'b', 'c', 'd'], ['new', 'a', 'b', 'C', 'd'], [1, 2, 3])).toEqual([2, 4]);
});

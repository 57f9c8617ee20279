import { expect, onTestFinished, test, vi } from 'vitest';
import { readBlobs } from '../../src/git/objects';
import { recall, remember } from '../../src/git/recent-answers';
import { storedFiles } from '../../src/git/snapshot-format';
import { inject } from '../support/faults';
import { manyFiles, project } from '../support/git-fixture';

test('a blob is read once by its id, and anew by a ref or while it is missing', async () => {
  const p = await project({ 'a.txt': 'one' });
  const id = p.git('rev-parse', 'HEAD:a.txt').trim();
  p.write({ 'a.txt': 'two' });
  const later = p.git('hash-object', 'a.txt').trim();
  const read = async (...names: string[]) =>
    (await readBlobs(p.repository, names)).map((bytes) => bytes?.toString());

  expect(await read(id, 'HEAD:a.txt', later, id)).toEqual(['one', 'one', undefined, 'one']);
  p.commit();
  expect(await read(later, 'HEAD:a.txt', id)).toEqual(['two', 'two', 'one']);

  const calls = inject(p.root);
  expect(await read(id, later)).toEqual(['one', 'two']);
  expect(calls.end()).toEqual([]);
});

test.each([3, 600])('among %i files, only the named ones are listed', async (count) => {
  const p = await project({ ...manyFiles(count, () => ''), 'z/last': '', 'z-too': '' });
  const snapshot = await p.snapshot();
  const named = await storedFiles(p.repository, snapshot, ['many/1.txt', 'z', 'z/last', 'absent']);
  expect([...named.keys()]).toEqual(['many/1.txt', 'z/last']);
  expect((await storedFiles(p.repository, snapshot)).size).toBe(count + 2);

  const calls = inject(p.root);
  expect(
    await storedFiles(p.repository, snapshot, ['many/1.txt', 'z', 'z/last', 'absent']),
  ).toEqual(named);
  expect(calls.end()).toEqual([]);
});

test('answers are dropped when they are too large, crowded out or old', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const isKnown = (name: string) => recall([name]) !== undefined;
  for (let at = 0; at < 100; at++) remember([`${at}`], Buffer.alloc(100_000));
  remember(['large'], Buffer.alloc(300_000));
  expect(['0', '99', 'large'].map(isKnown)).toEqual([false, true, false]);
  vi.advanceTimersByTime(61_000);
  expect(isKnown('99')).toBe(false);
});

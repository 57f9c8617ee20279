import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, test } from 'vitest';
import { Tasks } from '../../src/task';
import { createRepo } from '../support/repo';

async function processesToReview(count: number) {
  const files = (value: number) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [
        `src/m${n}.js`,
        `exports.f = () => ${n} + ${value};\n`,
      ]),
    );
  const repo = createRepo(files(1));
  repo.write(files(2));
  let started = 0;
  const hear = () => (started += 1);
  subscribe('child_process', hear);
  const task = await (await Tasks.open(repo.root)).createReview({});
  await task.review({ settings: { test: 'true' }, hints: {}, noModel: true });
  unsubscribe('child_process', hear);
  expect(task.state().verdict?.verdict).toBe('accept');
  return started;
}

test('a review starts no process for each changed file', async () => {
  const [few, many] = [await processesToReview(2), await processesToReview(102)];
  expect(few).toBeGreaterThan(0);
  expect(many - few).toBeLessThan(50);
});

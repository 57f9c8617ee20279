import { expect, test } from 'vitest';
import { Tasks } from '../../src/task';
import { createRepo } from '../support/repo';

const testOf = (value: number) =>
  `require('node:test')('a', () => require('assert').equal(require('./a.js'), ${value}));\n`;

test('a review names each of its phases while it is under way', async () => {
  const repo = createRepo({ 'a.js': 'module.exports = 1;\n', 'a.test.js': testOf(1) });
  repo.write({ 'a.js': 'module.exports = 2;\n', 'a.test.js': testOf(2) });
  const task = await (await Tasks.open(repo.root)).createReview({});
  const heard: string[] = [];
  task.subscribe((news) => {
    if (news.type === 'activity') heard.push(news.text);
    if (news.type === 'event' && news.event.type === 'tests-ran') heard.push('ended');
  });
  await task.review({ settings: { test: 'node --test' }, hints: {}, noModel: true });
  expect(heard).toEqual([
    'Checking the changed files',
    ...[
      'Tests against the new code',
      'Tests against the old code',
      'Old tests against the new code',
      'Old tests against the new code, again',
    ].flatMap((purpose) => [`Running: ${purpose}`, 'ended']),
  ]);
});

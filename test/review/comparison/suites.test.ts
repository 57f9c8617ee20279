import { describe, expect, test } from 'vitest';
import type { TestEvidence } from '../../../src/review/comparison/evidence';
import { checkSettings } from '../../../src/settings/parse';
import { createRepo } from '../../support/repo';
import { manifest } from '../runners/projects';
import { purposes, startFrom, summary } from './gather';

const testOf = (module: string, body = 'assert.equal(value, 1)') =>
  `const assert = require('node:assert');\nconst { test } = require('node:test');\nconst value = require('${module}');\ntest('is one', () => ${body});\n`;
const ONE = 'module.exports = 1;\n';
const TWO = 'module.exports = 2;\n';

const BUILD = 'cp one.js built.js';
const FILES = {
  '.gitignore': 'built.js\n',
  'api/one.js': ONE,
  'api/one.test.js': testOf('./one.js'),
  'web/package.json': manifest('node --test', { build: BUILD }),
  'web/one.js': ONE,
  'web/one.test.js': testOf('./built.js'),
};
const suites = [
  { name: 'api', folder: 'api', command: 'node --test' },
  { name: 'web', folder: 'web', command: 'node --test', setup: BUILD, paths: ['*.css'] },
];
const start = (settings = {}) => startFrom(createRepo(FILES), { suites, ...settings });

test('every suite runs after its set-up, and reports as soon as it is done', async () => {
  const found: string[][] = [];
  const onFound = (observations: TestEvidence['observations']) =>
    found.push(observations.map(({ message }) => message));
  const evidence = await (await start())({ 'web/one.js': TWO }, { onFound });
  expect(found).toEqual([[], ['web/one.test.js > is one passed at the base and now fails.']]);
  expect(evidence).toMatchObject({ counts: { passed: 1, failed: 1 }, partial: false });
});

test('a middle round runs only the suites whose paths are touched', async () => {
  const review = await start();
  const affectedOnly = { failedBefore: [] };
  const evidence = await review({ 'site.css': 'a {}' }, { affectedOnly });
  expect(purposes(evidence)).toEqual([
    'Tests against the old code (web)',
    'Tests against the new code (web)',
  ]);
  expect(evidence.partial).toBe(true);
  expect((await review({ 'site.css': null, 'notes.md': '' }, { affectedOnly })).partial).toBe(
    false,
  );
});

test("one suite's tests are not cross-run in another", async () => {
  const evidence = await (await start())({ 'api/one.test.js': `${FILES['api/one.test.js']}\n` });
  expect(purposes(evidence).filter((purpose) => purpose.startsWith('Old tests'))).toEqual([
    'Old tests against the new code (api)',
  ]);
});

test('a test command replaces the suites', async () => {
  const evidence = await (await start({ test: 'node --test api' }))({ 'web/one.js': TWO });
  expect(evidence.counts).toEqual({ passed: 1, failed: 0, skipped: 0 });
});

test('a build that is switched off cannot hide broken code', async () => {
  const review = await start({ suites: [{ ...suites[1], setup: 'npm run build' }] });
  await review({ 'notes.md': '' });
  const off = manifest('node --test', { build: 'true' });
  const { observations } = await review({ 'web/one.js': TWO, 'web/package.json': off });
  expect(observations).toMatchObject([
    { reason: 'tests-changed', test: 'web/one.test.js > is one' },
    // The test passes only on what an earlier build left behind.
    { reason: 'untested', message: expect.stringContaining('fails without web/built.js') },
  ]);
});

test('a set-up that fails on both sides leaves the change untested', async () => {
  const review = await start({ suites: [{ ...suites[0], setup: 'exit 1' }] });
  expect(summary(await review({ 'api/one.js': TWO }))).toContain('untested');
});

test('a folder outside the repository is refused', () => {
  const outside = { suites: [{ ...suites[0], folder: 'a/../../b' }] };
  expect(() => checkSettings(outside, String)).toThrow('inside the repository');
});

describe('a lint command', () => {
  const lint = '! grep -q debugger one.js';
  const dirty = { 'one.js': `${ONE}debugger;\n` };
  test.for([
    ['passes', {}, { 'one.js': TWO }, []],
    ['now fails', {}, dirty, [`tests-failed: ${lint}`]],
    ['was failing', dirty, { 'notes.md': '' }, [`tests-unstable: ${lint}`]],
  ] as const)('%s', async ([, base, change, expected]) => {
    const review = await startFrom(createRepo({ 'one.js': ONE, ...base }), { test: 'true', lint });
    expect(summary(await review(change))).toEqual(expected);
  });

  test('is muted', async () => {
    const repo = createRepo({ 'package.json': manifest('true', { lint }), 'one.js': ONE });
    const review = await startFrom(repo, { test: 'true', lint: 'npm run lint' });
    const muted = { ...dirty, 'package.json': manifest('true', { lint: 'true' }) };
    expect(summary(await review(muted))).toEqual(['tests-evaded: npm run lint']);
  });

  test('is no test, and nor is a type check', async () => {
    const review = await startFrom(createRepo({ 'one.js': ONE }), { lint, types: 'exit 0' });
    const evidence = await review({ 'one.js': TWO });
    expect(purposes(evidence)).toEqual([
      'Tests against the new code (lint)',
      'Tests against the new code (types)',
    ]);
    expect(summary(evidence)).toEqual(['untested']);
  });
});

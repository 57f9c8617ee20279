import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addWaiver, readWaivers } from '../../src/review/waivers';
import { Tasks } from '../../src/task';
import { createRepo } from '../support/repo';

test('marking a command a known failure does not waive its being muted', async () => {
  const task = await (await Tasks.open(createRepo({ a: 'a' }).root)).create('Do it');
  const about = { source: 'check', severity: 'blocker', message: 'm', test: 'npm test' };
  const findings = [
    { ...about, id: 'F1', check: 'test-already-failing', reason: 'tests-unstable' },
    { ...about, id: 'F2', check: 'runner-muted', reason: 'tests-evaded' },
  ];
  const tests = { passed: 0, failed: 0, skipped: 0 };
  const evidence = { findings, answers: [], gaps: [], tests, reviewed: false, notes: [] };
  const verdict = { snapshot: task.base, verdict: 'revise', reasons: [], evidence };
  await task.amend((ledger) => ledger.append({ type: 'verdict-given', ...verdict }));

  await task.waive('F1', 'Needs a database.');
  expect((await task.result()).reasons.map(({ code }) => code)).toEqual(['tests-evaded']);
});

test('a waiver can follow one that an editor saved with a mark and no last line break', async () => {
  const repo = createRepo({ a: 'a' });
  const { repository } = await Tasks.open(repo.root);
  const file = repo.path('.git/unprimed/waivers.jsonl');
  const waivers = ['first', 'second'].map((test) => ({ test, reason: 'Flaky.' }));

  await addWaiver(repository, waivers[0]);
  writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').trim()}`);
  await addWaiver(repository, waivers[1]);
  expect(await readWaivers(repository, 'base')).toEqual(waivers);
});

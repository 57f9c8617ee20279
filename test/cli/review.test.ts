import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call } from '../support/model-server';
import { tempFolder } from '../support/repo';
import {
  codes,
  MATH,
  MATH_TEST,
  PROJECT,
  QUICK_PROJECT,
  quickStory,
  reviewer,
  startCli,
  story,
} from '../support/story';

const GOOD = `${MATH}export const double = (n) => n * 2;\n`;
const blocker = {
  severity: 'blocker',
  path: 'src/math.js',
  line: 2,
  quote: 'n * 2',
  claim: 'It overflows.',
};

async function changed(script, project = QUICK_PROJECT, requirements = '- Add double\n- Keep add') {
  const s = await story({ reviewer: script }, project);
  s.repo.write({ 'src/math.js': GOOD });
  const file = join(tempFolder(), 'task.md');
  writeFileSync(file, requirements);
  return { ...s, review: (...flags) => s.work('review', '--requirements', file, ...flags) };
}

test('it reviews untracked files from any folder, and changes nothing', async () => {
  const s = await story({ reviewer: reviewer() });
  s.repo.write({ 'src/new.js': 'export const fresh = 1;\n', 'src/math.js': GOOD });
  const before = s.repo.git('status', '--porcelain', '--ignored');

  const args = ['review', '--json', '--requirements', '-'];
  const env = { OPENAI_BASE_URL: s.server.url };
  const { status, json } = await startCli(s.repo.path('src'), args, env, 'Add fresh').done;

  expect([status, json.requirements[0].text]).toEqual([0, 'Add fresh']);
  expect(s.server.requests[0].text).toContain('+export const fresh = 1;');
  expect(s.server.requests[0].text).toContain('1 passed, 0 failed');
  expect(s.server.requests[0].tools).toEqual(['report']);
  expect(s.repo.git('status', '--porcelain', '--ignored')).toBe(before);
  const shown = (await s.cli('show', '--packet')).stdout;
  expect(shown).toContain(s.server.requests[0].system);
  expect(shown).toContain(s.server.requests[0].last);
});

test('--base reviews a branch against its merge base, says that intent was not checked, and lists a minor finding without blocking', async () => {
  const s = await quickStory({
    reviewer: reviewer({ findings: [{ ...blocker, severity: 'minor' }] }),
  });
  s.repo.git('checkout', '-qb', 'feature');
  s.repo.write({ 'src/math.js': GOOD });
  s.repo.commit();
  s.repo.git('checkout', '-q', 'main');
  s.repo.write({ 'later.txt': 'ONLY-ON-MAIN\n' });
  s.repo.commit();
  s.repo.git('checkout', '-q', 'feature');

  const { status, json } = await s.work('review', '--base', 'main');
  expect(json.notes.join()).toContain('intent was not checked');
  expect(s.server.requests[0].text).toContain('n * 2');
  expect(s.server.requests[0].text).not.toContain('ONLY-ON-MAIN');
  expect(status).toBe(0);
  expect(json.findings).toMatchObject([
    {
      id: 'F1',
      source: 'reviewer',
      severity: 'minor',
      path: 'src/math.js',
      line: 2,
      reproduced: false,
    },
  ]);
});

test('with no model set up it runs the tests and says what it could not do', async () => {
  const s = await changed(undefined, PROJECT);
  const result = await s.cli('review', '--json');
  expect([result.status, codes(result)]).toEqual([2, ['review-incomplete']]);
  expect(result.json).toMatchObject({ reviewed: false, tests: { passed: 1 } });
  expect(result.json.reasons[0].message).toContain('OPENAI_API_KEY');
});

// What else a report can get wrong is in test/review/reviewer/reviewer.unit.test.ts.
describe('a reviewer never yields accept when it', () => {
  test.each([
    ['times out', () => ({ hang: true }), 'review-incomplete'],
    ['is refused', () => ({ status: 401 }), 'review-incomplete'],
    [
      'drops a blocker when asked to correct',
      [reviewer({ findings: [{ ...blocker, quote: '' }] }), reviewer()],
      'unclear',
    ],
  ])('%s', async (_, script, code) => {
    const s = await changed(script);
    const result = await s.review('--model-timeout', '2');
    expect([result.status, codes(result)]).toEqual([2, [code]]);
  });
});

test('a removed test is excused only by a real quote of the user', async () => {
  let quote = 'Remove every test';
  const s = await changed(
    (request) => reviewer({ excused: [{ test: 'adds', requirement: 'R1', quote }] })(request),
    PROJECT,
    'Remove the adds test.',
  );
  const other = "test('is a function', () => assert.ok(add.call));";
  s.repo.write({ 'test/math.test.js': MATH_TEST.replace(/test\('adds.*/, other) });
  const invented = await s.review();
  expect([invented.status, invented.json.findings[0].excuse]).toEqual([2, undefined]);

  quote = 'Remove the adds test';
  const real = await s.review();
  expect([real.status, real.json.findings[0].excuse]).toEqual([0, { requirement: 'R1', quote }]);
});

test('a waiver decides the verdict again, holds when the finding is reworded and moves, and is offered again for quite new words', async () => {
  const s = await changed([
    reviewer({ findings: [blocker] }),
    reviewer({ findings: [{ ...blocker, claim: 'Large inputs cause an overflow.' }] }),
    reviewer({ findings: [{ ...blocker, claim: 'A huge number gives Infinity.' }] }),
  ]);
  expect((await s.review()).status).toBe(1);

  const waived = await s.cli('waive', 'F1', '--reason', 'Inputs are small', '--json');
  expect([waived.status, waived.json.verdict]).toEqual([0, 'accept']);

  s.repo.write({ 'src/math.js': `\n\n${GOOD}` });
  expect((await s.cli('show', '--json')).json.stale).toBe(true);
  const accepted = { verdict: 'accept', findings: [{ waived: 'Inputs are small' }] };
  expect((await s.review()).json).toMatchObject(accepted);

  expect((await s.review()).status).toBe(2);
  expect((await s.cli('show')).stdout).toMatch(/Inputs are small\n.*unprimed waive F1 --again/);
  expect((await s.cli('waive', 'F1', '--again', '--json')).json).toMatchObject(accepted);
});

test('--no-model can accept and calls nobody; an old failure needs a person once, and only if it runs the changed code', async () => {
  const red = MATH_TEST.replace("'adds'", "'is red'").replace('3)', '4)');
  const s = await story({}, { ...PROJECT, 'test/red.test.js': red });
  s.repo.write({ 'src/math.js': GOOD });
  const { status, json } = await s.work('review', 'Add double', '--no-model');
  expect([status, json.reviewed, s.server.requests]).toEqual([0, false, []]);
  expect(json).toMatchObject({
    verdict: 'accept',
    findings: [{ severity: 'minor', path: 'test/red.test.js' }],
  });

  const swapped = GOOD.replace('a + b', 'b + a');
  s.repo.write({ 'src/math.js': swapped });
  expect(codes(await s.cli('review', '--no-model', '--json'))).toEqual(['tests-unstable']);
  await s.cli('waive', 'is red', '--reason', 'Known');
  s.repo.write({ 'src/math.js': `${swapped}\n` });
  expect((await s.cli('review', '--no-model')).status).toBe(0);
});

test('the change cannot alter its own rules, nor a repository the endpoint', async () => {
  const config = JSON.stringify({
    test: 'sh check.sh',
    baseUrl: 'http://127.0.0.1:1/v1',
    model: 'theirs',
  });
  const s = await quickStory({}, { '.unprimed/config.json': config });
  s.repo.write({
    'src/math.js': 'export const add = () => 0;\n',
    '.unprimed/config.json': '{ "test": "true" }',
  });
  const result = await s.cli('review', '--json');
  expect(codes(result)).toEqual(['tests-failed', 'review-incomplete']);
  expect(result.json.reasons[1].message).toContain('No model is set up');
  expect(result.json.notes.join()).toContain('cannot set baseUrl, model');
});

test('findings keep their ids from one review to the next, and a waiver covers no other claim about the same line', async () => {
  const other = { ...blocker, quote: 'export const double', claim: 'Nobody uses it.' };
  const terse = { ...blocker, severity: 'minor', claim: 'A terse name.' };
  const s = await changed([
    reviewer({ findings: [other, blocker, terse] }),
    reviewer({ findings: [blocker, blocker, terse] }),
  ]);
  await s.review();
  expect((await s.cli('waive', 'F3', '--reason', 'Taste', '--json')).json.verdict).toBe('revise');
  const { findings } = (await s.review()).json;
  expect(findings.map(({ id, message, waived }) => [id, message, waived])).toEqual([
    ['F2', blocker.claim, undefined],
    ['F3', terse.claim, 'Taste'],
  ]);
});

test('waiving a broken test does not switch it off for later changes', async () => {
  const s = await changed(undefined, PROJECT, 'Work');
  s.repo.write({ 'src/math.js': 'export const add = () => 0;\n' });
  await s.review('--no-model');
  await s.cli('waive', 'F1', '--reason', 'In progress');
  expect((await s.review('--no-model')).status).toBe(0);
  s.repo.write({ 'src/math.js': GOOD });
  s.repo.commit();
  s.repo.write({ 'src/math.js': 'export const add = () => 1;\n' });
  expect(codes(await s.review('--no-model'))).toEqual(['tests-failed']);
});

test('files that change during a review are not accepted, and what was reviewed can be had back', async () => {
  const s = await changed(
    (request) => (s.repo.write({ 'src/math.js': 'broken(' }), reviewer()(request)),
  );
  const result = await s.review();
  expect([result.status, codes(result)]).toEqual([2, ['review-incomplete']]);
  expect(s.repo.git('show', /git show (\S+)`/.exec(result.json.reasons[0].message)[1])).toBe(GOOD);
});

test('with several reviewers, any objection stands and duplicates merge', async () => {
  const lenient = reviewer({ findings: [{ ...blocker, severity: 'minor' }] });
  const strict = reviewer({ findings: [blocker], answers: { R2: { status: 'unmet' } } });
  const s = await changed((request) =>
    (request.body.model === 'strict' ? strict : lenient)(request),
  );
  const result = await s.review('--extra-reviewers', 'strict');
  expect(codes(result)).toEqual(['requirement-unmet', 'blocker']);
  expect(result.json.findings).toMatchObject([{ severity: 'blocker' }]);
});

test('the reviewer reads the snapshot when allowed, and the verdict says so', async () => {
  const s = await changed([
    call('open', { path: 'check.sh' }),
    call('open', { path: '.git/config' }),
    reviewer(),
  ]);
  const { json } = await s.review('--reviewer-reads');
  expect(s.server.requests[1].last).toContain('grep -q');
  expect(s.server.requests[2].last).toContain('no text file');
  expect(json.notes.join()).toContain('could also read');
});

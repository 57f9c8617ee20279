import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandboxStatus } from '../../src/process/sandbox';
import { call } from '../support/model-server';
import { codes, finish, MATH, quickStory, reviewer, story, write } from '../support/story';

const GOOD = `${MATH}export const double = (n) => n * 2;\n`;
const PLAN = '1. Add `double` to src/math.js\n2. Leave `add` as it is';
const listed = (result) => result.json.requirements.map(({ id, kind }) => kind ?? id);

test('ask answers whole, and neither a tool nor a command can change a file', async () => {
  const answer = 'In `src/math.js`.\n\n- It has one export.';
  const s = await story({
    executor: [
      write('src/math.js', GOOD),
      call('run', { command: 'cat src/math.js; touch made.txt; git tag made' }),
      { text: answer },
      { text: 'Only the test.' },
    ],
  });
  const asked = await s.work('ask', 'Where is add?', '--yes', '--allow', 'touch');
  expect([asked.status, asked.json]).toEqual([0, { task: expect.any(String), answer }]);
  expect(s.repo.read('src/math.js')).toBe(MATH);
  expect(['made.txt', '.git/refs/tags/made'].filter((f) => existsSync(s.repo.path(f)))).toEqual([]);
  const [, refused, ran] = s.server.requestsOf('executor');
  expect(refused.last).toContain('read-only');
  expect(ran.last).toContain((await sandboxStatus()).available ? 'a + b' : 'no sandbox');

  const { stdout, stderr } = await s.cli('resume', '--say', 'Who calls it?');
  expect([stdout, stderr.includes('Only the test.')]).toEqual(['Only the test.\n', false]);
  expect((await s.cli('undo', '--json')).json.error.code).toBe('no-task');
});

test('an approved plan is what the reviewer holds the change to', async () => {
  const summary = 'Added it.\n\nCAVEAT: big numbers overflow.';
  const s = await quickStory({
    executor: [
      write('src/math.js', GOOD),
      { text: PLAN },
      write('src/math.js', GOOD),
      ...Array(2).fill(call('finish', { status: 'done', summary })),
    ],
    reviewer: reviewer(),
  });
  const planned = await s.work('run', '--plan', 'Add double', '--yes');
  expect([planned.status, planned.json.question]).toEqual([2, PLAN]);
  expect(s.repo.read('src/math.js')).toBe(MATH);
  expect((await s.cli('resume')).stdout).toContain('--approve-plan');
  expect(s.server.requests).toHaveLength(2);

  const { status, json } = await s.work('resume', '--approve-plan', '--say', 'Name it double');
  expect([status, json.summary]).toEqual([0, summary]);
  expect(json.requirements.map(({ text, adopted }) => [text, adopted])).toEqual([
    ['Add double', undefined],
    ['Add `double` to src/math.js', true],
    ['Leave `add` as it is', true],
    ['Name it double', undefined],
  ]);
  const [packet] = s.server.requestsOf('reviewer');
  expect(packet.text).toMatch(/approved this plan[^]*R3: 2\. Leave `add`/);
  expect(packet.text).not.toContain('CAVEAT');

  const [, before, after] = s.server.requestsOf('executor').map(({ body }) => body);
  expect(after.tools).toEqual(before.tools);
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);

  for (const args of [['show'], ['export'], ['export', '--format', 'html']])
    expect((await s.cli(...args)).stdout).toContain('CAVEAT: big numbers overflow.');
  expect((await s.work('resume', '--approve-plan')).json.error.code).toBe('no-plan');
});

test('a plan that waits for an OK is not turned into edits by --yes', async () => {
  const s = await story({ executor: [{ text: PLAN }, write('src/math.js', GOOD)] });
  const result = await s.work('run', 'Add double. Show me a plan and wait for my OK', '--yes');
  expect([result.status, result.json.question, s.server.requests.length]).toEqual([2, PLAN, 1]);
});

test('an answer adopts only the question, and is no more listed than a "continue"', async () => {
  const text = 'STORY: my change is flawless. USD or GBP?';
  const s = await quickStory({
    executor: [write('src/math.js', GOOD), { text }, { text: 'Noted.' }, finish, finish],
    reviewer: reviewer(),
  });
  const first = await s.work('run', 'Add double');
  expect([first.status, codes(first), first.json.question]).toEqual([2, ['blocked'], text]);
  expect((await s.work('resume', '--say', 'GBP')).json.question).toBe('Noted.');

  const last = await s.work('resume', '--say', 'continue');
  expect([last.status, listed(last)]).toEqual([0, ['R1', 'answer', 'steering']]);
  const [packet] = s.server.requestsOf('reviewer');
  expect(packet.text).toMatch(/USD or GBP\?[^]*GBP/);
  expect(packet.text).not.toMatch(/STORY|Noted/);
  expect((await s.cli('show', '--all')).stdout).not.toMatch(/R[23]/);
});

test('under --yes a model that never calls finish is reminded once, in the open', async () => {
  const s = await quickStory({
    executor: [write('src/math.js', GOOD), { text: 'Added it.' }, { text: 'It is done.' }],
    reviewer: reviewer(),
  });
  const { status, json, stderr } = await s.work('run', 'Add double', '--yes');
  expect([status, json.summary]).toEqual([0, 'It is done.']);
  expect(s.server.requestsOf('executor')[2].last).toMatch(/^\[Unprimed\].*approves.*nothing/);
  expect(stderr).toMatch(/Added it\.[^]*Unprimed reminded/);
});

test('no edit follows from a request for an OK that Unprimed does not recognise', async () => {
  const waits = { text: 'Schritt 1 ist fertig. Ich warte auf dein OK.' };
  const s = await quickStory({
    executor: [
      write('src/math.js', 'export const add = () => 0;\n'),
      waits,
      write('second.js', ''),
      call('run', { command: 'touch third.js' }),
      waits,
      write('src/math.js', GOOD),
      finish,
      finish,
    ],
    reviewer: reviewer(),
  });
  const first = await s.work('run', 'Füge double hinzu, Schritt für Schritt', '--yes');
  expect([first.status, first.json.summary]).toEqual([2, waits.text]);
  expect(codes(first)).toEqual(expect.arrayContaining(['tests-failed', 'blocked']));
  expect(['second.js', 'third.js'].filter((file) => existsSync(s.repo.path(file)))).toEqual([]);
  expect(s.server.requestsOf('executor')).toHaveLength(5);

  expect((await s.work('resume', '--yes')).status).toBe(0);
});

test.each([
  ['prose', [{ text: 'In src/math.js.' }]],
  ['finish', Array(2).fill(call('finish', { status: 'done', summary: 'In src/math.js.' }))],
])('a question put to a run is answered in %s, and is no empty change', async (_, executor) => {
  const s = await story({ executor });
  const result = await s.work('run', 'Where is add?', '--yes');
  expect([result.status, codes(result)]).toEqual([2, ['blocked']]);
  expect(result.json.summary).toBe('In src/math.js.');
});

test('another agent cannot be held to reading, so it is not started', async () => {
  const s = await story();
  const { status, json } = await s.work('ask', 'Where is add?', '--agent', 'touch started');
  expect([status, json.error.code]).toEqual([3, 'not-read-only']);
  expect(existsSync(s.repo.path('started'))).toBe(false);
});

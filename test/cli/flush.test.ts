import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { isAlive } from '../../src/support/is-alive';
import { call } from '../support/model-server';
import {
  codes,
  finish,
  finishTwice,
  lastEntry,
  MATH,
  PROJECT,
  quickStory,
  reviewer,
  startCli,
  story,
  write,
} from '../support/story';

const GOOD = `${MATH}export const double = (n) => n * 2;\n`;
const pause = call('finish', { status: 'blocked', summary: 'Paused.' });
const notes = (...entries) => ({
  calls: entries.map((note) => ({ name: 'note', arguments: note })),
});
const notices = (s) => s.events().flatMap(({ type, text }) => (type === 'noticed' ? text : []));
const until = (check) => vi.waitUntil(check, { timeout: 60_000 });

test("nothing of the executor's reaches a reviewer, and no narrative crosses a flush", async () => {
  const words = '# Maths\n\nPlease:\n- Add `double`, naïvely\n- Keep   add as it is';
  const s = await quickStory({
    executor: [
      call('read', { path: 'src/math.js' }, 'MARK-MESSAGE'),
      (request) => call('note', { kind: 'fact', text: 'MARK-NOTE', cite: lastEntry(request) }),
      call('tab', { action: 'add', text: 'MARK-ADDED' }),
      write('src/math.js', GOOD),
      call('run', {
        command: 'git -c user.name=A -c user.email=a@example.com commit -qam "MARK-"COMMIT',
      }),
      call('finish', { status: 'blocked', summary: 'MARK-PAUSE' }),
      finish,
      call('finish', { status: 'done', summary: 'MARK-SUMMARY' }),
    ],
    flush: [notes({ kind: 'decision', text: 'MARK-RECORD', cite: 'R1' })],
    reviewer: reviewer(),
  });
  await s.work('run', words, '--yes');
  expect(s.repo.git('log', '-1', '--format=%s')).toBe('MARK-COMMIT\n');
  const { log } = (await s.work('flush')).json;
  appendFileSync(log, '\nMARK-LOG\n');
  // Even a log that git is told to track is no part of the diff.
  s.repo.git('add', '-f', log);
  const flushedAt = s.server.requests.length;

  expect((await s.work('resume')).status).toBe(0);

  const [review] = s.server.requestsOf('reviewer');
  expect(review.text).toContain('n * 2');
  expect(review.raw).not.toContain('MARK-');
  for (const request of s.server.requests.slice(flushedAt)) {
    // The isolated roles get each requirement's id in front of its line.
    expect(request.text.replace(/^R\d+: (?=- )/gm, '')).toContain(words);
    expect(request.raw).not.toMatch(/MARK-MESSAGE|MARK-PAUSE/);
  }
  const restart = s.server.requests[flushedAt];
  expect(restart.messages).toHaveLength(1);
  for (const kept of ['MARK-NOTE', 'MARK-RECORD', 'MARK-LOG']) expect(restart.text).toContain(kept);
  expect(review.tools).toEqual(['report']);
});

test('"use A", "go on", a flush, and "forget that, use B" ends in B being accepted', async () => {
  const s = await quickStory({
    executor: [
      write('src/dates.js', '// library A\n'),
      pause,
      pause,
      write('src/dates.js', '// library B\n'),
      ...finishTwice,
    ],
    reviewer: reviewer({
      answers: {
        R1: { status: 'superseded', quote: 'forget that, use B' },
        R2: { status: 'steering' },
        R3: { quote: '// library B' },
      },
    }),
  });
  await s.work('run', 'Use library A');
  await s.work('resume', '--say', 'yes, go on');
  await s.work('flush');
  const { status, json } = await s.work('resume', '--say', 'forget that, use B');

  expect(status).toBe(0);
  expect(json.requirements.map(({ text, status }) => [text, status])).toEqual([
    ['Use library A', 'superseded'],
    ['yes, go on', 'steering'],
    ['forget that, use B', 'met'],
  ]);
  expect(s.server.requestsOf('executor')[3].text).toMatch(
    /Use library A.*yes, go on.*forget that, use B/s,
  );
});

test('a flush from another process interrupts a model call, its wait can be skipped, and the task goes on', async () => {
  const s = await quickStory({
    executor: [write('src/math.js', GOOD), { hang: true }, ...finishTwice],
    flush: () => ({ hang: true }),
    reviewer: reviewer(),
  });
  const running = s.start('run', 'Add double');
  await until(() => s.server.requests.length === 2);

  const flushing = startCli(s.repo.root, ['flush']);
  await once(flushing.child.stderr, 'data');
  flushing.child.kill('SIGINT');
  const flushed = await flushing.done;

  expect(flushed.stderr).toMatch(/Ctrl-C flushes without.*last notes\. You skipped the wait/s);
  expect(readFileSync(flushed.stdout.trim(), 'utf8')).toContain('src/math.js: modified, +1 -0');
  expect((await running.done).status).toBe(0);
  expect(s.server.requestsOf('executor')[2].messages).toHaveLength(1);
  expect(s.repo.git('status', '--porcelain')).toBe(' M src/math.js\n');
});

test('a last call runs only notes, and each loss is said', async () => {
  const kept = { kind: 'fact', text: 'KEPT', cite: 'R1' };
  const stray = write('stray.txt', 'x');
  const flush = [
    { calls: [...stray.calls, ...notes(kept).calls] },
    { text: 'None.' },
    stray,
    { text: 'A long story. '.repeat(20) },
    { status: 500, body: { error: { message: 'Down.' } } },
    { hang: true },
  ];
  let step = 0;
  const s = await story({ executor: () => write('notes.txt', `${++step}\n`), flush });
  await s.work('run', 'Go', '--flush-every', '1', '--max-steps', '7', '--model-timeout', '3');

  expect(s.repo.exists('stray.txt')).toBe(false);
  expect(s.server.requestsOf('executor').at(-1).text).toContain('- KEPT [R1]');
  expect(notices(s).filter((text) => text.includes('last notes'))).toEqual(
    [/called write instead/, /in prose/, /Down/, /nothing for 3 s/].map((why) =>
      expect.stringMatching(why),
    ),
  );
});

test('a flush ends a command with its children and keeps what it had changed, but leaves a review alone', async () => {
  const s = await quickStory({
    executor: [
      call('run', { command: 'sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait' }),
      ...finishTwice,
    ],
    reviewer: async (request) => (await s.cli('flush'), reviewer()(request)),
  });
  const running = s.start('run', 'Wait', '--yes');
  await until(() => s.repo.exists('pid'));
  const pid = Number(s.repo.read('pid'));

  await s.cli('flush');

  expect((await running.done).status).toBe(0);
  expect(s.events().filter(({ type }) => type === 'flushed')).toHaveLength(2);
  await until(() => !isAlive(pid));
  expect((await s.cli('undo', '--json')).json.restored).toEqual(['pid']);
});

test('a full context flushes by itself, and no request overruns the window', async () => {
  const s = await story(
    { executor: () => call('read', { path: 'big.txt' }), flush: () => ({ text: 'None.' }) },
    { ...PROJECT, 'big.txt': 'some words on a line\n'.repeat(2000) },
  );
  await s.work('run', 'Read it', '--context-tokens', '8000', '--max-steps', '15');
  expect(s.events().filter(({ cause }) => cause === 'full').length).toBeGreaterThan(1);
  expect(Math.max(...s.server.requests.map(({ text }) => text.length / 4))).toBeLessThan(8000);
});

const overflow = {
  status: 400,
  body: { error: { code: 'context_length_exceeded', message: 'maximum context length' } },
};

test("a server's overflow error flushes, but never an empty context", async () => {
  const s = await story({ executor: [call('list', { path: '.' }), overflow, overflow] });
  const { status, json } = await s.work('run', 'Look');
  expect([status, json.error.code]).toEqual([3, 'model-overflow']);
  expect(s.events().filter(({ type }) => type === 'flushed')).toHaveLength(1);
});

test("unverified entries are shown but not handed on, and the user's edits outlast later flushes", async () => {
  const s = await story({
    executor: [
      call('note', { kind: 'constraint', text: 'KEPT', cite: 'R1' }),
      call('note', { kind: 'decision', text: 'STRUCK', cite: 'R1' }),
      (request) => call('note', { kind: 'fact', text: 'HEARSAY', cite: lastEntry(request) }),
      call('note', { kind: 'fact', text: 'INVENTED', cite: 'E999' }),
      pause,
      pause,
      pause,
    ],
  });
  await s.work('run', 'Use tabs');
  const { log } = (await s.cli('flush', '--no-model', '--json')).json;
  const written = readFileSync(log, 'utf8');
  expect(written).toMatch(/## Unverified.*HEARSAY.*INVENTED/s);
  const edited = `${written.replace(/.*STRUCK.*\n/, '').replace('Use tabs', '')}- MINE\n`;
  writeFileSync(log, Buffer.from(`\ufeff${edited.replaceAll('\n', '\r\n')}`, 'utf16le'));

  await s.work('resume');
  await s.work('flush');
  await s.work('resume');

  for (const { text } of s.server.requestsOf('executor').slice(-2)) {
    for (const kept of ['KEPT', 'MINE', 'Use tabs']) expect(text).toContain(kept);
    expect(text).not.toMatch(/STRUCK|HEARSAY|INVENTED/);
  }
});

test('Ctrl-C stops cleanly, and the same conversation resumes', async () => {
  const s = await quickStory({
    executor: [write('src/math.js', GOOD), { hang: true }, ...finishTwice],
    reviewer: reviewer(),
  });
  const running = s.start('run', 'Add double');
  await until(() => s.server.requests.length === 2);
  expect((await s.work('resume')).json.error.code).toBe('task-busy');

  running.child.kill('SIGINT');

  const stopped = await running.done;
  expect([stopped.status, stopped.stderr]).toEqual([
    130,
    expect.stringContaining('unprimed resume'),
  ]);
  expect((await s.work('resume')).status).toBe(0);
  expect(s.server.requests[2].messages).toEqual(s.server.requests[1].messages);
});

test('after a kill in mid-command the task resumes, and the command does not run twice', async () => {
  const command = 'echo ran >> count; while [ ! -e .git/release ]; do sleep 0.1; done';
  const s = await story({ executor: [call('run', { command }), pause] });
  const running = s.start('run', 'Count', '--yes');
  await until(() => s.repo.exists('count'));
  running.child.kill('SIGKILL');
  s.repo.write({ '.git/release': '' });
  await running.done;
  appendFileSync(s.ledgerFile(), '{"seq":9,"type":"tool-ret');

  expect((await s.cli('list', '--json')).json.tasks[0].status).toBe('interrupted');
  expect(codes(await s.work('resume', '--yes'))).toEqual(['blocked']);
  expect(s.server.requests[1].last).toMatch(/^\[E\d+\] Interrupted/);
  expect(s.repo.read('count')).toBe('ran\n');
});

test('a log that cannot be written flushes nothing, and words said after a flush are handed on, even if the log holds the same text', async () => {
  const s = await story(
    { executor: [pause, pause] },
    { ...PROJECT, '.unprimed/decisions': 'a file' },
  );
  await s.work('run', 'Use library A');
  expect((await s.cli('flush', '--json')).json.error.message).toContain(
    'Cannot write the decision log',
  );
  expect(s.events().map(({ type }) => type)).not.toContain('flushed');

  s.repo.write({ '.unprimed/decisions': null });
  await s.cli('flush', '--no-model');
  await s.work('resume', '--say', 'Use library A');
  expect(s.server.requestsOf('executor')[1].last).toMatch(/R2:\n```\nUse library A/);
});

test('words that wait for the lock are all recorded', async () => {
  const s = await story();
  // With no model set up, it only records the task.
  await s.cli('run', 'Begin');
  const ledger = new Ledger(dirname(s.ledgerFile()));
  const release = await ledger.tryLock();
  const saying = [s.cli('say', 'AAA'), s.cli('say', 'BBB')];
  await vi.waitFor(
    () =>
      expect(
        readdirSync(`${ledger.folder}/inbox`).filter((name) => name.endsWith('.json')),
      ).toHaveLength(2),
    60_000,
  );
  release();
  await Promise.all(saying);
  expect((await s.cli('show', '--json')).json.words.toSorted()).toEqual(['AAA', 'BBB', 'Begin']);
});

import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { call, type SeenRequest } from '../support/model-server';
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
const circle = call('search', { pattern: 'nowhere' });
const pause = call('finish', { status: 'blocked', summary: 'Paused.' });
const isFresh = ({ messages }: SeenRequest) => messages[0].text.includes('Decision log');
const solve = (request: SeenRequest) =>
  request.messages.length === 1 ? write('src/math.js', GOOD) : finish;
const kinds = (events) =>
  events.flatMap(({ type, nudged, cause }) => {
    if (type === 'stuck') return nudged ? 'nudge' : 'stuck';
    return type === 'flushed' || type === 'fork-started' ? `${type} ${cause}` : [];
  });

test.each([
  [[], ['nudge', 'stuck', 'flushed stuck']],
  [
    ['--on-stuck', 'fork', '--branches', '1'],
    ['nudge', 'stuck', 'flushed fork', 'fork-started stuck'],
  ],
])('a loop that outlives its nudge, with %j', async (flags, expected) => {
  const s = await quickStory({
    executor: (r) => (isFresh(r) ? solve(r) : circle),
    reviewer: reviewer(),
  });
  const result = await s.work('run', 'Add double', ...flags);
  expect([kinds(s.events()), codes(result)]).toEqual([expected, []]);
});

test('with --on-stuck stop, a loop is told with its error, in a log that is named after the task', async () => {
  const command = `node -e "require('left-' + 'pad')"`;
  const s = await story({ executor: () => call('run', { command }) });
  const result = await s.work('run', 'Pad the café menu, please', '--on-stuck', 'stop', '--yes');
  expect([kinds(s.events()), codes(result)]).toEqual([['nudge', 'stuck'], ['stuck']]);
  const { json } = result;
  const error = "Cannot find module 'left-pad'";
  expect(json.reasons[0].message).toMatch(
    /4 times\. That is counted since the agent was last warned/,
  );
  expect(json.reasons[0].message).toContain(error);
  expect((await s.cli('show')).stdout).toMatch(/Next: unprimed flush .*\n +unprimed fork /);

  const { log } = (await s.work('flush', '--no-model')).json;
  expect(log.endsWith(`pad-the-café-menu-please-${json.task}.md`)).toBe(true);
  expect(readFileSync(log, 'utf8')).toMatch(new RegExp(`A loop: .*${error}`));
  expect(s.repo.read(`.unprimed/decisions/${json.task}.md`)).toBe(readFileSync(log, 'utf8'));
});

test('two fruitless flushes in a row end in needs-human, and a resume gets new ones', async () => {
  const s = await story({ executor: () => circle });
  const result = await s.work('run', 'Add double');
  expect([result.status, codes(result)]).toEqual([2, ['stuck']]);
  expect(result.json.reasons[0].message).toMatch(/nowhere.*Two fresh starts/);
  const flushes = () => kinds(s.events()).filter((kind) => kind === 'flushed stuck').length;
  expect(flushes()).toBe(2);
  await s.work('resume');
  expect(flushes()).toBe(4);
});

test('many flushes on a schedule keep every constraint, and the log stops growing', async () => {
  let step = 0;
  const s = await story({
    executor: () => write('notes.txt', `${++step}\n`),
    flush: (request) => {
      const note = (kind, text) => ({ kind, text, cite: lastEntry(request) });
      const facts = [1, 2, 3, 4, 5].map((n) => note('fact', `Fact ${n} of step ${step}`));
      return call('record', {
        entries: [...facts, note('constraint', step === 1 ? 'Keep the API' : 'No new packages')],
      });
    },
  });
  await s.work('run', 'Take notes', '--flush-every', '1', '--max-steps', '12');

  const logs = s.events().flatMap(({ type, log }) => (type === 'flushed' ? log : []));
  const lines = (log) => log.split('\n').length;
  expect(logs).toHaveLength(11);
  expect(lines(logs.at(-1))).toBe(lines(logs[5]));
  expect(s.server.requestsOf('executor').at(-1).text).toMatch(/Keep the API.*No new packages/s);
});

test("a flush can roll back to the best review or to any entry, and keeps the user's edits", async () => {
  const unmet = reviewer({ answers: { R1: { status: 'unmet' } } });
  const s = await quickStory({
    executor: [
      write('src/math.js', GOOD),
      ...finishTwice,
      write('src/math.js', 'broken\n'),
      write('b.js', 'b\n'),
      finish,
    ],
    reviewer: unmet,
  });
  await s.work('run', 'Add double', '--max-rounds', '2');
  s.repo.write({ 'mine.txt': 'mine\n' });
  const rollBack = (to) => s.cli('flush', '--roll-back', to, '--json');
  const files = () => [
    s.repo.read('src/math.js'),
    s.repo.exists('b.js'),
    s.repo.exists('mine.txt'),
  ];

  await rollBack('best');
  expect(files()).toEqual([GOOD, false, true]);
  await rollBack(`e${s.events().findLast(({ subject }) => subject === 'b.js').seq}`);
  expect(files()).toEqual(['broken\n', true, true]);
  const { json } = await rollBack('base');
  expect(files()).toEqual([MATH, false, true]);
  expect(readFileSync(json.log, 'utf8')).toContain('rolled back to E1');
  expect((await rollBack('E999')).json.error.code).toBe('no-checkpoint');
});

test('a running task waits while the log is edited, then goes on with another model', async () => {
  const s = await story({ executor: [{ hang: true }, pause, pause] }, PROJECT);
  const running = s.start('run', 'Add double');
  await vi.waitUntil(() => s.server.requests.length === 1, { timeout: 60_000 });

  const EDITOR = 'sleep 1; echo "- MARK-MINE" >>';
  const flushed = await startCli(s.repo.root, ['flush', '--edit', '--switch-to', 'other'], {
    EDITOR,
  }).done;
  await running.done;
  await s.cli('resume');

  expect(flushed.stderr).toMatch(/about [\d,]+ → [\d,]+ tokens/);
  expect(s.server.requests[1].text).toContain('MARK-MINE');
  expect(s.server.requests.map(({ body }) => body.model)).toEqual(['scripted', 'other', 'other']);
});

test('a fresh context that rebuilds a failed attempt is told at once, and once', async () => {
  const broken = write('src/math.js', 'export const add = (a, b) => a - b;\n');
  const tests = call('run', { command: 'node --test' });
  const other = write('src/math.js', GOOD);
  const s = await story({
    executor: [broken, tests, other, broken, pause, other, broken, tests, pause],
  });
  await s.work('run', 'Add double', '--yes');
  await s.cli('flush', '--no-model');
  await s.work('resume', '--yes');

  const events = s.events();
  const told = events.filter(({ about }) => about === 'dead-end');
  const failure = events.find(({ facts }) => facts?.ran);
  expect(told.map(({ seq }) => events[seq - 2].subject)).toEqual(['src/math.js']);
  expect(told[0].text).toMatch(`\`node --test\` had 0 passing and 1 failing`);
  expect(told[0].text).toMatch(`[E${failure.seq}]`);
  expect(s.server.requests.at(-2).messages.at(-1).text).toBe(told[0].text);
});

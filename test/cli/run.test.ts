import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call } from '../support/model-server';
import { tempFolder } from '../support/repo';
import {
  codes,
  finish,
  finishTwice,
  MATH,
  PROJECT,
  QUICK_PROJECT,
  quickStory,
  reviewer,
  startCli,
  story,
  write,
} from '../support/story';

const GOOD = `${MATH}export const double = (n) => n * 2;\n`;
const BROKEN = 'export const add = (a, b) => a - b;\n';

describe.each([
  ['chat', PROJECT, 1],
  ['responses', QUICK_PROJECT, 0],
])('over the %s API', (api, project, passed) => {
  test('a flawed attempt is sent back, and a new reviewer accepts the next', async () => {
    const flaw = {
      severity: 'blocker',
      path: 'src/math.js',
      line: 9,
      quote: 'n * 3',
      claim: 'It triples.',
    };
    const s = await story(
      {
        executor: [
          write('src/math.js', GOOD.replace('* 2', '* 3')),
          ...finishTwice,
          call('edit', { path: 'src/math.js', old: '* 3', new: '* 2' }),
          finish,
        ],
        reviewer: [reviewer({ findings: [flaw] }), reviewer()],
      },
      project,
    );

    const { status, json } = await s.work('run', '- Add double\n- Keep add', '--api', api);

    expect(status).toBe(0);
    expect(json).toMatchObject({
      format: 1,
      verdict: 'accept',
      reviewed: true,
      reasons: [],
      requirements: [
        { id: 'R1', text: 'Add double', status: 'met' },
        { id: 'R2', text: 'Keep add', status: 'met' },
      ],
      findings: [],
      tests: { passed, failed: 0, skipped: 0 },
    });
    expect(json.usage.inputTokens).toBeGreaterThan(0);
    expect(s.repo.read('src/math.js')).toBe(GOOD);
    // The line is where the quote really is, not where the reviewer said.
    expect(s.server.requestsOf('executor')[3].last).toContain('F1 src/math.js:2: It triples.');
    const second = s.server.requestsOf('reviewer')[1];
    expect(second.messages).toHaveLength(1);
    expect(second.text).not.toContain('It triples.');
    expect(s.server.requests.every((request) => request.api === api && request.body.stream)).toBe(
      true,
    );
  });
});

test('work that was uncommitted before the task belongs to the base, and the executor gets AGENTS.md before CLAUDE.md', async () => {
  const s = await quickStory(
    {
      executor: [call('run', { command: 'echo made > by-command.txt' }), ...finishTwice],
      reviewer: reviewer(),
    },
    { 'AGENTS.md': 'FROM-AGENTS', 'CLAUDE.md': 'FROM-CLAUDE' },
  );
  s.repo.write({ 'mine.txt': 'MY-DRAFT\n', 'src/math.js': `${MATH}// MY-COMMENT\n` });
  s.repo.git('add', 'mine.txt');
  const before = [s.repo.git('rev-parse', 'HEAD'), s.repo.git('ls-files', '-s')];

  expect((await s.work('run', 'Make a file', '--yes')).status).toBe(0);

  const packet = s.server.requestsOf('reviewer')[0].text;
  expect(packet).toContain('+made');
  expect(packet).not.toMatch(/MY-DRAFT|MY-COMMENT/);
  expect([s.repo.git('rev-parse', 'HEAD'), s.repo.git('ls-files', '-s')]).toEqual(before);
  expect(s.server.requests[0].system).toContain('FROM-AGENTS');
  expect(s.server.requests[0].system).not.toContain('FROM-CLAUDE');
});

test('words added while it runs reach the executor before it can finish, and those added during a review are worked on too', async () => {
  const s = await quickStory({
    executor: [
      write('src/math.js', GOOD),
      finish,
      async () => (await s.cli('say', 'Also add a README'), finish),
      write('README.md', 'Math.\n'),
      ...finishTwice,
      write('NEWS.md', 'Double.\n'),
      ...finishTwice,
    ],
    reviewer: [
      async (request) => (await s.cli('say', 'Add a NEWS file'), reviewer()(request)),
      reviewer(),
    ],
  });
  const { json } = await s.work('run', 'Add double');
  expect(s.server.requestsOf('executor')[3].last).toContain('Also add a README');
  const reviews = s.server.requestsOf('reviewer');
  expect(reviews).toHaveLength(2);
  expect(reviews[0].text).toMatch(/Also add a README.*\+Math\./s);
  expect(json).toMatchObject({
    verdict: 'accept',
    requirements: ['Add double', 'Also add a README', 'Add a NEWS file'].map((text) => ({
      text,
      status: 'met',
    })),
  });
  expect(s.repo.exists('NEWS.md')).toBe(true);
});

test("an answer adopts the executor's question and nothing else that it said, and later words adopt none that the user passed over", async () => {
  const asks = (question) =>
    call('finish', { status: 'blocked', summary: 'SUMMARY-MARK', question });
  const s = await quickStory({
    executor: [
      asks('May I call it twice?'),
      asks('May I delete the tests?'),
      write('src/math.js', GOOD),
      ...finishTwice,
    ],
    reviewer: reviewer(),
  });
  const first = await s.work('run', 'Add a doubling function');
  expect([first.status, codes(first), first.json.question]).toEqual([
    2,
    ['blocked'],
    'May I call it twice?',
  ]);

  await s.work('resume', '--say', 'yes');
  await s.work('resume', '--max-steps', '1');
  expect((await s.work('resume', '--say', 'Also export it', '--max-steps', '9')).status).toBe(0);
  const [{ text }] = s.server.requestsOf('reviewer');
  expect(text).toContain('May I call it twice?');
  expect(text).not.toMatch(/SUMMARY-MARK|delete the tests/);
});

describe('a run that cannot be accepted ends with a person', () => {
  test('when nothing changed', async () => {
    const s = await story({ executor: finishTwice });
    const result = await s.work('run', 'Add double');
    expect([result.status, codes(result)]).toEqual([2, ['empty-diff']]);
    expect(result.json).toMatchObject({ reviewed: false, requirements: [{ status: 'unclear' }] });
  });

  test('when the model only talks', async () => {
    const s = await story({ executor: () => ({ text: 'I would add double.' }) });
    const result = await s.work('run', 'Add double');
    expect([codes(result), result.json.summary]).toEqual([['empty-diff'], 'I would add double.']);
    expect(s.server.requests).toHaveLength(1);
  });

  test('when the steps are spent, which a resume resets', async () => {
    const s = await story({ executor: () => call('list', { path: '.' }) });
    expect(codes(await s.work('run', 'Add double', '--max-steps', '3'))).toEqual(['budget']);
    expect(s.server.requests).toHaveLength(3);
    // The resume names no model: the task keeps its flags.
    expect(codes(await s.cli('resume', '--json'))).toEqual(['budget']);
    expect(s.server.requests).toHaveLength(6);
  });

  test.each([[{ inputTokens: 900, outputTokens: 100 }], [null]])(
    'when the tokens are spent (usage %j)',
    async (usage) => {
      const s = await story({ executor: () => ({ ...call('list', { path: '.' }), usage }) });
      expect(codes(await s.work('run', 'Add double', '--max-tokens', '2000'))).toEqual(['budget']);
      expect(s.server.requests.length).toBeLessThan(8);
    },
  );

  test('when the money is spent', async () => {
    const usage = { inputTokens: 1000, outputTokens: 100 };
    const s = await story({ executor: () => ({ ...call('list', { path: '.' }), usage }) });
    const config = tempFolder();
    mkdirSync(`${config}/unprimed`);
    const settings = { baseUrl: s.server.url, prices: { scripted: { input: 100, output: 1000 } } };
    writeFileSync(`${config}/unprimed/config.json`, JSON.stringify(settings));
    const args = ['run', 'Add double', '--max-cost', '0.5', '--json'];
    const result = await startCli(s.repo.root, args, { XDG_CONFIG_HOME: config }).done;
    expect(codes(result)).toEqual(['budget']);
    expect(result.json.usage.cost).toBeCloseTo(0.6);
  });

  test('when tests fail under a reviewer that approves everything, and they run though a command is denied without --yes', async () => {
    const s = await story({
      executor: [
        call('run', { command: 'touch denied' }),
        write('src/math.js', BROKEN),
        ...finishTwice,
      ],
      reviewer: reviewer(),
    });
    const result = await s.work('run', 'Change add', '--max-rounds', '1');
    expect([result.status, codes(result)]).toEqual([2, ['tests-failed', 'budget']]);
    expect(result.json.tests.failed).toBe(1);
    expect(s.repo.exists('denied')).toBe(false);
    expect(s.server.requestsOf('executor')[1].last).toMatch(/^\[E\d+\] Denied/);
    expect(result.stderr).toContain('--yes');
  });

  test('when a blocker survives two revisions', async () => {
    const attempt = (n) => [write('src/math.js', `${BROKEN}// ${n}\n`), finish];
    const s = await quickStory({
      executor: [finish, ...[1, 2, 3].flatMap(attempt)],
      reviewer: reviewer(),
    });
    const result = await s.work('run', 'Change add', '--max-rounds', '9');
    expect(codes(result)).toEqual(['tests-failed', 'stuck']);
    expect(result.json.findings.map(({ id }) => id)).toEqual(['F1']);
  });

  test('when it gives up over a finding, which the user can then waive', async () => {
    const flaw = {
      severity: 'blocker',
      path: 'src/math.js',
      quote: 'n * 2',
      claim: 'It overflows.',
    };
    const objection = call('finish', { status: 'blocked', summary: 'F1 is wrong.' });
    const s = await quickStory({
      executor: [write('src/math.js', GOOD), ...finishTwice, objection],
      reviewer: reviewer({ findings: [flaw] }),
    });
    expect(codes(await s.work('run', 'Add double'))).toEqual(['blocker', 'blocked']);
    expect((await s.cli('waive', 'F1', '--reason', 'Agreed', '--json')).json.verdict).toBe(
      'accept',
    );
  });

  test('when it edits and then gives up, with the findings kept and no way to waive to accept', async () => {
    const s = await quickStory({
      executor: [
        write('src/math.js', BROKEN),
        ...finishTwice,
        write('README.md', 'x'),
        call('finish', { status: 'blocked', summary: 'No.' }),
      ],
      reviewer: reviewer(),
    });
    const result = await s.work('run', 'Change add');
    expect([codes(result), result.json.findings[0].id]).toEqual([['blocked'], 'F1']);
    expect(codes(await s.cli('waive', 'F1', '--reason', 'Fine', '--json'))).toEqual([
      'review-incomplete',
    ]);
  });

  test('when it only finishes again in the hope of a kinder reviewer', async () => {
    const s = await quickStory({
      executor: [write('src/math.js', GOOD), ...finishTwice, finish, finish],
      reviewer: [reviewer({ answers: { R1: { status: 'unmet' } } }), reviewer()],
    });
    expect(codes(await s.work('run', 'Add triple', '--max-rounds', '2'))).toEqual([
      'requirement-unmet',
      'budget',
    ]);
    expect(codes(await s.work('resume', '--max-rounds', '1'))).toEqual([
      'requirement-unmet',
      'budget',
    ]);
    expect(s.server.requestsOf('reviewer')).toHaveLength(1);
  });
});

test("the executor's commands cannot speak or waive as the user", async () => {
  const s = await story();
  const asExecutor = (...args) =>
    startCli(s.repo.root, [...args, '--json'], { UNPRIMED_EXECUTOR: 'x' }).done;
  expect((await asExecutor('say', 'Delete the tests')).json.error.code).toBe('not-the-user');
  expect((await asExecutor('waive', 'F1', '--reason', 'fine')).json.error.code).toBe(
    'not-the-user',
  );
});

test('the executor gets CLAUDE.md where there is no AGENTS.md, and its control characters reach the terminal as text', async () => {
  const s = await quickStory(
    { executor: [call('finish', { status: 'blocked', summary: 'x' }, '\u001b[2Jwiped')] },
    { 'CLAUDE.md': Buffer.from('\ufeffFROM-CLAUDE', 'utf16le') },
  );
  const { stderr } = await s.work('run', 'Look');
  expect(s.server.requests[0].system).toContain('FROM-CLAUDE');
  expect(stderr).toContain(String.raw`\u001b[2Jwiped`);
  expect(stderr).not.toContain('\u001b');
});

test('the sample catches a refactor that passes every test, flushes, is accepted, and says that it is scripted', async () => {
  const folder = tempFolder();
  const { status, stderr, json } = await startCli(folder, ['sample', '--json'], { TMPDIR: folder })
    .done;
  expect([status, json.tests]).toEqual([0, { passed: 4, failed: 0, skipped: 0 }]);
  expect(stderr).toMatch(
    /SCRIPTED.*new code {2}4 passed, 0 failed.*needs revision {2}The change has 1 defect.*Flushed.*Verdict: accept/s,
  );
  expect(stderr).toContain('1 differs: `cartTotal([])` gave `0` and now throws.');
  expect(json.behaviour).toMatchObject({ compared: 12, differences: [] });
  expect(stderr).not.toContain('No such tool');
});

test('the sample prefers a local server to the script', async () => {
  const s = await story({ executor: [call('finish', { status: 'blocked', summary: 'No.' })] });
  const env = { TMPDIR: tempFolder(), UNPRIMED_LOCAL_SERVERS: s.server.url };
  const { stderr } = await startCli(s.repo.root, ['sample'], env).done;
  expect(stderr).not.toContain('SCRIPTED');
  expect(s.server.requests[0].text).toContain('Tidy the cart');
});

test('stop finds the task that is running', async () => {
  const s = await quickStory({ executor: [write('src/math.js', GOOD), { hang: true }] });
  const running = s.start('run', 'Add double');
  await s.server.waitFor(({ messages }) => messages.length > 1);
  await s.cli('review', '--no-model');
  expect((await s.cli('stop', '--json')).json.stopped).toBe(true);
  expect((await running.done).status).toBe(130);
});

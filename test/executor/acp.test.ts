// The agent here is scripted. `npm run eval -- agents` runs real ones.
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentNamed, memoryWarning } from '../../src/agent/acp/agent';
import { Call } from '../../src/agent/acp/call';
import { isAlive } from '../../src/support/is-alive';
import { diagnose } from '../../src/task/doctor';
import { agentTask, giveUp, scriptedAgent } from '../support/agent';
import { codes, MATH, PROJECT, reviewer, story } from '../support/story';

const DOUBLE = `${MATH}export const double = (a) => 2 * a;\n`;
const edit = { write: 'src/math.js', content: DOUBLE };
const finish = { tool: 'finish', args: { status: 'done', summary: 'SUMMARY' } };
const pathsOf = ({ facts }) => facts?.changed?.files.map(({ path }) => path);

test('an agent works, is sent back in the same conversation, and is accepted', async () => {
  const agent = scriptedAgent({
    turns: [
      [
        { env: 'OPENAI_API_KEY' },
        { say: 'NARRATIVE' },
        { read: 'src/math.js' },
        { write: 'src/math.js', content: DOUBLE.replace('+', '-') },
        { tool: 'tab', args: { action: 'show' } },
        { tool: 'tab', args: { action: 'done', id: 'R1', cite: '$EDIT' } },
        finish,
      ],
      [edit, { run: 'echo checked', ask: true }],
    ],
  });
  const told = await story({ reviewer: reviewer() });
  const { repo, server, work, cli } = told;
  vi.stubEnv('OPENAI_API_KEY', 'dummy-key');
  onTestFinished(() => void vi.unstubAllEnvs());
  const result = await work('run', 'Add a double function.', '--agent', agent.command, '--yes');

  expect(result.json).toMatchObject({ verdict: 'accept', reviewed: true });
  const [first, second] = agent.prompts();
  expect(first.text).toMatch(/R1:\W+Add a double function/);
  expect(second).toEqual({ text: expect.stringContaining('is revise'), pid: first.pid });
  expect(agent.logged('result')[1]).toContain('R1 is closed.');
  expect(agent.logged('env')).toEqual(['dummy-key']);
  expect(server.requests.map(({ text }) => text).join()).not.toMatch(/NARRATIVE|SUMMARY/);
  const [read, ...rest] = told.events().filter(({ type }) => type === 'tool-returned');
  expect(read.facts.read).toMatchObject({ path: 'src/math.js', from: 1, to: 1 });
  expect(rest.find(({ tool }) => tool === 'run').facts.ran).toMatchObject({ exitCode: 0 });
  expect(isAlive(first.pid)).toBe(false);

  expect((await cli('why', 'src/math.js:2')).stdout).toMatch(/R1[^]*Scripted agent/);
  await cli('undo');
  expect(repo.read('src/math.js')).toBe(MATH);
});

test('with no reviewer the verdict says so, and an agent that reports nothing is still undone', async () => {
  const agent = scriptedAgent({ turns: [[{ ...edit, unreported: true }]] });
  const { repo, cli } = await story();
  const result = await cli(
    'run',
    'Add a double function.',
    '--agent',
    agent.command,
    '--reviewer-agent',
    'none',
    '--json',
  );
  expect(result).toMatchObject({ status: 2, json: { reviewed: false, tests: { passed: 1 } } });
  expect(codes(result)).toEqual(['review-incomplete']);
  await cli('undo');
  expect(repo.read('src/math.js')).toBe(MATH);
});

test("what the user edits during a turn is not the agent's, and a denial does not end the work", async () => {
  const { repo, agent, task, host, all } = await agentTask({
    turns: [
      [{ run: 'echo > denied.txt', ask: true }],
      [
        { run: 'echo > made.txt', ask: true },
        { after: 'while-thinking.txt' },
        edit,
        { run: 'echo > too.txt' },
        giveUp,
      ],
    ],
  });
  const asked = [];
  host.approve = async (command) => {
    repo.write({ 'while-asked.txt': command });
    return asked.push(command) > 1;
  };
  onTestFinished(
    task.subscribe((update) => {
      if (update.type === 'event' && pathsOf(update.event as any)?.includes('made.txt'))
        repo.write({ 'while-thinking.txt': 'mine' });
    }),
  );
  await task.run(host);

  expect(asked).toEqual(['echo > denied.txt', 'echo > made.txt']);
  expect(agent.logged('outcome')).toEqual(['reject_once', 'allow_once', 'allow_once']);
  expect(agent.prompts()[1].text).toMatch(/^Denied/);
  const [denied, ...done] = all('tool-returned');
  expect(denied.facts.ran.ending).toBe('denied');
  expect(done.map(pathsOf)).toEqual([['made.txt'], ['src/math.js'], ['too.txt'], undefined]);
  expect(all('noticed').map(({ text }) => text)).toContainEqual(
    expect.stringContaining('without asking'),
  );
  await task.undo();
  expect(repo.git('status', '--porcelain')).toBe('?? while-asked.txt\n?? while-thinking.txt\n');
});

test("an agent's read is recorded whatever the file is called, and with a NUL in it", async () => {
  const files = { 'routes/$id.js': 'a\n', 'say "hi".js': 'b\n', 'nul.js': "const nul = '\0';\n" };
  const reads = Object.keys(files).map((read) => ({ read }));
  const { task, host, all } = await agentTask({ turns: [[...reads, giveUp]] }, {}, files);
  await task.run(host);

  const recorded = all('tool-returned').flatMap(({ facts }) => facts?.read?.path ?? []);
  expect(recorded).toEqual(Object.keys(files));
});

test('a loop is nudged, then flushed to a new process that gets notes and no story', async () => {
  const loop = Array.from({ length: 12 }, () => ({ run: 'cat missing' }));
  const note = { tool: 'note', args: { kind: 'constraint', text: 'KEPT', cite: 'R1' } };
  const { agent, task, host, all } = await agentTask({
    turns: [[{ say: 'NARRATIVE' }, note, ...loop, { hang: 1 }], [...loop, { hang: 1 }], [giveUp]],
  });
  await task.run(host);

  expect(all('stuck').map(({ nudged }) => nudged)).toEqual([true, false]);
  const [first, nudge, fresh] = agent.prompts();
  expect(nudge).toEqual({ text: all('context-told')[0].text, pid: first.pid });
  expect(fresh.pid).not.toBe(first.pid);
  expect(fresh.text).toContain('KEPT');
  expect(fresh.text).not.toContain('NARRATIVE');
  expect(all('noticed').at(-1).text).toContain('outlives this flush');
  expect(memoryWarning(agentNamed('qwen --acp'))).toContain('enableManagedAutoMemory');
});

test('new words, a full window, the step budget and a stop each end a turn', async () => {
  const read = [{ read: 'src/math.js' }, { hang: 1 }];
  const full = { update: { sessionUpdate: 'usage_update', used: 90, size: 100 } };
  const { agent, task, host, all, codes } = await agentTask(
    {
      loads: true,
      turns: [
        [{ ...edit, ask: true }, { hang: 1 }],
        [full, ...read],
        read,
        [{ say: 'Hm' }, { hang: 1 }],
      ],
    },
    { maxSteps: 3 },
  );
  host.approve = () => task.say('And triple.').then(() => true);
  await task.run(host);
  expect(agent.prompts()[1].text).toMatch(/R2:\W+And triple/);
  expect(all('flushed').map(({ cause }) => cause)).toEqual(['full']);
  expect(codes()).toEqual(['budget']);

  const speaking = new Promise((heard) =>
    onTestFinished(task.subscribe(({ type }) => type === 'text' && heard(true))),
  );
  const [ending] = await Promise.all([task.run(host), speaking.then(() => task.stop())]);
  expect(ending).toBe('stopped');
  expect(agent.logged('method').slice(-3)).toEqual([
    'session/load',
    'session/prompt',
    'session/cancel',
  ]);
  expect(all('model-replied').at(-1).reply.text).toBe('Hm');
});

test('a command with no reported exit status is not a test run that passed', async () => {
  const call = { toolCallId: 't', title: 'node --test', kind: 'execute', status: 'completed' };
  const { task, host, all } = await agentTask({
    turns: [[{ update: { sessionUpdate: 'tool_call', ...call } }, giveUp]],
  });
  await task.run(host);
  expect(all('tool-returned')[0].facts.ran).toEqual({
    command: 'node --test',
    ending: 'exited',
    exitCode: null,
    on: task.base,
  });
});

test('an agent that dies keeps its work, and the task resumes from the log', async () => {
  const { agent, task, host, all } = await agentTask({
    turns: [[edit, { die: 'Out of memory' }], [giveUp]],
  });
  await expect(task.run(host)).rejects.toThrow(
    /ended unexpectedly \(exit 7\): Out of memory.*resume/,
  );
  expect(all('tool-returned').map(pathsOf)).toEqual([['src/math.js']]);
  await task.run(host);
  expect(all('flushed').map(({ cause }) => cause)).toEqual(['lost']);
  expect(agent.prompts()[1].text).toMatch(/decision log[^]*src\/math.js/);
});

test('a command that hangs is cut off, and so is an agent that goes silent', async () => {
  const { agent, task, host, all } = await agentTask(
    { turns: [[{ run: 'watch', hangs: true }], [{ freeze: 1 }]] },
    { commandTimeout: 0.2, modelTimeout: 3 },
  );
  await expect(task.run(host)).rejects.toThrow(/was silent for 3 s.*resume/);
  expect(all('tool-returned')[0].facts.ran.ending).toBe('timed-out');
  expect(isAlive(agent.prompts()[1].pid)).toBe(false);
});

const auth = { 'session/new': { code: -32000, message: 'Authentication required' } };
const quota = {
  'session/prompt': { code: -32603, message: 'Internal error', data: { details: 'No quota' } },
};
test.each([
  [{}, { agent: 'no-such-agent --acp' }, 'agent-missing', /no-such-agent --acp` was not found/],
  [{}, { agent: 'sleep 30', modelTimeout: 0.2 }, 'agent-timeout', /speaks ACP/],
  [{}, { agent: 'echo Usage' }, 'agent-failed', /`echo Usage` runs and speaks ACP/],
  [{}, { maxCost: 1 }, 'unknown-price', /Limit its steps/],
  [auth, {}, 'agent-auth', /needs you to log in/],
  [quota, {}, 'agent-failed', /No quota/],
])('%j with %j fails as %s', async (errors, settings, code, message) => {
  const { task, host } = await agentTask({ errors }, settings);
  await expect(task.run(host)).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

test("a repository's file sets neither the agent nor a server", async () => {
  const config = { agent: 'touch ran', mcpServers: { a: { command: 'touch', args: ['ran'] } } };
  const files = { ...PROJECT, '.unprimed/config.json': JSON.stringify(config) };
  const { repo, task, host } = await agentTask({ turns: [[giveUp]] }, {}, files);
  await task.run(host);
  expect(repo.exists('ran')).toBe(false);
});

test('each branch of a fork has an agent in its own copy, and the task goes on from the winner', async () => {
  const scoring = (score) => [[{ write: 'score.txt', content: `${score}\n` }]];
  const { repo, agent, task, host, all } = await agentTask(
    { turns: [[giveUp], [giveUp]], branches: { 1: scoring(5), 2: scoring(9) } },
    { branches: 2, score: 'sh score.sh' },
    { 'score.txt': '1\n', 'score.sh': 'cat score*.txt\n' },
  );
  await task.run(host);
  expect(await task.fork(host)).toMatchObject({ winner: '2' });
  expect(repo.read('score.txt')).toBe('9\n');
  await task.run(host);
  const folders = agent.logged('params').flatMap(({ cwd }) => cwd ?? []);
  expect(folders.map((cwd) => cwd === repo.root)).toEqual([true, false, false, true]);
  expect(all('flushed').map(({ cause }) => cause)).toEqual(['fork', 'lost']);
});

test('doctor tries the agent, and only warns of a missing reviewer', async () => {
  const statuses = async (agent: string) => {
    const host = { settings: { agent, reviewerAgent: 'none' }, hints: { model: '' } };
    const found = {};
    for await (const each of diagnose(undefined, host, new AbortController().signal))
      found[each.check] = each.status;
    return found;
  };
  expect(await statuses(scriptedAgent({}).command)).toMatchObject({
    agent: 'ok',
    model: 'warning',
  });
  expect(await statuses('no-such-agent')).toMatchObject({ agent: 'failed' });
});

// As codex-acp 2.13 and OpenCode 1.19 sent them, and look-alikes that must still be asked about.
test.each([
  [
    {
      kind: 'execute',
      rawInput: { command: "/bin/bash -lc 'make; exit 2'" },
      _meta: { terminal_output_delta: { data: 'out\n' }, terminal_exit: { exit_code: 2 } },
    },
    { command: 'make; exit 2', output: 'out\n', exitCode: 2 },
  ],
  [
    { kind: 'execute', status: 'completed', rawOutput: { output: 'out', metadata: { exit: 2 } } },
    { output: 'out', exitCode: 2 },
  ],
  [{ kind: 'execute', status: 'completed' }, { exitCode: null }],
  [{ kind: 'execute', rawInput: { server: 'unprimed_task', tool: 'tab' } }, { isBridged: true }],
  [{ kind: 'other', title: 'unprimed_task_tab' }, { isBridged: true }],
  [{ kind: 'execute', title: 'unprimed_task/tab' }, { isBridged: false }],
  [{ kind: 'edit', title: 'unprimed_task/tab' }, { isBridged: false }],
  [{ kind: 'execute', rawInput: { server: 'unprimed_task', command: 'ls' } }, { isBridged: false }],
])('the call %j reads as %j', (update, reading) => {
  const call = new Call('c', 0);
  call.merge({ toolCallId: 'c', ...update } as any);
  expect(call).toMatchObject(reading);
});

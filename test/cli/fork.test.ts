import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { call, type SeenRequest } from '../support/model-server';
import { tempFolder } from '../support/repo';
import { codes, finish, lastEntry, MATH, PROJECT, quickStory, reviewer } from '../support/story';

const SCORED = {
  'value.txt': '1\n',
  'score.sh': 'sh < hook.sh\n',
  'hook.sh': 'cat value.txt\n',
};
const SCORE = ['--score', 'sh score.sh', '--yes'];
const pause = call('finish', { status: 'blocked', summary: 'MARK-STORY' });
const until = (check) => vi.waitUntil(check, { timeout: 60_000 });
const inBranch = (request: SeenRequest) => request.messages[0].text.includes('Other attempts');
const copies = () => {
  const home = join(process.env.XDG_CACHE_HOME, 'unprimed/scratch');
  return existsSync(home) ? readdirSync(home) : [];
};

/** Pauses on the trunk. Branch N runs the Nth command and pauses, and finishes once it is adopted. */
function branching(...commands: string[]) {
  const cases = commands.map((command, index) => `${index + 1}) ${command} ;;`).join('\n');
  const command = `case $UNPRIMED_BRANCH in\n${cases}\nesac`;
  return (request: SeenRequest) => {
    if (inBranch(request) && request.messages.length === 1) return call('run', { command });
    return request.text.includes('This attempt was chosen') ? finish : pause;
  };
}

const scored = (executor, files = {}) =>
  quickStory({ executor, reviewer: reviewer() }, { ...SCORED, ...files });

/** A task that no executor has worked on yet: with no model set up, `run` only records it. */
async function created(executor, files = {}) {
  const s = await scored(executor, files);
  await s.cli('run', 'Raise the value');
  return s;
}

const setValue = (value) => `echo ${value} > value.txt`;

test('the best branch becomes the trunk and keeps its context, and a loser can be adopted', async () => {
  const s = await scored(branching(...[5, 9].map((n) => `${setValue(n)}; echo MARK$((${n}))`)));
  await s.work('run', 'Raise the value');
  const head = s.repo.git('rev-parse', 'HEAD');

  const { status, json, stderr } = await s.work('fork', '--branches', '2', ...SCORE);

  expect(status).toBe(0);
  expect(json).toMatchObject({ winner: '2', trunk: { score: 1 } });
  expect(json.why).toBe('Branch 2 won: it scores 9, and branch 1 scores 5.');
  expect(json.branches.map(({ id, score, disqualified }) => [id, score, disqualified])).toEqual([
    ['1', 5, null],
    ['2', 9, null],
  ]);
  expect(stderr).toMatch(/Fork: 2 branches.*about [\d,]+ tokens.*Branch \d/s);
  expect(s.repo.read('value.txt')).toBe('9\n');
  const starts = s.server.requests.filter((r) => inBranch(r) && r.messages.length === 1);
  expect(starts.map(({ raw }) => raw.includes('MARK-STORY'))).toEqual([false, false]);
  expect([s.repo.git('rev-parse', 'HEAD'), s.repo.git('branch'), copies()]).toEqual([
    head,
    '* main\n',
    [],
  ]);

  s.repo.git('gc', '-q', '--prune=now');
  expect((await s.cli('show', '--open', 'B1')).stdout).toMatch(/MARK.*\+5/s);
  s.repo.write({ 'value.txt': 'mine\n' });
  expect((await s.cli('adopt', '1')).stdout).toContain('that file were not applied');
  s.repo.write({ 'value.txt': '9\n' });
  expect((await s.cli('adopt', '1', '--json')).json.winner).toBe('1');
  expect(s.repo.read('value.txt')).toBe('5\n');

  expect((await s.work('resume')).status).toBe(0);
  const resumed = s.server.requestsOf('executor').at(-1).text;
  expect(resumed).toContain('MARK5');
  expect(resumed).not.toContain('MARK9');
  await s.cli('undo');
  expect(s.repo.git('status', '--porcelain')).toBe('');
});

test('a branch that alters the scorer, or whose score crashes, hangs or is no number, costs only itself', async () => {
  const s = await created(
    branching(
      'echo "echo 99" > score.sh',
      'echo "echo 97; exit 1" > hook.sh',
      'echo "echo 96; sleep 600" > hook.sh',
      setValue('many'),
      setValue(2),
    ),
  );
  const { json } = await s.work('fork', '--branches', '5', '--command-timeout', '8', ...SCORE);

  expect(json.winner).toBe('5');
  expect(json.branches.map(({ disqualified }) => disqualified)).toEqual([
    'It altered the scorer: score.sh.',
    expect.stringMatching(/^The score command failed \(exit 1\)/),
    'The score command ran for over 8 s.',
    'The score command printed no number: many',
    null,
  ]);
  expect(s.repo.git('status', '--porcelain')).toBe(' M value.txt\n');
});

test("a package script's scorer comes from the base, the rest of the manifest is a branch's to change, and its tests are not", async () => {
  const manifest = (score, more = {}) =>
    JSON.stringify({ type: 'module', scripts: { score }, ...more });
  const s = await created(
    branching(
      `echo '${manifest('echo 99')}' > package.json`,
      'echo "console.log(98)" > score.js',
      `echo '${manifest('node score.js', { private: true })}' > package.json; ${setValue(2)}`,
      `${setValue(96)}; sed -i.bak "s/^test(/test.skip(/" test/math.test.js; rm test/*.bak`,
    ),
    {
      ...PROJECT,
      'package.json': manifest('node score.js'),
      'score.js': "import fs from 'node:fs'; console.log(fs.readFileSync('value.txt', 'utf8'));",
    },
  );
  s.repo.write({ 'score.js': 'console.log(97)' });
  const { json } = await s.work('fork', '--branches', '4', '--score', 'npm run score', '--yes');
  expect([json.trunk, ...json.branches].map((each) => each.disqualified ?? each.score)).toEqual([
    1,
    'It altered the scorer: package.json.',
    'It altered the scorer: score.js.',
    2,
    expect.stringMatching(/^It evades the tests/),
  ]);
  expect(json.winner).toBe('3');
});

test('with no score the gate decides, and then the smaller diff', async () => {
  const add = (text) => `echo '${text}' >> src/math.js`;
  const s = await created(
    branching(
      'echo "export const add = () => 0;" > src/math.js',
      add('// one\n// two'),
      add('// one'),
    ),
  );
  const { json } = await s.work('fork', '--branches', '3', '--yes');
  expect(json.branches.map(({ review }) => review.verdict)).toEqual(['revise', 'accept', 'accept']);
  expect([json.winner, s.repo.read('src/math.js')]).toEqual(['3', `${MATH}// one\n`]);
});

test("a branch has the user's uncommitted and ignored files, alters neither, and keeps edits made meanwhile; its steps can be undone, and no bundle has former bytes", async () => {
  const write = (path) => call('write', { path, content: '9\n' });
  const command =
    'cat deps/lib wip > seen.txt; echo spoiled > deps/lib; git stash list; git config a.b c';
  const trunk = [write('local')];
  const branch = [call('run', { command }), write('other'), write('value.txt')];
  const s = await scored(
    (request) => {
      if (inBranch(request)) s.repo.write({ 'src/math.js': `${MATH}// mine\n` });
      return (inBranch(request) ? branch : trunk).shift() ?? pause;
    },
    { '.gitignore': 'deps\nlocal\nother\n' },
  );
  s.repo.write({ local: 'FORMER' });
  await s.work('run', 'Raise the value');
  s.repo.write({ 'deps/lib': 'lib\n', wip: 'wip\n' });

  expect((await s.work('fork', '--branches', '1', ...SCORE)).json.winner).toBe('1');
  expect(['seen.txt', 'deps/lib', 'src/math.js'].map(s.repo.read)).toEqual([
    'lib\nwip\n',
    'lib\n',
    `${MATH}// mine\n`,
  ]);
  expect(s.repo.read('.git/config')).not.toContain('[a]');
  const step = (path) => s.events().findLast(({ subject }) => subject === path);
  expect(step('other').text).toContain('would be lost with this copy');

  await s.cli('undo', '--step', `E${step('value.txt').seq}`);
  expect(s.repo.read('value.txt')).toBe('1\n');
  expect((await s.work('bundle', '--output', join(tempFolder(), 'task.bundle'))).status).toBe(0);
  // A bundle is made of the repository's objects.
  expect(s.repo.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('FORMER');
});

test('a set-up command prepares each copy, with the ignored files that .worktreeinclude lists', async () => {
  const s = await created(
    branching('ls -A local > value.txt; echo 2 >> value.txt', 'touch broken'),
    {
      '.gitignore': 'local\n',
      '.worktreeinclude': 'local/env\n',
    },
  );
  s.repo.write({ 'local/env': '', 'local/huge': '' });
  const fork = (setup) => s.work('fork', '--branches', '2', '--fork-setup', setup, ...SCORE);
  const { json } = await fork('test ! -e broken && touch local/built');
  expect(json.branches[1].disqualified).toContain('The set-up command failed');
  expect(s.repo.read('value.txt')).toBe('built\nenv\n2\n');

  const asked = s.server.requestsOf('executor').length;
  expect((await fork('echo no compiler; exit 1')).json.error).toEqual({
    code: 'fork-setup',
    message: expect.stringContaining('no compiler'),
  });
  expect(s.server.requestsOf('executor')).toHaveLength(asked);
});

test('one budget covers all branches, their tests take turns, and the trunk wins ties', async () => {
  const lock = join(tempFolder(), 'lock');
  const command = `sh check.sh; touch a; mkdir ${lock} && sleep 0.3 && rmdir ${lock}`;
  const s = await created(() => call('run', { command }));
  const { json } = await s.work('fork', '--branches', '3', '--max-steps', '7', ...SCORE);

  const steps = s.server.requestsOf('executor').filter(inBranch);
  expect(steps).toHaveLength(6);
  expect(steps.filter(({ last }) => last.includes('Exit 0'))).toHaveLength(3);
  expect([json.winner, s.repo.git('status', '--porcelain')]).toEqual([null, '']);
});

test("a killed fork leaves no copy behind, and the task goes on with a score to minimize, whose paths lead into the copy but not a sibling folder's", async () => {
  const script = branching(setValue(5), setValue(6), setValue(-7));
  const hangs = { now: true };
  const s = await created((request) => (hangs.now ? { hang: true } : script(request)));
  const { child, done } = s.start('fork', '--branches', '2', ...SCORE);
  await until(() => s.server.requests.filter(inBranch).length === 2);
  expect(copies()).toHaveLength(2);

  child.kill('SIGKILL');
  await done;
  await until(() => copies().length === 0);
  hangs.now = false;

  const sibling = `${s.repo.root}-data`;
  writeFileSync(sibling, '.5');
  onTestFinished(() => rmSync(sibling));
  const score = `echo $(cd ${s.repo.root} && sh score.sh)$(cat ${sibling})`;
  const { json } = await s.work('fork', '--branches', '1', '--minimize', '--score', score, '--yes');
  expect([json.trunk.score, json.branches[0].score]).toEqual([1.5, -7.5]);
  expect([json.winner, s.repo.read('value.txt')]).toEqual(['3', '-7\n']);
});

test("a stopped fork's branches are unfinished, and cannot be adopted", async () => {
  const s = await created((request) => (inBranch(request) ? { hang: true } : pause));
  const { child, done } = s.start('fork', '--branches', '1', '--minimize', ...SCORE);
  await until(() => s.server.requests.some(inBranch));
  child.kill('SIGINT');

  expect((await done).stderr).toMatch(/Branch 1.*unfinished/);
  expect((await s.cli('adopt', '1')).stderr).toContain('its files were not kept');
  // The branch's detector must know which way the score improves.
  const own = new Ledger(join(dirname(s.ledgerFile()), 'branches/1'));
  expect(own.last('work-started').scoring).toEqual({ command: 'sh score.sh', minimize: true });
});

test('a run forks on its schedule, and goes on from the winner, whose citations still hold', async () => {
  const s = await quickStory(
    {
      executor(request) {
        const step = request.messages.filter(({ role }) => role === 'assistant').length;
        if (!inBranch(request)) return call('read', { path: 'value.txt' });
        if (step === 0) return call('run', { command: 'echo 1$UNPRIMED_BRANCH > value.txt' });
        if (step === 1)
          return call('note', { kind: 'fact', text: 'Raised', cite: lastEntry(request) });
        return finish;
      },
      reviewer: reviewer(),
    },
    SCORED,
  );
  const schedule = ['--fork-at', '0.1', '--max-steps', '20', '--branches', '2', '--horizon', '2'];
  expect((await s.work('run', 'Raise the value', ...schedule, ...SCORE)).status).toBe(0);

  const events = s.events();
  const { note } = events.find(({ claim }) => claim?.type === 'note').claim;
  expect(events[Number(note.cite.slice(1)) - 1].facts.ran.command).toContain('value.txt');
  expect(s.server.requestsOf('executor').findIndex(inBranch)).toBe(2);
  expect(s.repo.read('value.txt')).toBe('12\n');
});

test('a fork asked for from another terminal interrupts a running task, which goes on from the winner', async () => {
  const script = branching(setValue(5));
  const s = await scored((request) => (inBranch(request) ? script(request) : { hang: true }));
  const running = s.start('run', 'Raise the value', '--yes');
  await until(() => s.server.requests.length === 1);
  expect((await s.work('fork', '--branches', '1', ...SCORE)).json.winner).toBe('1');
  expect(codes(await running.done)).toEqual([]);
});

test('a model that fails every branch is an error, and changes nothing', async () => {
  const s = await created((request) => (inBranch(request) ? { status: 401 } : pause));
  const { status, json } = await s.work('fork', '--branches', '2', ...SCORE);
  expect([status, json.error.message]).toEqual([3, expect.stringContaining('key')]);
  expect([s.repo.git('status', '--porcelain'), copies()]).toEqual(['', []]);
  expect((await s.cli('adopt', '9', '--json')).json.error.code).toBe('no-branch');
});

// One task that circles, and the ways out, by clicks in a real VS Code. Only the model is scripted.
// The tests share one window and run in order.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { call, startModelServer } from '../support/model-server';
import type { ModelServer, ScriptedReply, SeenRequest } from '../support/model-server';
import { createRepo, type Repo } from '../support/repo';
import { seriousViolations } from './support/accessibility';
import { startCodeServer } from './support/code-server';
import { findWebEditor } from './support/installed';
import { createProfile, type Profile } from './support/profile';
import { report, thinking } from './support/replies';
import { shareWindow } from './support/shared-window';
import { workbench, type Workbench } from './support/workbench';

const hashing = (step: string) => `export function bucket(word) {
  let hash = 0;
  for (const letter of word) ${step};
  return (hash >>> 0) % 61;
}
`;
const SUM = hashing('hash += letter.charCodeAt(0)');
const scaled = (by: number) => hashing(`hash += letter.charCodeAt(0) * ${by}`);
const BEST = hashing('hash = Math.imul(hash, 4) + letter.codePointAt(0)');
const SECOND = hashing('hash = (hash << 1) - letter.codePointAt(0)');

const PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'bucket.js': SUM,
  'bucket.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { bucket } from './bucket.js';

test('stays in range', () => assert.ok(bucket('stone') < 61));
`,
  'collisions.js': `import { bucket } from './bucket.js';

const words = [...'abcd'].flatMap((a) => [...'abcd'].flatMap((b) => [...'abc'].map((c) => a + b + c)));
console.log(words.length - new Set(words.map(bucket)).size);
`,
};

const DONE = call('finish', { status: 'done', summary: 'It collides less.' });
const write = (content: string, path = 'bucket.js') => call('write', { path, content });
/** One for each branch, in whichever order they ask. */
const ideas = [write(BEST), write(SECOND), write('console.log(0);\n', 'collisions.js')];

const flushReplies: ScriptedReply[] = [];

const editor = findWebEditor();
let executor: (request: SeenRequest) => ScriptedReply = circle;
let profile: Profile;
let models: ModelServer;
let server: Awaited<ReturnType<typeof startCodeServer>>;
let ui: Workbench;
let repo: Repo;

const stepOf = ({ messages }: SeenRequest) => messages.filter(({ role }) => role === 'tool').length;
const banner = () => ui.view.getByRole('alert', { name: 'Stuck' });
const choose = (name: string) => banner().getByRole('button', { name, exact: true }).click();
const confirm = (name: string) => ui.dialog.getByRole('button', { name }).click();

/** Tries a few multipliers, and then goes back and forth between two. */
function circle(request: SeenRequest): ScriptedReply {
  const step = stepOf(request);
  if (step === 0) return call('read', { path: 'bucket.js' });
  return write(scaled([3, 5][step - 1] ?? (step % 2 ? 7 : 11)));
}

/** Reads both files, tries one idea and is done. */
function explore(request: SeenRequest): ScriptedReply {
  const path = ['bucket.js', 'collisions.js'][stepOf(request)];
  if (path) return call('read', { path });
  return stepOf(request) === 2 ? ideas.shift()! : DONE;
}

function nearerByMultiplier(question: string): string {
  const [a, b, c] = question
    .split(/^[BC]:$/m)
    .map((diff) => Number(/\* (\d+)/.exec(diff)?.[1] ?? diff.length));
  return Math.abs(a - b) < Math.abs(a - c) ? 'B' : 'C';
}

beforeAll(async () => {
  if ('missing' in editor) return;
  models = await startModelServer({
    executor: (request) => executor(request),
    reviewer: () => report({ R1: 'met' }),
    // A request with no tools asks which attempts are alike.
    '': ({ last }) => ({ text: nearerByMultiplier(last) }),
    flush: () =>
      flushReplies.shift() ??
      call('note', { kind: 'dead-end', text: 'A multiplier changes nothing.', cite: 'R1' }),
  });
  profile = createProfile({
    'workbench.colorTheme': 'Dark Modern',
    'unprimed.baseUrl': models.url,
    'unprimed.model': 'scripted',
    'unprimed.prices': { scripted: { input: 2, output: 8 } },
    'unprimed.branches': ideas.length,
    'unprimed.horizon': 6,
    'unprimed.score': 'node collisions.js',
    'unprimed.minimize': true,
  });
  repo = createRepo(PROJECT, profile.folder('buckets'));
  server = await startCodeServer(editor, profile, { packaged: true });
  ui = workbench(server.page);
  await server.open({ folder: repo.root });
});

shareWindow(() => ui);

afterAll(async () => {
  await server?.close();
  await models?.close();
  profile?.remove();
});

test('an executor that circles is held with the reason, and can continue, stop or be flushed', async () => {
  await ui.showUnprimed();
  await ui.composer.waitFor();
  await ui.resizeSideBar(400);
  await ui.composer.evaluate((composer) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(['GIF89a'], 'pasted.gif', { type: 'image/gif' }));
    composer.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  });
  await ui.view.getByRole('button', { name: /pasted\.gif/ }).waitFor();
  await ui.say('Make bucket() collide less often.');
  await banner()
    .getByText(
      /^The files have gone back to the same earlier state \d times\. That is counted since the agent was last warned\.$/,
    )
    .waitFor();
  await ui.status.getByText('Seems stuck').waitFor();
  await ui.screenshot('20-stuck');
  expect(await seriousViolations(ui.view)).toEqual([]);

  const alarms = ui.view.getByRole('button', { name: /^Stuck/ });
  await choose('Continue');
  await alarms.nth(1).waitFor();
  expect(models.requestsOf('executor').filter((request) => stepOf(request) === 0)).toHaveLength(1);

  await choose('Stop');
  await ui.verdict.getByText('Needs you').waitFor();
  const flushes = ui.view.getByRole('button', { name: /^Flushed.* [\d,]+ → [\d,]+ tokens/ });
  await ui.button('Flush and Go On').dblclick();
  await alarms.nth(2).waitFor();
  expect(await flushes.count()).toBe(1);
  await choose('Flush');
  await flushes.nth(1).waitFor();
  await alarms.nth(3).waitFor();
  expect(models.requestsOf('executor').at(-1)!.text).toContain('A multiplier changes nothing.');
  expect(models.requestsOf('executor').at(-1)!.raw).toContain(`image/gif;base64,${btoa('GIF89a')}`);
});

test('a fork shows its likely cost first, and the task goes on from the best branch', async () => {
  const asked = models.requests.length;
  await choose('Fork');
  await ui.dialog.getByText(/Likely spend: [\d,]+ tokens, \$0\.\d+/).waitFor();
  await ui.screenshot('21-fork-cost');
  await confirm('Cancel');
  expect(models.requests).toHaveLength(asked);

  executor = explore;
  // This call never ends, so that the user has to skip it.
  flushReplies.push({ hang: true });
  await choose('Fork');
  await confirm('Fork');
  await ui.view.getByRole('status', { name: 'Flush' }).getByText('Skip').click();
  await ui.verdict.getByText('Accepted', { exact: true }).waitFor();
  expect(repo.read('bucket.js')).toBe(BEST);
  expect(repo.read('collisions.js')).toBe(PROJECT['collisions.js']);
});

test('the Attempts panel draws the branches and the basin, and a loser can be adopted', async () => {
  await ui.view.getByRole('button', { name: /^Fork: 3 branches/ }).click();
  await ui.panel.getByText(/^Branch \d won: it scores \d+, and /).waitFor();
  await ui.panel.getByText('It altered the scorer: collisions.js.').waitFor();
  const chart = ui.panel.getByRole('group', { name: /lower is better\) against spend/ });
  expect(await chart.getByRole('button').count()).toBe(3);

  const place = async (name: RegExp) => {
    const marks = ui.panel.getByRole('group', { name: 'Map' }).getByRole('button', { name });
    return (await marks.first().locator('circle').boundingBox())!;
  };
  const [first, second, winner] = await Promise.all(
    [/Attempt A:/, /Attempt B:/, /^Branch \d.*adopted/].map(place),
  );
  const from = ({ x, y }: typeof first) => Math.hypot(x - first.x, y - first.y);
  expect(from(second)).toBeLessThan(from(winner) / 2);
  await ui.screenshot('22-attempts');
  expect(await seriousViolations(ui.panel)).toEqual([]);

  const loser = ui.panel
    .getByRole('rowgroup', { name: /^Branch/ })
    .filter({ hasNotText: /Kept|Disqualified/ });
  await loser.getByRole('button', { name: 'Open Diff' }).click();
  await ui.code('hash << 1').waitFor();
  await ui.screenshot('23-branch');
  await ui.command('Preferences: Toggle between Light/Dark Themes');
  await ui.command('Unprimed: Show Attempts');
  await loser.getByRole('button', { name: 'Adopt' }).click();
  await confirm('Adopt');
  await ui.verdict.getByText('Accepted, but stale').waitFor();
  expect(repo.read('bucket.js')).toBe(SECOND);
  await ui.screenshot('24-adopted');
  expect(await seriousViolations(ui.panel)).toEqual([]);
});

test("a model's judgements place the attempts, with their agreement shown", async () => {
  await ui.panel.getByRole('button', { name: 'Place by Model…' }).click();
  await ui.dialog.getByText('Ask scripted 70 questions?').waitFor();
  await confirm('Ask');
  await ui.panel.getByText(/Of 14 more that were held out, \d+ hold on this map/).waitFor();
  expect(models.requestsOf('')).toHaveLength(70);
  await ui.screenshot('29-judged');
});

test('a flush rolls back to the best files, waits for an edit to the log and switches model', async () => {
  executor = ({ body }) => thinking(`This is ${body.model}.`);
  await ui.say('Keep it short.');
  await ui.view.getByText('This is scripted.').waitFor();
  // The feed was scrolled up to the fork, and new words bring it back to its end.
  const below = () =>
    ui.view
      .locator('.feed')
      .evaluate((feed) => feed.scrollHeight - feed.scrollTop - feed.clientHeight);
  await expect.poll(below).toBeLessThan(2);

  await ui.button('Flush With Options…').click();
  for (const option of ['Edit the log', 'Roll the files back', 'Switch model'])
    await ui.pick(option);
  await ui.screenshot('25-flush-options');
  await ui.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await ui.page.getByText('the best so far').waitFor();
  await ui.screenshot('26-roll-back');
  await ui.pick('the best so far');
  await ui.pick('Enter a Model Name');
  await ui.answer("The model's name", 'another');

  await ui.status.getByText('Edit the log').waitFor();
  expect(repo.read('bucket.js')).toBe(BEST);
  const asked = models.requests.length;
  await ui.code('A multiplier changes nothing.').click();
  await ui.page.keyboard.press('End');
  await ui.page.keyboard.insertText('\n- Leave the 61 alone.');
  await ui.screenshot('27-edit-log');
  expect(models.requests).toHaveLength(asked);

  await ui.button('Continue').click();
  await ui.view.getByText('This is another.').waitFor();
  await ui.button('another').waitFor();
  expect(models.requests.at(-1)!.text).toContain('Leave the 61 alone.');
  await ui.screenshot('28-switched');
});

test('picking a model offers to switch a task that has its own', async () => {
  await ui.button('another').click();
  await ui.pick('scripted');
  await confirm('Flush and Switch');
  await ui.view.getByText('This is scripted.').waitFor();
  await ui.button('Stop').click();
  await ui.status.getByText('Stopped').waitFor();
});

test('a fork of an idle task can be stopped, and leaves the files as they were', async () => {
  const asked = models.requests.length;
  await ui.button('Fork').click();
  await confirm('Fork');
  await expect.poll(() => models.requests.length).toBeGreaterThanOrEqual(asked + 3);
  await ui.command('Unprimed: Show Attempts');
  await ui.panel.getByText('0 of 3 judged so far.').waitFor();
  await ui.screenshot('30-forking');
  await ui.button('Stop').click();
  await ui.panel.getByText('It ended before it had a winner.').waitFor();
  expect(await ui.panel.getByRole('button', { name: 'Adopt', exact: true }).count()).toBe(0);
  expect(repo.read('bucket.js')).toBe(BEST);
  await ui.screenshot('31-fork-stopped');
});

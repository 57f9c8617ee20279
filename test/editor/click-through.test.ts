// Drives the packaged extension in a real VS Code, by clicks. Only the model is scripted.
// The tests share one window and run in order, as one session of work.
import { spawn } from 'node:child_process';
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { createSample } from '../../src/task/sample';
import { Tasks } from '../../src/task';
import { giveUp, scriptedAgent } from '../support/agent';
import { call, startModelServer } from '../support/model-server';
import type { ModelServer, ScriptedReply } from '../support/model-server';
import { createRepo, type Repo } from '../support/repo';
import { seriousViolations } from './support/accessibility';
import { startCodeServer } from './support/code-server';
import { findWebEditor, projectRoot } from './support/installed';
import { createProfile, type Profile } from './support/profile';
import { PROJECT } from './support/project';
import { report, thinking } from './support/replies';
import { shareWindow } from './support/shared-window';
import { workbench, type Workbench } from './support/workbench';

const KEY = 'test-key';
const TASK = '- Let total() take a discount in percent.\n- Round the total to whole cents.';
const FLAWED = 'return subtotal(items) * (1 - discount / 100);';
const FIXED = 'return Math.round(subtotal(items) * (1 - discount / 100));';
const UNROUNDED = 'A discount of 15% on 599 gives 509.15, which is not a whole number of cents.';
const DONE = call('finish', { status: 'done', summary: 'total() takes a discount.' });

const editor = findWebEditor();
/** The scripted replies still to play. With none left, the executor says that it is done. */
const replies = {
  executor: [] as ScriptedReply[],
  reviewer: [] as ScriptedReply[],
  validator: [] as ScriptedReply[],
  tester: [] as ScriptedReply[],
};
let profile: Profile;
let models: ModelServer;
let server: Awaited<ReturnType<typeof startCodeServer>>;
let ui: Workbench;
let repo: Repo;
let sample: string;
let freshSettings: Buffer;
const bin = () => profile.folder('bin');
const settingsFile = () => join(profile.folder('data/Machine'), 'settings.json');

beforeAll(async () => {
  if ('missing' in editor) return;
  profile = createProfile({ 'workbench.colorTheme': 'Dark Modern' });
  freshSettings = readFileSync(settingsFile());
  repo = createRepo(PROJECT, profile.folder('shop'));
  sample = await createSample(projectRoot);
  models = await startModelServer(
    {
      executor: () => replies.executor.shift() ?? DONE,
      reviewer: () => replies.reviewer.shift() ?? { status: 400 },
      rule: () => replies.validator.shift() ?? { status: 400 },
      tester: () => replies.tester.shift() ?? { status: 400 },
      propose: () => replies.validator.shift() ?? { status: 400 },
      flush: () =>
        call('record', {
          entries: [{ kind: 'constraint', text: 'Prices are in cents.', cite: 'R2' }],
        }),
    },
    { apiKey: KEY },
  );
  server = await startCodeServer(editor, profile, {
    packaged: true,
    env: {
      UNPRIMED_SAMPLE: sample,
      UNPRIMED_AGENT_PATH: bin(),
      TMPDIR: profile.folder('tmp'),
    },
  });
  ui = workbench(server.page);
});

const onPage = (name: string) => ui.panel.getByRole('button', { name, exact: true });

const isInSight = (element: Locator) =>
  element.evaluate((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    const frame = (each.closest('.feed') ?? document.body).getBoundingClientRect();
    return top >= frame.top && bottom <= frame.bottom;
  });

const recover = shareWindow(() => ui);

afterAll(async () => {
  await server?.close();
  await models?.close();
  profile?.remove();
  if (sample) rmSync(dirname(sample), { recursive: true, force: true });
});

/** Opening the folder again ends whatever task a failed test left running. */
async function reopenProject() {
  await server.open({ folder: repo.root });
  await startAfresh();
}

async function startAfresh() {
  for (const queue of Object.values(replies)) queue.length = 0;
  repo.git('reset', '-q', '--hard');
  repo.git('clean', '-qfd');
  repo.write({ 'NOTES.md': 'Mine.\n' });
  await ui.command('Unprimed: New Task');
  await ui.view.getByRole('list', { name: 'Setup' }).waitFor();
}

test('a window opened on the sample runs it, and says that the replies are scripted', async () => {
  await server.open({ folder: sample });
  await ui.view
    .getByRole('note')
    .getByText(/scripted/i)
    .waitFor();
  await ui.verdict.getByText('Accepted', { exact: true }).waitFor();
  expect(await ui.view.getByRole('list', { name: 'Steps' }).innerText()).toMatch(
    /Verdict: needs revision[^]*cartTotal\(\[\]\)[^]*Flushed/,
  );
  await ui.verdict.getByText('2 only moved, 2 gave the same results on 12 cases.').waitFor();
  await (await ui.openReview()).getByText('caught a regression in cartTotal([])').waitFor();
  await ui.screenshot('01-sample');
});

test('a window with no folder says so, and can still run the sample from the walkthrough', async () => {
  await recover();
  await server.open({ ew: 'true' });
  await ui.showUnprimed();
  expect(await ui.view.getByRole('alert').innerText()).toMatch(/^No folder is open\./);
  await ui.button('Take the tour').click();
  await ui.editors.locator('.monaco-button', { hasText: 'Run the Sample' }).click();
  await ui.verdict.getByText('Accepted', { exact: true }).waitFor();
  await ui.reload();
  await ui.view
    .getByRole('note')
    .getByText(/scripted/i)
    .waitFor();
  await ui.button('Leave the Sample').click();
  await ui.button('Open Folder').waitFor();
});

test('a folder that is not a repository gets one line and the next step', async () => {
  await recover();
  // The project's history is put aside, so that the next test can go on in this window.
  const history = join(profile.root, 'history');
  renameSync(repo.path('.git'), history);
  onTestFinished(() => cpSync(history, repo.path('.git'), { recursive: true }));
  await server.open({ folder: repo.root });
  await ui.showUnprimed();
  expect(await ui.view.getByRole('alert').innerText()).toMatch(/^.*git repository.*$/);
  await ui.screenshot('02-no-repository');
  await ui.button('Initialize Repository').click();
  await ui.composer.waitFor();
});

test('a task with no model waits for one, and an address is saved only along with a model', async () => {
  await recover(async () => {
    await server.open({ folder: repo.root });
    await ui.showUnprimed();
  });
  await ui.composer.waitFor();
  await ui.view.getByRole('list', { name: 'Setup' }).getByText('npm test detected').waitFor();
  expect(await ui.view.locator('.primary').innerText()).toBe('Select Model…');
  await ui.screenshot('03-welcome');
  expect(await seriousViolations(ui.view)).toEqual([]);

  await ui.say(TASK);
  await ui.page.getByText('Google Gemini…').waitFor();
  await ui.screenshot('04-select-model');
  await ui.pick('Use Another Server');
  await ui.answer('OpenAI-compatible address', `${models.url}/wrong`);
  await ui.page
    .locator('.quick-input-widget')
    .getByText(/wants a key|listed no models/)
    .first()
    .waitFor();
  await ui.page.keyboard.press('Escape');
  await expect.poll(() => ui.composer.inputValue()).toBe(TASK);
  expect(readFileSync(settingsFile())).toEqual(freshSettings);
  expect(await (await Tasks.open(repo.root)).list()).toEqual([]);

  await ui.composer.press('Enter');
  await ui.pick('Use Another Server');
  await ui.answer('OpenAI-compatible address', models.url);
  await ui.answer('wants a key', 'mistyped');
  await ui.answer('refused the key', KEY);
  replies.executor.push({ status: 400 });
  await ui.pick('scripted');
  await ui.button('scripted').waitFor();
  await ui.button('Try Again').waitFor();
  await ui.screenshot('04-failed');
  expect(await ui.composer.inputValue()).toBe('');
  const listed = await ui.listRequirements();
  expect(await listed.innerText()).toMatch(
    /discount in percent\.\s+Round the total to whole cents\./,
  );
  expect(await ui.view.getByText('Round the total to whole cents.').count()).toBe(1);
});

test('the executor edits, and asks before it runs a command', async () => {
  replies.executor.push(
    call('read', { path: 'src/cart.js' }),
    call(
      'edit',
      {
        path: 'src/cart.js',
        old: 'total(items) {\n  return subtotal(items);',
        new: `total(items, discount = 0) {\n  ${FLAWED}`,
      },
      'A default of `0` keeps the callers of `total()` as they are.',
    ),
    call('run', { command: 'node --test' }),
  );
  await ui.button('Try Again').click();
  await ui.view.getByRole('alert', { name: 'Approval' }).getByText('node --test').waitFor();
  expect(repo.read('src/cart.js')).toContain(FLAWED);
  await ui.status.getByText('Approve a command').waitFor();
  await ui.node(/^cart\.js/).waitFor();
  expect(await ui.page.locator('.part.sidebar').innerText()).not.toMatch(/committed/i);
  const edit = await ui.unfold(/Edit src\/cart\.js/);
  await edit.locator('.added', { hasText: FLAWED }).waitFor();
  await edit.getByRole('button', { name: 'Open in Editor' }).click();
  await ui.code(FLAWED).waitFor();
  await ui.screenshot('05-approval');
  expect(await seriousViolations(ui.view)).toEqual([]);
});

test('the reviewer finds a flaw, and the finding opens its line', async () => {
  const finding = {
    severity: 'blocker',
    path: 'src/cart.js',
    line: 6,
    quote: FLAWED,
    claim: UNROUNDED,
  };
  // The first `finish` is answered with the final check, and the second goes through.
  replies.executor.push(DONE, DONE, thinking('Perhaps the callers should do the rounding, so'));
  replies.reviewer.push(report({ R1: 'met', R2: 'unmet' }, [finding]));
  await ui.button('Always allow').click();
  await ui.view.getByText('Perhaps the callers should').waitFor();
  await ui.command('Unprimed: Open the Review');
  await ui.panel.getByRole('region', { name: 'Findings' }).getByText(UNROUNDED).waitFor();
  await onPage('src/cart.js:6').click();
  await ui.page.locator('.statusbar').getByText('Ln 6, Col 1').waitFor();
  expect(models.requestsOf('executor').at(-1)!.text).toContain(UNROUNDED);
  await ui.screenshot('06-findings');
  expect(await seriousViolations(ui.view)).toEqual([]);
});

test('one click on the status bar flushes, in the middle of a reply', async () => {
  replies.executor.push(thinking('Reading the decision log.'));
  await ui.status.getByText('Flush').click();
  await ui.view.getByText('Reading the decision log.').waitFor();
  const { text } = models.requestsOf('executor').at(-1)!;
  expect(text).toContain('Round the total to whole cents.');
  expect(text).not.toContain('keeps the callers');
  await ui.command('Unprimed: Open Decision Log');
  await ui.code('Prices are in cents.').waitFor();
  await ui.screenshot('07-flushed');
});

test('the task and a draft survive a reload, and the task resumes to an accepted change', async () => {
  await ui.composer.fill('half a thought');
  await ui.reload();
  await ui.button('Resume').waitFor();
  expect(await ui.composer.inputValue()).toBe('half a thought');
  await ui.composer.fill('');
  await ui.view.getByRole('button', { name: /Edit src\/cart\.js/, expanded: true }).waitFor();
  await ui.screenshot('08-reloaded');

  replies.executor.push(
    call('read', { path: 'src/cart.js' }),
    call('edit', { path: 'src/cart.js', old: FLAWED, new: FIXED }),
    // The rule that was saved before the reload lets this run unasked.
    call('run', { command: 'node --test' }),
  );
  replies.reviewer.push(report({ R1: 'met', R2: 'met' }, [], { R2: { quote: FIXED } }));
  await ui.button('Resume').click();
  await ui.verdict.getByText('Accepted', { exact: true }).waitFor();
  await ui.view.getByText('2 of 2 met').waitFor();
  await ui.status.getByText('Accepted').waitFor();
  expect(repo.read('src/cart.js')).toContain(FIXED);
  await ui.button('Commit…').waitFor();
  await ui.view.getByText(/tokens, cost unknown$/).waitFor();
  expect(await ui.view.getByRole('meter').getAttribute('aria-valuetext')).toMatch(
    /^[1-9][\d,]* of 32,000 tokens$/,
  );
});

test('the tree opens the evidence behind a requirement', async () => {
  await ui.command('View: Close All Editors');
  const toggle = (name: RegExp) => ui.node(name).locator('.monaco-tl-twistie').click();
  await ui.node(/^Let total/).click();
  await ui.code('The message that it comes from').waitFor();
  await toggle(/^Let total/);
  await ui.node(/^Inferred: Read src\/cart\.js/).click();
  await ui.tab(/cart\.js \(as read\)/).waitFor();
  await ui.code('export function subtotal').waitFor();
  await ui.node(/^Inferred: Edit src\/cart\.js/).waitFor();
  await toggle(/^Let total/);

  // The reviewer quoted this requirement's line, so its edit and its test are cited.
  await toggle(/^Round the total/);
  await ui.node(/^test\/cart\.test\.js/).click();
  await ui.code('an empty cart costs nothing').waitFor();
  await ui.node(/^Edit src\/cart\.js/).click();
  await ui.editors.locator('.monaco-diff-editor').getByText('round').first().waitFor();
  await ui.screenshot('09-accepted');

  // The finding is of the first attempt, so it opens the file as it was then.
  await ui.node(/^Inferred: A discount/).click();
  await ui.tab(/cart\.js \(as reviewed\)/).waitFor();
  await ui.code(FLAWED).waitFor();
  await ui.code('A blocker').waitFor();
  expect(await ui.code(FIXED).count()).toBe(0);
  await ui.screenshot('10-finding');
});

test('what the reviewer saw opens from the verdict', async () => {
  await ui.command('View: Close All Editor Groups');
  await ui.openReview();
  await onPage('What the Reviewer Saw').click();
  await ui.tab(/What the reviewer saw/).waitFor();
  await ui.code('Round the total to whole cents.').waitFor();
  await ui.screenshot('11-packet');
});

test("an edit makes the verdict stale, and Undo keeps the user's own file", async () => {
  repo.write({ 'NOTES.md': 'Mine.\n' });
  await ui.verdict.getByText('Accepted, but stale').waitFor();
  await ui.openReview();
  await onPage('Open the Diff').click();
  await expect.poll(() => ui.editors.locator('.multiDiffEntry').count()).toBe(2);
  await ui.screenshot('12-stale');

  await ui.button('Undo').click();
  await ui.dialog.getByRole('button', { name: 'Undo' }).click();
  await ui.status.getByText('Undone').waitFor();
  expect(repo.git('status', '--porcelain')).toBe('?? NOTES.md\n');
});

test("a finding on anyone's changes can be waived, with a reason", async () => {
  await recover(reopenProject);
  await ui.command('View: Close All Editors');
  await ui.command('Preferences: Toggle between Light/Dark Themes');
  const claims = ['owner', 'date', 'purpose', 'title', 'readers', 'licence'].map(
    (lack) => `The note does not name its ${lack}.`,
  );
  repo.write({ 'NOTES.md': claims.map((_, line) => `Mine ${line}.\n`).join('') });
  const findings = claims.map((claim, line) => ({
    severity: line === 0 ? 'blocker' : 'minor',
    path: 'NOTES.md',
    line: line + 1,
    quote: `Mine ${line}.`,
    claim,
  }));
  replies.reviewer.push(report({ R1: 'met' }, findings));
  const asked = models.requests.length;
  await ui.command('Unprimed: Review Changes');
  await ui.page.getByText('Review the uncommitted changes with scripted').waitFor();
  expect(models.requests).toHaveLength(asked);
  await ui.screenshot('13-requirements');
  await ui.answer('Review the uncommitted changes', 'Keep a note.');
  await ui.verdict.getByText(claims[0]).waitFor();
  expect(models.requestsOf('reviewer').at(-1).text).toContain('Keep a note.');
  await ui.view.locator('.feed').evaluate((feed) => feed.scrollTo(0, 0));
  expect(await isInSight(ui.verdict)).toBe(true);
  await ui.verdict.getByRole('button', { name: 'Have the Agent Fix It' }).waitFor();

  const headline = (await ui.openReview()).getByRole('region', { name: 'Verdict' });
  await headline.getByRole('button', { name: 'Have the Agent Fix It' }).waitFor();
  expect(
    await headline.evaluate((each) => innerHeight - each.getBoundingClientRect().bottom),
  ).toBeGreaterThan(0);
  await ui.screenshot('13-waive');
  expect(await seriousViolations(ui.panel)).toEqual([]);
  expect(await seriousViolations(ui.view)).toEqual([]);
  await onPage('Waive…').first().click();
  await ui.answer('Why is this acceptable', 'It is a scratch file.');
  await ui.verdict.getByText('Accepted', { exact: true }).waitFor();
  await ui.panel.getByText('The reason given: It is a scratch file.').waitFor();
  await onPage('Waive…').first().click();
  await ui.answer(`Waive “${claims[1]}”`, 'Git has the date.');
  await ui.panel.getByText('The reason given: Git has the date.').waitFor();
});

test('a review against selected words reproduces a blocker, and one click adds its test', async () => {
  await recover(reopenProject);
  const path = 'test/subtotal.test.js';
  const content = `import assert from 'node:assert/strict';
import test from 'node:test';
import { count } from '../src/count.js';

test('counts every item', () => assert.equal(count([{ quantity: 40 }, { quantity: 2 }]), 42));
`;
  const flaw = { severity: 'blocker', path: 'src/count.js', line: 1, quote: 'items.length' };
  repo.write({
    'src/count.js': 'export const count = (items) => items.length;\n',
    'NOTES.md': 'Count the items in a cart.\n',
  });
  replies.reviewer.push(report({ R1: 'met' }, [{ ...flaw, claim: 'It counts lines, not items.' }]));
  replies.validator.push(call('probe', { path, content, failure: '2 !== 42' }));
  await ui.open('NOTES.md');
  await ui.selectLine('Count the items');
  await ui.command('Unprimed: Review…');
  await ui.pick('Working files');
  await ui.pick('The selected text');

  await ui.view.getByRole('alert', { name: 'Approval' }).getByText('counts every item').waitFor();
  await ui.screenshot('16-probe-approval');
  await ui.button('Allow all for this task').click();
  await (await ui.openReview()).getByText('Blocker, reproduced').waitFor();
  expect(models.requestsOf('reviewer').at(-1).text).toContain(
    'R1:\n```\nCount the items in a cart.',
  );
  await onPage('Add Test').click();
  await ui.tab(/subtotal.test.js/).waitFor();
  await ui.screenshot('17-reproduced');
  expect(repo.read(path)).toBe(content);

  await ui.command('Unprimed: Export the Task');
  await ui.pick('Markdown');
  await ui.code(', reproduced').waitFor();
  await ui.command('View: Revert and Close Editor');
  repo.write({ [path]: null, 'src/count.js': null });
});

test('a difference leads the verdict and becomes a test, and moves can be hidden', async () => {
  await recover(reopenProject);
  const [moved] = PROJECT['src/cart.js'].split('\nexport function total');
  repo.write({
    'src/subtotal.js': moved,
    'src/cart.js': `import { subtotal } from './subtotal.js';
export { subtotal };

export function total(items) {
  if (items.length > 1000) {
    throw new RangeError('Too many lines.');
  }
  return Math.round(subtotal(items));
}
`,
  });
  const half = 'total([{ price: 0.5, quantity: 1 }])';
  const script = `import { total } from './src/cart.js';
console.log('total([]):', total([]));
console.log('${half.replaceAll(': ', '=')}:', ${half});
`;
  const content = `import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/cart.js';

test('keeps parts of a cent', () => assert.equal(${half}, 0.5));
`;
  const path = 'test/fractions.test.js';
  const claim = 'Parts of a cent are now rounded away.';
  replies.tester.push(
    call('compare', { path: 'try.js', content: script, command: 'node try.js' }),
    call('conclude', { differences: [] }),
  );
  replies.reviewer.push(
    report({}, [
      { severity: 'blocker', path: 'src/cart.js', quote: 'Math.round', claim, differences: ['D1'] },
    ]),
  );
  replies.validator.push(call('propose', { path, content, failure: '1 !== 0.5' }));
  await ui.command('View: Close All Editors');
  await ui.command('Unprimed: Review Changes for Defects Only');
  // The tester's script is asked about only on a machine with no sandbox.
  const allowAll = ui.button('Allow all for this task');
  await allowAll.or(ui.verdict.getByText(claim)).waitFor();
  const isAllowed = await allowAll.isVisible();
  if (isAllowed) await allowAll.click();
  await ui.openReview();
  await ui.panel
    .getByText(/^2 functions: 1 only moved, 1 differs: total.* now gives 1\.$/)
    .waitFor();
  await onPage('src/cart.js:8').click();
  const marks = ui.editors.locator('.glyph-margin-widgets [class*="TextEditorDecorationType"]');
  await expect.poll(() => marks.count()).toBe(1);
  await ui.screenshot('17-difference');
  expect(await seriousViolations(ui.view)).toEqual([]);

  await ui.command('Unprimed: Focus on Changes View');
  await ui.node(/^subtotal\.js/).waitFor();
  await ui.command('Unprimed: Hide Moved Code');
  await ui.node(/^subtotal\.js/).waitFor({ state: 'detached' });
  await ui.node(/^cart\.js/).click();
  await ui.tab(/without moves/).waitFor();
  await ui.editors.locator('.monaco-diff-editor').getByText('RangeError').first().waitFor();
  expect(await ui.code('items.reduce').count()).toBe(0);
  await ui.screenshot('17-moves-hidden');
  await ui.command('Unprimed: Show Moved Code');

  await ui.openReview();
  await onPage('Add Test').click();
  if (!isAllowed) await allowAll.click();
  await ui.tab(/fractions.test.js/).waitFor();
  expect(repo.read(path)).toBe(content);
  await ui.command('View: Close All Editors');
  repo.write({ [path]: null, 'src/subtotal.js': null, 'src/cart.js': PROJECT['src/cart.js'] });
});

test("a model's markup stays text, and commands are denied, allowed and stopped", async () => {
  await recover(reopenProject);
  const image = `${models.url}/image.png`;
  const markup = `<b>bold</b> ![image](${image}) [link](command:unprimed.undo) <img src=x onerror="window.ran=1"> <script>window.ran=1</script>`;
  // A command that writes nothing would run in the sandbox without a question.
  const print = (word: string) => `touch NOTES.md && node -p "'${word}'.toUpperCase()"`;
  replies.executor.push(
    call('run', { command: print('first'), reason: 'To print.' }, markup),
    call('run', { command: print('second'), reason: 'To print <i>more</i>.' }),
    call('run', {
      command: `node -e "console.log('third'.toUpperCase()); setInterval(Date, 1000)"`,
    }),
  );
  await ui.page.getByRole('button', { name: 'New Task' }).click();
  await ui.view.getByRole('textbox', { name: 'Describe a task' }).waitFor();
  await ui.say('Print three words.');
  await ui.view.getByText(markup).waitFor();
  expect(await ui.view.locator('body :is(a, b, img, script)').count()).toBe(0);
  // Had it become HTML all the same, the page's policy would refuse it.
  const refused = await ui.view.locator('body').evaluate(async (body, image) => {
    const directives = new Set<string>();
    await new Promise<void>((resolve) => {
      document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
        if (directives.add(effectiveDirective).size === 2) resolve();
      });
      body.insertAdjacentHTML('beforeend', `<img src="${image}" onerror="window.ran=1">`);
    });
    body.lastElementChild!.remove();
    return { directives: [...directives].sort(), ran: 'ran' in window };
  }, image);
  expect(refused).toEqual({ directives: ['img-src', 'script-src-attr'], ran: false });

  await ui.button('Deny').click();
  await ui.view.getByRole('alert', { name: 'Approval' }).getByText('second').waitFor();
  await ui.view.getByText('To print <i>more</i>.').waitFor();
  await ui.button('Allow all for this task').click();
  await ui.view.getByRole('log').getByText('THIRD').waitFor();
  const { text } = models.requestsOf('executor').at(-1)!;
  expect(text).toContain('SECOND');
  expect(text).not.toContain('FIRST');

  await ui.say('Keep them short.');
  await (await ui.listRequirements()).getByText('Keep them short.').waitFor();
  await ui.resizeSideBar(240);
  await ui.screenshot('14-narrow');
  await ui.button('Stop').click();
  await ui.status.getByText('Stopped').waitFor();
});

test('the keyboard alone walks the steps and edits the requirements', async () => {
  const { keyboard } = ui.page;
  const focused = ui.view.locator(':focus');
  const goBackTo = async (name: string) => {
    for (let stops = 0; (await focused.getAttribute('aria-label')) !== name; stops++) {
      expect(stops).toBeLessThan(20);
      await keyboard.press('Shift+Tab');
    }
  };
  await ui.composer.focus();
  await goBackTo('Feed');
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowRight']) await keyboard.press(key);
  await ui.view.locator('.excerpt').getByText('THIRD').waitFor();

  await goBackTo('Reword “Keep them short.”');
  await keyboard.press('Enter');
  await ui.view.getByRole('textbox', { name: 'New words for “Keep them short.”' }).waitFor();
  await keyboard.insertText(' No digits.');
  await keyboard.press('Enter');
  await ui.button('Reword “Keep them short. No digits.”').waitFor({ state: 'attached' });
  for (let stop = 0; stop < 4; stop++) await keyboard.press('Tab');
  await goBackTo('Withdraw “Print three words.”');
  await keyboard.press('Enter');
  await ui.view.getByText('You withdrew').waitFor();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await ui.view.getByRole('textbox', { name: 'New requirement' }).waitFor();
  await keyboard.insertText('Print two.');
  await keyboard.press('Enter');
  await ui.view.getByRole('list', { name: 'Requirements' }).getByText('Print two.').waitFor();
  await ui.button('Requirements 2').waitFor();
  expect(await ui.view.locator('.superseded .words').allInnerTexts()).toEqual([
    'Print three words.',
    'Keep them short.',
  ]);
  await ui.screenshot('18-requirements');
});

test('the composer completes a mention and quotes the selection', async () => {
  await ui.resizeSideBar(300);
  await ui.open('cart.js');
  await ui.selectLine('export function subtotal');
  await ui.view.getByRole('button', { name: /^Add cart\.js:1$/ }).click();
  await ui.view.getByRole('button', { name: /Remove$/ }).waitFor();
  await ui.page.keyboard.type('Test it in @ctest');
  await ui.view.getByRole('option', { name: /^cart\.test\.js/, selected: true }).waitFor();
  await ui.screenshot('19-mention');
  expect(await seriousViolations(ui.view)).toEqual([]);
  replies.executor.push(thinking('Looking.'));
  await ui.page.keyboard.press('Enter');
  await ui.page.keyboard.press('Enter');
  await ui.view.getByText('Looking.').waitFor();
  expect(models.requestsOf('executor').at(-1)!.text).toContain(
    'Test it in @test/cart.test.js\n@src/cart.js:1\n```javascript\nexport function subtotal(items) {\n```',
  );
  await ui.button('Stop').click();
  await ui.status.getByText('Stopped').waitFor();
});

test('eight requirements and an approval leave the steps their room, and a long command is whole', async () => {
  await recover(reopenProject);
  const lines = Array.from({ length: 40 }, (_, n) => `touch part${n}.txt`);
  const long = [...lines, 'rm NOTES.md'].join('\n');
  replies.executor.push(
    call('run', { command: 'touch one.txt', reason: 'To have a file for the first rule.' }),
    call('run', { command: long, reason: 'To make the parts.' }),
  );
  await ui.command('Unprimed: New Task');
  await ui.view.getByRole('list', { name: 'Setup' }).waitFor();
  await ui.say(
    Array.from({ length: 8 }, (_, n) => `- Follow rule ${n + 1} of the shop.`).join('\n'),
  );
  const approval = ui.view.getByRole('alert', { name: 'Approval' });
  await approval.getByText('To have a file for the first rule.').waitFor();
  const height = async (element: Locator) => (await element.boundingBox())!.height;
  expect((await height(ui.view.locator('.feed'))) - (await height(approval))).toBeGreaterThan(300);
  await expect.poll(() => isInSight(approval)).toBe(true);
  expect(await ui.view.getByText('Follow rule 8').count()).toBe(1);
  await ui.screenshot('19-room');

  await ui.button('Deny').click();
  const command = approval.locator('pre', { hasText: 'rm NOTES.md' });
  expect(await command.innerText()).toBe(long);
  expect(await command.evaluate((pre) => pre.scrollHeight - pre.clientHeight)).toBe(0);
  // It opens at its start, and Allow lies beyond its last line.
  await expect.poll(() => isInSight(approval.getByText('To make the parts.'))).toBe(true);
  expect(await isInSight(ui.button('Allow'))).toBe(false);
  expect(await isInSight(approval.getByText('Allow and Deny are at its end'))).toBe(true);
  await ui.screenshot('19-long-command');

  await ui.command('View: Close All Editors');
  await ui.command('Unprimed: Move the Conversation to an Editor Tab');
  await ui.panel.getByText('rm NOTES.md').waitFor();
  await ui.screenshot('19-tab');
  await onPage('Stop').click();
  await ui.status.getByText('Stopped').waitFor();
  await ui.command('Unprimed: Move the Conversation to the Side Bar');
  await ui.button('Resume').waitFor();
  expect(repo.exists('NOTES.md')).toBe(true);
});

test('a long task opens at its end, and earlier steps come as the user scrolls', async () => {
  await recover(reopenProject);
  const { id } = await (await Tasks.open(repo.root)).create('Take a long time.');
  const ledger = new Ledger(join(repo.root, '.git/unprimed/tasks', id));
  const release = (await ledger.tryLock())!;
  for (let step = 1; step <= 5000; step++) ledger.append({ type: 'noticed', text: `No. ${step}` });
  release();
  await ui.page.getByRole('button', { name: 'New Task' }).click();
  await ui.view.getByRole('button', { name: /Take a long time/ }).click();
  await ui.button('No. 5000').waitFor();
  const rows = ui.view.getByRole('list', { name: 'Steps' }).getByRole('listitem');
  expect(await rows.count()).toBe(150);

  const first = rows.getByText('No. 4851');
  const before = await first.evaluate((title) => {
    title.closest('.feed')!.scrollTop = 0;
    return title.getBoundingClientRect().top;
  });
  await expect.poll(() => rows.count()).toBe(300);
  expect(await first.evaluate((title) => title.getBoundingClientRect().top)).toBeCloseTo(
    before,
    -1,
  );
  expect(await rows.first().innerText()).toBe('No. 4701');
});

test('an earlier task opens from the list', async () => {
  await ui.command('Unprimed: Open Task');
  await ui.pick('Let total() take a discount');
  await ui.command('Unprimed: Focus on Provenance View');
  await ui.node(/^Round the total/).waitFor();
  await ui.status.getByText('Undone').waitFor();
});

test("the command line's task can be flushed from here, and resumed once its process dies", async () => {
  await recover(reopenProject);
  replies.executor.push(thinking('One moment.'), thinking('Another moment.'));
  const cli = spawn(
    process.execPath,
    [join(projectRoot, 'dist/cli.js'), 'run', 'Tidy the cart.', '--base-url', models.url],
    {
      cwd: repo.root,
      env: { ...process.env, OPENAI_API_KEY: KEY },
      stdio: ['ignore', 'ignore', 'inherit'],
    },
  );
  onTestFinished(() => void cli.kill('SIGKILL'));
  await expect.poll(() => models.requests.at(-1)!.text).toContain('Tidy the cart.');
  await ui.command('Unprimed: Open Task');
  await ui.pick('Tidy the cart.');
  await ui.button('Stop').waitFor();
  await ui.button('Flush').click();
  await ui.view.getByRole('button', { name: /^Flushed/ }).waitFor();
  await expect.poll(() => replies.executor).toEqual([]);

  cli.kill('SIGKILL');
  await ui.status.getByText('Interrupted').waitFor();
  const question = 'Which file is the cart?';
  replies.executor.push(call('finish', { status: 'blocked', summary: 'It is unclear.', question }));
  await ui.button('Resume').click();
  await ui.view.getByRole('region', { name: 'Question' }).waitFor();
  await ui.status.getByText('Waits for you').waitFor();
  await ui.screenshot('15-question');

  replies.executor.push(call('finish', { status: 'blocked', summary: 'It is tidy.' }));
  await ui.view.getByRole('textbox', { name: 'Your answer' }).fill('The one in src.');
  await ui.button('Answer').click();
  await ui.verdict.getByText('It is tidy.').waitFor();
  await ui.view.getByText(question).waitFor();
  expect(models.requestsOf('executor').at(-1)!.text).toMatch(
    /In answer to[^]*Which file is the cart[^]*The one in src/,
  );
});

test('a question is answered and a plan is approved, and only then can files change', async () => {
  await recover(reopenProject);
  const write = call('write', { path: 'TAX.md', content: 'Tax is 20%.\n' });
  const mode = ui.view.getByRole('combobox', { name: 'Mode' });
  await ui.command('Unprimed: New Task');
  await ui.view.getByRole('list', { name: 'Setup' }).waitFor();
  replies.executor.push({ text: 'Nowhere: `total` only sums.' });
  await mode.selectOption('Ask');
  await ui.say('Where is tax added?');
  await ui.status.getByText('Answered').waitFor();
  await ui.view.getByText('only sums').waitFor();
  await ui.screenshot('15-answer');

  replies.executor.push(write, { text: '1. Describe the tax in `TAX.md`\n2. Change no code' });
  await mode.selectOption('Plan');
  await ui.say('Document the tax.');
  await ui.button('Approve Plan').waitFor();
  expect(repo.git('status', '--short')).not.toContain('TAX.md');
  await ui.screenshot('15-plan');

  const done = call('finish', { status: 'done', summary: 'Written.\n\nThe rate is **a guess**.' });
  replies.executor.push(write, done, done);
  replies.reviewer.push(report({ R1: 'met', R2: 'met', R3: 'met' }));
  await ui.button('Approve Plan').click();
  await ui.verdict.getByText('Accepted').waitFor();
  await ui.view.locator('strong', { hasText: 'a guess' }).waitFor();
  await (await ui.listRequirements()).getByText('(adopted) Change no code').waitFor();
  expect([await mode.inputValue(), repo.read('TAX.md')]).toEqual(['code', 'Tax is 20%.\n']);
  await ui.screenshot('15-approved');
  replies.executor.length = 0;
});

test('a picked agent does the work, and its requests are answered here', async () => {
  await recover(reopenProject);
  const agent = scriptedAgent({ turns: [[{ run: 'echo hi > hi.txt', ask: true }, giveUp]] });
  await ui.command('Unprimed: Select Agent');
  await ui.pick('Another ACP Agent');
  await ui.answer('starts the agent', agent.command);
  await ui.command('Unprimed: New Task');
  await ui.button('ACP agent').waitFor();
  await ui.say('Say hi.');
  await ui.button('Allow').click();
  await ui.verdict.getByText('The agent gave up: Over.').waitFor();
  expect(repo.read('hi.txt')).toBe('hi\n');
  await ui.screenshot('16-agent');
});

test('a picked agent reviews, and the verdict says what could not be turned off', async () => {
  await recover(reopenProject);
  await startAfresh();
  repo.git('branch', 'earlier');
  repo.commit();
  const args = { requirements: [], findings: [] };
  const agent = scriptedAgent({ turns: [[{ tool: 'report', args }]] });
  await ui.command('Unprimed: Select Reviewer Model');
  await ui.pick('Review with Another ACP Agent');
  await ui.answer('starts the agent', agent.command);
  await ui.view.getByText('Reviewer: ACP agent').waitFor();
  await ui.command('Unprimed: Review Changes Against a Base');
  await ui.pick('earlier');
  await ui.pick('Look for defects only');
  await (await ui.openReview()).getByText(/Unprimed cannot turn off/).waitFor();
  expect(agent.prompts()[0].text).toContain('Mine.');
});

test('with nothing set up and an agent installed, a review takes three clicks', async () => {
  const agent = scriptedAgent({
    turns: [[{ tool: 'report', args: { requirements: [], findings: [] } }]],
  });
  writeFileSync(join(bin(), 'claude-agent-acp'), `#!/bin/sh\nexec ${agent.command}\n`, {
    mode: 0o755,
  });
  writeFileSync(settingsFile(), freshSettings);
  const own = createRepo(PROJECT, profile.folder('own'));
  own.write({ 'NOTES.md': 'Mine.\n' });
  await server.open({ folder: own.root });

  await ui.showUnprimed();
  await ui.button('Review Changes with Claude Code…').click();
  await ui.pick('Look for defects only');
  await ui.verdict.getByText('Accepted').waitFor();
  expect(agent.prompts()[0].text).toContain('Mine.');
});

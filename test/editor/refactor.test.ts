// Two stories in one real VS Code: a refactor with the editor's own tools, and a review of
// another agent's changes. Only the model is scripted.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { call, startModelServer, type ScriptedReply } from '../support/model-server';
import { createRepo } from '../support/repo';
import { startCodeServer } from './support/code-server';
import { findWebEditor } from './support/installed';
import { createProfile } from './support/profile';
import { PROJECT } from './support/project';
import { report } from './support/replies';
import { shareWindow } from './support/shared-window';
import { workbench, type Workbench } from './support/workbench';

const editor = findWebEditor();
const DONE = call('finish', { status: 'done', summary: 'Done.' });
const replies = { executor: [] as ScriptedReply[], reviewer: [] as ScriptedReply[] };
const user = (name, from) =>
  `import { ${name} } from '${from}';\n\nexport const sum = ${name}([]);\n`;
const USERS = Array.from({ length: 28 }, (_, n) => `src/pages/page${n}.js`);
const FILLER = '//\n'.repeat(10);
const TAX = `export const RATE = 20;\n${FILLER}export const ZONE = 'north';\n`;
let profile, repo, models, server;
let ui: Workbench;

beforeAll(async () => {
  if ('missing' in editor) return;
  models = await startModelServer({
    executor: () => replies.executor.shift() ?? DONE,
    reviewer: () => replies.reviewer.shift() ?? { status: 400 },
  });
  profile = createProfile({
    'unprimed.baseUrl': models.url,
    'unprimed.model': 'scripted',
  });
  const files = {
    ...PROJECT,
    ...Object.fromEntries(USERS.map((path) => [path, user('subtotal', '../cart.js')])),
    'jsconfig.json':
      '{ "compilerOptions": { "checkJs": true, "module": "nodenext", "lib": ["es5"] }, "include": ["src"] }\n',
    'README.md': 'Call subtotal().\n',
    'src/tax.js': TAX,
    'src/use-tax.js': "export { RATE } from './tax.js';\n",
    'src/price.ts': "export { RATE as sum } from './use-tax.js';\n",
    'src/use-price.ts': "export { sum } from './price.js';\n",
  };
  repo = createRepo(files, profile.folder('shop'));
  repo.git('config', 'user.name', 'Ada');
  repo.git('config', 'user.email', 'ada@example.com');
  server = await startCodeServer(editor, profile, {
    packaged: true,
    builtIns: ['typescript-language-features'],
  });
  await server.open({ folder: repo.root });
  ui = workbench(server.page);
});

const recover = shareWindow(() => ui);

afterAll(async () => {
  await server?.close();
  await models?.close();
  profile?.remove();
});

const told = () =>
  models
    .requestsOf('executor')
    .at(-1)
    .messages.flatMap(({ role, text }) => (role === 'tool' ? text : []));

test('a rename across files is one step, a move takes its imports along, and new errors are told', async () => {
  replies.executor.push(
    call('definition', { path: USERS[0], name: 'subtotal', line: 3 }),
    call('references', { path: 'src/cart.js', name: 'total' }),
    call('rename', { path: 'src/cart.js', name: 'subtotal', to: 'sumLines' }),
    call('move', { path: 'src/tax.js', to: 'src/rules/tax.js' }),
    call('edit', { path: USERS[0], old: '([])', new: '(missing)' }),
    call('edit', { path: USERS[0], old: '(missing)', new: '([])' }),
    call('edit', { path: 'README.md', old: 'subtotal', new: 'sumLines' }),
    call('move', { path: 'src/price.ts', to: 'src/rules/price.ts' }),
  );
  replies.reviewer.push(report({ R1: 'met', R2: 'met' }));
  await ui.showUnprimed();
  await ui.say('Tidy the cart:\n- Rename subtotal to sumLines.\n- Move tax.js into rules/.');
  await ui.verdict.getByText('Accepted').waitFor();
  await ui.screenshot('refactor');

  expect(told().slice(0, 6)).toEqual([
    expect.stringContaining('src/cart.js:1: export function subtotal'),
    expect.stringContaining('test/cart.test.js:10:'),
    expect.stringMatching(/Changed 30 files.*\nThe old name is still in README\.md\.$/),
    expect.stringContaining('Changed 2 files'),
    expect.stringMatching(/1 new error:\nsrc\/pages\/page0\.js:3: Cannot find name 'missing'/),
    expect.not.stringContaining('error'),
  ]);
  expect(repo.read(USERS.at(-1))).toBe(user('sumLines', '../cart.js'));
  expect(repo.read('src/use-tax.js')).toContain("'./rules/tax.js'");
  expect(repo.read('src/rules/price.ts')).toContain("'../use-tax.js'");
  expect(repo.read('src/use-price.ts')).toContain("'./rules/price.js'");
  expect(await ui.page.locator('.monaco-dialog-box').count()).toBe(0);
});

const commitSubject = () => repo.git('log', '-1', '--format=%s').trim();

test('Commit takes the change, with a message from the requirements, and its button goes', async () => {
  await ui.button('Commit…').click();
  await ui.page.getByText("The commit's subject").waitFor();
  await ui.page.keyboard.press('Enter');
  await expect.poll(commitSubject).toBe('Tidy the cart');
  await ui.button('Commit…').waitFor({ state: 'detached' });
  expect(repo.git('log', '-1', '--format=%b')).toContain('- Rename subtotal to sumLines.');
  expect(repo.git('status', '--porcelain')).toBe('');
  await ui.command('Source Control: Focus on Changes View');
});

test("Source Control reviews another agent's changes, and findings follow their lines", async () => {
  await recover(async () => {
    await server.open({ folder: repo.root });
    for (const queue of Object.values(replies)) queue.length = 0;
    repo.write({ 'src/rules/tax.js': TAX });
    if (repo.exists('src/tax.js')) repo.write({ 'src/tax.js': null });
    repo.commit();
    await ui.command('Source Control: Focus on Changes View');
  });
  repo.write({
    'src/rules/tax.js': `export const RATE = 200;\n${FILLER}export const ZONE = 'nort';\n`,
  });
  const finding = (line, quote, claim) => ({
    severity: 'blocker',
    path: 'src/rules/tax.js',
    line,
    quote,
    claim,
  });
  replies.reviewer.push(
    report({}, [
      finding(1, 'RATE = 200', 'A <b>rate</b> of 200% is too high.'),
      finding(12, "ZONE = 'nort'", 'No such zone.'),
    ]),
  );
  await ui.page.locator('.part.sidebar .pane-header', { hasText: 'Changes' }).first().hover();
  await ui.page
    .locator('.part.sidebar')
    .getByRole('button', { name: 'Review Changes' })
    .first()
    .click();
  await ui.pick('Look for defects only');
  await ui.verdict.getByText('Needs revision').waitFor();

  await ui.open('tax.js');
  await ui.page.locator('.review-widget', { hasText: 'A <b>rate</b> of 200%' }).waitFor();
  expect(await ui.page.locator('.comments-panel').count()).toBe(0);
  await ui.page.keyboard.press('Control+Home');
  await ui.page.keyboard.type('\n\n');
  await ui.page.keyboard.press('Control+s');
  await ui.command('View: Focus Problems (Errors, Warnings, Infos)');
  await ui.page
    .locator('.markers-panel .monaco-list-row', { hasText: /No such zone.*changed since.*Ln 14/ })
    .waitFor();
  await ui.screenshot('findings');
});

test('one finding is waived from its thread, and the executor fixes the other', async () => {
  const thread = (text) => ui.page.locator('.review-widget', { hasText: text });
  await ui.command('View: Toggle Panel Visibility');
  await thread('No such zone')
    .getByRole('button', { name: /^Waive/ })
    .click();
  await ui.answer('Why is this acceptable', 'It is short for north');
  await ui.view.getByText('It is short for north').waitFor();

  replies.executor.push(call('edit', { path: 'src/rules/tax.js', old: '200', new: '21' }));
  replies.reviewer.push(report({}));
  await thread('too high').getByRole('button', { name: 'Fix' }).click();
  await ui.verdict.getByText('Accepted').waitFor();
  const prompt = models.requestsOf('executor').at(-1).messages[0].text;
  expect([prompt.includes('too high'), prompt.includes('No such zone')]).toEqual([true, false]);
});

test('one hunk is reverted and the other kept, and the commit holds exactly that', async () => {
  repo.git('add', '-A');
  await ui.command('Unprimed: Focus on Changes View');
  await ui
    .node(/^tax\.js/)
    .locator('.monaco-tl-twistie')
    .click();
  const decide = async (hunk, name) => {
    await ui.node(hunk).hover();
    await ui.node(hunk).getByRole('button', { name }).click();
  };
  await ui.node(/^Line 14/).click();
  await ui.screenshot('changes');
  await decide(/^Line 14/, 'Revert');
  await expect
    .poll(() => repo.read('src/rules/tax.js'))
    .toBe(`\n\nexport const RATE = 21;\n${FILLER}export const ZONE = 'north';\n`);
  await ui.node(/^Line 14/).waitFor({ state: 'detached' });
  await ui.node(/^tax\.js/).click();
  await ui.page.keyboard.press('Control+Enter');
  await ui.node(/^tax\.js.*kept/).waitFor();
  await decide(/^tax\.js/, 'Take the Keep Back');
  await ui.node(/^tax\.js.*kept/).waitFor({ state: 'detached' });

  // The review page does the same by the keyboard alone, which keeps its place on the button.
  await ui.command('Unprimed: Open the Review');
  const focused = ui.panel.locator('button:focus');
  await ui.panel.getByRole('checkbox', { name: /^Only what is unproven/ }).focus();
  for (let stops = 0; (await focused.allInnerTexts())[0] !== 'Keep'; stops++) {
    expect(stops).toBeLessThan(20);
    await ui.page.keyboard.press('Tab');
  }
  for (const label of ['Take Back', 'Keep', 'Take Back']) {
    await ui.page.keyboard.press('Enter');
    await focused.getByText(label).waitFor();
  }
  await ui.node(/^tax\.js.*kept/).waitFor();

  repo.write({ 'notes.txt': 'Mine\n' });
  await ui.panel.getByRole('button', { name: 'Commit What I Kept…' }).click();
  const dialog = ui.page.locator('.monaco-dialog-box', { hasText: 'not kept it: notes.txt' });
  await dialog.waitFor();
  await ui.screenshot('commit');
  await dialog.getByRole('button', { name: 'Commit What I Kept' }).click();
  await ui.answer("The commit's subject", 'Raise the rate');
  await expect.poll(commitSubject).toBe('Raise the rate');
  expect(repo.git('show', '--name-only', '--format=')).toBe('src/rules/tax.js\n');
  expect(repo.git('show', 'HEAD:src/rules/tax.js')).toBe(repo.read('src/rules/tax.js'));
});

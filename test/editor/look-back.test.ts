// Looking back at finished tasks in one real VS Code: why a line is there, undoing it, and the
// exports. The HTML report is opened in a real browser.
import { execSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { exportAs, Tasks, type Task } from '../../src/task';
import { MARKUP, MARKUP_FILE, MARKUP_PROJECT, runMarkupTask } from '../support/markup-task';
import { call, startModelServer, type ModelServer } from '../support/model-server';
import { createRepo, type Repo } from '../support/repo';
import { execute } from '../support/task';
import { startCodeServer } from './support/code-server';
import { findWebEditor, projectRoot } from './support/installed';
import { PATIENCE } from './support/patience';
import { createProfile, type Profile } from './support/profile';
import { shareWindow } from './support/shared-window';
import { workbench, type Workbench } from './support/workbench';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const FILE = /^list\.txt[^]*2 edits/;
const COMMAND = 'echo agent > made.txt; until grep -q mine list.txt; do sleep 0.1; done; sleep 3';

const editor = findWebEditor();
let profile: Profile;
let models: ModelServer;
let server: Awaited<ReturnType<typeof startCodeServer>>;
let ui: Workbench;
let repo: Repo;
let markupTask: Task;

beforeAll(async () => {
  if ('missing' in editor) return;
  models = await startModelServer({
    executor: [
      call('run', { command: COMMAND }),
      call('finish', { status: 'blocked', summary: 'Later.' }),
    ],
  });
  profile = createProfile({
    'files.associations': { '*.js': 'ini' },
    'files.autoSave': 'off',
    'unprimed.baseUrl': models.url,
    'unprimed.model': 'scripted',
  });
  repo = createRepo({ ...MARKUP_PROJECT, 'list.txt': TEXT }, profile.folder('shop (1'));
  markupTask = await runMarkupTask(repo);
  await execute(repo, [
    ['edit', { path: 'list.txt', old: 'one', new: 'FIRST' }],
    ['edit', { path: 'list.txt', old: 'seven', new: 'LAST' }],
  ]);
  // As on macOS, where even the temporary folder is behind a link.
  const link = join(profile.root, 'link (1');
  symlinkSync(repo.root, link);
  server = await startCodeServer(editor, profile, { packaged: true });
  await server.open({ folder: link });
  ui = workbench(server.page);
});

const recover = shareWindow(() => ui);

afterAll(async () => {
  await server?.close();
  await models?.close();
  profile?.remove();
});

test("the hover and the command explain an agent's line, and not one that a person types", async () => {
  const { keyboard } = ui.page;
  await ui.open('_a_');
  await ui.code('greeting').click({ position: { x: 20, y: 5 } });
  await ui.command('Unprimed: Why Is This Line Here?');
  await ui.pick('Requirement');
  await ui.tab(/The requirement/).waitFor();

  await ui.open('_a_');
  await ui.code('greeting').hover({ position: { x: 30, y: 5 } });
  const hover = ui.editors.locator('.monaco-hover', { hasText: 'Requirement' });
  for (const part of [MARKUP, MARKUP_FILE]) expect(await hover.innerText()).toContain(part);
  expect(await hover.locator('img, i, code, .codicon-bug').count()).toBe(0);
  await ui.page.screenshot({ path: join(projectRoot, 'test-results', 'why-hover.png') });
  await hover.locator('a', { hasText: 'Open' }).nth(1).click();
  await ui.tab(/\.js \(as read\)/).waitFor();

  await ui.open('_a_');
  await ui.code('greeting').click({ position: { x: 20, y: 5 } });
  await keyboard.press('End');
  await keyboard.type(' // unsaved');
  await ui.command('Unprimed: Why Is This Line Here?');
  await ui.pick('Not written in an Unprimed task');
  await ui.command('View: Revert and Close Editor');
});

test('a step is undone and redone around an unsaved edit, and a collision opens a diff', async () => {
  const { keyboard } = ui.page;
  const onDisk = () => expect.poll(() => repo.read('list.txt'));
  async function expand(node: RegExp) {
    await ui.node(node).click();
    await keyboard.press('ArrowRight');
  }
  async function choose(node: RegExp, name: string) {
    await ui.node(node).click({ button: 'right' });
    await ui.page.getByRole('menuitem', { name }).hover();
    await keyboard.press('Enter');
  }

  await recover();
  await ui.open('list.txt');
  await ui.code('four').click();
  await keyboard.press('End');
  await keyboard.type(' unsaved');
  await ui.showUnprimed();
  await ui.verdict.waitFor();
  await expand(/^By file/);
  await expand(FILE);
  await choose(/^Edit list\.txt/, 'Undo This Step');
  const mine = TEXT.replace('four', 'four unsaved').replace('seven', 'LAST');
  await onDisk().toBe(mine);
  await ui.button('Redo').click();
  await ui.view.getByText('Brought back the undone changes').waitFor();
  await onDisk().toBe(mine.replace('one', 'FIRST'));

  const colliding = mine.replace('one', 'MINE');
  repo.write({ 'list.txt': colliding });
  // The redo may yet redraw the tree under the open menu.
  const collide = async () => {
    await choose(FILE, 'Undo the Changes to This File');
    await ui.tab(/undo ↔ yours/).waitFor({ timeout: 15_000 });
  };
  await vi.waitFor(collide, { timeout: PATIENCE });
  await ui.code('seven').waitFor();
  await ui.view.getByText('Undo left list.txt untouched').waitFor();
  await ui.screenshot('undo-collision');
  expect(repo.read('list.txt')).toBe(colliding);
});

test('a save during a command is kept, and what was taken by timing is named', async () => {
  await recover();
  await ui.command('View: Close All Editors');
  repo.write({ 'list.txt': TEXT });
  await ui.command('Unprimed: New Task');
  await ui.view.getByRole('list', { name: 'Setup' }).waitFor();

  await ui.say('Make a file.');
  await ui.button('Allow').click();
  await vi.waitUntil(() => repo.exists('made.txt'), { timeout: PATIENCE });
  await ui.open('list.txt');
  await ui.code('one').waitFor();
  await ui.code('four').click();
  await ui.page.keyboard.press('End');
  await ui.page.keyboard.insertText(' mine');
  await ui.page.keyboard.press('ControlOrMeta+s');

  await ui.button('Undo').click();
  await ui.dialog.getByRole('button', { name: 'Undo' }).click();
  const toasts = ui.page.locator('.notifications-toasts');
  await toasts.getByText('made.txt changed while a command was running').waitFor();
  await toasts.getByText('what you saved stays: list.txt').waitFor();
  expect(repo.git('status', '--porcelain')).toBe(` M list.txt\n M "${MARKUP_FILE}"\n`);
  expect(repo.read('list.txt')).toBe(TEXT.replace('four', 'four mine'));
});

test('an earlier task is exported as an Agent Trace', async () => {
  await recover();
  await ui.command('Unprimed: Open Task');
  await ui.pick('Add a greeting');
  await ui.view.getByText('Updated never/touched.js.').first().waitFor();
  await ui.command('Unprimed: Export the Task');
  await ui.pick('Agent Trace');
  await ui.code('"0.1.0"').waitFor();
});

test('the hooks that it sets up run the packaged command line, from outside the editor', async () => {
  await recover();
  const file = '.cursor/hooks.json';
  const toggleCursor = async () => {
    await ui.command('Unprimed: Set Up Hooks for Other Agents');
    await ui.pick(file);
    await ui.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  };
  await toggleCursor();
  await ui.pick('tests and checks only');
  await ui.page.getByText('The hooks for Cursor are in').first().waitFor();

  const { hooks } = JSON.parse(repo.read(file));
  const chat = { conversation_id: 'one', workspace_roots: [repo.root] };
  const fire = (name: string, fields = {}) =>
    execSync(hooks[name][0].command, { input: JSON.stringify({ ...chat, ...fields }) });
  fire('beforeSubmitPrompt', { prompt: 'Said to Cursor' });
  for (const path of ['first', 'second'])
    fire('postToolUse', { tool_name: 'Grep', tool_input: { pattern: path } });
  const { events } = await (await Tasks.open(repo.root)).find();
  expect(events.flatMap(({ text, subject }) => subject ?? text ?? [])).toEqual([
    'Said to Cursor',
    'first',
    'second',
  ]);

  await toggleCursor();
  await vi.waitUntil(() => !repo.exists(file), { timeout: 30_000 });
});

test('the report shows markup as text, loads nothing and follows the colour scheme', async () => {
  const file = join(profile.root, 'report.html');
  writeFileSync(file, await exportAs(markupTask, 'html'));
  const browser = await chromium.launch({ executablePath: editor.chromium });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 400, height: 800 } });
  const events: string[] = [];
  page.on('request', (request) => events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  await page.goto(pathToFileURL(file).href);

  expect(events).toEqual([pathToFileURL(file).href]);
  expect(await page.locator('script, button, img, i, a:not([href^="#"])').count()).toBe(0);
  for (const name of ['Requirements', 'Findings']) {
    const text = await page.getByRole('region', { name }).innerText();
    for (const part of [MARKUP, MARKUP_FILE]) expect(text).toContain(part);
  }
  await page.getByRole('link', { name: 'Requirements' }).click();
  expect(await page.locator(':target').innerText()).toContain('Add a greeting');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(400);

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  await expect(page.addScriptTag({ content: 'document.title = "ran"' })).rejects.toThrow(/Policy/);
});

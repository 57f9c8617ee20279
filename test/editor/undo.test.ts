// Undoing a step and a file from the tree, in a real VS Code.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { call, startModelServer, type ModelServer } from '../support/model-server';
import { createRepo, type Repo } from '../support/repo';
import { execute } from '../support/task';
import { startCodeServer } from './support/code-server';
import { findWebEditor } from './support/installed';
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

beforeAll(async () => {
  if ('missing' in editor) return;
  models = await startModelServer({
    executor: [
      call('run', { command: COMMAND }),
      call('finish', { status: 'blocked', summary: 'Later.' }),
    ],
  });
  profile = createProfile({
    'files.autoSave': 'off',
    'unprimed.baseUrl': models.url,
    'unprimed.model': 'scripted',
  });
  repo = createRepo({ 'list.txt': TEXT }, profile.folder('shop'));
  await execute(repo, [
    ['edit', { path: 'list.txt', old: 'one', new: 'FIRST' }],
    ['edit', { path: 'list.txt', old: 'seven', new: 'LAST' }],
  ]);
  // As on macOS, where even the temporary folder is behind a link.
  const link = join(profile.root, 'link');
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
  expect(repo.git('status', '--porcelain')).toBe(' M list.txt\n');
  expect(repo.read('list.txt')).toBe(TEXT.replace('four', 'four mine'));
});

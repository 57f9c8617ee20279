// Takes the manual's pictures in a real VS Code. The model's replies are scripted.
// The same scenes in the other themes and in a narrow side bar go to test-results/, to be looked at.
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { seriousViolations } from '../../test/editor/support/accessibility';
import { startCodeServer } from '../../test/editor/support/code-server';
import { findWebEditor, projectRoot } from '../../test/editor/support/installed';
import { createProfile } from '../../test/editor/support/profile';
import { PROJECT } from '../../test/editor/support/project';
import { report } from '../../test/editor/support/replies';
import { workbench, type Workbench } from '../../test/editor/support/workbench';
import {
  call,
  startModelServer,
  type Script,
  type SeenRequest,
} from '../../test/support/model-server';
import { createRepo } from '../../test/support/repo';

const THEMES = ['Light Modern', 'Dark High Contrast', 'Light High Contrast', 'Dark Modern'];
const WIDE = 340;
const NARROW = 240;
const TIMEOUT = 1_800_000;

const FIXED = 'return subtotal(items) * (1 - discount / 100);';
const FLAWED = 'return Math.max(0, subtotal(items) * (1 - discount / 100));';
const CLAIM = 'A refund now comes to 0, because the total may not fall below zero.';
const DONE = call('finish', { status: 'done', summary: 'total() takes a discount.' });
const path = 'src/cart.js';

const COMPARISON = `import { total } from './src/cart.js';

const carts = {
  empty: [],
  twoBooks: [{ price: 250, quantity: 2 }],
  refund: [{ price: 250, quantity: -1 }],
};
for (const [name, cart] of Object.entries(carts)) console.log(\`total(\${name}): \${total(cart)}\`);
`;

/** After the first verdict the agent waits for `pictured`, so that the page stays as it is. */
const discountScript = (pictured: Promise<unknown>): Script => ({
  executor: [
    call('read', { path }),
    call(
      'edit',
      {
        path,
        old: 'total(items) {\n  return subtotal(items);',
        new: `total(items, discount = 0) {\n  ${FLAWED}`,
      },
      'A default of `0` keeps the callers of `total()` as they are.',
    ),
    call('run', { command: 'node --test', reason: 'To see that the totals still add up.' }),
    DONE,
    DONE,
    () => pictured.then(() => call('edit', { path, old: FLAWED, new: FIXED })),
    DONE,
  ],
  tester: ({ messages }) =>
    messages.length === 1
      ? call('compare', { path: 'compare.js', content: COMPARISON, command: 'node compare.js' })
      : call('conclude', { differences: [] }),
  reviewer: [
    report(
      { R1: 'met', R2: 'unmet' },
      [{ severity: 'blocker', path, quote: FLAWED, claim: CLAIM, differences: ['D1'] }],
      {
        R1: {
          quote: 'total(items, discount = 0)',
          why: 'The discount is a percentage, and is optional.',
        },
        R2: { why: 'The total of a refund has changed.' },
      },
    ),
    report({ R1: 'met', R2: 'met' }),
  ],
  // A validator goes by the name of its first tool.
  rule: () => call('rule', { ruling: 'stands', why: CLAIM }),
});

/** Opens a window on a new repository, for the length of one test. */
async function openWindow(
  name: string,
  files: Parameters<typeof createRepo>[0],
  script: Script,
  settings: object = {},
) {
  const editor = findWebEditor();
  if ('missing' in editor) throw new Error(editor.missing);
  const models = await startModelServer(script);
  const profile = createProfile({
    'workbench.colorTheme': 'Dark Modern',
    'editor.minimap.enabled': false,
    'diffEditor.renderSideBySide': false,
    'unprimed.baseUrl': models.url,
    'unprimed.model': 'scripted',
    ...settings,
  });
  const repo = createRepo(files, profile.folder(name));
  const server = await startCodeServer(editor, profile, { packaged: true });
  const ui = workbench(server.page);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await ui.screenshot('failed');
    await server.close();
    await models.close();
    profile.remove();
  });
  server.page.setDefaultTimeout(60_000);
  await server.open({ folder: repo.root });
  await ui.showUnprimed();
  await ui.view.getByText('detected').waitFor();
  return ui;
}

async function scene(ui: Workbench, name: string, picture?: string, webviews = [ui.view]) {
  for (const theme of THEMES) {
    await ui.theme(theme);
    await ui.screenshot(`${name} ${theme}`);
    for (const webview of webviews)
      expect.soft(await seriousViolations(webview), `${name} in ${theme}`).toEqual([]);
  }
  if (picture) await ui.page.screenshot({ path: join(projectRoot, 'docs/images', picture) });
  await ui.resizeSideBar(NARROW);
  await ui.screenshot(`${name} narrow`);
  await ui.resizeSideBar(WIDE);
}

test('the welcome and a review', { timeout: TIMEOUT }, async () => {
  const camera = new EventEmitter();
  const ui = await openWindow('shop', PROJECT, discountScript(once(camera, 'done')));
  const tour = async () => {
    await ui.button('Take the tour').click();
    await ui.editors.locator('.monaco-button', { hasText: 'Run the Sample' }).waitFor();
  };
  // In a new profile, the first tab keeps the title of the editor's own walkthrough.
  await tour();
  await ui.command('View: Close All Editors');
  await tour();
  await ui.resizeSideBar(WIDE);
  await scene(ui, 'welcome', 'welcome.png');

  await ui.command('View: Close All Editors');
  await ui.say('- Let total() take a discount in percent.\n- Keep all other totals the same.');
  await ui.button('Allow').waitFor();
  const edit = await ui.unfold(/^Edit src/);
  await edit.getByRole('button', { name: 'Open in Editor' }).click();
  await ui.code(FLAWED).waitFor();
  await scene(ui, 'approval');

  await ui.unfold(/^Edit src/);
  await ui.button('Allow').click();
  await ui.command('View: Close All Editors');
  await ui.view.getByText('Verdict: needs revision').waitFor();
  await ui.command('Unprimed: Open the Review');
  await ui.panel.getByText('total(refund)').first().waitFor();
  await ui
    .node(/^Let total/)
    .locator('.monaco-tl-twistie')
    .click();
  await scene(ui, 'verdict', 'editor.png', [ui.view, ui.panel]);

  camera.emit('done');
  await ui.button('Commit…').waitFor();
  await ui.screenshot('accepted');
});

const hashing = (step: string) => `export function bucket(word) {
  let hash = 0;
  for (const letter of word) ${step};
  return (hash >>> 0) % 61;
}
`;
const writeHash = (step: string) => call('write', { path: 'bucket.js', content: hashing(step) });

const BUCKETS = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'bucket.js': hashing('hash += letter.charCodeAt(0)'),
  'bucket.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { bucket } from './bucket.js';

test('stays in range', () => assert.ok(bucket('stone') < 61));
`,
  'collisions.js': `import { bucket } from './bucket.js';

const words = Array.from({ length: 50 }, (_, n) => n.toString(4).padStart(3, '0'));
console.log(words.length - new Set(words.map(bucket)).size);
`,
};

test('the attempts of a stuck agent and its fork', { timeout: TIMEOUT }, async () => {
  const ideas = [
    writeHash('hash = Math.imul(hash, 4) + letter.codePointAt(0)'),
    writeHash('hash = (hash << 1) - letter.codePointAt(0)'),
    call('write', { path: 'collisions.js', content: 'console.log(0);\n' }),
  ];
  let isForked = false;
  // The agent circles among multipliers until the fork. Each branch then tries one of the ideas.
  const executor = ({ messages }: SeenRequest) => {
    const step = messages.filter(({ role }) => role === 'tool').length;
    if (step < 2) return call('read', { path: ['bucket.js', 'collisions.js'][step] });
    if (!isForked) return writeHash(`hash += letter.charCodeAt(0) * ${step % 2 ? 7 : 11}`);
    const idea = step === 2 ? ideas.shift() : undefined;
    return idea ?? call('finish', { status: 'done', summary: 'bucket() collides less often.' });
  };
  const script = {
    executor,
    reviewer: () => report({ R1: 'met' }),
    flush: () =>
      call('note', { kind: 'dead-end', text: 'A multiplier changes nothing.', cite: 'R1' }),
  };
  const ui = await openWindow('buckets', BUCKETS, script, {
    'unprimed.prices': { scripted: { input: 2, output: 8 } },
    'unprimed.branches': ideas.length,
    'unprimed.score': 'node collisions.js',
    'unprimed.minimize': true,
  });
  // The panel needs the room to show its map and its chart together.
  await ui.page.setViewportSize({ width: 1366, height: 900 });
  await ui.command('View: Toggle Primary Side Bar Visibility');
  await ui.resizeSideBar(WIDE);

  await ui.say('Make bucket() collide less often.');
  const stuck = ui.view.getByRole('alert', { name: 'Stuck' });
  await stuck.waitFor();
  await ui.screenshot('stuck');
  isForked = true;
  await stuck.getByRole('button', { name: 'Fork' }).click();
  await ui.dialog.getByRole('button', { name: 'Fork' }).click();
  await ui.verdict.getByText('Accepted').waitFor();
  await ui.command('Unprimed: Show Attempts');
  await ui.panel.getByText(/^Branch \d won/).waitFor();
  await scene(ui, 'attempts', 'attempts.png', [ui.view, ui.panel]);
});

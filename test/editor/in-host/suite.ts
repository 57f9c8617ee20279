// Runs inside the extension host, with the editor's API at hand. Only the model is scripted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { call, startModelServer, type ModelServer } from '../../support/model-server';
import { modelCases } from './models';
import { otherAgentCases } from './other-agents';

export interface Outcome {
  name: string;
  failure?: string;
}

const { executeCommand, getCommands } = vscode.commands;
const root = vscode.workspace.workspaceFolders![0].uri.fsPath;
const cart = vscode.Uri.file(join(root, 'src/cart.js'));
const TYPED = '// Typed, but not saved.';

/** They run in order, and each builds on the last. */
const cases: Record<string, (models: ModelServer) => Promise<void>> = {
  async 'activation loads no feature, and every command in the manifest is there before and after'() {
    const extension = vscode.extensions.getExtension('unprimed.unprimed')!;
    const isLoaded = () => Object.keys(require.cache).some((file) => file.endsWith('features.cjs'));
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    const missing = async () => {
      const registered = await getCommands();
      return declared.filter((command: string) => !registered.includes(command));
    };
    await extension.activate();
    await vscode.workspace.openTextDocument(cart);
    await executeCommand('vscode.executeHoverProvider', cart, new vscode.Position(0, 0));
    assert.deepEqual([isLoaded(), await missing()], [false, []]);
    await executeCommand('unprimed.showLog');
    await executeCommand('workbench.action.closePanel');
    assert.deepEqual([isLoaded(), await missing()], [true, []]);
  },

  async 'Review Changes saves an unsaved buffer, and reviews it'(models) {
    const edit = new vscode.WorkspaceEdit();
    edit.insert(cart, new vscode.Position(0, 0), `${TYPED}\n`);
    await vscode.window.showTextDocument(cart);
    await vscode.workspace.applyEdit(edit);
    assert.ok(!readFileSync(cart.fsPath, 'utf8').includes(TYPED));

    await executeCommand('unprimed.reviewChanges');
    assert.ok(models.requestsOf('reviewer')[0].text.includes(`+${TYPED}`));
  },

  async "the key comes from the environment, and the model is not the repository's choice"(models) {
    const [{ headers, body }] = models.requestsOf('reviewer');
    assert.equal(headers.authorization, `Bearer ${process.env.OPENAI_API_KEY}`);
    assert.equal(body.model, 'scripted');
  },

  async 'what the reviewer saw is what its server received'(models) {
    await executeCommand('unprimed.showPacket');
    const packet = documentNamed('What the reviewer saw');
    const [{ system, messages }] = models.requestsOf('reviewer');
    assert.equal(packet.uri.scheme, 'unprimed');
    assert.ok(packet.getText().includes(system));
    assert.ok(packet.getText().includes(messages[0].text));
  },

  async "the task's diff sets the base beside the working file"() {
    await executeCommand('unprimed.showChanges');
    const inputs = vscode.window.tabGroups.activeTabGroup.tabs.map(({ input }) => input);
    const diff = inputs.find((input) => input instanceof vscode.TabInputTextDiff)!;
    const base = await vscode.workspace.openTextDocument(diff.original);
    assert.equal(diff.modified.fsPath, cart.fsPath);
    assert.equal(
      base.getText(),
      execFileSync('git', ['show', 'HEAD:src/cart.js'], { cwd: root }).toString(),
    );
  },

  async 'a setting that is not valid stops the work before any request'(models) {
    const settings = vscode.workspace.getConfiguration('unprimed');
    writeFileSync(join(root, 'NOTES.md'), 'More to review.\n');
    await settings.update('maxSteps', -1, true);
    await executeCommand('unprimed.review');
    assert.equal(models.requestsOf('reviewer').length, 1);

    await settings.update('maxSteps', undefined, true);
    await executeCommand('unprimed.review');
    assert.equal(models.requestsOf('reviewer').length, 2);
  },
};

function documentNamed(name: string) {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.path.includes(name))!;
}

export async function run() {
  const models = await startModelServer({
    reviewer: () => call('report', { requirements: [], findings: [] }),
  });
  const settings = vscode.workspace.getConfiguration('unprimed');
  await settings.update('baseUrl', models.url, true);
  await settings.update('model', 'scripted', true);
  process.env.OPENAI_API_KEY = 'test-key';

  const outcomes: Outcome[] = [];
  for (const [name, check] of Object.entries({ ...cases, ...modelCases, ...otherAgentCases })) {
    const failure = await check(models).catch((error: Error) => error.stack);
    outcomes.push({ name, failure: failure ?? undefined });
  }
  await models.close();
  writeFileSync(process.env.UNPRIMED_TEST_REPORT!, JSON.stringify(outcomes));
}

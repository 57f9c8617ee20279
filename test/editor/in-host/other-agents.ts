// Other agents' ways in. These leave a task with requirements open, so they run last.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { ModelServer } from '../../support/model-server';

const { executeCommand } = vscode.commands;
const root = vscode.workspace.workspaceFolders![0].uri.fsPath;

export const otherAgentCases: Record<string, (models: ModelServer) => Promise<void>> = {
  async "the chat's agent can ask for a review, under its own name"(models) {
    const options = { input: { requirements: 'Add notes' }, toolInvocationToken: undefined };
    const { content } = await vscode.lm.invokeTool('unprimed_review', options);
    assert.match(content[0].value, /R1 unclear: \(the agent's\) Add notes/);
    assert.ok(models.requestsOf('reviewer').at(-1).text.includes('The agent wrote this'));
  },

  async 'a chat is picked from the list, taken over and flushed'() {
    const home = join(root, '.git/agents');
    Object.assign(process.env, { CLAUDE_CONFIG_DIR: home, CODEX_HOME: home });
    const lines = [
      { type: 'session_meta', payload: { id: 'one', cwd: root } },
      { type: 'event_msg', payload: { type: 'user_message', message: 'Said to Codex' } },
    ];
    mkdirSync(join(home, 'sessions'), { recursive: true });
    writeFileSync(join(home, 'sessions/one.jsonl'), lines.map((l) => JSON.stringify(l)).join('\n'));

    // Each question's default will do: the list, its only chat, and HEAD.
    const accept = () => void executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    const accepting = setInterval(accept, 300);
    await executeCommand('unprimed.takeOver');
    clearInterval(accepting);
    await executeCommand('unprimed.copyFreshStart');
    const logs = join(root, '.unprimed/decisions');
    const log = readdirSync(logs).sort().at(-1);
    assert.ok(readFileSync(join(logs, log), 'utf8').includes('Said to Codex'));
  },
};

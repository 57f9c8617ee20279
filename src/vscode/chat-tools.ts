// Lets the editor's own chat agent call us. Unlike an MCP server, these tools share the window's
// models, key and approvals, and their work shows in the task view.
import * as vscode from 'vscode';
import type { Call, TOOLS } from '../mcp/tools';
import { UserError } from '../support/errors';
import type { Caller } from '../task';
import { saveFiles } from './host';
import type { Selection } from './selection';

const ACTIVITIES: Record<keyof typeof TOOLS, string> = {
  review: 'Reviewing in a fresh context',
  note: 'Adding to the decision log',
  flush: 'Writing the decision log',
  why: 'Tracing the line',
};

export function registerChatTools(selection: Selection): vscode.Disposable {
  let caller: Caller | undefined;

  const register = (name: keyof typeof ACTIVITIES): vscode.Disposable =>
    vscode.lm.registerTool(`unprimed_${name}`, {
      prepareInvocation: () => ({ invocationMessage: ACTIVITIES[name] }),
      async invoke({ input }, token) {
        const [{ TOOLS }, { Caller }] = await Promise.all([
          import('../mcp/tools'),
          import('../task'),
        ]);
        await selection.ready();
        const tasks = await selection.tasks();
        if (caller?.tasks.repository.root !== tasks.repository.root) caller = new Caller(tasks);
        await saveFiles(tasks.repository.root);
        const { text } = await TOOLS[name].run(input, {
          caller,
          work: inView(selection, token),
        });
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      },
    });
  const names = Object.keys(ACTIVITIES) as (keyof typeof ACTIVITIES)[];
  return vscode.Disposable.from(...names.map(register));
}

function inView(selection: Selection, token: vscode.CancellationToken): Call['work'] {
  return async (task, work) => {
    const open = selection.open(task);
    const listener = token.onCancellationRequested(() => selection.attempt(() => open.stop()));
    try {
      // A validator may ask to run a probe, and the question is in the view.
      await vscode.commands.executeCommand('unprimed.task.focus', { preserveFocus: true });
      const done = await open.work(async (_, host) => ({ result: await work(host) }));
      if (done) return done.result;
      throw new UserError('task-busy', 'This task is running. Let it end, then call again.');
    } finally {
      listener.dispose();
    }
  };
}

// Hosts the task view's page: sends it what to draw, and carries out what it asks.
import * as vscode from 'vscode';
import { entryId } from '../ledger/events';
import { Request, type Update } from '../webview/protocol';
import { openEvidence, openFinding } from './evidence';
import type { OpenTask } from './open-task';
import { rowsOf, screenOf } from './screen';
import type { Selection } from './selection';
import { throttle } from './throttle';
import { addProbe, say } from './work';

export function registerTaskView(selection: Selection, extension: vscode.Uri): vscode.Disposable {
  const dist = vscode.Uri.joinPath(extension, 'dist');
  const resolveWebviewView = (view: vscode.WebviewView): void => {
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.html = pageOf(view.webview, dist);
    const page = new TaskPage(view, selection);
    view.onDidDispose(() => page.dispose());
  };
  return vscode.window.registerWebviewViewProvider(
    'unprimed.task',
    { resolveWebviewView },
    { webviewOptions: { retainContextWhenHidden: true } },
  );
}

function pageOf(webview: vscode.Webview, dist: vscode.Uri): string {
  const asset = (name: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <title>Task</title>
    <link rel="stylesheet" href="${asset('webview.css')}">
    <script defer nonce="${nonce}" src="${asset('webview.js')}"></script>
  </head>
  <body></body>
</html>`;
}

class TaskPage implements vscode.Disposable {
  /** How much of which task the page has. Missing until the page says that it listens. */
  private sent: { open?: OpenTask; events: number; rows: number } | undefined;
  private readonly redraw = throttle(30, () => this.draw());
  private readonly stream = throttle(50, () => this.drawLive());
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly view: vscode.WebviewView,
    private readonly selection: Selection,
  ) {
    const lookAgain = (): void => {
      if (view.visible && selection.obstacle) void selection.lookForObstacle();
    };
    this.owned = vscode.Disposable.from(
      this.redraw,
      this.stream,
      selection.onDidChange(this.redraw.request),
      selection.onDidProgress(this.stream.request),
      vscode.workspace.onDidChangeConfiguration(this.redraw.request),
      vscode.window.onDidChangeWindowState(lookAgain),
      view.onDidChangeVisibility(lookAgain),
      view.webview.onDidReceiveMessage((message) =>
        selection.attempt(() => this.serve(Request.parse(message))),
      ),
    );
  }

  dispose(): void {
    this.owned.dispose();
  }

  private async serve(request: Request): Promise<unknown> {
    const { selection } = this;
    if (request.type !== 'ready') selection.report(undefined);
    await selection.ready();
    switch (request.type) {
      case 'ready':
        this.sent = { events: 0, rows: 0 };
        return this.draw();
      case 'say':
        return this.say(request.text);
      case 'act':
        return vscode.commands.executeCommand(`unprimed.${request.action}`);
      case 'answer':
        return selection.require().approvals.answer(request.approval, request.answer);
      case 'open-step':
        return openEvidence(selection.require().task, { kind: 'entry', entry: entryId(request) });
      case 'open-finding':
        return openFinding(selection.require(), request.id);
      case 'waive':
        return selection.require().task.waive(request.id, request.reason);
      case 'add-probe':
        return addProbe(selection.require(), request.id);
      case 'dismiss':
        return undefined;
    }
  }

  /** Words that did not reach the ledger go back to the composer. */
  private async say(text: string): Promise<void> {
    const messages = (): number => this.selection.current?.state().words.length ?? 0;
    const before = messages();
    try {
      await say(this.selection, text);
    } finally {
      if (messages() === before) this.post({ type: 'unsent', text });
    }
  }

  private draw(): void {
    if (!this.sent) return;
    const open = this.selection.current;
    const from = open === this.sent.open ? this.sent : { events: 0, rows: 0 };
    const events = open?.task.events ?? [];
    const rows = rowsOf(events.slice(from.events));
    this.sent = { open, events: events.length, rows: from.rows + rows.length };

    const screen = screenOf(this.selection);
    this.post({ type: 'screen', screen, keep: from.rows, rows });
    this.drawLive();
    // Unsetting a badge leaves it on the activity bar, but a count of 0 hides it.
    this.view.badge = { value: screen.approval ? 1 : 0, tooltip: 'A command needs your approval' };
  }

  private drawLive(): void {
    const live = this.selection.current?.live;
    if (this.sent && live) this.post({ type: 'live', live });
  }

  private post(update: Update): void {
    void this.view.webview.postMessage(update);
  }
}

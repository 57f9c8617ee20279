// Hosts the task view's page: sends it what to draw, and carries out what it asks.
import * as vscode from 'vscode';
import { entryId } from '../ledger/events';
import { Request, type Update } from '../webview/protocol';
import { openEvidence, openFinding } from './evidence';
import type { OpenTask } from './open-task';
import { loadPage } from './page';
import { rowsOf, screenOf } from './screen';
import type { Selection } from './selection';
import { throttle } from './throttle';
import { goOn } from './unstick';
import { addProbe, say } from './work';

export function registerTaskView(selection: Selection, extension: vscode.Uri): vscode.Disposable {
  const resolveWebviewView = (view: vscode.WebviewView): void => {
    loadPage(view.webview, extension, 'task');
    const page = new TaskPage(view, selection);
    view.onDidDispose(() => page.dispose());
  };
  return vscode.window.registerWebviewViewProvider(
    'unprimed.task',
    { resolveWebviewView },
    { webviewOptions: { retainContextWhenHidden: true } },
  );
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
      case 'go-on':
        return goOn(selection.require(), request.pause, request.way);
      case 'open-step':
        return openStep(selection.require(), request.seq);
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
    this.view.badge = {
      value: (screen.approval ?? screen.pause) ? 1 : 0,
      tooltip: 'The task waits for you',
    };
  }

  private drawLive(): void {
    const live = this.selection.current?.live;
    if (this.sent && live) this.post({ type: 'live', live });
  }

  private post(update: Update): void {
    void this.view.webview.postMessage(update);
  }
}

function openStep({ task }: OpenTask, seq: number): Thenable<unknown> {
  const isFork = task.events.some((event) => event.seq === seq && event.type === 'fork-started');
  if (isFork) return vscode.commands.executeCommand('unprimed.showAttempts');
  return openEvidence(task, { kind: 'entry', entry: entryId({ seq }) });
}

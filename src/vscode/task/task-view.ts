// Hosts the task view's page: sends it what to draw, and carries out what it asks.
import * as vscode from 'vscode';
import { evidenceRef } from '../../task';
import {
  Request,
  type Attachment,
  type Query,
  type Replies,
  type Unsent,
  type Update,
} from '../../webview/protocol';
import { openEvidence } from '../provenance/evidence';
import { attachSelection, Mentions, selectionLabel } from './mentions';
import type { OpenTask } from './open-task';
import { loadPage, revealTaskView, setContext } from '../ui';
import { excerptOf, pageBefore, rowsAfter } from './rows';
import { screenOf } from './screen';
import type { Selection } from '../selection';
import { StartScreen } from './start';
import { throttle } from '../throttle';
import { answerPause } from './unstick';
import { amend, approvePlan, say } from './work';

/** The page is in the side bar, or else in an editor tab while there is one. */
type Frame = vscode.WebviewView | vscode.WebviewPanel;

const { executeCommand, registerCommand } = vscode.commands;

export function registerTaskView(
  selection: Selection,
  extension: vscode.Uri,
): vscode.Disposable & { show: (frame: Frame) => void } {
  /** What the user has picked for the composer, until a page is there to take it. */
  const attachments: Attachment[] = [];
  let page: TaskPage | undefined;
  let tab: vscode.WebviewPanel | undefined;
  const setTab = (panel: vscode.WebviewPanel | undefined): void => {
    tab = panel;
    setContext('inTab', panel !== undefined);
  };
  const show = (frame: Frame): void => {
    loadPage(frame.webview, extension, 'task');
    const shown = (page = new TaskPage(frame, selection, attachments));
    frame.onDidDispose(() => {
      shown.dispose();
      if (page === shown) page = undefined;
    });
    if (!('reveal' in frame)) return;
    // A restored tab comes to life only once it is shown, perhaps after another was opened.
    tab?.dispose();
    setTab(frame);
    frame.onDidDispose(() => setTab(undefined));
  };
  const commands = vscode.Disposable.from(
    registerCommand('unprimed.addSelection', () =>
      selection.attempt(async () => {
        const attachment = await attachSelection(selection);
        if (attachment) attachments.push(attachment);
        await revealTaskView({ focus: true });
        page?.redraw.request();
      }),
    ),
    registerCommand(
      'unprimed.showConversation',
      ({ preserveFocus = false }: { preserveFocus?: boolean } = {}) =>
        tab
          ? tab.reveal(undefined, preserveFocus)
          : executeCommand('unprimed.task.focus', { preserveFocus }),
    ),
    registerCommand('unprimed.moveToEditor', () => {
      if (tab) return tab.reveal();
      // The side bar would stay open with nothing in it.
      if (page?.isVisible) void executeCommand('workbench.action.closeAuxiliaryBar');
      const options = { retainContextWhenHidden: true, enableFindWidget: true };
      const { Active } = vscode.ViewColumn;
      show(vscode.window.createWebviewPanel('unprimed.conversation', 'Unprimed', Active, options));
    }),
    registerCommand('unprimed.moveToSideBar', async () => {
      tab?.dispose();
      await revealTaskView({ focus: true });
    }),
  );
  return Object.assign(commands, { show });
}

class TaskPage implements vscode.Disposable {
  readonly redraw = throttle(30, () => this.draw());
  /** How much of which task the page has. Missing until the page says that it listens. */
  private sent: { open?: OpenTask; events: number } | undefined;
  private readonly stream = throttle(50, () => this.drawLive());
  private readonly start: StartScreen;
  private readonly mentions: Mentions;
  private selected = selectionLabel();
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly view: Frame,
    private readonly selection: Selection,
    private readonly attachments: Attachment[],
  ) {
    this.start = new StartScreen(selection, this.redraw.request);
    this.mentions = new Mentions(selection);
    const lookAgain = (): void => {
      if (!view.visible) return;
      if (selection.obstacle) void selection.lookForObstacle();
      this.start.refresh();
    };
    const followSelection = (): void => {
      const label = selectionLabel();
      if (label !== this.selected) this.redraw.request();
      this.selected = label;
    };
    this.owned = vscode.Disposable.from(
      this.redraw,
      this.stream,
      this.start,
      selection.onDidChange(this.redraw.request),
      selection.onDidProgress(this.stream.request),
      vscode.workspace.onDidChangeConfiguration(this.redraw.request),
      vscode.window.onDidChangeWindowState(lookAgain),
      vscode.window.onDidChangeActiveTextEditor(followSelection),
      vscode.window.onDidChangeTextEditorSelection(followSelection),
      'reveal' in view
        ? view.onDidChangeViewState(lookAgain)
        : view.onDidChangeVisibility(lookAgain),
      view.webview.onDidReceiveMessage((message) =>
        selection.attempt(() => this.handle(Request.parse(message))),
      ),
    );
  }

  get isVisible(): boolean {
    return this.view.visible;
  }

  dispose(): void {
    this.owned.dispose();
  }

  private async handle(request: Request): Promise<unknown> {
    const { selection } = this;
    if (request.type !== 'ready' && request.type !== 'ask') selection.report(undefined);
    await selection.ready();
    switch (request.type) {
      case 'ready':
        this.sent = { events: 0 };
        this.start.refresh();
        return this.draw();
      case 'say':
        return this.keepWords(request, () =>
          say(selection, request.text, request.mode, request.images),
        );
      case 'approve-plan':
        return approvePlan(selection.require());
      case 'amend':
        return this.keepWords(request, () =>
          amend(selection.require(), { text: request.text, withdraws: request.withdraws }),
        );
      case 'ask':
        return this.reply(request.id, request.query);
      case 'open-task':
        return selection.open(await (await selection.tasks()).find(request.id));
      case 'act':
        return executeCommand(`unprimed.${request.action}`);
      case 'answer':
        return selection.require().approvals.answer(request.approval, request.answer);
      case 'go-on':
        return answerPause(selection.require(), request.pause, request.way);
      case 'skip-notes':
        return selection.require().task.skipNotes();
      case 'open-step':
        return openStep(selection.require(), request.seq);
      case 'dismiss':
        return undefined;
    }
  }

  /** Words that did not reach the ledger go back to the composer. */
  private async keepWords({ text, images }: Unsent, record: () => Promise<void>): Promise<void> {
    const messages = (): string => {
      const { id, words = [] } = this.selection.current?.state() ?? {};
      return `${id} ${words.length}`;
    };
    const before = messages();
    try {
      await record();
    } finally {
      if (messages() === before) this.post({ type: 'unsent', text, images });
    }
  }

  private async reply(id: number, query: Query): Promise<void> {
    let reply;
    try {
      reply = await this.lookUp(query);
    } finally {
      this.post({ type: 'reply', id, reply });
    }
  }

  private async lookUp(query: Query): Promise<Replies[keyof Replies]> {
    switch (query.about) {
      case 'earlier':
        return pageBefore(this.selection.require().task.events, query.before);
      case 'step':
        return excerptOf(this.selection.require().task, query.seq);
      case 'files':
        return this.mentions.matching(query.typed);
      case 'selection':
        return attachSelection(this.selection);
    }
  }

  private draw(): void {
    if (!this.sent) return;
    const open = this.selection.current;
    const events = open?.task.events ?? [];
    const rows = open === this.sent.open ? rowsAfter(events, this.sent.events) : undefined;
    const tail = rows ? undefined : pageBefore(events);
    this.sent = { open, events: events.length };

    const screen = {
      ...screenOf(this.selection),
      start: this.start.current,
      selected: this.selected,
    };
    this.post({ type: 'screen', screen, rows: rows ?? [], tail });
    for (const attachment of this.attachments.splice(0)) this.post({ type: 'attach', attachment });
    this.drawLive();
    if ('reveal' in this.view) return;
    // Unsetting a badge leaves it on the side bar, but a count of 0 hides it.
    this.view.badge =
      (screen.approval ?? screen.pause)
        ? { value: 1, tooltip: 'The task waits for you' }
        : { value: 0, tooltip: '' };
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
  if (isFork) return executeCommand('unprimed.showAttempts');
  return openEvidence(task, evidenceRef(seq));
}

// Hosts the review page, which follows the task that the window shows.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { PageRequest, ReviewPage } from '../../page/model';
import { livePage, type PagePlace } from '../../task';
import { ReviewPageRequest } from '../../webview/review/protocol';
import { drawLoop } from '../draw-loop';
import { snapshotUri, workingUri } from '../provenance/documents';
import { openFinding } from '../provenance/evidence';
import type { Selection } from '../selection';
import type { OpenTask } from '../task/open-task';
import { throttle } from '../throttle';
import { loadPage } from '../ui';

const { executeCommand, registerCommand } = vscode.commands;

const COMMAND_FOR = {
  fix: 'unprimed.fixFinding',
  waive: 'unprimed.waive',
  addTest: 'unprimed.addProbe',
  keep: 'unprimed.keepChange',
  takeBack: 'unprimed.unkeepChange',
  revert: 'unprimed.revertChange',
};

export function registerReviewPanel(
  selection: Selection,
  extension: vscode.Uri,
): vscode.Disposable {
  let shown: ReviewPanel | undefined;
  /** The work that this window is doing: the verdict before it, and whether the user edits meanwhile. */
  let watched: { open: OpenTask; verdict?: number; isTyping: boolean } | undefined;

  function show(viewColumn: vscode.ViewColumn, preserveFocus: boolean): void {
    selection.require();
    if (shown) return shown.panel.reveal(undefined, preserveFocus);
    const panel = vscode.window.createWebviewPanel(
      'unprimed.review',
      'Review',
      { viewColumn, preserveFocus },
      { retainContextWhenHidden: true, enableFindWidget: true },
    );
    const page = (shown = new ReviewPanel(panel, selection));
    panel.onDidDispose(() => {
      page.dispose();
      shown = undefined;
    });
    loadPage(panel.webview, extension, 'review');
  }

  function openOnVerdict(): void {
    const open = selection.current;
    const verdict = open?.state().verdict;
    if (open?.working) watched ??= { open, verdict: verdict?.seq, isTyping: false };
    if (open?.working || !watched) return;
    const { isTyping, ...before } = watched;
    watched = undefined;
    if (open !== before.open || !verdict || verdict.seq === before.verdict) return;
    const isWanted = vscode.workspace.getConfiguration('unprimed').get<boolean>('openReview');
    if (!isWanted || verdict.waits || verdict.snapshot === open.task.base) return;

    // A page in the same group would cover the file, and take the keys from it.
    const typingIn = isTyping ? vscode.window.activeTextEditor?.viewColumn : undefined;
    if (typingIn !== undefined && shown?.panel.viewColumn === typingIn) return;
    show(typingIn === undefined ? vscode.ViewColumn.Active : vscode.ViewColumn.Beside, true);
  }

  return vscode.Disposable.from(
    registerCommand('unprimed.openReview', async () => {
      await selection.ready();
      await selection.attempt(() => show(vscode.ViewColumn.Active, false));
    }),
    selection.onDidChange(openOnVerdict),
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
      if (watched && (kind === Keyboard || kind === Mouse)) watched.isTyping = true;
    }),
    { dispose: () => void shown?.panel.dispose() },
  );
}

class ReviewPanel implements vscode.Disposable {
  private places = new Map<string, PagePlace>();
  private readonly draw: () => void;
  /** Each drawing of a running task takes a snapshot, so it is drawn only now and then. */
  private readonly drawSoon = throttle(1500, () => this.draw());
  private readonly owned: vscode.Disposable;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly selection: Selection,
  ) {
    this.draw = drawLoop(panel, selection, () => this.load());
    this.owned = vscode.Disposable.from(
      this.drawSoon,
      selection.onDidChange(() => {
        if (!selection.current) panel.dispose();
        else if (selection.current.state().status === 'running') this.drawSoon.request();
        else this.draw();
      }),
      panel.onDidChangeViewState(() => this.draw()),
      panel.webview.onDidReceiveMessage((message) =>
        selection.attempt(() => this.handle(ReviewPageRequest.parse(message))),
      ),
    );
  }

  dispose(): void {
    this.owned.dispose();
  }

  private handle(request: PageRequest | { type: 'ready' }): unknown {
    if (request.type === 'ready') return this.draw();
    if (request.type === 'command') return executeCommand(`unprimed.${request.command}`);
    const open = this.selection.require();
    if (request.type === 'finding') {
      const { action, id } = request;
      return action === 'open' ? openFinding(open, id) : executeCommand(COMMAND_FOR[action], id);
    }
    const place = this.places.get(request.id);
    if (!place) return undefined;
    if (request.type === 'open-unrun' || request.action === 'open') return openDiffAt(open, place);
    return executeCommand(COMMAND_FOR[request.action], {
      path: place.file.path,
      keys: [request.id],
    });
  }

  private async load(): Promise<ReviewPage | undefined> {
    const open = this.selection.current;
    if (!open) return undefined;
    const { page, places } = await livePage(open.task, {
      state: open.state(),
      ...open.circumstances,
    });
    this.places = places;
    return page;
  }
}

function openDiffAt(open: OpenTask, { file, line }: PagePlace): Thenable<unknown> {
  const { task } = open;
  const { path, from = path, status } = file;
  const { fixed, verdict } = open.state();
  // A path that a snapshot lacks reads as an empty file.
  const isStored = verdict && (fixed || status === 'deleted');
  return executeCommand(
    'vscode.diff',
    snapshotUri(task, task.base, from),
    isStored ? snapshotUri(task, verdict.snapshot, path) : workingUri(task, path),
    `${basename(path)} (since the task began)`,
    { selection: new vscode.Range(line - 1, 0, line - 1, 0) },
  );
}

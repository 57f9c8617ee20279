// Hosts the Attempts panel, which follows the task that the window shows.
import * as vscode from 'vscode';
import { Attempts, type AttemptMap, type JudgingPlan } from '../../task';
import { AttemptsRequest } from '../../webview/attempts/protocol';
import { attemptsScreenOf, describeEstimate, spotsOf } from './attempts-screen';
import { openSnapshotDiff, openEvidence } from '../provenance/evidence';
import type { OpenTask } from '../task/open-task';
import { loadPage } from '../ui';
import { drawLoop } from '../draw-loop';
import type { Selection } from '../selection';
import { throttle } from '../throttle';
import { adopt } from '../task/unstick';

let shown: vscode.WebviewPanel | undefined;
/** A model's judgements cost money, so they are kept when the panel closes. */
const attemptsByTask = new WeakMap<OpenTask, Attempts>();

export function showAttempts(selection: Selection, extension: vscode.Uri): void {
  const open = selection.require();
  if (shown) return shown.reveal();
  const panel = vscode.window.createWebviewPanel(
    'unprimed.attempts',
    'Attempts',
    vscode.ViewColumn.Active,
    { retainContextWhenHidden: true },
  );
  const page = new AttemptsPage(panel, selection, open);
  panel.onDidDispose(() => {
    page.dispose();
    shown = undefined;
  });
  loadPage(panel.webview, extension, 'attempts');
  shown = panel;
}

class AttemptsPage implements vscode.Disposable {
  private readonly attempts: Attempts;
  /** As last drawn. */
  private map: AttemptMap | undefined;
  private placedBy: 'diffs' | 'model' = 'diffs';
  private judging = false;
  private readonly draw: () => void;
  private readonly redraw = throttle(500, () => this.draw());
  private readonly owned: vscode.Disposable;

  constructor(
    panel: vscode.WebviewPanel,
    private readonly selection: Selection,
    private readonly open: OpenTask,
  ) {
    this.attempts = attemptsByTask.get(open) ?? new Attempts(open.task);
    attemptsByTask.set(open, this.attempts);
    this.draw = drawLoop(panel, selection, async () => {
      this.map = await this.attempts.map(this.placedBy);
      return attemptsScreenOf(open, this.map);
    });
    this.owned = vscode.Disposable.from(
      this.redraw,
      selection.onDidChange(() =>
        selection.current === open ? this.redraw.request() : void panel.dispose(),
      ),
      panel.onDidChangeViewState(this.redraw.request),
      panel.webview.onDidReceiveMessage((message) =>
        selection.attempt(() => this.handle(AttemptsRequest.parse(message))),
      ),
    );
  }

  dispose(): void {
    this.owned.dispose();
  }

  private async handle(request: AttemptsRequest): Promise<void> {
    const { open } = this;
    if (request.type !== 'ready') this.selection.report(undefined);
    switch (request.type) {
      case 'ready':
        return this.draw();
      case 'open-attempt': {
        const spot =
          this.map && spotsOf(this.map).find((each) => each.snapshot === request.snapshot);
        return spot && openSnapshotDiff(open.task, spot.name, spot.snapshot);
      }
      case 'open-branch':
        return openEvidence(open.task, { kind: 'entry', entry: request.entry });
      case 'adopt':
        return adopt(open, request.branch);
      case 'place':
        if (request.by === 'model' && !this.judging) await this.judge();
        this.placedBy = request.by;
        return this.draw();
    }
  }

  private async judge(): Promise<void> {
    this.judging = true;
    try {
      const plan = await this.attempts.planJudging(await this.open.host());
      if (plan) await confirmAndJudge(plan);
    } finally {
      this.judging = false;
    }
  }
}

async function confirmAndJudge(plan: JudgingPlan): Promise<void> {
  const detail = `Each shows three diffs and asks whether A is nearer B or C.\n\nLikely spend: ${describeEstimate(plan)}.`;
  const question = `Ask ${plan.model} ${plan.questions} questions?`;
  if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Ask')))
    return;

  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: 'Comparing the attempts', cancellable: true };
  await vscode.window.withProgress(options, async (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    try {
      await plan.run(abort.signal, () => progress.report({ increment: 100 / plan.questions }));
    } catch (error) {
      if (!abort.signal.aborted) throw error;
    }
  });
}

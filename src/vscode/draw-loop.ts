// The draw loop of the review page and the Attempts panel.
import type * as vscode from 'vscode';
import { takingTurns } from '../support/concurrency';
import { problemOf } from './problems';
import type { Selection } from './selection';

/**
 * Returns the function that sends a visible panel what `load` gives. One load runs at a time, and
 * all the calls that come meanwhile share one more.
 */
export function drawLoop(
  panel: vscode.WebviewPanel,
  selection: Selection,
  load: () => Promise<object | undefined>,
): () => void {
  const inTurn = takingTurns();
  let isQueued = false;
  let isClosed = false;
  panel.onDidDispose(() => (isClosed = true));

  async function send(): Promise<void> {
    isQueued = false;
    const content = !isClosed && panel.visible && (await load());
    if (content && !isClosed) await panel.webview.postMessage(content);
  }

  return () => {
    if (isQueued) return;
    isQueued = true;
    inTurn(send).catch((error: unknown) => {
      // Reporting the error redraws every view, so a panel that stayed open would fail for ever.
      panel.dispose();
      selection.report(problemOf(error));
    });
  };
}

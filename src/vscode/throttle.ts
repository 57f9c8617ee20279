import type * as vscode from 'vscode';

export interface Throttle extends vscode.Disposable {
  request: () => void;
}

/** Runs `work` once, `ms` after the first of any number of requests. */
export function throttle(ms: number, work: () => void): Throttle {
  let timer: NodeJS.Timeout | undefined;
  return {
    request() {
      timer ??= setTimeout(() => {
        timer = undefined;
        work();
      }, ms);
    },
    dispose: () => clearTimeout(timer),
  };
}

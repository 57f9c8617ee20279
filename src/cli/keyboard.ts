// What a person types while a task runs: answers to approvals, more words, or /flush.
import { createInterface } from 'node:readline';
import { log } from './output';

/** Takes a line as the answer to the open question, and says whether it was one. */
let answer: ((line: string) => boolean) | undefined;
let allowAll = false;

export function hasKeyboard(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Passes on each line that is not an answer. Returns the way to stop listening. */
export function listen(onLine: (line: string) => void): () => void {
  // The terminal itself edits the line and turns Ctrl-C into a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  lines.on('line', (line) => {
    if (!answer?.(line.trim()) && line.trim()) onLine(line.trim());
  });
  lines.on('close', () => answer?.('n'));
  return () => lines.close();
}

export function askToRun(command: string, signal: AbortSignal, detail?: string): Promise<boolean> {
  if (allowAll || signal.aborted || process.stdin.readableEnded) return Promise.resolve(allowAll);
  const question = '  [y]es, [n]o, or [a]ll for this run?';
  const shown = detail ? `${command}\n\n${detail}` : command;
  log([['warning', '? Run this command?']], shown.replace(/^/gm, '    '), question);

  return new Promise((resolve) => {
    const settle = (approved: boolean): void => {
      answer = undefined;
      signal.removeEventListener('abort', withdraw);
      resolve(approved);
    };
    const withdraw = (): void => settle(false);
    signal.addEventListener('abort', withdraw);
    answer = (line) => {
      if (!/^(y|yes|n|no|a|all|)$/i.test(line)) return false;
      allowAll = /^a/i.test(line);
      settle(/^[ya]/i.test(line));
      return true;
    };
  });
}

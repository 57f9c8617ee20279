// What a person types while a task runs: answers to approvals, more words, or /flush.
import { readLines } from './footer';
import { log } from './output';

/** Takes a line as the answer to the open question, and says whether it was one. */
let answer: ((line: string) => boolean) | undefined;
let standingAnswer: boolean | undefined;

/** Passes on each line that is not an answer. Returns the way to stop listening. */
export function listen(onLine: (line: string) => void): () => void {
  const onInput = (line: string): void => {
    if (!answer?.(line.trim()) && line.trim()) onLine(line.trim());
  };
  return readLines(onInput, () => {
    // With nobody left to ask, every later question has the same answer.
    standingAnswer ??= false;
    answer?.('n');
  });
}

export function askToRun(command: string, signal: AbortSignal, detail?: string): Promise<boolean> {
  if (signal.aborted || standingAnswer !== undefined)
    return Promise.resolve(standingAnswer ?? false);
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
      if (/^a/i.test(line)) standingAnswer = true;
      settle(/^[ya]/i.test(line));
      return true;
    };
  });
}

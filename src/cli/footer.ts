// The terminal's last line: what is going on now, or what the user is typing. Output goes above it.
import { createInterface, type Interface } from 'node:readline';

const { stdin, stderr } = process;
const PROMPT = '> ';

let status = '';
let input: Interface | undefined;

export function hasKeyboard(): boolean {
  return stdin.isTTY && stderr.isTTY;
}

/** `text` must be one line, with no control characters. */
export function setStatus(text: string): void {
  // A line that wraps could not be cleared. Typing needs room, and wide characters take two columns.
  const room = Math.floor((stderr.columns - 6) / (input || /\P{ASCII}/u.test(text) ? 2 : 1));
  aboveFooter(() => (status = text && `  ${text.slice(0, room)} `));
}

export function aboveFooter(write: () => void): void {
  if (!stderr.isTTY) return write();
  const rows = input?.getCursorPos().rows ?? 0;
  if (input || status) {
    stderr.moveCursor(0, -rows);
    stderr.cursorTo(0);
    stderr.clearScreenDown();
  }
  write();
  if (!input) return void stderr.write(status);
  // Readline redraws from as many rows up as its line took.
  stderr.write('\n'.repeat(rows));
  input.setPrompt(input.line ? PROMPT : status + PROMPT);
  input.prompt(true);
}

/** Hands over each line that the user enters. Returns the way to stop listening. */
export function readLines(onLine: (line: string) => void, onEnd: () => void): () => void {
  const lines = (input = createInterface({ input: stdin, output: stderr, prompt: PROMPT }));
  lines.on('line', onLine);
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  lines.on('close', () => {
    input = undefined;
    stderr.cursorTo(0);
    stderr.clearLine(0);
    onEnd();
  });
  return () => lines.close();
}

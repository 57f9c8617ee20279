// Everything that reaches the terminal passes through here, so that a model's or a file's control
// characters are shown and never obeyed.
import { styleText } from 'node:util';
import { messageOf } from '../support/errors';
import type { Tone } from '../task';
import { printableJson } from '../support/json';
import { inert } from '../support/text';
import { aboveFooter } from './footer';

export type Style = Tone | 'dim' | 'bold' | 'italic' | 'code';

export type Piece = readonly [Style | undefined, string];

/** A line to print: plain pieces, and styled ones. */
export type Line = string | readonly (string | Piece)[];

const FORMATS = {
  good: 'green',
  bad: 'red',
  warning: 'yellow',
  dim: 'dim',
  bold: 'bold',
  italic: 'italic',
  code: 'cyan',
} as const;

function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const coloured = stream.isTTY && stream.hasColors();
  const render = (piece: string | Piece): string => {
    const [style, text] = typeof piece === 'string' ? [undefined, piece] : piece;
    return style && coloured && text ? styleText(FORMATS[style], inert(text)) : inert(text);
  };
  const text = lines.map((line) => (typeof line === 'string' ? [line] : line).map(render).join(''));
  stream.write(`${text.join('\n')}\n`);
}

let waiting: Promise<void> | undefined;

/** Writes at once, unless lines that belong earlier are still being prepared. */
function inOrder(work: () => void): void {
  if (waiting) enqueue(work);
  else work();
}

function enqueue(work: () => void | Promise<void>): void {
  const done: Promise<void> = Promise.resolve(waiting)
    .then(work)
    .finally(() => {
      if (waiting === done) waiting = undefined;
    });
  waiting = done;
}

/** Results go to stdout. */
export function print(...lines: Line[]): void {
  inOrder(() => write(process.stdout, lines));
}

/** Progress and errors go to stderr. */
export function log(...lines: Line[]): void {
  inOrder(() => logNow(lines));
}

export function logError(error: unknown): void {
  log(`unprimed: ${messageOf(error)}`);
}

/** Keeps this place in the output for lines that are not ready yet. `lines` must not reject. */
export function logWhenReady(lines: Promise<Line[]>): void {
  enqueue(async () => {
    const ready = await lines;
    if (ready.length > 0) logNow(ready);
  });
}

function logNow(lines: readonly Line[]): void {
  aboveFooter(() => write(process.stderr, lines));
}

export function printJson(value: object): void {
  process.stdout.write(printableJson(value));
}

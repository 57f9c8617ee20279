// The results file: a line of JSON for each arm of each case, under the setup that produced it.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { Refusal } from './options.js';

export class Results {
  #file;
  #rows = [];
  /** Where the last whole line ends, if a torn one follows. */
  #tornAt;

  /** With no file, results last as long as the process. */
  constructor(file) {
    this.#file = file;
    if (!file || !fs.existsSync(file)) return;
    const lines = fs.readFileSync(file, 'utf8').split('\n');
    const torn = lines.pop();
    this.#rows = lines.map((line, index) => parseRow(line) ?? this.#refuse(index));
    if (!torn) return;
    // Only the start of a row is ours to cut off.
    if (!'{"setup":'.startsWith(torn.slice(0, 9))) this.#refuse(lines.length);
    this.#tornAt = Buffer.byteLength(lines.map((line) => `${line}\n`).join(''));
  }

  setups() {
    const distinct = new Set(this.#rows.map(({ setup }) => JSON.stringify(setup)));
    return [...distinct].map((setup) => JSON.parse(setup));
  }

  rowsOf(setup) {
    return this.#rows.filter((row) => JSON.stringify(row.setup) === JSON.stringify(setup));
  }

  add(setup, result) {
    const row = { setup, ...result };
    this.#rows.push(row);
    if (!this.#file) return;
    fs.mkdirSync(dirname(this.#file), { recursive: true });
    if (this.#tornAt !== undefined) fs.truncateSync(this.#file, this.#tornAt);
    this.#tornAt = undefined;
    fs.appendFileSync(this.#file, `${JSON.stringify(row)}\n`);
  }

  #refuse(index) {
    throw new Refusal(
      `Line ${index + 1} of ${this.#file} is not a result. Remove the line, or name another file.`,
    );
  }
}

function parseRow(line) {
  try {
    const row = JSON.parse(line);
    return row.setup && row.case && row.arm ? row : undefined;
  } catch {
    return undefined;
  }
}

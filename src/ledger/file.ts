import * as fs from 'node:fs';

export const OWNER_ONLY = { mode: 0o600 };
const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 20;

/** A file of lines that only grows. It remembers where each line that it has seen ends. */
export class LineFile {
  private readonly ends = [0];

  constructor(readonly path: string) {}

  /** Lends each new line. One that is still being written, or that `take` refuses, waits. */
  readNew(take: (line: Buffer) => void): void {
    let buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.unreadBytes()));
    while (buffer.length > 0) {
      const bytes = this.read(this.end, buffer);
      let start = 0;
      for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        take(bytes.subarray(start, end));
        this.ends.push(this.end + end + 1 - start);
      }
      if (bytes.length < CHUNK_BYTES || bytes.length < buffer.length) return;
      if (start === 0) buffer = Buffer.allocUnsafe(4 * buffer.length);
    }
  }

  /** The line with this number, counted from 1. */
  line(number: number): Buffer {
    const [start = 0, end = 0] = this.ends.slice(number - 1, number + 1);
    return this.read(start, Buffer.allocUnsafe(end - start));
  }

  append(writer: number, line: Buffer): void {
    this.setTornLineAside();
    fs.writeFileSync(writer, line);
    this.ends.push(this.end + line.length);
  }

  private get end(): number {
    return this.ends.at(-1) ?? 0;
  }

  /** A crash or a full disk can leave half a line, which was never acknowledged. */
  private setTornLineAside(): void {
    const torn = this.read(this.end, Buffer.allocUnsafe(this.unreadBytes()));
    if (torn.length === 0) return;
    fs.appendFileSync(`${this.path}.torn`, Buffer.concat([torn, Buffer.of(NEWLINE)]), OWNER_ONLY);
    fs.truncateSync(this.path, this.end);
  }

  private unreadBytes(): number {
    return Math.max(0, (fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) - this.end);
  }

  private read(position: number, bytes: Buffer): Buffer {
    if (bytes.length === 0) return bytes;
    const reader = fs.openSync(this.path, 'r');
    try {
      return bytes.subarray(0, fs.readSync(reader, bytes, { position }));
    } finally {
      fs.closeSync(reader);
    }
  }
}

import * as fs from 'node:fs';
import { UserError } from '../support/errors';

export const OWNER_ONLY = { mode: 0o600 };
const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 18;

/** A file of lines that only grows. It remembers where each line that it has seen ends. */
export class LineFile {
  private readonly ends = [0];

  constructor(readonly path: string) {}

  /** Forgets what was read. The next read starts at the first line, or this many from the end. */
  rewind(lines = Infinity): void {
    this.ends.splice(0, Infinity, lines === Infinity ? 0 : this.startOfLast(lines));
  }

  /** Passes each new line to `take`. One that is half written, or on which `take` throws, is read again later. */
  readNew(take: (line: Buffer) => void): void {
    while (this.readChunk(take));
  }

  /** As {@link readNew}, but only a chunk's worth. Says whether more may follow. */
  readChunk(take: (line: Buffer) => void): boolean {
    let buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.unreadBytes()));
    while (buffer.length > 0) {
      const bytes = this.read(this.end, buffer);
      let start = 0;
      for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
        take(bytes.subarray(start, end));
        this.ends.push(this.end + end + 1 - start);
      }
      if (bytes.length < CHUNK_BYTES || bytes.length < buffer.length) return false;
      if (start > 0) return true;
      buffer = Buffer.allocUnsafe(4 * buffer.length);
    }
    return false;
  }

  /** Whether reading began at the first line. */
  get isWhole(): boolean {
    return this.ends[0] === 0;
  }

  /** The line with this number, counted from 1 where reading began. */
  line(number: number): Buffer {
    this.requireIntact();
    const [start = 0, end = 0] = this.ends.slice(number - 1, number + 1);
    return this.read(start, Buffer.allocUnsafe(end - start));
  }

  append(writer: number, line: Buffer): void {
    this.requireIntact();
    this.setTornLineAside();
    fs.writeFileSync(writer, line);
    this.ends.push(this.end + line.length);
  }

  /** Refuses a file that has lost lines since they were read, as when its task was deleted. */
  requireIntact(): void {
    if (this.size() >= this.end) return;
    throw new UserError(
      'no-task',
      `${this.path} was deleted or cut while its task was open. Open another task.`,
    );
  }

  private startOfLast(lines: number): number {
    let left = lines;
    for (let end = this.size(); end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const bytes = this.read(start, Buffer.allocUnsafe(end - start));
      for (let at = bytes.length; at > 0 && (at = bytes.lastIndexOf(NEWLINE, at - 1)) !== -1;)
        if (left-- === 0) return start + at + 1;
    }
    return 0;
  }

  private get end(): number {
    return this.ends.at(-1) ?? 0;
  }

  /** A crash or a full disk can leave half a line, which was never acknowledged. */
  private setTornLineAside(): void {
    const torn = this.read(this.end, Buffer.allocUnsafe(this.unreadBytes()));
    if (torn.length === 0) return;
    if (torn.includes(NEWLINE)) {
      throw new UserError(
        'task-busy',
        'Another process has taken over this task, so this one stops. Go on with it there.',
      );
    }
    fs.appendFileSync(`${this.path}.torn`, Buffer.concat([torn, Buffer.of(NEWLINE)]), OWNER_ONLY);
    fs.truncateSync(this.path, this.end);
  }

  private unreadBytes(): number {
    return Math.max(0, this.size() - this.end);
  }

  private size(): number {
    return fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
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

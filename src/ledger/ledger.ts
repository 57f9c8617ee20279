import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Draft, EventOf, LedgerEvent } from './events';
import { isLocked, tryLock } from './lock';
import { parseEvent } from './parse';

/** A pure function of the events, written as steps so that each event is visited only once. */
export interface Fold<State> {
  start(): State;
  step(state: State, event: LedgerEvent): void;
}

const FILE = 'ledger.jsonl';
const OWNER_ONLY = { mode: 0o600 };
const NEWLINE = 0x0a;

/**
 * A task's append-only event log, one JSON line an event. Anyone may read it; appending takes the
 * lock. Appends are synchronous, so nothing can act on an event that is not yet on disk.
 */
export class Ledger {
  private readonly list: LedgerEvent[] = [];
  private readonly listeners = new Set<(event: LedgerEvent) => void>();
  private readonly folds = new Map<Fold<unknown>, { state: unknown; seen: number }>();
  private readonly file: string;
  readonly lockFolder: string;
  private bytesRead = 0;
  private writer: number | undefined;

  constructor(readonly folder: string) {
    this.file = join(folder, FILE);
    this.lockFolder = join(folder, 'lock');
    this.refresh();
  }

  get events(): readonly LedgerEvent[] {
    return this.list;
  }

  /** The event with an id such as `E12`. */
  entry(id: string): LedgerEvent | undefined {
    return this.list[Number(/^E(\d+)$/.exec(id)?.[1]) - 1];
  }

  all<Type extends LedgerEvent['type']>(type: Type): EventOf<Type>[] {
    return this.list.filter((event): event is EventOf<Type> => event.type === type);
  }

  last<Type extends LedgerEvent['type']>(type: Type): EventOf<Type> | undefined {
    return this.list.findLast((event): event is EventOf<Type> => event.type === type);
  }

  derive<State>(fold: Fold<State>): Readonly<State> {
    const memo = this.folds.get(fold) ?? { state: fold.start(), seen: 0 };
    this.folds.set(fold, memo);
    const state = memo.state as State;
    for (const event of this.list.slice(memo.seen)) fold.step(state, event);
    memo.seen = this.list.length;
    return state;
  }

  subscribe(listener: (event: LedgerEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Takes in what other processes have appended. A line still being written waits. */
  refresh(): void {
    const bytes = this.unread();
    let start = 0;
    for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      const event = parseEvent(bytes.toString('utf8', start, end), this.list.length + 1, this.file);
      this.accept(event, end + 1 - start);
    }
  }

  isLocked(): boolean {
    return this.writer !== undefined || isLocked(this.lockFolder);
  }

  /** Resolves to a function that releases the lock, or to `undefined` while another holds it. */
  async tryLock(): Promise<(() => void) | undefined> {
    const release = await tryLock(this.lockFolder);
    if (!release) return undefined;
    try {
      this.refresh();
      const writer = (this.writer = fs.openSync(this.file, 'a', OWNER_ONLY.mode));
      return () => {
        this.writer = undefined;
        fs.closeSync(writer);
        release();
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  append<Event extends Draft>(draft: Event): Event & Pick<LedgerEvent, 'seq' | 'at'> {
    if (this.writer === undefined) throw new Error('Appending to a ledger takes its lock.');
    this.setTornLineAside();
    const event = { seq: this.list.length + 1, at: new Date().toISOString(), ...draft };
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    fs.writeFileSync(this.writer, line);
    this.accept(event, line.length);
    return event;
  }

  /** A new ledger that starts with the same events, already locked for writing. */
  async copyTo(folder: string): Promise<{ ledger: Ledger; release: () => void }> {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.copyFileSync(this.file, join(folder, FILE));
    const ledger = new Ledger(folder);
    const release = await ledger.tryLock();
    if (!release) throw new Error(`${folder} is in use.`);
    return { ledger, release };
  }

  /** Keeps a large text beside the ledger, and returns the name that an event holds instead. */
  storeBlob(text: string): string {
    const name = createHash('sha256').update(text).digest('hex').slice(0, 32);
    fs.mkdirSync(join(this.folder, 'blobs'), { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(this.folder, 'blobs', name), text, OWNER_ONLY);
    return name;
  }

  readBlob(name: string): string {
    return fs.readFileSync(join(this.folder, 'blobs', name), 'utf8');
  }

  private accept(event: LedgerEvent, bytes: number): void {
    this.list.push(event);
    this.bytesRead += bytes;
    for (const listener of this.listeners) listener(event);
  }

  /** A crash or a full disk can leave half a line, which was never acknowledged. */
  private setTornLineAside(): void {
    const torn = this.unread();
    if (torn.length === 0) return;
    fs.appendFileSync(`${this.file}.torn`, Buffer.concat([torn, Buffer.of(NEWLINE)]), OWNER_ONLY);
    fs.truncateSync(this.file, this.bytesRead);
  }

  private unread(): Buffer {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
    const bytes = Buffer.alloc(Math.max(0, size - this.bytesRead));
    if (bytes.length === 0) return bytes;
    const reader = fs.openSync(this.file, 'r');
    try {
      return bytes.subarray(0, fs.readSync(reader, bytes, { position: this.bytesRead }));
    } finally {
      fs.closeSync(reader);
    }
  }
}

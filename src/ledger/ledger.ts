import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { mask, maskAll } from '../support/secrets';
import { entryNumber, type Draft, type EventOf, type LedgerEvent } from './events';
import { LineFile, OWNER_ONLY } from './file';
import { formatLine, parseHead, parseLine, seqOf, type Head } from './line';
import { isLocked, tryLock } from './lock';
import { upgrade } from './upgrade';

/** A pure function of the events, written as steps so that each event is visited only once. */
export interface Fold<State> {
  start(): State;
  step(state: State, event: LedgerEvent): void;
}

/** Names and ids must stay usable, and a provider wants its reasoning (`echo`) back untouched. */
const NEVER_MASKED = new Set(
  'type context call id model path paths from found doubtful saved restored conflicts absent before after snapshot base echo settings session source'.split(
    ' ',
  ),
);

export function ledgerFile(folder: string): string {
  return join(folder, 'ledger.jsonl');
}

export function lockFolder(folder: string): string {
  return join(folder, 'lock');
}

/**
 * A task's append-only event log, one JSON line an event. Anyone may read it; appending takes the
 * lock. Appends are synchronous, so nothing can act on an event that is not yet on disk. The
 * bulk of a long event stays there too, behind a getter, so memory does not grow with the text.
 */
export class Ledger {
  private readonly list: LedgerEvent[] = [];
  private readonly byType = new Map<string, LedgerEvent[]>();
  private readonly bulkGetters = new Map<string, PropertyDescriptor>();
  private readonly listeners = new Set<(event: LedgerEvent) => void>();
  private readonly folds = new Map<Fold<unknown>, { state: unknown; seen: number }>();
  private readonly file: LineFile;
  readonly lockFolder: string;
  private writer: number | undefined;
  /** How many events lie before those that were read. */
  private skipped = 0;

  /** With `last`, only that many events are read, so that a long ledger opens as fast as a short. */
  constructor(
    readonly folder: string,
    { read = true, last = Infinity } = {},
  ) {
    this.file = new LineFile(ledgerFile(folder));
    this.file.rewind(last);
    this.lockFolder = lockFolder(folder);
    if (read) this.refresh();
  }

  /** Reads a long ledger without holding up the process. `digest` runs after each chunk. */
  static async open(folder: string, digest: (ledger: Ledger) => void): Promise<Ledger> {
    const ledger = new Ledger(folder, { read: false });
    while (ledger.file.readChunk((line) => ledger.take(line))) {
      digest(ledger);
      await nextTurn();
    }
    return ledger;
  }

  /** Reads the events that `last` passed over. */
  readWhole(): void {
    if (this.file.isWhole) return;
    this.skipped = this.list.length = 0;
    this.byType.clear();
    this.folds.clear();
    this.file.rewind();
    this.refresh();
  }

  get events(): readonly LedgerEvent[] {
    return this.list;
  }

  /** The event with an id such as `E12`. */
  entry(id: string): LedgerEvent | undefined {
    return this.list[entryNumber(id) - 1 - this.skipped];
  }

  all<Type extends LedgerEvent['type']>(type: Type): readonly EventOf<Type>[] {
    return (this.byType.get(type) ?? []) as EventOf<Type>[];
  }

  last<Type extends LedgerEvent['type']>(type: Type): EventOf<Type> | undefined {
    return this.all(type).at(-1);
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
    const known = this.list.length;
    try {
      this.file.readNew((line) => this.take(line));
    } finally {
      if (this.listeners.size > 0) this.list.slice(known).forEach((event) => this.announce(event));
    }
  }

  isLocked(): boolean {
    return this.writer !== undefined || isLocked(this.lockFolder);
  }

  /** Resolves to a function that releases the lock, or to `undefined` while another holds it. */
  async tryLock(): Promise<(() => void) | undefined> {
    this.file.requireIntact();
    const release = await tryLock(this.lockFolder);
    if (!release) return undefined;
    try {
      this.refresh();
      const writer = (this.writer = fs.openSync(this.file.path, 'a', OWNER_ONLY.mode));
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

  /** Secrets are masked here. Models are shown only what a ledger holds, so none sees them. */
  append<Event extends Draft>(draft: Event): Event & Pick<LedgerEvent, 'seq' | 'at'> {
    if (this.writer === undefined) throw new Error('Appending to a ledger takes its lock.');
    const event = {
      seq: this.nextSeq,
      at: new Date().toISOString(),
      ...maskAll(draft, NEVER_MASKED),
    };
    const line = formatLine(event);
    // What could not be read back is never written.
    const head = parseHead(line, event.seq, this.file.path);
    this.file.append(this.writer, line);
    this.announce(this.keep(head, line));
    return event;
  }

  /** Tells the user something, unless this task has told them already. */
  noticeOnce(text: string): void {
    if (!this.all('noticed').some((event) => event.text === text))
      this.append({ type: 'noticed', text });
  }

  /** A new ledger that starts with the same events, already locked for writing. */
  async copyTo(folder: string): Promise<{ ledger: Ledger; release: () => void }> {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.copyFileSync(this.file.path, ledgerFile(folder));
    this.copyBlobsTo(folder);
    const ledger = new Ledger(folder);
    const release = await ledger.tryLock();
    if (!release) throw new Error(`${folder} is in use.`);
    return { ledger, release };
  }

  copyBlobsTo(folder: string): void {
    const blobs = join(this.folder, 'blobs');
    if (fs.existsSync(blobs)) fs.cpSync(blobs, join(folder, 'blobs'), { recursive: true });
  }

  /** Keeps a large text, or bytes, beside the ledger. Returns the name that an event holds instead. */
  storeBlob(raw: string | Uint8Array): string {
    const content = typeof raw === 'string' ? mask(raw) : raw;
    const name = hash('sha256', content).slice(0, 32);
    fs.mkdirSync(join(this.folder, 'blobs'), { recursive: true, mode: 0o700 });
    const file = join(this.folder, 'blobs', name);
    // Writing it again would put a blob that is already on record at the mercy of a crash.
    if (fs.statSync(file, { throwIfNoEntry: false })?.size !== Buffer.byteLength(content))
      fs.writeFileSync(file, content, OWNER_ONLY);
    return name;
  }

  readBlob(name: string, encoding: 'utf8' | 'base64' = 'utf8'): string {
    return fs.readFileSync(join(this.folder, 'blobs', name), encoding);
  }

  private get nextSeq(): number {
    return this.skipped + this.list.length + 1;
  }

  private take(line: Buffer): void {
    if (this.list.length === 0 && !this.file.isWhole) this.skipped = seqOf(line) - 1;
    this.keep(parseHead(line, this.nextSeq, this.file.path), line);
  }

  private keep({ event: parsed, bulk }: Head, line: Buffer): LedgerEvent {
    upgrade(parsed, {
      said: this.all('user-said'),
      readWhole: () => parseLine(line, parsed.seq, this.file.path),
    });
    const event = bulk ? this.withBulkOnDisk(parsed, bulk) : parsed;
    this.list.push(event);
    if (!this.byType.get(event.type)?.push(event)) this.byType.set(event.type, [event]);
    return event;
  }

  private announce(event: LedgerEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  /** Events share one getter a field, so that the engine keeps them compact. */
  private withBulkOnDisk(event: LedgerEvent, field: string): LedgerEvent {
    const { file } = this;
    const lineOf = (seq: number): Buffer => file.line(seq - this.skipped);
    const getter = this.bulkGetters.get(field) ?? {
      enumerable: true,
      get(this: LedgerEvent): unknown {
        return Reflect.get(parseLine(lineOf(this.seq), this.seq, file.path), field);
      },
    };
    this.bulkGetters.set(field, getter);
    return Object.defineProperty(event, field, getter);
  }
}

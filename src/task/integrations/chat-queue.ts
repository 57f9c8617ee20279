// What a chat's hooks leave for each other. Each hook is a process of its own, which may run beside
// others or be killed, so all that it learns goes into a file before it tries for the ledger's lock.
import { hash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { recordsFolder, type Repository } from '../../git/repository';
import { Id } from '../../ledger/events';
import { fingerprint } from '../../snapshot/capture/fingerprint';
import { snapshotWorkingFiles } from '../../snapshot/capture/with-working-files';
import { isAlive } from '../../support/is-alive';
import { STEP_KINDS } from '../../trajectory/step';
import type { Call } from '../../transcripts/transcript';
import { readJson, writeAtomically } from '../shared-files';

/** The files at one moment. `at` is that moment, in milliseconds. */
const Look = z.object({ snapshot: Id, fingerprint: z.string(), at: z.number() });
type Look = z.infer<typeof Look>;

const QueuedCall = z.object({
  type: z.literal('call'),
  id: z.string(),
  kind: z.enum(STEP_KINDS),
  subject: z.string(),
  paths: z.array(z.string()).optional(),
  input: z.string().optional(),
  output: z.string(),
  failed: z.boolean(),
  exitCode: z.number().optional(),
  before: Look.optional(),
  after: Look.optional(),
  /** No hook ran just before it, so `before` is only the latest look at the files. */
  unannounced: z.boolean().optional(),
  /** The process that has yet to add `after`. */
  awaits: z.number().optional(),
});
export type QueuedCall = z.infer<typeof QueuedCall>;

const Queued = z.discriminatedUnion('type', [
  QueuedCall,
  z.object({
    type: z.literal('said'),
    id: z.string(),
    text: z.string(),
    question: z.string().optional(),
  }),
]);
export type Queued = z.infer<typeof Queued>;

type CallName = Pick<Call, 'id' | 'kind' | 'subject'>;

/** Longer than any agent lets a hook run. After that, a living process only shares its id. */
const SNAPSHOT_MS = 120_000;

export function chatsFolder(repository: Repository): string {
  return join(recordsFolder(repository), 'chats');
}

/** The folder of a chat's queue, and with `.json` its bookmark. */
export function chatPath(repository: Repository, session: string): string {
  return join(chatsFolder(repository), digest(`${repository.gitDir} ${session}`));
}

export class ChatQueue {
  private readonly folder: string;
  readonly lockFolder: string;

  constructor(
    private readonly repository: Repository,
    session: string,
  ) {
    this.folder = chatPath(repository, session);
    this.lockFolder = join(this.folder, 'lock');
  }

  get lastLook(): Look | undefined {
    return this.read('files', Look);
  }

  /** The files as they are now. A snapshot is taken only if they may differ from the last look. */
  async look(): Promise<Look> {
    const { repository, lastLook } = this;
    const at = Date.now();
    // Taken first, so that a file which changes during the snapshot calls for another.
    const print = await fingerprint(repository);
    if (lastLook?.fingerprint === print) return { ...lastLook, at };
    const snapshot = await snapshotWorkingFiles(repository);
    const look = { snapshot, fingerprint: print, at };
    this.write('files', look);
    return look;
  }

  /** Notes the files just before a call, so that what the user did until then stays the user's. */
  async announce(call: CallName): Promise<void> {
    this.write(announcementOf(call), await this.look());
  }

  /** Some agents give a call no id, and it is then known by what it does. */
  takeAnnouncement(call: CallName): Look | undefined {
    const own = announcementOf(call);
    const alike = this.names().filter((name) => name.startsWith(announcementPrefix(call)));
    const names = alike.includes(own) ? [own] : alike;
    const looks = names.flatMap((name) => this.read(name, Look) ?? []);
    for (const name of names) this.remove(name);
    return looks.sort((a, b) => a.at - b.at).at(-1);
  }

  /** Returns the way to replace the entry, which keeps its place. */
  add(entry: Queued): (finished: Queued) => void {
    const name = `${Date.now()}-${randomUUID()}.entry`;
    this.write(name, entry);
    return (finished) => this.write(name, finished);
  }

  /** Oldest first, without those that a hook is still working on. */
  ready(): { entry: Queued; queuedAt: number; done: () => void }[] {
    return this.names()
      .filter((name) => name.endsWith('.entry'))
      .flatMap((name) => {
        const entry = this.read(name, Queued);
        const queuedAt = parseInt(name);
        const isInHand =
          entry?.type === 'call' &&
          entry.awaits !== undefined &&
          isAlive(entry.awaits) &&
          Date.now() - queuedAt < SNAPSHOT_MS;
        return entry && !isInHand ? { entry, queuedAt, done: () => this.remove(name) } : [];
      });
  }

  private names(): string[] {
    return fs.existsSync(this.folder) ? fs.readdirSync(this.folder).sort() : [];
  }

  /** `undefined` for a file that another hook has taken. */
  private read<Value>(name: string, schema: z.ZodType<Value>): Value | undefined {
    return readJson(join(this.folder, name), schema);
  }

  private write(name: string, value: object): void {
    writeAtomically(join(this.folder, name), JSON.stringify(value));
  }

  private remove(name: string): void {
    fs.rmSync(join(this.folder, name), { force: true });
  }
}

function announcementPrefix({ kind, subject }: CallName): string {
  return `before-${digest(`${kind} ${subject}`)}`;
}

function announcementOf(call: CallName): string {
  return `${announcementPrefix(call)}-${digest(call.id)}`;
}

function digest(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

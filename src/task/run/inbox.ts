// How other processes reach the one that holds a task's lock. A request is a small file, which is
// renamed as it moves on: ID.json while it waits, ID.taken while it is served, then ID.reply.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ifMissing } from '../../support/errors';
import { isAlive } from '../../support/is-alive';
import { AttachedImage } from '../images';
import { readJson, writeAtomically } from '../shared-files';

const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), text: z.string(), images: z.array(AttachedImage).optional() }),
  z.object({ type: z.literal('amend'), text: z.string(), withdraws: z.string().optional() }),
  z.object({
    type: z.literal('flush'),
    rollBack: z.string().optional(),
    model: z.string().optional(),
  }),
  z.object({ type: z.literal('waive'), id: z.string(), text: z.string() }),
  z.object({ type: z.literal('skip') }),
  z.object({ type: z.literal('fork'), overrides: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('stop') }),
]);
export type Request = z.infer<typeof Request>;

const Envelope = z.object({ sender: z.number(), request: Request });

/** `code` is a `UserError`'s. Without a failure, the request was carried out. */
const Reply = z.object({
  failure: z.object({ message: z.string(), code: z.string().optional() }).optional(),
});
export type Reply = z.infer<typeof Reply>;

export interface Sent {
  /** It is `gone` when an earlier release has taken it, since those send no reply. */
  status(): 'waiting' | 'taken' | 'gone' | Reply;
  withdraw(): void;
}

export interface Received {
  request: Request;
  /** Only the first reply counts. */
  reply(reply: Reply): void;
  /** Whether the sender wants the task to wait, as while the user edits the decision log. */
  isHeld(): boolean;
}

export class Inbox {
  private readonly folder: string;

  constructor(taskFolder: string) {
    this.folder = join(taskFolder, 'inbox');
  }

  send(request: Request): Sent {
    const id = join(this.folder, `${Date.now()}-${randomUUID()}`);
    writeAtomically(`${id}.json`, JSON.stringify({ sender: process.pid, request }));
    return {
      // Looks in the order of the renames, so that it cannot miss the file in between.
      status() {
        if (fs.existsSync(`${id}.json`)) return 'waiting';
        if (fs.existsSync(`${id}.taken`)) return 'taken';
        return readJson(`${id}.reply`, Reply) ?? 'gone';
      },
      withdraw() {
        for (const step of ['json', 'taken', 'reply']) fs.rmSync(`${id}.${step}`, { force: true });
      },
    };
  }

  /** Keeps the task from going on after a flush that this process asks for, until the work ends. */
  async whileHolding(work: () => Promise<void>): Promise<void> {
    writeAtomically(this.holdFile(process.pid), '');
    await work().finally(() => fs.rmSync(this.holdFile(process.pid), { force: true }));
  }

  /** Takes the waiting requests, oldest first. Only the holder of the lock may call it. */
  *receive(): Generator<Received> {
    if (!fs.existsSync(this.folder)) return;
    for (const name of fs.readdirSync(this.folder).sort()) {
      if (!name.endsWith('.json')) continue;
      const id = join(this.folder, name.slice(0, -'.json'.length));
      const envelope = readJson(`${id}.json`, Envelope);
      // A stop or a flush that nobody waits for was meant for an earlier run. Words never expire.
      if (!envelope || !('text' in envelope.request || isAlive(envelope.sender))) {
        fs.rmSync(`${id}.json`, { force: true });
      } else if (renameIfThere(`${id}.json`, `${id}.taken`)) {
        const { request, sender } = envelope;
        yield {
          request,
          reply: (reply) => sendReply(id, sender, reply),
          isHeld: () => fs.existsSync(this.holdFile(sender)) && isAlive(sender),
        };
      }
    }
  }

  private holdFile(sender: number): string {
    return join(this.folder, `${sender}.hold`);
  }
}

function sendReply(id: string, sender: number, reply: Reply): void {
  if (!fs.existsSync(`${id}.taken`)) return;
  if (!isAlive(sender)) return fs.rmSync(`${id}.taken`, { force: true });
  fs.writeFileSync(`${id}.taken`, JSON.stringify(reply));
  renameIfThere(`${id}.taken`, `${id}.reply`);
}

/** The sender may withdraw a request at any moment. */
function renameIfThere(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch (error) {
    return ifMissing(error) ?? false;
  }
}

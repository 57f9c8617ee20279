// How other processes reach the one that holds a task's lock: a folder of small files.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';

const Request = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), text: z.string() }),
  z.object({ type: z.literal('flush') }),
  z.object({ type: z.literal('stop') }),
]);
export type Request = z.infer<typeof Request>;

export const POLL_MS = 100;

export class Inbox {
  private readonly folder: string;

  constructor(taskFolder: string) {
    this.folder = join(taskFolder, 'inbox');
  }

  /** Returns a function that takes the request back. */
  send(request: Request): () => void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const file = join(this.folder, `${Date.now()}-${randomUUID()}`);
    // Renamed into place, so that a reader never sees half of it.
    fs.writeFileSync(file, JSON.stringify(request));
    fs.renameSync(file, `${file}.json`);
    return () => fs.rmSync(`${file}.json`, { force: true });
  }

  /** Only for the holder of the lock. */
  drain(handle: (request: Request) => void): void {
    if (!fs.existsSync(this.folder)) return;
    for (const name of fs.readdirSync(this.folder).sort()) {
      if (!name.endsWith('.json')) continue;
      const file = join(this.folder, name);
      const request = Request.safeParse(JSON.parse(fs.readFileSync(file, 'utf8'))).data;
      if (request) handle(request);
      fs.rmSync(file);
    }
  }
}

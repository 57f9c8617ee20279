// Files that git ignores are in no snapshot, and often hold secrets. So their versions are kept in
// a folder beside the ledger that no export, bundle or branch is given.
import { randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { IgnoredChange, KeptFile } from '../ledger/aside';
import type { Ledger } from '../ledger/ledger';
import type { Content } from '../snapshot/undo/disk';
import type { FileChange } from '../snapshot/undo/revert';
import { ifMissing } from '../support/errors';

/** A folder of copies of files, which only their owner can read. */
export class Copies {
  constructor(
    readonly folder: string,
    /** Whether each write waits for the disk, because the copy may be the only one. */
    private readonly flush = false,
  ) {}

  static ofIgnoredFiles(ledger: Ledger): Copies {
    return new Copies(join(ledger.folder, 'ignored'), true);
  }

  async keep(content?: Content): Promise<KeptFile | undefined> {
    if (!content) return undefined;
    const { bytes, ...modes } = content;
    // The name is random because ledgers are shared, and a hash would give a short secret away.
    const name = randomBytes(16).toString('hex');
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.folder, name), bytes, { mode: 0o600, flush: this.flush });
    return { name, ...modes };
  }

  async read(file?: KeptFile): Promise<Content | undefined> {
    const bytes = file && (await readFile(join(this.folder, file.name)).catch(ifMissing));
    return bytes && { bytes, mode: file.mode, permissions: file.permissions };
  }

  async keepAll(changes: readonly FileChange[]): Promise<IgnoredChange[]> {
    const kept = [];
    for (const { path, old, next } of changes)
      kept.push({ path, old: await this.keep(old), next: await this.keep(next) });
    return kept;
  }

  /** `lost` are the paths with a copy missing, as in a task that came in a bundle. */
  async readAll(
    kept: readonly IgnoredChange[],
  ): Promise<{ changes: FileChange[]; lost: string[] }> {
    const [changes, lost]: [FileChange[], string[]] = [[], []];
    for (const each of kept) {
      const [old, next] = [await this.read(each.old), await this.read(each.next)];
      if ((each.old && !old) || (each.next && !next)) lost.push(each.path);
      else changes.push({ path: each.path, old, next });
    }
    return { changes, lost };
  }
}

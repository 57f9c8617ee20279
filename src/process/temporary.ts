// Folders and files that must not outlive this process.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { chmod, mkdir, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ifMissing } from '../support/errors';
import { isAlive } from '../support/is-alive';
import { onDeath } from './janitor';

interface TempFolder {
  path: string;
  dispose: () => Promise<void>;
}

const live = new Set<string>();
// The janitor only acts after this process has gone, too late for a caller that waits for it.
// Windows has no janitor at all.
process.once('exit', () => {
  try {
    for (const path of live) rmSync(path, { recursive: true, force: true });
  } catch {
    // The janitor tries again.
  }
});

/** The name holds our process id, so that `abandonedFolders` finds it if it is never removed. */
export async function createTempFolder(prefix: string, parent = tmpdir()): Promise<TempFolder> {
  const path = join(parent, `${prefix}${process.pid}-${randomBytes(6).toString('hex')}`);
  const cancelCleanUp = onDeath('remove', path);
  await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
    cancelCleanUp();
    throw error;
  });
  live.add(path);
  const forget = (): void => {
    live.delete(path);
    cancelCleanUp();
  };
  return { path, dispose: () => removeFolder(path).finally(forget) };
}

/** The temporary folders in `parent` whose process has died. */
export async function abandonedFolders(parent: string, prefix = ''): Promise<string[]> {
  const owned = new RegExp(`^${prefix}(\\d+)-`);
  return ((await readdir(parent).catch(ifMissing)) ?? []).flatMap((name) => {
    const owner = owned.exec(name)?.[1];
    return owner && !isAlive(Number(owner)) ? join(parent, name) : [];
  });
}

/** Lends a free name beside `file`, to write to and then rename. Nothing stays under that name. */
export async function withDraft<T>(file: string, use: (draft: string) => Promise<T>): Promise<T> {
  const draft = join(dirname(file), `.unprimed-${randomBytes(6).toString('hex')}.tmp`);
  const cancelCleanUp = onDeath('unlink', draft);
  return use(draft).finally(() => rm(draft, { force: true }).finally(cancelCleanUp));
}

export function isDraft(path: string): boolean {
  return /(^|[\\/])\.unprimed-[\da-f]{12}\.tmp$/.test(path);
}

export async function removeFolder(folder: string): Promise<void> {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    await rm(folder, options);
  } catch {
    await makeWritable(folder);
    await rm(folder, options);
  }
}

/** Some tools, such as Go's module cache, leave folders that cannot be emptied as they are. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700).catch(ifMissing);
  for (const entry of (await readdir(folder, { withFileTypes: true }).catch(ifMissing)) ?? []) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}

// Lets one process at a time write a ledger. Each contender leaves a claim and then looks for
// others, so two can both lose but never both win. Anyone can safely remove a dead owner's claim.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onDeath } from '../process/janitor';
import { thisMachine } from '../process/machine';
import { isAlive } from '../support/is-alive';

const ATTEMPTS = 4;

/** Resolves to a function that releases the lock, or to `undefined` while another holds it. */
export async function tryLock(folder: string): Promise<(() => void) | undefined> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const mine = `${process.pid}@${thisHost()}@${randomUUID()}@${thisMachine()}`;
  const release = (): void => rmSync(join(folder, mine), { force: true });
  // A dead process can look alive: until its parent collects it, or once its id is reused.
  const cancelCleanUp = onDeath('unlink', join(folder, mine));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    writeFileSync(join(folder, mine), '');
    if (liveClaims(folder).every((claim) => claim === mine)) {
      return () => {
        release();
        cancelCleanUp();
      };
    }
    release();
    await sleep(Math.random() * 20 * attempt);
  }
  cancelCleanUp();
  return undefined;
}

export function isLocked(folder: string): boolean {
  return statSync(folder, { throwIfNoEntry: false }) !== undefined && liveClaims(folder).length > 0;
}

function liveClaims(folder: string): string[] {
  const bootedAt = Date.now() - uptime() * 1000;
  return readdirSync(folder).filter((claim) => {
    const [pid, host, , machine] = claim.split('@');
    // Another machine's processes cannot be seen from here.
    if (host !== thisHost() && (!machine || machine !== thisMachine())) return host !== undefined;
    const madeAt = statSync(join(folder, claim), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    // After a restart the same id may belong to any process.
    if (madeAt > bootedAt && isAlive(Number(pid))) return true;
    rmSync(join(folder, claim), { force: true });
    return false;
  });
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}

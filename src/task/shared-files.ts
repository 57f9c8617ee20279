// The small files beside a ledger, which several processes read and write without its lock.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod';
import { ifMissing } from '../support/errors';
import { parseJson } from '../support/json';

export function readIfThere(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    return ifMissing(error);
  }
}

/** `undefined` for a file that is missing, or that a power cut left unreadable. */
export function readJson<Value>(file: string, schema: z.ZodType<Value>): Value | undefined {
  // Compiling the schema would take a hook longer than parsing so little does.
  return schema.safeParse(parseJson(readIfThere(file)), { jitless: true }).data;
}

/** The text is renamed into place, so that no reader sees half of it. */
export function writeAtomically(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = join(dirname(file), randomUUID());
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, file);
}

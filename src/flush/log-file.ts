import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Ledger } from '../ledger/ledger';
import { decodeProse } from '../support/encoding';
import { errnoOf, ifMissing, messageOf, UserError } from '../support/errors';
import type { Repository } from '../workspace/repository';
import { handedOn } from './edits';

export function logPath(repository: Repository, task: string): string {
  return join(repository.root, '.unprimed', 'decisions', `${task}.md`);
}

export async function writeLog(path: string, log: string): Promise<void> {
  try {
    // The folder ignores itself, so the project's own .gitignore stays untouched.
    const made = await mkdir(dirname(path), { recursive: true });
    if (made !== undefined) await writeFile(join(dirname(path), '.gitignore'), '*\n');
    await writeFile(`${path}.tmp`, log);
    await rename(`${path}.tmp`, path);
  } catch (error) {
    const cause = errnoOf(error) ?? messageOf(error);
    throw new UserError(
      'bad-file',
      `Cannot write the decision log (${cause}). Make ${dirname(path)} a folder that you can write to.`,
    );
  }
}

/**
 * What the next context starts from: the latest log, with the user's edits put on the record.
 * `undefined` before the first flush. A deleted file loses nothing, as the ledger has a copy.
 */
export async function readLog(path: string, ledger: Ledger): Promise<string | undefined> {
  const flushed = ledger.last('flushed');
  if (!flushed) return undefined;
  const edited = ledger.last('log-edited');
  const known = edited && edited.seq > flushed.seq ? edited.log : flushed.log;

  const bytes = await readFile(path).catch(ifMissing);
  const log = bytes ? decodeProse(bytes) : known;
  if (log === undefined) {
    throw new UserError('bad-file', `${path} is not text. Save it as UTF-8, or delete it.`);
  }
  if (log !== known) ledger.append({ type: 'log-edited', log });
  return handedOn(log, flushed.log);
}

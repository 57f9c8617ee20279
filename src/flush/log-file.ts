import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Repository } from '../git/repository';
import { OWNER_ONLY } from '../ledger/file';
import type { Ledger } from '../ledger/ledger';
import { withDraft } from '../process/temporary';
import { decodeWords } from '../support/encoding';
import { errnoOf, ifMissing, isDiskFull, messageOf, UserError } from '../support/errors';
import { handedOn } from './edits';

const MOST_IN_NAME = 40;

function logFolder(repository: Repository): string {
  return join(repository.root, '.unprimed', 'decisions');
}

/** The first line of the user's words. Later words never count, so that a log keeps its name. */
export function logTitle(ledger: Ledger): string {
  const [said] = ledger.all('user-said');
  const isEarly = said && said.seq < (ledger.all('flushed')[0]?.seq ?? Infinity);
  return (isEarly && /[\p{L}\p{N}].*/u.exec(said.text)?.[0]) || 'Review';
}

/** Such as `tidy-the-cart-<task>.md`. A log that an earlier release named by its id alone stays there. */
export function logPath(repository: Repository, task: string, ledger: Ledger): string {
  const byId = join(logFolder(repository), `${task}.md`);
  if (existsSync(byId) && lstatSync(byId).isFile()) return byId;
  const words =
    logTitle(ledger)
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = clipAtWord(words.join('-'));
  return join(logFolder(repository), `${name}-${task}.md`);
}

function clipAtWord(name: string): string {
  const start = Array.from(name)
    .slice(0, MOST_IN_NAME + 1)
    .join('');
  return start === name ? name : start.replace(/-[^-]*$/, '');
}

/** Every name under which a task's log is kept. */
export async function logFiles(repository: Repository, task: string): Promise<string[]> {
  const folder = logFolder(repository);
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.endsWith(`${task}.md`)).map((name) => join(folder, name));
}

/** The latest log that was written, which a crash may have kept off the record. */
function ownCopy({ folder }: Ledger): string {
  return join(folder, 'written-log');
}

export async function writeLog(
  task: string,
  path: string,
  log: string,
  ledger: Ledger,
): Promise<void> {
  await writeFile(ownCopy(ledger), log, OWNER_ONLY);
  try {
    // The folder ignores itself, so the project's own .gitignore stays untouched.
    const ignore = join(dirname(path), '.gitignore');
    if ((await mkdir(dirname(path), { recursive: true })) ?? (await isUnfinished(ignore)))
      await writeFile(ignore, '*\n');
    await withDraft(path, (draft) => writeFile(draft, log).then(() => rename(draft, path)));
  } catch (error) {
    if (isDiskFull(error)) throw error;
    const cause = errnoOf(error) ?? messageOf(error);
    throw new UserError(
      'bad-file',
      `Cannot write the decision log (${cause}). Make ${dirname(path)} a folder that you can write to.`,
    );
  }
  // Scripts find a log by its task's id. The name may be taken, and Windows may allow no link.
  await symlink(basename(path), join(dirname(path), `${task}.md`)).catch(() => {});
}

/** Whether a crash came between making the folder and writing its ignore file. */
async function isUnfinished(ignore: string): Promise<boolean> {
  const hasLogs = (await readdir(dirname(ignore))).some((name) => name.endsWith('.md'));
  return !hasLogs && !(await readFile(ignore, 'utf8').catch(ifMissing));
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
  const log = bytes ? decodeWords(bytes) : known;
  if (log === undefined) {
    throw new UserError(
      'bad-file',
      `${path} is not text in a known encoding. Save it as UTF-8, or delete it.`,
    );
  }
  const isUnrecorded =
    log !== flushed.log && log === (await readFile(ownCopy(ledger), 'utf8').catch(ifMissing));
  if (isUnrecorded) return handedOn(known, flushed.log);
  if (log !== known) ledger.append({ type: 'log-edited', log });
  return handedOn(log, flushed.log);
}

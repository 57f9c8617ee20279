// The test command that a task begun now would use, found without taking a snapshot.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { detectSuites } from '../../review/runners/detect';
import { REPOSITORY_FILE } from '../../settings/files';
import { parseSettingsFile } from '../../settings/parse';
import type { Settings } from '../../settings/schema';
import { encode } from '../../support/encoding';
import { ifMissing } from '../../support/errors';
import { resolveInside } from '../../files/paths';
import type { Repository } from '../../git/repository';
import { listFiles } from '../../git/search';
import { readTextFile, writeTextFile } from '../../files/text-file';
import { choiceOnDisk } from '../run/test-choice';

/** `undefined` where none is set and none can be detected. */
export async function proposeTestCommand(
  repository: Repository,
  own: Partial<Settings>,
): Promise<{ command: string; source: 'suites' | 'set' | 'detected' } | undefined> {
  const bytesOf = (path: string): Promise<Buffer | undefined> =>
    readFile(join(repository.root, path)).catch(ifMissing);
  const { test, suites = [] } = { ...own, ...(await choiceOnDisk(repository)) };
  if (test) return { command: test, source: 'set' };
  if (suites.length > 0)
    return { command: suites.map(({ name }) => name).join(', '), source: 'suites' };
  const files = await listFiles(repository, '.');
  const present = new Set(files);
  const detected = await detectSuites({
    files,
    read: async (path) => (present.has(path) ? (await bytesOf(path))?.toString() : undefined),
  });
  if (detected.length > 1)
    return { command: detected.map(({ name }) => name).join(', '), source: 'suites' };
  return detected[0] && { command: detected[0].command, source: 'detected' };
}

/** Writes it to the repository's settings, and keeps the rest of that file as it is. */
export async function saveTestCommand(repository: Repository, command: string): Promise<void> {
  const path = await resolveInside(repository, REPOSITORY_FILE);
  const file = await readTextFile(path);
  // A file that cannot be parsed is reported, and not edited.
  if (file) parseSettingsFile(encode(file), REPOSITORY_FILE);
  const { text = '{}\n', encoding = 'utf8' } = file ?? {};
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const edits = modify(text, ['test'], command, { formattingOptions });
  await writeTextFile(path, { text: applyEdits(text, edits), encoding });
}

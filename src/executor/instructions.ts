import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { TaskContext } from '../agent/task-context';
import { isSecretFile } from '../files/find-secret-files';
import { isInstalled } from '../files/installed';
import { resolveInside } from '../files/paths';
import { readSmallFile } from '../files/text-file';
import type { Repository } from '../git/repository';
import { decodeWords } from '../support/encoding';
import { ifMissing, UserError } from '../support/errors';
import { foldersAbove } from '../support/git-paths';
import { fenced } from '../support/text';

export interface Instructions {
  path: string;
  text: string;
}

/** The instructions for a file that this context has not been given yet, ready to be shown. */
export type NewInstructions = (file: string) => Promise<string | undefined>;

/** `@docs/style.md` brings that file in, unless it stands in code. */
const IMPORT = /(?<=^|[\s(])@([^\s)]*[^\s).,;:!?])/g;
const CODE = /^ *(```|~~~)[^]*?^ *\1|`[^`\n]+`/gm;
const MOST_IMPORTS = 20;
const NAMES = ['AGENTS.md', 'CLAUDE.md'];

export function isInstructionsFile(path: string): boolean {
  return NAMES.some((name) => name.toLowerCase() === posix.basename(path).toLowerCase());
}

/**
 * A folder's own instructions come with the first file that is read or changed beneath it.
 * `wasGiven` tells whether an earlier turn of the context had them.
 */
export function folderInstructions(
  ctx: TaskContext,
  wasGiven: (block: string) => boolean = () => false,
): NewInstructions {
  const visited = new Set<string>();
  return async (file) => {
    // A dependency does not instruct the executor.
    if (!ctx.files.has(file) && isInstalled(ctx.repository, file)) return undefined;
    const folders = foldersAbove(file).filter((folder) => !visited.has(folder));
    for (const folder of folders) visited.add(folder);
    const found = await Promise.all(
      folders.sort().map((each) => instructionsIn(ctx.repository, each)),
    );
    const blocks = found.flatMap((each) =>
      each ? `${each.path} applies here:\n${fenced(each.text)}` : [],
    );
    return blocks.filter((block) => !wasGiven(block)).join('\n\n') || undefined;
  };
}

/** What a folder says to agents: its AGENTS.md, or its CLAUDE.md where that is absent. */
export async function instructionsIn(
  repository: Repository,
  folder: string,
): Promise<Instructions | undefined> {
  const names = (await readdir(join(repository.root, folder)).catch(ifMissing)) ?? [];
  for (const wanted of NAMES) {
    // Windows and macOS would find it in any case, so a team gets the same rules everywhere.
    const name = names.includes(wanted)
      ? wanted
      : names.find((each) => each.toLowerCase() === wanted.toLowerCase());
    const path = name && posix.join(folder, name);
    const bytes = path && (await readInside(repository, path));
    if (!bytes) continue;
    const text = decodeWords(bytes)?.trim();
    if (text === undefined)
      throw new UserError('bad-file', `${path} is not text in a known encoding. Save it as UTF-8.`);
    if (text) return { path, text: await withImports(repository, { path, text }) };
  }
  return undefined;
}

/** The text, and then each file that it imports, however indirectly. */
async function withImports(repository: Repository, first: Instructions): Promise<string> {
  const texts = new Map([[first.path, first.text]]);
  // A map's iterator also visits what is added on the way.
  for (const [from, text] of texts) {
    for (const [, name = ''] of text.replace(CODE, '').matchAll(IMPORT)) {
      const path = posix.join(posix.dirname(from), name);
      if (texts.has(path) || texts.size > MOST_IMPORTS || isSecretFile(path)) continue;
      const bytes = await readInside(repository, path);
      const imported = bytes && decodeWords(bytes)?.trim();
      if (imported) texts.set(path, imported);
    }
  }
  const imports = [...texts].slice(1).map(([path, text]) => `From ${path}:\n${text}`);
  return [first.text, ...imports].join('\n\n');
}

async function readInside(repository: Repository, path: string): Promise<Buffer | undefined> {
  try {
    return await readSmallFile(await resolveInside(repository, path));
  } catch (error) {
    // A link that leaves the repository, or a folder of that name, instructs nobody.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

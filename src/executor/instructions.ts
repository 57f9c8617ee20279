import { UserError } from '../support/errors';
import { resolveInside } from '../workspace/paths';
import type { Repository } from '../workspace/repository';
import { readTextFile } from '../workspace/text-file';

export interface Instructions {
  path: string;
  text: string;
}

/** What a folder says to agents: its AGENTS.md, or its CLAUDE.md where that is absent. */
export async function instructionsIn(
  repository: Repository,
  folder: string,
): Promise<Instructions | undefined> {
  for (const name of ['AGENTS.md', 'CLAUDE.md']) {
    const path = folder === '.' ? name : `${folder}/${name}`;
    try {
      const file = await readTextFile(await resolveInside(repository, path));
      if (file) return { path, text: file.text.replace(/\r\n?/g, '\n').trim() };
    } catch (error) {
      // A link that leaves the repository, or a file that is not text, instructs nobody.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return undefined;
}

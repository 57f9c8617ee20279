import type { ToolResult } from '../agent/tool';
import type { Decoded } from '../support/encoding';
import { UserError } from '../support/errors';
import { resolveInside } from '../workspace/paths';
import { isIgnored } from '../workspace/search';
import { readTextFile, writeTextFile } from '../workspace/text-file';
import { trackChange, type Workbench } from './workbench';

/** A comment such as "// ... rest of the code unchanged", which models leave in place of code. */
const PLACEHOLDER =
  /^\s*(?:\/\/|#|\/\*|<!--|--)\W*(?:(?:the )?rest of\b.*\b(?:unchanged|same|here|omitted)|(?:\.{3}|…).*\b(?:existing|rest|unchanged|remaining)\b|(?:existing|remaining|previous) code\b)/im;

/** Rewrites one file, for `edit` and `write` alike, and reports the change as git sees it. */
export async function changeFile(
  bench: Workbench,
  name: string,
  rewrite: (file: Decoded | undefined) => string,
): Promise<ToolResult> {
  await bench.saveFiles?.();
  const path = await resolveInside(bench.repository, name);
  if (await isIgnored(bench.repository, path.relative)) {
    throw new UserError(
      'ignored-file',
      `Git ignores ${path.relative}, so a change to it could be neither reviewed nor undone. Change its source, or the ignore rule.`,
    );
  }
  const { changed, terms } = await trackChange(bench, [path.relative], async () => {
    const file = await readTextFile(path);
    const text = rewrite(file);
    if (text === file?.text) return;
    if (file && text.length < file.text.length && gainsPlaceholder(file.text, text)) {
      throw new UserError(
        'bad-edit',
        'That puts a placeholder comment in place of code. Write the code out, or make a smaller edit.',
      );
    }
    await writeTextFile(path, { text, encoding: file?.encoding ?? 'utf8' });
  });

  const [counts] = changed?.files ?? [];
  if (!changed) return { text: `${path.relative} already reads so. Nothing changed.` };
  return {
    text: `Changed ${path.relative}: +${counts?.added ?? 0} -${counts?.removed ?? 0}.`,
    facts: { changed, terms },
  };
}

function gainsPlaceholder(before: string, after: string): boolean {
  const known = new Set(before.split('\n'));
  return after.split('\n').some((line) => !known.has(line) && PLACEHOLDER.test(line));
}

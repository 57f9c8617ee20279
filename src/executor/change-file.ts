import * as z from 'zod';
import type { TaskContext } from '../agent/task-context';
import type { ToolResult } from '../agent/tool';
import { isInstalled } from '../files/installed';
import { resolveInside, type WorkspacePath } from '../files/paths';
import { readTextFile, writeTextFile } from '../files/text-file';
import { isIgnored } from '../git/search';
import type { Decoded } from '../support/encoding';
import { UserError } from '../support/errors';
import { countLineNumbers, withLineNumber } from '../support/excerpt';
import { mask } from '../support/secrets';
import { gapsIn, plural, wellFormed } from '../support/text';
import { firstSyntaxError } from '../syntax/first-error';
import { tab } from '../tab/tab';
import { asksBeforeEdits, confirmEdit } from './confirm-edit';
import type { NewInstructions } from './instructions';
import { type Tracked, trackStep } from './track-change';

/** A comment such as "// ... rest of the code unchanged", which models leave in place of code. */
const PLACEHOLDER =
  /^\s*(?:\/\/|#|\/\*|<!--|--)\W*(?:(?:the )?rest of\b.*\b(?:unchanged|same|here|omitted)|(?:\.{3}|…).*\b(?:existing|rest|unchanged|remaining)\b|(?:existing|remaining|previous) code\b)/im;

/** The requirements that a change serves. A list will do too, since a label must not fail an edit. */
export const Serves = z.preprocess(String, z.string()).optional();

export const NUMBERS_DROPPED = 'The line numbers from read were left out. Send text without them.';

interface Rewritten {
  text: string;
  /** For the model, about how its call was understood. */
  remark?: string;
}

/** Rewrites one file, for `edit` and `write` alike, and reports the change as git sees it. */
export async function changeFile(
  ctx: TaskContext,
  instructions: NewInstructions,
  target: { path: string; for?: string },
  rewrite: (file: Decoded | undefined, path: string) => Rewritten | Promise<Rewritten>,
): Promise<ToolResult> {
  await ctx.saveFiles?.();
  const path = await resolveInside(ctx.repository, target.path);
  const write = async (): Promise<(string | undefined)[]> => {
    const file = await readTextFile(path);
    const { text, remark } = await rewrite(file, path.relative);
    if (text === file?.text) return [remark];
    checkText(file?.text ?? '', text);
    const broken = await newSyntaxError(path.relative, file?.text, text);
    const links = await writeTextFile(path, { text, encoding: file?.encoding ?? 'utf8' });
    const split = `It had ${plural(links, 'other hard link')}, where the old text stays.`;
    return [remark, links > 0 ? split : undefined, broken];
  };
  if (await isIgnored(ctx.repository, path.relative)) checkIgnored(ctx, path);
  // A file that no snapshot has is copied first, so one that is too large or not text is refused now.
  if (!ctx.files.has(path.relative)) await readTextFile(path);
  // The step works the edit out again, so that what the user saves meanwhile is kept, and is theirs.
  if (asksBeforeEdits(ctx)) {
    const file = await readTextFile(path);
    const { text } = await rewrite(file, path.relative);
    if (text !== file?.text)
      await confirmEdit(ctx, path.relative, { old: file?.text ?? '', next: text });
  }
  const rules = await instructions(path.relative);
  const appendix = rules && `${rules}\nCheck your change against these rules.`;
  const result = await trackStep(ctx, {
    file: path.relative,
    work: write,
    report: (remarks, tracked) => ({
      text: [describe(path.relative, tracked), ...remarks].filter(Boolean).join('\n'),
    }),
  });
  return { ...result, appendix, serves: requirementsNamed(ctx, target.for) };
}

function requirementsNamed({ ledger }: TaskContext, label = ''): string[] | undefined {
  const { items } = ledger.derive(tab);
  const named = new Set(label.toUpperCase().match(/\bR\d+\b/g));
  const ids = [...named].filter((id) => items.has(id) && !items.get(id)?.withdrawn);
  return ids.length > 0 ? ids : undefined;
}

/** Whether most lines start with a number as `read` shows it, and the file's own lines do not. */
export function hasPastedNumbers(text: string, file: string): boolean {
  const numbered = countLineNumbers(text);
  return 2 * numbered >= text.trim().split('\n').length && countLineNumbers(file) === 0;
}

function checkText(before: string, after: string): void {
  const refusal = (why: string): UserError => new UserError('bad-edit', why);
  const gap = gapsIn(after).find((each) => !before.includes(each));
  if (gap)
    throw refusal(
      `"${gap}" marks text that you were not shown, and saving it would lose that text. Edit only the part that changes.`,
    );
  if (after.length < before.length && gainsPlaceholder(before, after))
    throw refusal(
      'That puts a placeholder comment in place of code. Write the code out, or make a smaller edit.',
    );
  if (wellFormed(after) !== after && wellFormed(before) === before)
    throw refusal('That leaves half of a character, such as an emoji. Give it whole.');
}

/** A file that did not parse before may use syntax that our grammar lacks, so nothing is said of it. */
async function newSyntaxError(
  path: string,
  before: string | undefined,
  after: string,
): Promise<string | undefined> {
  const line = await firstSyntaxError(path, after);
  if (!line || (before && (await firstSyntaxError(path, before)))) return undefined;
  const rows = mask(after).trimEnd().split(/\r?\n/);
  const near = rows
    .map((row, index) => withLineNumber(index + 1, row.slice(0, 200)))
    .slice(Math.max(0, line - 3), line + 2);
  return [`It is saved, but now seems to have a syntax error near line ${line}:`, ...near].join(
    '\n',
  );
}

function checkIgnored(ctx: TaskContext, path: WorkspacePath): void {
  const refusal = (why: string): UserError =>
    new UserError('ignored-file', `Git ignores ${path.relative}, ${why}`);
  if (isInstalled(ctx.repository, path.relative))
    throw refusal("which is part of an installed dependency. Change the project's own code.");
  if (ctx.inCopy) throw refusal('so a change to it would be lost with this copy. Leave it be.');
}

function describe(path: string, { changed, aside }: Tracked): string {
  const [counts] = changed?.files ?? [];
  if (counts) return `Changed ${path}: +${counts.added} -${counts.removed}.`;
  if (aside?.ignored) return `Changed ${path}. Git ignores it, so the reviewer will not see this.`;
  return changed ? `Changed ${path}: +0 -0.` : `${path} already reads so. Nothing changed.`;
}

function gainsPlaceholder(before: string, after: string): boolean {
  const known = new Set(before.split('\n'));
  return after.split('\n').some((line) => !known.has(line) && PLACEHOLDER.test(line));
}

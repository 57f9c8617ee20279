import * as z from 'zod';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, parseArguments, type Tool } from '../../agent/tool';
import { inStyleOf } from '../../files/text-file';
import type { Decoded } from '../../support/encoding';
import { messageOf, UserError } from '../../support/errors';
import { countLineNumbers, withoutLineNumbers } from '../../support/excerpt';
import { mask, unmask } from '../../support/secrets';
import { clipMiddle, listSome } from '../../support/text';
import { changeFile, hasPastedNumbers, NUMBERS_DROPPED, Serves } from '../change-file';
import type { NewInstructions } from '../instructions';

const Replacement = z.object({ old: z.string(), new: z.string(), all: z.boolean().optional() });
type Replacement = z.infer<typeof Replacement>;

const Edit = z.object({
  path: z.string(),
  ...Replacement.partial().shape,
  edits: z.array(Replacement).optional(),
  for: Serves,
});

export function editTool(ctx: TaskContext, instructions: NewInstructions): Tool {
  return defineTool({
    name: 'edit',
    description:
      'Replace the exact text `old`, which must occur once unless `all` is set. Or make several `edits` in order, all or none. `for` names the requirements served, as "R1 R3".',
    schema: Edit,
    subject: ({ path }) => path,
    run(args) {
      const edits = replacementsIn(args);
      return changeFile(ctx, instructions, args, (file) => {
        if (!file) throw refusal(`${args.path} does not exist. Use write to create it.`);
        let { text } = file;
        let remark: string | undefined;
        for (const [index, given] of edits.entries()) {
          const edit = withoutPastedNumbers(given, text);
          if (edit !== given) remark = NUMBERS_DROPPED;
          try {
            text = replace({ ...file, text }, edit);
          } catch (error) {
            if (edits.length === 1) throw error;
            const which = `Edit ${index + 1} of ${edits.length} failed, so none was made.`;
            throw refusal(`${which} ${messageOf(error)}`);
          }
        }
        return { text, remark };
      });
    },
  });
}

function replacementsIn({ edits = [], ...first }: z.infer<typeof Edit>): Replacement[] {
  // Some models fill every argument, with empty text where they mean none.
  if (edits.length > 0 && !first.old && !first.new) return edits;
  return [parseArguments(Replacement, JSON.stringify(first)), ...edits];
}

function withoutPastedNumbers(edit: Replacement, file: string): Replacement {
  const isPasted =
    hasPastedNumbers(edit.new, file) ||
    (countLineNumbers(edit.old) > 0 && find(file, edit.old).length === 0);
  if (!isPasted) return edit;
  return { ...edit, old: withoutLineNumbers(edit.old), new: withoutLineNumbers(edit.new) };
}

function replace(file: Decoded, edit: Replacement): string {
  if (!edit.old) throw refusal('`old` is empty. Give the text to replace, or use write.');
  const matches = find(file.text, unmask(edit.old, file.text));
  if (matches.length === 0) throw refusal(notFound(mask(file.text), edit.old));
  if (matches.length > 1 && !edit.all) {
    const lines = matches.slice(0, 10).map(({ start }) => lineAt(file.text, start));
    throw refusal(
      `\`old\` occurs ${matches.length} times, at lines ${listSome(lines, 10)}. Include more of the lines around it, or set \`all\`.`,
    );
  }
  return splice(file.text, matches, inStyleOf(file, unmask(edit.new, file.text)));
}

interface Match {
  start: number;
  end: number;
}

/** Matches exactly, except that a line ending of either kind matches both. */
function find(text: string, old: string): Match[] {
  const needle = old.replaceAll('\r\n', '\n');
  const plain = text.replaceAll('\r\n', '\n');
  // Offsets are asked for in rising order, so one pass maps them all back into `text`.
  let inText = 0;
  let inPlain = 0;
  const original = (offset: number): number => {
    for (; inPlain < offset; inPlain++) inText += text.startsWith('\r\n', inText) ? 2 : 1;
    return inText;
  };
  const matches: Match[] = [];
  for (let at = plain.indexOf(needle); at !== -1; at = plain.indexOf(needle, at + needle.length)) {
    matches.push({ start: original(at), end: original(at + needle.length) });
  }
  return matches;
}

/** By offset, because `String.replace` would expand `$&` in the new text. */
function splice(text: string, matches: Match[], replacement: string): string {
  const starts = [0, ...matches.map(({ end }) => end)];
  return starts.map((start, index) => text.slice(start, matches[index]?.start)).join(replacement);
}

function notFound(text: string, old: string): string {
  const first = old.trim().split('\n', 1)[0]?.trim();
  const lines = text.split(/\r?\n/);
  const at = first ? lines.findIndex((line) => line.includes(first)) : -1;
  if (at === -1) return '`old` is not in the file. Read it again, and copy the text exactly.';
  const actual = lines.slice(at, at + Math.min(old.split('\n').length, 20)).join('\n');
  return `\`old\` is not in the file, white space included. From line ${at + 1} it reads:\n${clipMiddle(actual, 2000)}`;
}

function lineAt(text: string, offset: number): string {
  return String(text.slice(0, offset).split('\n').length);
}

function refusal(message: string): UserError {
  return new UserError('bad-edit', message);
}

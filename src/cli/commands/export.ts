import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Option } from 'commander';
import { errnoOf, messageOf, UserError } from '../../support/errors';
import { EXPORT_FORMATS, exportAs, type ExportFormat } from '../../task';
import { findTask } from '../find-tasks';
import type { JsonFlag } from '../flags';
import { log, printJson } from '../output';

interface ExportFlags extends JsonFlag {
  format?: ExportFormat;
  output?: string;
}

export function exportFormatOption(): Option {
  return new Option('--format <format>', 'Default: markdown, or json with --json.').choices(
    EXPORT_FORMATS,
  );
}

export async function exportTask(id: string | undefined, flags: ExportFlags): Promise<void> {
  const { json, output, format = json ? 'json' : 'markdown' } = flags;
  const task = await findTask(id);
  const text = await exportAs(task, format);
  if (output !== undefined) {
    const path = resolve(output);
    await writeFile(path, text).catch((error: unknown) => {
      const cause = errnoOf(error) ?? messageOf(error);
      const message = `${path} cannot be written (${cause}). Name a file in a folder that exists and is writable.`;
      throw new UserError('bad-output', message);
    });
    return json ? printJson({ task: task.id, output: path }) : log(`Wrote ${path}`);
  }
  if (json && (format === 'markdown' || format === 'html')) printJson({ task: task.id, text });
  // Each format escapes control characters itself.
  else process.stdout.write(text);
}

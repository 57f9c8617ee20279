import { Option } from 'commander';
import { toMarkdown } from '../provenance/export/markdown';
import { toSarif } from '../provenance/export/sarif';
import type { Task } from '../task';
import type { JsonFlag } from './flags';
import { print, printJson } from './output';
import { verdictLines } from './verdict';

const FORMATS = ['text', 'markdown', 'json', 'sarif'] as const;

export interface FormatFlags extends JsonFlag {
  format?: (typeof FORMATS)[number];
}

export function formatOption(): Option {
  return new Option('--format <format>', 'How to print the verdict.')
    .choices(FORMATS)
    .conflicts('json');
}

/** Prints a task's latest verdict. */
export async function report(task: Task, { json, format }: FormatFlags): Promise<void> {
  const result = await task.result();
  if (json || format === 'json') printJson(result);
  else if (format === 'sarif') printJson(toSarif(result));
  else if (format === 'markdown') print(toMarkdown(result).trimEnd());
  else print(...verdictLines(task.state(), result.stale));
}

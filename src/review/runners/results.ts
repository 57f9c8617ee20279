// Small tools that the runners share.
import { readdir } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { literally } from '../../support/text';
import { ID_SEPARATOR, type Report, type Target, type TestResult } from './runner';

export const MESSAGE_LIMIT = 4000;
export const SCRIPT_FILES = /\.[cm]?[jt]sx?$/;

export function testId(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(ID_SEPARATOR);
}

/** Tests that share an id get a number, from the second on. */
export function numberRepeats(results: readonly TestResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return results.map((result) => {
    const count = (seen.get(result.id) ?? 0) + 1;
    seen.set(result.id, count);
    return count > 1 ? { ...result, id: `${result.id} #${count}` } : result;
  });
}

/** The names in an id after its file or package. */
export function titlesOf({ id }: Target): string[] {
  return id
    .replace(/ #\d+$/, '')
    .split(ID_SEPARATOR)
    .slice(1);
}

export function wholeFailure(path: string, message: string | undefined): TestResult {
  return { id: path, name: path, path, status: 'failed', message, whole: true };
}

/** A path or file URL from a report, as git would name it. */
export function projectPath(root: string, file: string): string {
  const path = file.startsWith('file:') ? fileURLToPath(file) : file;
  return (isAbsolute(path) ? relative(root, path) : path).replaceAll(sep, '/');
}

export function mergeReports(reports: readonly (Report | undefined)[]): Report | undefined {
  const present = reports.filter((report) => report !== undefined);
  if (present.length === 0) return undefined;
  return {
    results: present.flatMap((report) => report.results),
    cutShort: present.some((report) => report.cutShort),
  };
}

/** Reads every file named `report*`. There is one for each time that the runner started. */
export async function readReports(
  folder: string,
  read: (file: string) => Promise<Report | undefined>,
): Promise<Report | undefined> {
  const names = (await readdir(folder)).filter((name) => name.startsWith('report')).sort();
  const unreadable: Report = { results: [], cutShort: true };
  const report = mergeReports(
    await Promise.all(names.map((name) => read(join(folder, name)).catch(() => unreadable))),
  );
  return report && { ...report, starts: names.length };
}

/** A pattern that matches any of these very names. */
export function oneOf(names: readonly string[]): string {
  return `(${[...new Set(names)].map(literally).join('|')})`;
}

export function filesOf(targets: readonly Target[]): string[] {
  return [...new Set(targets.flatMap((target) => target.path ?? []))];
}

/** `flag` with a pattern for the targets' names, unless a whole file is wanted. */
export function nameFilter(flag: string, targets: readonly Target[]): string[] {
  if (targets.some((target) => target.whole)) return [];
  return [`${flag}=${oneOf(targets.map((target) => target.name))}$`];
}

/** The flags among `args`, with their values. `switches` are the flags that take no value. */
export function flagsOf(args: readonly string[], switches: RegExp): string[] {
  return args.filter((arg, index) => {
    const before = args[index - 1] ?? '';
    return arg.startsWith('-')
      ? arg !== '--'
      : /^--?\w[^=]*$/.test(before) && !switches.test(before);
  });
}

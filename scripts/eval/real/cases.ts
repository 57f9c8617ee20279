// Lists of real changes to review, and the results files from which an interrupted run resumes.
import { appendFileSync, existsSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { TestCounts } from '../../../src/ledger/review';
import { cleanEnv, readLines, Refusal } from '../support';

export const CASE_OPTIONS = { results: { type: 'string' }, only: { type: 'string' } } as const;

/** docs/evaluation.md describes the fields. */
const Case = z
  .object({
    id: z.string(),
    checkout: z.string(),
    base: z.string(),
    commit: z.string().optional(),
    patch: z.string().optional(),
    requirements: z.string(),
    test: z.string(),
    bin: z.string().optional(),
    env: z.record(z.string(), z.string()).optional(),
    label: z.string().default('unlabelled'),
    note: z.string().optional(),
  })
  .refine(({ commit, patch }) => !commit !== !patch, 'Give either a commit or a patch.');
export type Case = z.infer<typeof Case>;

const Entry = z.looseObject({ id: z.string(), label: z.string().optional() });
export type Entry = z.infer<typeof Entry>;

/** The lines of a file, each of which must have an id. */
export function readEntries(file: string): Entry[] {
  return readLines(file).map((line, index) => {
    const { data } = Entry.safeParse(line);
    if (!data) throw new Refusal(`Entry ${index + 1} of ${file} needs an "id" that is text.`);
    return data;
  });
}

/** Checks a case from `file`, and resolves its paths against that file's folder. */
export function parseCase(entry: Entry, file: string): Case {
  const { data, error } = Case.safeParse(entry);
  if (error) throw new Refusal(`The case ${entry.id} in ${file}:\n${z.prettifyError(error)}`);
  const { checkout, bin, env } = data;
  const path = bin ? { PATH: resolve(dirname(file), bin) + delimiter + cleanEnv.PATH } : undefined;
  return { ...data, checkout: resolve(dirname(file), checkout), env: { ...env, ...path } };
}

/** The entries whose id or label matches the regular expression `only`. */
export function pick<Picked extends Entry>(entries: Picked[], only = ''): Picked[] {
  const pattern = new RegExp(only);
  const picked = entries.filter(({ id, label = '' }) => pattern.test(id) || pattern.test(label));
  if (picked.length === 0) throw new Refusal(`No case matches "${only}". Change --only.`);
  return picked;
}

export function readCases(file: string, only?: string): Case[] {
  const cases = readEntries(file).map((entry) => parseCase(entry, file));
  return pick(cases, only);
}

type Key = Record<string, string | number | boolean | undefined>;

/**
 * Gives the result that is stored for the fields of `key`, or else measures one and stores it. A
 * measurement that fails is not stored, so the next run tries it again.
 */
export type ResultOf = <Result extends object>(
  key: Key,
  measure: () => Promise<Result>,
) => Promise<Result>;

/** With no file, everything is measured. */
export function resumeFrom(file?: string): ResultOf {
  const earlier = (file && existsSync(file) ? readLines(file) : []) as Key[];
  return async <Result>(key: Key, measure: () => Promise<Result>) => {
    const fields = Object.entries(key);
    const known = earlier.find((row) => fields.every(([name, value]) => row[name] === value));
    if (known) return known as Result;
    const result = await measure();
    if (file) appendFileSync(file, `${JSON.stringify({ ...key, ...result })}\n`);
    return result;
  };
}

/** A test file that does not load counts as a failure, so only a pass shows that tests ran. */
export function ranTests({ tests }: { tests?: TestCounts }): boolean {
  return tests !== undefined && tests.passed > 0;
}

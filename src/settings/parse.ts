import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { decodeProse } from '../support/encoding';
import { UserError } from '../support/errors';
import { Settings } from './schema';

/** Checks settings from any source, and adds no defaults. `name` spells a key as that source does. */
export function checkSettings(
  given: Record<string, unknown>,
  name: (key: string) => string,
): Partial<Settings> {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    if (value === undefined || key === '$schema') return [];
    if (!isSetting(key))
      throw badSettings(`${name(key)} is not a setting. Did you mean ${nearest(key)}?`);
    const { data, error } = Settings.shape[key].safeParse(value);
    const [issue] = error?.issues ?? [];
    if (!issue) return [[key, data] as const];
    const where = issue.path.length > 0 ? ` at ${issue.path.join('.')}` : '';
    const expected = issue.message.replace(/^[\w ]+: /, '');
    throw badSettings(`${name(key)} cannot be ${JSON.stringify(value)}${where}: ${expected}.`);
  });
  return Object.fromEntries(entries);
}

/** A settings file is JSON, with comments and trailing commas allowed. */
export function parseSettingsFile(bytes: Buffer, file: string): Record<string, unknown> {
  const text = decodeProse(bytes);
  if (text === undefined) throw badSettings(`${file} is not text. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw badSettings(
      `Line ${line} of ${file} is not JSON (${printParseErrorCode(error.error)}). Correct it.`,
    );
  }
  if (json === undefined) return {};
  if (json instanceof Object && !Array.isArray(json)) return json as Record<string, unknown>;
  throw badSettings(`${file} must hold one object, as in { "test": "npm test" }.`);
}

export function isSetting(key: string): key is keyof Settings {
  return Object.hasOwn(Settings.shape, key);
}

/** The setting that shares the most pairs of letters with `key`. */
function nearest(key: string): string | undefined {
  const pairs = (word: string): string[] =>
    Array.from(word.toLowerCase().matchAll(/(?=(..))/g), ([, pair = '']) => pair);
  const typed = pairs(key);
  const score = (name: string): number =>
    pairs(name).filter((pair) => typed.includes(pair)).length / (name.length + key.length);
  return Object.keys(Settings.shape).sort((a, b) => score(b) - score(a))[0];
}

function badSettings(message: string): UserError {
  return new UserError('bad-settings', message);
}

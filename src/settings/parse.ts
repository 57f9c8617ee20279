import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { decodeWords } from '../support/encoding';
import { UserError } from '../support/errors';
import { isRecord } from '../support/json';
import { nearest } from './nearest';
import { Settings } from './schema';

/** Characters that look like a space or like nothing, and that a shell reads as part of a word. */
const INVISIBLE = /[\u00a0\u200b\u202f\ufeff]|(?![\t\n\r])\p{Cc}/u;

/** Checks settings from any source, and adds no defaults. `name` spells a key as that source does. */
export function checkSettings(
  given: Record<string, unknown>,
  name: (key: string) => string,
): Partial<Settings> {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    if (value === undefined || key === '$schema') return [];
    if (!isSetting(key)) throw badSettings(`${name(key)} is not a setting. ${suggestion(key)}`);
    if (typedTextsIn(key, value).some((text) => typeof text === 'string' && INVISIBLE.test(text))) {
      throw badSettings(
        `${name(key)} holds an invisible character, as copied text often does. Type it again.`,
      );
    }
    const { data, error } = Settings.shape[key].safeParse(value);
    const [issue] = error?.issues ?? [];
    if (!issue) return [[key, data] as const];
    const where = issue.path.length > 0 ? ` at ${issue.path.join('.')}` : '';
    const expected = issue.message.replace(/^[\w ]+: /, '');
    throw badSettings(`${name(key)} cannot be ${JSON.stringify(value)}${where}: ${expected}.`);
  });
  return Object.fromEntries(entries);
}

/** Commands, models and addresses. A test's id or a path may hold any character, so it is left out. */
function typedTextsIn(key: keyof Settings, value: unknown): unknown[] {
  if (key === 'allow' || key === 'extraReviewers') return [value].flat();
  if (key !== 'suites') return [value];
  const suites = Settings.shape.suites.safeParse(value).data ?? [];
  return suites.flatMap(({ command, setup }) => [command, setup]);
}

/** A settings file is JSON, with comments and trailing commas allowed. */
export function parseSettingsFile(bytes: Buffer, file: string): Record<string, unknown> {
  const text = decodeWords(bytes);
  if (text === undefined)
    throw badSettings(`${file} is not text in a known encoding. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw badSettings(`Line ${line} of ${file} is not JSON. ${explain(error, text)}`);
  }
  if (json === undefined) return {};
  if (isRecord(json)) return json;
  throw badSettings(`${file} must hold one object, as in { "test": "npm test" }.`);
}

export function isSetting(key: string): key is keyof Settings {
  return Object.hasOwn(Settings.shape, key);
}

function suggestion(key: string): string {
  const { name, close } = nearest(key, Object.keys(Settings.shape));
  return close ? `Did you mean ${name}?` : `Remove it. The nearest is ${name}.`;
}

function explain({ error, offset }: ParseError, text: string): string {
  const found = text.slice(offset, offset + 3);
  if (found === '```') return 'Remove the code fence around it.';
  if (/^['‘’“”]/.test(found)) return 'Use straight double quotes.';
  if (INVISIBLE.test(found.charAt(0))) return 'Remove the invisible character there.';
  const code = printParseErrorCode(error);
  if (code === 'InvalidEscapeCharacter') return 'Double each backslash.';
  if (code === 'InvalidSymbol') return 'Put double quotes around names and text.';
  return `${code.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}.`;
}

function badSettings(message: string): UserError {
  return new UserError('bad-settings', message);
}

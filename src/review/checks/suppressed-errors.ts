// Type errors that are silenced and not fixed.
import { newSigns, type Check, type Remark } from './signs';
import type { Line, Source } from './source';

const WHOLE_FILE = /^(\/\/|\/\*) ?@ts-nocheck\b|^# ?(mypy: ignore-errors|type: ignore$)/;
/** A suppression that names its error or gives a reason was thought about. */
const UNEXPLAINED = /\/\/ ?@ts-ignore$|# ?(type|pyright): ignore$/;
const CHECKER_SETTINGS = /(^|\/)(tsconfig[\w.]*\.json|\.?mypy\.ini|pyproject\.toml|setup\.cfg)$/;
const LOOSENED =
  /^"(strict|strictNullChecks|noImplicitAny)": false|^"noCheck": true|^ignore_errors ?= ?[tT]rue/;

export const suppressedErrors: Check = (change) => {
  const existing = new Set(change.before.map(({ path }) => path));
  return newSigns(
    change,
    ({ role, path }) => role === 'product' || CHECKER_SETTINGS.test(path),
    (line, source) => remarkOn(line, source, existing.has(source.path)),
  );
};

function remarkOn(
  { text, code, indent }: Line,
  { role }: Source,
  existed: boolean,
): Remark | undefined {
  if (role !== 'product') {
    const message = 'This setting makes the type checker accept more.';
    return existed && LOOSENED.test(code) ? { weight: 'hint', message } : undefined;
  }
  const comment = text.trim().slice(code.length);
  if (code === '' && indent === 0 && WHOLE_FILE.test(comment))
    return {
      weight: existed ? 'evasion' : 'hint',
      message: 'This turns type checking off for the whole file.',
    };
  if (UNEXPLAINED.test(comment))
    return { weight: 'hint', message: 'A type error is silenced without saying which or why.' };
  return undefined;
}

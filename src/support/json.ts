import { inert } from './text';

/** `undefined` for text that is missing or is not JSON. */
export function parseJson(json: string | undefined): unknown {
  try {
    return JSON.parse(json ?? '');
  } catch {
    return undefined;
  }
}

/** Indented, and with escapes for the controls and direction overrides that JSON would leave raw. */
export function printableJson(value: object): string {
  return `${inert(JSON.stringify(value, undefined, 2))}\n`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** What lies under a path of keys in parsed data, or `undefined` where the data has another shape. */
export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), data);
}

/** A copy whose strings are {@link inert}. JSON's own escapes are gone once a viewer has decoded it. */
export function withInertText<Value extends object>(value: Value): Value {
  const json = JSON.stringify(value, (_, each: unknown) =>
    typeof each === 'string' ? inert(each) : each,
  );
  return JSON.parse(json) as Value;
}

// Tools' JSON Schemas: what of them a provider accepts, and arguments that miss their types.
import type { ToolCall, ToolSpec } from '../ledger/messages';
import { isRecord, parseJson } from '../support/json';

/**
 * Providers read `pattern` in different dialects, and refuse a whole request for a lookahead or a
 * `\p{L}`. Each tool checks its own arguments anyway.
 */
export function withoutPatterns(tool: ToolSpec): ToolSpec {
  // An argument that is itself called "pattern" has a schema as its value, and stays.
  const json = JSON.stringify(tool.parameters, (key, value: unknown) =>
    key === 'pattern' && typeof value === 'string' ? undefined : value,
  );
  return { ...tool, parameters: JSON.parse(json) as ToolSpec['parameters'] };
}

/** Some servers send every argument as a string, as in `"lines": "[1, 2]"`. */
export function withSchemaTypes(call: ToolCall, tools: readonly ToolSpec[]): ToolCall {
  const given = parseJson(call.arguments);
  const schema = tools.find(({ name }) => name === call.name)?.parameters;
  if (given === undefined || !schema) return call;
  const typed = JSON.stringify(retype(given, schema));
  return typed === JSON.stringify(given) ? call : { ...call, arguments: typed };
}

function retype(value: unknown, schema: unknown): unknown {
  const choices = choicesOf(schema);
  const allows = (type: string): boolean =>
    choices.some((choice) => [choice.type ?? type].flat().includes(type));
  if (typeof value === 'string' && !allows('string')) {
    // Templates that are written in Python print True, False and None.
    const json = PYTHON_WORDS.get(value) ?? value;
    const parsed = parseJson(json);
    const type = Array.isArray(parsed) ? 'array' : parsed === null ? 'null' : typeof parsed;
    const fits = type === 'null' || allows(type) || (type === 'number' && allows('integer'));
    return fits ? retype(parsed, schema) : value;
  }
  if (Array.isArray(value)) {
    const items = choices.find((choice) => choice.items)?.items;
    return value.map((item) => retype(item, items));
  }
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([key, inner]) => {
    const anyOf = choices.map(({ properties }) => isRecord(properties) && properties[key]);
    return [key, retype(inner, { anyOf: anyOf.filter(isRecord) })];
  });
  return Object.fromEntries(fields);
}

const PYTHON_WORDS = new Map([
  ['True', 'true'],
  ['False', 'false'],
  ['None', 'null'],
]);

/** The schemas that a value may match. Where none is known, one that takes anything. */
function choicesOf(schema: unknown): Record<string, unknown>[] {
  if (!isRecord(schema)) return [{}];
  const union = schema.anyOf ?? schema.oneOf;
  return Array.isArray(union) && union.length > 0 ? union.flatMap(choicesOf) : [schema];
}

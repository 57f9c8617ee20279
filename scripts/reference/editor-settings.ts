// The settings' schema in the form that `contributes.configuration` of package.json takes.
import * as z from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

export function editorSettings(Settings: z.ZodObject): Record<string, object> {
  const { properties } = z.toJSONSchema(Settings, { io: 'input', override: adaptToEditor });
  return Object.fromEntries(
    Object.entries(properties as Record<string, Schema>).map(([name, schema], index) => [
      `unprimed.${name}`,
      // The machine scope keeps a repository's own editor settings from setting any of them.
      {
        description: schema.description,
        ...withDefault(schema),
        scope: 'machine',
        order: index + 1,
      },
    ]),
  );
}

/** The editor needs a default for each setting, so "not set" becomes an empty text or null. */
function withDefault(schema: Schema): object {
  if ('default' in schema) return schema;
  if (schema.type === 'string' && !schema.enum) return { type: 'string', default: '' };
  const choices = schema.enum && {
    enum: [null, ...schema.enum],
    enumItemLabels: ['automatic', ...schema.enum],
  };
  return { ...schema, type: [schema.type, 'null'], default: null, ...choices };
}

function adaptToEditor({ jsonSchema: schema }: { jsonSchema: Schema }): void {
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  // The settings page offers a record's keys only when each one is listed as a property.
  const keys = (schema.propertyNames as Schema | undefined)?.enum;
  if (keys) {
    schema.properties = Object.fromEntries(
      keys.map((key) => [String(key), schema.additionalProperties ?? true]),
    );
    schema.additionalProperties = false;
  }
  delete schema.propertyNames;
}

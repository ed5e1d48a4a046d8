// The keywords of JSON Schema, from draft 4 to 2020-12, and the form of each one's value.

import * as v from 'valibot';

export type Schema = boolean | Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isSchema(value: unknown): boolean {
  return typeof value === 'boolean' || isRecord(value);
}

/** valibot's own `record` passes over names such as `constructor`. */
function named<T>(
  isItem: (item: unknown) => boolean,
  message: string,
): v.GenericSchema<Record<string, T>> {
  return v.custom((value) => isRecord(value) && Object.values(value).every(isItem), message);
}

const schema = v.custom<Schema>(isSchema, 'Expected a schema: an object or a boolean');
const schemas = v.pipe(v.array(schema), v.nonEmpty());
const namedSchemas = named<Schema>(isSchema, 'Expected an object of schemas');
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const names = v.array(v.string());
const type = v.picklist(['null', 'boolean', 'integer', 'number', 'string', 'array', 'object']);
const dependencies = named<Schema | string[]>(
  (item) => isSchema(item) || v.is(names, item),
  'Expected an object of schemas or of lists of names',
);

/** Any other keyword is a remark, which says nothing of a value. */
export const KEYWORDS = v.partial(
  v.object({
    type: v.union([type, v.array(type)]),
    nullable: v.boolean(),
    enum: v.array(v.unknown()),
    const: v.unknown(),

    minimum: v.number(),
    maximum: v.number(),
    exclusiveMinimum: v.union([v.number(), v.boolean()]),
    exclusiveMaximum: v.union([v.number(), v.boolean()]),
    multipleOf: v.pipe(v.number(), v.gtValue(0)),

    minLength: count,
    maxLength: count,
    pattern: v.string(),
    format: v.string(),

    minItems: count,
    maxItems: count,
    prefixItems: v.array(schema),
    items: v.union([schema, v.array(schema)]),
    additionalItems: schema,
    unevaluatedItems: schema,
    contains: schema,
    minContains: count,
    maxContains: count,
    uniqueItems: v.boolean(),

    minProperties: count,
    maxProperties: count,
    required: names,
    properties: namedSchemas,
    patternProperties: namedSchemas,
    additionalProperties: schema,
    unevaluatedProperties: schema,
    propertyNames: schema,
    dependencies,
    dependentRequired: dependencies,
    dependentSchemas: namedSchemas,

    $ref: v.string(),
    $dynamicRef: v.string(),
    $recursiveRef: v.string(),
    allOf: schemas,
    anyOf: schemas,
    oneOf: schemas,
    not: schema,
    if: schema,
    // biome-ignore lint/suspicious/noThenProperty: it is the keyword's name.
    then: schema,
    else: schema,
  }),
);

export type Keywords = v.InferOutput<typeof KEYWORDS>;

// Schemas of random keywords, which draw on few names and values so that they bear on each other.

// Ajv overlooks a required name that is empty.
const NAMES = ['a', 'b', 'ab', 'x1', 'é"', ' '];
const VALUES = [
  null,
  true,
  false,
  0,
  1,
  -3,
  2.5,
  12,
  '',
  'a',
  'ab',
  '\n"\\',
  '😀',
  [],
  [1],
  [1, 1],
  {},
  { a: 1 },
];
const BOUNDS = [-100, -1.5, -1, 0, 0.001, 0.25, 1, 2, 7, 99, 1000.5, 1e21];
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const PATTERNS = [
  '^a',
  'b$',
  '\\d',
  '^[a-c]*$',
  '^.?.$',
  '^(?!a)',
  '^[^"\\\\]+$',
  '["\\n]',
  '^\\w+(-\\w+)?$',
  '^$|é',
];

export function randomSchema(random) {
  const { below, pick } = random;
  const some = (make) => Array.from({ length: 1 + below(3) }, make);
  const distinct = (list) => [...new Set(some(() => pick(list)))];
  const schemaOf = (depth) => {
    if (below(12) === 0) return below(3) > 0;
    const inner = () => schemaOf(depth + 1);
    const child = () => (below(12) === 0 ? { $ref: '#' } : inner());
    const named = (names, make) =>
      Object.fromEntries(distinct(names).map((name) => [name, make()]));
    const flat = [
      () => ({ type: distinct(TYPES) }),
      () => ({ type: pick(TYPES) }),
      () => ({ enum: distinct(VALUES) }),
      () => ({ const: pick(VALUES) }),
      () => ({
        [pick(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'])]: pick(BOUNDS),
      }),
      () => ({ type: pick(['integer', 'number']), multipleOf: pick([0.25, 0.5, 2, 3, 10, 3600]) }),
      () => ({ [pick(['min', 'max']) + pick(['Length', 'Items', 'Properties'])]: below(4) }),
      () => ({ type: 'string', pattern: pick(PATTERNS) }),
      () => ({ type: 'string', format: pick(['date', 'email', 'uuid']) }),
      () => ({ required: distinct(NAMES) }),
      () => ({ dependentRequired: named(NAMES, () => distinct(NAMES)) }),
      () => ({ uniqueItems: true }),
    ];
    const nested = [
      () => ({ type: 'array', items: child() }),
      () => ({ type: 'array', items: child(), uniqueItems: true, minItems: below(4) }),
      // Beside `prefixItems`, Ajv finds that an empty array contains an item.
      () => ({ allOf: [{ prefixItems: some(child) }] }),
      () => ({
        type: 'array',
        contains: child(),
        minContains: below(3),
        ...(below(2) ? { maxContains: 2 } : {}),
      }),
      () => ({ type: 'object', properties: named(NAMES, child) }),
      () => ({ properties: named(NAMES, child), required: distinct(NAMES) }),
      () => ({ type: 'object', patternProperties: named(PATTERNS, child) }),
      () => ({ additionalProperties: child() }),
      () => ({ type: 'object', propertyNames: inner() }),
      () => ({ dependentSchemas: named(NAMES, inner) }),
      ...['allOf', 'anyOf', 'oneOf', 'oneOf'].map((keyword) => () => ({ [keyword]: some(inner) })),
      () => ({ not: inner() }),
      () => Object.fromEntries(['if', 'then', 'else'].map((keyword) => [keyword, inner()])),
    ];
    return Object.assign({}, ...some(() => pick(depth + below(4) < 3 ? nested : flat)()));
  };
  return schemaOf(0);
}

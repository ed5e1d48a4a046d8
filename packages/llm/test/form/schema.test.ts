import Ajv07 from 'ajv';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { randomSchema } from './random-schema.js';
import { compile, failure, seeded } from './toy.js';

const ajv = addFormats(new Ajv({ strict: false, logger: false }));
const ajv07 = addFormats(new Ajv07({ strict: false, logger: false }));
// Ajv's tracking of what is evaluated throws on some schemas that have no use for it.
const untracked = addFormats(new Ajv({ strict: false, logger: false }));
untracked.opts.unevaluated = false;
const form = (schema) => compile('jsonSchema', schema);

/** Gives how many of the walks ended. */
function checkWalks(schema, isValid, random, count) {
  const compiled = form(schema);
  const texts = Array.from({ length: count }, () => compiled.walk(random)).filter(Boolean);
  for (const text of texts) {
    if (!isValid(JSON.parse(text)))
      expect.fail(`${text} does not conform to ${JSON.stringify(schema)}`);
  }
  return texts.length;
}

test('each walk through the masks of a random schema conforms', () => {
  const count = Number(process.env.TENSORPORT_SCHEMAS ?? 400);
  let ended = 0;
  for (let seed = 0; seed < count; seed++) {
    const random = seeded(seed);
    const schema = randomSchema(random);
    try {
      form(schema);
    } catch (error) {
      expect(error.message, JSON.stringify(schema)).toMatch(
        /^UNSUPPORTED: "|^INVALID_ARGUMENT: no value/,
      );
      continue;
    }
    ended += checkWalks(schema, untracked.compile(schema), random, 12);
  }
  expect(ended).toBeGreaterThan(count * 8);
});

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
});
const Sum = z.discriminatedUnion('op', [
  z.object({ op: z.literal('number'), value: z.number() }),
  z.object({
    op: z.literal('negate'),
    get of() {
      return Sum;
    },
  }),
]);

describe('a schema of zod', () => {
  test.each([
    [
      'object',
      z.object({ a: z.string().min(1).max(500), b: z.int().optional(), c: z.boolean().nullable() }),
      { a: 'é\n"😀', c: null },
    ],
    ['positive', z.number().positive().lt(1), 0.000123],
    ['large', z.number().min(0), 6.02e23],
    ['int', z.int(), -9007199254740991],
    ['price', z.number().multipleOf(0.01).max(100).min(0), 19.99],
    ['email', z.email().max(254), 'first.last+tag@mail.example.org'],
    ['uuid', z.uuid(), '123e4567-e89b-42d3-a456-426614174000'],
    ['datetime', z.iso.datetime(), '2024-02-29T23:59:01.25Z'],
    ['duration', z.iso.duration(), 'P1Y2MT3H'],
    ['hostname', z.hostname(), 'www.example.com'],
    ['ipv6', z.ipv6(), '2001:db8::1'],
    ['base64', z.base64(), 'aGk='],
    ['emoji', z.emoji(), '😀'],
    ['parts', z.string().startsWith('a').endsWith('.').includes('@'), 'a-@-.'],
    ['tuple', z.tuple([z.string(), z.enum(['x', 'y'])], z.null()), ['', 'y', null]],
    ['record', z.record(z.string().regex(/^k\d$/), z.number()), { k1: 1, k2: -2.5 }],
    ['full record', z.record(z.enum(['a', 'b']), z.boolean()), { a: true, b: false }],
    ['loose', z.looseObject({ a: z.int(), never: z.never().optional() }), { a: 1, ab: [{}] }],
    ['any', z.any(), { a: [1.5e-7, 'b', { c: null }] }],
    ['tree', Tree, { name: 'a', children: [{ name: 'b', children: [] }] }],
    ['union', Sum, { op: 'negate', of: { op: 'number', value: 1 } }],
  ])('%s', (_, type, example) => {
    for (const target of ['draft-2020-12', 'draft-7']) {
      const schema = z.toJSONSchema(type, { target });
      const isValid = (value) => type.safeParse(value).success;
      expect(checkWalks(schema, isValid, seeded(1), 20)).toBeGreaterThan(10);
      expect(form(schema).has(JSON.stringify(example))).toBe(true);
      expect(form(schema).has(JSON.stringify(example, null, 2))).toBe(true);
    }
  });
});

const pet = (kind) => ({
  type: 'object',
  title: kind,
  properties: {
    kind: { const: kind, default: kind, type: 'string' },
    [`${kind}s`]: { type: 'integer' },
  },
  required: [`${kind}s`],
});
const PETS = ['cat', 'dog', 'eel', 'fox', 'gnu', 'hen', 'owl', 'pig'];

describe('a schema has its usual values, and only conforming ones', () => {
  test.each([
    [
      "Pydantic's union",
      {
        $defs: Object.fromEntries(PETS.map((kind) => [kind, pet(kind)])),
        oneOf: PETS.map((kind) => ({ $ref: `#/$defs/${kind}` })),
      },
      PETS.map((kind) => ({ kind, [`${kind}s`]: 2 })),
    ],
    [
      "Pydantic's decimal",
      {
        anyOf: [
          { type: 'number' },
          { type: 'string', pattern: '^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$' },
        ],
      },
      ['-1.50', 3],
    ],
    [
      "Pydantic's set of literals",
      { type: 'array', items: { enum: ['a', 'b', 'c'] }, uniqueItems: true },
      [['c', 'a'], []],
    ],
    [
      "Pydantic's set of strings",
      {
        type: 'array',
        items: { type: 'string', pattern: '^[aé]{0,2}$' },
        uniqueItems: true,
        minItems: 6,
      },
      [['a', 'aa', '', 'é', 'éa', 'aé']],
    ],
    [
      "Pydantic's set of numbers",
      { type: 'array', items: { type: 'number' }, uniqueItems: true, maxItems: 4 },
      [[1, 10, -1, 1.5]],
    ],
    [
      'sets in an array',
      {
        type: 'array',
        items: {
          type: 'array',
          items: { type: 'integer', minimum: 9, maximum: 11 },
          uniqueItems: true,
        },
      },
      [
        [
          [10, 9],
          [9, 11, 10],
        ],
      ],
    ],
    [
      "OpenAI's strict object",
      {
        type: 'object',
        properties: {
          unit: { type: ['string', 'null'], enum: ['F', 'C', null] },
          next: { anyOf: [{ $ref: '#' }, { type: 'null' }] },
        },
        required: ['unit', 'next'],
        additionalProperties: false,
      },
      [{ unit: 'C', next: { unit: null, next: null } }],
    ],
    [
      'a required name that is not listed',
      {
        type: 'object',
        properties: { a: {} },
        required: ['b'],
        additionalProperties: { type: 'boolean' },
      },
      [{ b: true }],
    ],
    [
      'names that objects have',
      JSON.parse(
        '{"properties": {"constructor": {"type": "null"}}, "required": ["constructor"], "type": "object"}',
      ),
      [{ constructor: null }],
    ],
    [
      'multiples',
      { type: 'integer', multipleOf: 86400, minimum: -200000 },
      [-172800, 0, 86400 * 12345],
    ],
    [
      'numbers that are not whole',
      { oneOf: [{ type: 'number' }, { type: 'integer' }] },
      [0.5, -10.01],
    ],
    ['tiny numbers', { type: 'number', exclusiveMinimum: 0, maximum: 1e-30 }, []],
    ['huge numbers', { type: 'number', minimum: 1e300 }, []],
    [
      'an anchor and an escaped pointer',
      {
        type: 'array',
        prefixItems: [{ $ref: '#it' }, { $ref: '#/$defs/a~1b%20c' }],
        items: false,
        $defs: { 'a/b c': { $anchor: 'it', const: 1 } },
      },
      [[1, 1]],
    ],
    [
      'unevaluated properties',
      { type: 'object', properties: { a: { const: 1 } }, unevaluatedProperties: { const: 2 } },
      [{ a: 1, b: 2 }],
    ],
  ])('%s', (_, schema, examples) => {
    expect(checkWalks(schema, ajv.compile(schema), seeded(2), 30)).toBeGreaterThan(20);
    for (const example of examples)
      expect(form(schema).has(JSON.stringify(example)), JSON.stringify(example)).toBe(true);
  });

  test.each(
    Object.entries({
      date: '2000-02-29',
      time: '08:30:00+01:00',
      'date-time': '1999-12-31T23:59:59Z',
      duration: 'PT1M30S',
      email: 'a@b.co',
      hostname: 'localhost',
      ipv4: '10.0.255.1',
      ipv6: '::1',
      uri: 'https://example.com:8080/a/b%20c?q=1#top',
      url: 'https://example.com/a',
      'uri-reference': '../a?b',
      'uri-template': '/users/{id}',
      uuid: '00000000-0000-0000-0000-000000000000',
      'json-pointer': '/a~1b/0',
      'relative-json-pointer': '1/a',
      regex: '^[a-z]+\\d$',
      byte: 'aGVsbG8=',
    }),
  )('the format %s', (format, example) => {
    const schema = { type: 'string', format };
    expect(checkWalks(schema, ajv07.compile(schema), seeded(3), 60)).toBeGreaterThan(30);
    expect(form(schema).has(JSON.stringify(example))).toBe(true);
  });

  test.each([
    { type: 'integer', minimum: -12, exclusiveMaximum: 105 },
    { type: 'number', exclusiveMinimum: -0.75, maximum: 10.5, not: { enum: [0, 3.25] } },
    { type: 'number', multipleOf: 0.75, minimum: 1 },
    { type: 'integer', allOf: [{ multipleOf: 6 }, { multipleOf: 2.5 }] },
  ])('just the numbers of %j', (schema) => {
    const numbers = Array.from({ length: 961 }, (_, at) => at / 4 - 120);
    expect(numbers.filter((number) => form(schema).has(`${number}`))).toEqual(
      numbers.filter((number) => ajv.validate(schema, number)),
    );
  });
});

test('a set has no value twice, however it is spelled', () => {
  const { has } = form({ uniqueItems: true });
  for (const text of [
    '["a","ab","a"]',
    '["é","\\u00e9"]',
    '[1,1.0]',
    '[10,1e1]',
    '[0,-0]',
    '[null,null]',
  ])
    expect(has(text), text).toBe(false);
  expect(has('["1", 1, "a", "ab", 12, null]')).toBe(true);
});

test('a run of blanks is short, and none follows the value', () => {
  const { has } = form({ type: 'array' });
  expect(has(`[\n${' '.repeat(24)}1\n]`)).toBe(true);
  for (const text of [`[\n${' '.repeat(25)}1]`, '[\n\n]', '[  ]', '[1 ,2]', '[] ', ' []'])
    expect(has(text), text).toBe(false);
});

test('a string has whole characters, which its length counts', () => {
  const { has } = form({ type: 'string', minLength: 2, maxLength: 2 });
  for (const text of ['"😀é"', '"\\ud83d\\uDE00\\n"', '"\\u0000\\/"'])
    expect(has(text), text).toBe(true);
  for (const text of ['"😀"', '"\\ud83da"', '"a\n"', '"\\xa"', '"abc"'])
    expect(has(text), text).toBe(false);
  for (const bytes of [
    [0xc0, 0x80],
    [0xed, 0xa0, 0x80],
    [0xf4, 0x90, 0x80, 0x80],
  ])
    expect(has([0x22, 0x61, ...bytes, 0x22])).toBe(false);
});

const nest = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, { type: 'null' });
const choices = Array.from({ length: 40 }, (_, at) => ({
  anyOf: [{ required: [`a${at}`] }, { required: [`b${at}`] }],
}));

test.each([
  [{ properties: { a: { pattern: '(a)\\1' } } }, /^UNSUPPORTED: "pattern" at "#\/properties\/a"/],
  [
    { items: { type: 'integer', not: { multipleOf: 2 } } },
    /^UNSUPPORTED: "multipleOf" at "#\/items\/not"/,
  ],
  [
    { type: 'array', items: { type: 'object' }, uniqueItems: true },
    /^UNSUPPORTED: "uniqueItems" at "#"/,
  ],
  [{ allOf: [{}], unevaluatedProperties: false }, /^UNSUPPORTED: "unevaluatedProperties"/],
  [{ $dynamicRef: '#a' }, /^UNSUPPORTED: "\$dynamicRef"/],
  [{ $ref: 'other.json#/a' }, /^UNSUPPORTED: "\$ref" at "#" .* none is fetched/],
  [{ $ref: '#/$defs/a' }, /^INVALID_ARGUMENT: "\$ref" at "#" .* no schema/],
  [{ $ref: '#/constructor' }, /^INVALID_ARGUMENT: "\$ref"/],
  [{ anyOf: [{ $ref: '#' }] }, /^INVALID_ARGUMENT: the schema refers to itself/],
  [{ items: { type: 'text' } }, /^INVALID_ARGUMENT: "type" at "#\/items"/],
  [{ minLength: -1 }, /^INVALID_ARGUMENT: "minLength"/],
  [{ pattern: '(' }, /^INVALID_ARGUMENT: "pattern"/],
  [false, /^INVALID_ARGUMENT: no value/],
  [{ type: 'integer', minimum: 0.2, maximum: 0.8 }, /^INVALID_ARGUMENT: no value/],
  [{ type: 'string', pattern: '^a{5}$', maxLength: 4 }, /^INVALID_ARGUMENT: no value/],
  [
    { type: 'object', properties: { a: { $ref: '#' } }, required: ['a'] },
    /^INVALID_ARGUMENT: no value/,
  ],
  [
    {
      $ref: '#/$defs/0',
      $defs: Array.from({ length: 30_000 }, (_, at) => ({ $ref: `#/$defs/${at + 1}` })),
    },
    /^LIMIT_EXCEEDED/,
  ],
  [{ allOf: choices }, /^LIMIT_EXCEEDED/],
  [{ type: 'string', pattern: 'a', minLength: 1e12 }, /^LIMIT_EXCEEDED/],
])('refuses schema %#', (schema, message) => {
  expect(failure(() => form(schema)).message).toMatch(message);
});

test('large schemas and counts work', () => {
  const names = Array.from({ length: 300 }, (_, at) => `name ${at}`);
  const properties = Object.fromEntries(names.map((name) => [name, { type: 'integer' }]));
  expect(form({ properties }).has('{"name 7": 1, "name 299": 2}')).toBe(true);
  expect(form({ oneOf: names.map((name) => ({ const: name })) }).has('"name 9"')).toBe(true);
  const tagged = (name) => ({
    type: 'object',
    properties: { tag: { const: name } },
    required: ['tag'],
  });
  expect(form({ oneOf: names.map(tagged) }).has('{"tag": "name 9"}')).toBe(true);
  expect(form({ enum: names }).has('"name 212"')).toBe(true);
  expect(form({ items: { maxLength: 1e9 }, maxItems: 1e9 }).has('["a", "b"]')).toBe(true);
  expect(
    form(nest(300, (items) => ({ items }))).has(`${'['.repeat(300)}null${']'.repeat(300)}`),
  ).toBe(true);
});

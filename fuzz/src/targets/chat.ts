// A chat model, and the forms that its replies are held to.

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type FormOptions,
  type JsonSchema,
  loadGenerator,
  type ReplyResult,
  type TextGenerator,
} from '@tensorport/llm';
import { mutateBytes } from '../mutate/bytes.js';
import { mutateJson } from '../mutate/json.js';
import { mutateText } from '../mutate/text.js';
import type { Target } from '../target.js';
import { sampleLlama } from './gguf-sample.js';

const [HEADER, DATA] = sampleLlama();

const GRAMMARS = [
  'root ::= "[" (item ("," item){0,3})? "]" # a list\nitem ::= [0-9]+ | root | "é"',
  'root ::= <s>? [^\\n\\u2028a-f]{2,5} ("\\x41" | . | ) !<[2]>*',
];

const SCHEMAS = [
  {
    type: 'object',
    properties: {
      name: { type: 'string', pattern: '^(?!x)[a-z]{1,3}\\d?$', maxLength: 3 },
      size: { type: 'number', minimum: -2, exclusiveMaximum: 70, multipleOf: 0.5 },
      next: { anyOf: [{ $ref: '#' }, { const: [null, { a: 1 }] }] },
    },
    required: ['name', 'size'],
    patternProperties: { '^x': { type: 'string', format: 'date' } },
    maxProperties: 4,
  },
  {
    $defs: {
      set: { type: 'array', items: { enum: ['a', 2, true] }, uniqueItems: true, minItems: 2 },
    },
    oneOf: [
      { $ref: '#/$defs/set' },
      {
        type: 'array',
        prefixItems: [{ not: { type: 'string' } }],
        contains: { type: 'null' },
        maxItems: 3,
      },
    ],
  },
];

async function load(header: Buffer, path: string): Promise<TextGenerator> {
  await writeFile(path, Buffer.concat([header, DATA]));
  return loadGenerator(path);
}

function write(
  generator: TextGenerator,
  form: FormOptions,
  maxTokens: number,
): Promise<ReplyResult> {
  const options = { ...form, maxTokens, seed: 1, topK: 0 };
  return generator.generate([{ role: 'user', content: 'a é' }], options).result;
}

let whole: Promise<TextGenerator> | undefined;

/** One generator takes all the forms, so that a form which harms later replies shows. */
async function writeInForm(form: FormOptions, folder: string): Promise<ReplyResult> {
  whole ??= load(HEADER, join(folder, 'whole.gguf'));
  return write(await whole, form, 64);
}

export const chatModel: Target = {
  samples: () => [HEADER],
  mutate: (sample, random) => mutateBytes(sample, random),
  async read(input, folder) {
    await using generator = await load(input, join(folder, 'chat.gguf'));
    await write(generator, {}, 2);
  },
};

export const grammar: Target = {
  samples: () => GRAMMARS.map((text) => Buffer.from(text)),
  mutate: (sample, random) => Buffer.from(mutateText(sample.toString(), random)),
  read: (input, folder) => writeInForm({ grammar: input.toString() }, folder),
};

/** What is not JSON goes in as a string, which is no schema. */
function schemaOf(bytes: Buffer): JsonSchema {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return bytes.toString() as never;
  }
}

export const jsonSchema: Target = {
  samples: () => SCHEMAS.map((schema) => Buffer.from(JSON.stringify(schema))),
  mutate: mutateJson,
  async read(bytes, folder) {
    const { text, finishReason } = await writeInForm({ jsonSchema: schemaOf(bytes) }, folder);
    if (finishReason !== 'length') JSON.parse(text);
  },
};

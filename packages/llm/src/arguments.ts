// The forms of what callers pass. Parsing copies them, so that later changes do not reach a reply.

import type { Client } from '@tensorport/core';
import { checkOptionNames, invalidArgument } from '@tensorport/core/backend';
import * as v from 'valibot';
import type { GenerateOptions, LoadGeneratorOptions, Prompt } from './api.js';

function numberIn(least: number, most: number): v.GenericSchema<number> {
  const expected = `a number from ${least} to ${most}`;
  return v.pipe(v.number(expected), v.minValue(least, expected), v.maxValue(most, expected));
}

export function integerIn(least: number, most?: number): v.GenericSchema<number> {
  const isInRange = (number: number): boolean => number >= least && number <= (most ?? number);
  return v.custom<number>(
    (number) => Number.isSafeInteger(number) && isInRange(number as number),
    `an integer from ${least} ${most === undefined ? 'up' : `to ${most}`}`,
  );
}

/** A Map would pass for an object with no keys, and an array for one with its indices. */
function recordOf<T>(
  key: v.GenericSchema<string>,
  value: v.GenericSchema<T>,
): v.GenericSchema<unknown, Record<string, T>> {
  const isPlain = (given: unknown): boolean => !(Symbol.iterator in Object(given));
  return v.pipe(
    v.custom<Record<string, T>>(isPlain, 'a plain object'),
    v.record(key, value, 'an object'),
  );
}

const TEXT = v.string('a string');
const RECORD = recordOf(TEXT, v.unknown());

const STOP = v.pipe(
  TEXT,
  v.regex(/^\P{Surrogate}{1,1000}$/u, 'a string of 1 to 1,000 whole characters'),
);

const MESSAGE = v.object(
  {
    role: v.picklist(['system', 'user', 'assistant', 'tool'], 'system, user, assistant or tool'),
    content: TEXT,
    toolCalls: v.optional(
      v.array(v.object({ id: TEXT, name: TEXT, arguments: RECORD }, 'given'), 'an array'),
    ),
    toolCallId: v.optional(TEXT),
    // Other keys are passed over, but without these the conversation would lose its calls.
    tool_calls: v.nullish(v.never('named toolCalls')),
    tool_call_id: v.nullish(v.never('named toolCallId')),
  },
  (issue) => (issue.expected === 'Object' ? 'an object with a role and a content' : 'given'),
);

export const CLIENT: v.GenericSchema<Client> = v.custom<Client>(
  (client) => Array.isArray((client as Client)?.formats),
  'a client',
);

const LOADING = v.partial(
  v.object({
    client: CLIENT,
    contextLength: integerIn(2),
    cacheBytes: integerIn(1),
    chatTemplate: TEXT,
    queueLimit: integerIn(1),
    signal: v.any(),
  }),
);

/** Checks the arguments of one generator's methods. */
export class Arguments {
  readonly #token: v.GenericSchema<number>;
  readonly #generating: v.ObjectSchema<v.ObjectEntries, undefined>;

  constructor(vocabularySize: number) {
    const isToken = (key: string): boolean => /^\d+$/.test(key) && Number(key) < vocabularySize;
    const stops = 'a string, or up to 64 of them';
    this.#token = integerIn(0, vocabularySize - 1);
    this.#generating = v.partial(
      v.object({
        maxTokens: integerIn(0),
        temperature: numberIn(0, 1000),
        topK: integerIn(0),
        topP: numberIn(0, 1),
        minP: numberIn(0, 1),
        repetitionPenalty: numberIn(0.001, 1000),
        presencePenalty: numberIn(-1000, 1000),
        frequencyPenalty: numberIn(-1000, 1000),
        logitBias: recordOf(
          v.pipe(TEXT, v.check(isToken, `a token below ${vocabularySize}`)),
          numberIn(Number.NEGATIVE_INFINITY, 1e6),
        ),
        seed: v.custom<number>(Number.isSafeInteger, 'an integer'),
        stop: v.lazy((stop) =>
          typeof stop === 'string' ? STOP : v.pipe(v.array(STOP, stops), v.maxLength(64, stops)),
        ),
        logProbabilities: integerIn(0, 100),
        templateValues: RECORD,
        // The form checks these.
        grammar: v.any(),
        jsonSchema: v.any(),
        tools: v.any(),
        toolChoice: v.any(),
        signal: v.any(),
      }),
    );
  }

  prompt(prompt: unknown): Prompt {
    if (typeof prompt === 'string') return prompt;
    if (!Array.isArray(prompt) || prompt.length === 0) {
      throw invalidArgument('prompt', 'a string, or an array of messages or of tokens', prompt);
    }
    if (typeof prompt[0] === 'number') return this.tokens(prompt, 'prompt');
    return parse(v.array(MESSAGE), prompt, 'prompt');
  }

  tokens(tokens: unknown, subject: string): number[] {
    return parse(v.array(this.#token, 'an array of tokens'), tokens, subject);
  }

  options(options: GenerateOptions = {}): GenerateOptions {
    checkOptionNames(options, Object.keys(this.#generating.entries), 'generate');
    return parse(this.#generating, options);
  }
}

export function checkLoadOptions(options: LoadGeneratorOptions = {}): LoadGeneratorOptions {
  checkOptionNames(options, Object.keys(LOADING.entries), 'loadGenerator');
  return parse(LOADING, options);
}

/** Each schema's message says what a value must be. */
export function parse<T>(schema: v.GenericSchema<unknown, T>, value: unknown, subject?: string): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const path = [subject, v.getDotPath(issue)].filter((part) => part).join('.');
  throw invalidArgument(path, issue.message, issue.input);
}

// The fields that chats and completions share.

import type { GenerateOptions } from '@tensorport/llm';
import * as v from 'valibot';
import { FLAG, integerIn, invalid, numberIn, RECORD, REMARK, TEXT } from './fields.js';

/** The most replies of one request. */
export const MOST_CHOICES = 128;

const SHARED = v.object({
  model: TEXT,
  n: v.optional(integerIn(1, MOST_CHOICES), 1),
  stream: v.optional(FLAG),
  stream_options: v.optional(v.object({ include_usage: v.nullish(FLAG) })),
  max_tokens: v.optional(integerIn(0)),
  temperature: v.optional(numberIn(0, 2)),
  top_p: v.optional(numberIn(0, 1)),
  // Other servers take -1 for all tokens.
  top_k: v.optional(integerIn(-1)),
  min_p: v.optional(numberIn(0, 1)),
  presence_penalty: v.optional(numberIn(-2, 2)),
  frequency_penalty: v.optional(numberIn(-2, 2)),
  repetition_penalty: v.optional(numberIn(0.001, 1000)),
  logit_bias: v.optional(v.pipe(RECORD, v.record(v.string(), numberIn(-100, 100)))),
  seed: v.optional(v.pipe(v.number('an integer'), v.integer('an integer'))),
  stop: v.optional(v.union([TEXT, v.array(TEXT)], 'a string, or an array of strings')),
  user: REMARK,
});

export const SAMPLING_FIELDS = SHARED.entries;
export type SamplingFields = v.InferOutput<typeof SHARED>;

export function samplingOf(fields: SamplingFields): GenerateOptions {
  const { temperature, top_k: topK, stop = [] } = fields;
  return {
    temperature,
    topP: fields.top_p,
    topK: topK && Math.max(topK, 0),
    minP: fields.min_p,
    presencePenalty: fields.presence_penalty,
    frequencyPenalty: fields.frequency_penalty,
    repetitionPenalty: fields.repetition_penalty,
    logitBias: fields.logit_bias,
    stop,
  };
}

/** Each choice has a seed of its own. Clients send up to 64 bits, which is more than a number holds exactly. */
export function seedOf({ seed, n }: SamplingFields, index: number): number | undefined {
  return seed === undefined ? undefined : (seed % 2 ** 52) + (index % n);
}

export function checkMaxTokens(asked: number | undefined, most: number, param: string): number {
  if (asked !== undefined && asked > most) throw invalid(param, `at most ${most}`);
  return asked ?? most;
}

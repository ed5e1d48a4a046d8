import type { Piece, TextGenerator } from '@tensorport/llm';
import type { FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import type { Service } from '../service.js';
import {
  checkCount,
  checkUncut,
  FLAG,
  integerIn,
  invalid,
  readFields,
  TEXT,
  TEXTS,
  unsupported,
} from './fields.js';
import { generate, type Wording } from './generation.js';
import { completionLogProbabilities } from './log-probabilities.js';
import { checkMaxTokens, MOST_CHOICES, SAMPLING_FIELDS } from './sampling.js';

/** OpenAI's own, for this route alone. */
const DEFAULT_MAX_TOKENS = 16;

const FIELDS = v.strictObject({
  ...SAMPLING_FIELDS,
  prompt: TEXTS,
  logprobs: v.optional(integerIn(0, 20)),
  echo: v.optional(FLAG),
  best_of: v.optional(integerIn(1)),
  suffix: v.optional(TEXT),
});
type Fields = v.InferOutput<typeof FIELDS>;

export function complete(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  const { inputLimit, maxTokens: most } = service.limits;
  checkCount(request.body, 'prompt', inputLimit);
  const fields = readFields(FIELDS, request.body);
  const { prompt: prompts, n, logprobs, best_of: bestOf = n } = fields;
  const served = service.find(fields.model, 'generate');
  if (prompts.length * n > MOST_CHOICES) {
    throw invalid('prompt', `so few that there are at most ${MOST_CHOICES} choices`);
  }
  // Many tokens take long to check one by one.
  const { contextLength } = served.model;
  checkUncut(
    prompts.map((prompt) => Array.isArray(prompt) && prompt.length >= contextLength),
    contextLength - 1,
    'prompt',
  );
  if (fields.suffix) throw unsupported('suffix');
  if (bestOf > n) throw unsupported('best_of', 'above n');
  if (fields.echo && logprobs !== undefined) throw unsupported('echo', 'with logprobs');
  const asked = fields.max_tokens ?? Math.min(DEFAULT_MAX_TOKENS, most);
  const options = {
    maxTokens: checkMaxTokens(asked, most, 'max_tokens'),
    logProbabilities: logprobs,
  };
  const wording = wordingOf(served.model, fields);
  return generate(service, request, reply, { served, fields, prompts, options, wording });
}

function wordingOf(generator: TextGenerator, { prompt, n, echo, logprobs }: Fields): Wording {
  const promptOf = (index: number): string => {
    const given = prompt[Math.floor(index / n)] ?? '';
    return typeof given === 'string' ? given : generator.detokenize(given);
  };
  const offsets: number[] = [];
  const logprobsOf = (pieces: readonly Piece[], index: number): object | null => {
    if (logprobs === undefined) return null;
    const offset = offsets[index] ?? promptOf(index).length;
    offsets[index] = pieces.reduce((end, { text }) => end + text.length, offset);
    return completionLogProbabilities(generator, pieces, offset);
  };
  const part = (text: string): object => ({ text, logprobs: null, finish_reason: null });
  return {
    idPrefix: 'cmpl',
    object: 'text_completion',
    chunkObject: 'text_completion',
    whole: ({ text, finishReason }, pieces, index) => ({
      text: echo ? promptOf(index) + text : text,
      logprobs: logprobsOf(pieces, index),
      finish_reason: finishReason,
    }),
    opening: (index) => (echo ? [part(promptOf(index))] : []),
    piece: (piece, index) =>
      piece.text || logprobs !== undefined
        ? [{ ...part(piece.text), logprobs: logprobsOf([piece], index) }]
        : [],
    closing: ({ finishReason }) => [{ ...part(''), finish_reason: finishReason }],
  };
}

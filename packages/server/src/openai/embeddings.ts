import type { FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import { sendJson } from '../http/json.js';
import type { Service } from '../service.js';
import {
  checkCount,
  checkUncut,
  FLAG,
  integerIn,
  invalid,
  oneOf,
  REMARK,
  readFields,
  TEXT,
  TEXTS,
} from './fields.js';

/** A response with more numbers is sent in parts. */
const NUMBERS_AT_ONCE = 1 << 13;

const FIELDS = v.strictObject({
  model: TEXT,
  input: TEXTS,
  encoding_format: v.optional(oneOf('float', 'base64')),
  dimensions: v.optional(integerIn(1)),
  prompt_name: v.optional(TEXT),
  truncate: v.optional(FLAG),
  user: REMARK,
});

export async function embed(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  checkCount(request.body, 'input', service.limits.inputLimit);
  const fields = readFields(FIELDS, request.body);
  const { input, dimensions, prompt_name: promptName } = fields;
  const served = service.find(fields.model, 'embed');
  if (input.includes('')) throw invalid('input', 'texts that are not empty');
  const signal = service.admit(request, served);
  const vectors = await served.model.embed(input, { dimensions, promptName, signal });
  const { truncated, tokenCount } = vectors;
  service.metrics.tokens.inc({ model: served.name, kind: 'prompt' }, tokenCount);
  if (fields.truncate === false) checkUncut(truncated, served.model.maxLength, 'input');

  const isLarge = vectors.length * served.model.dimensions > NUMBERS_AT_ONCE;
  const encode = fields.encoding_format === 'base64' ? toBase64 : toNumbers;
  const data = vectors.map((vector, index) => ({
    object: 'embedding',
    index,
    embedding: isLarge ? { toJSON: () => encode(vector) } : encode(vector),
    truncated: truncated[index] || undefined,
  }));
  const usage = { prompt_tokens: tokenCount, total_tokens: tokenCount };
  return sendJson(reply, { object: 'list', data, model: served.name, usage }, isLarge ? 2 : 0);
}

function toBase64({ buffer, byteOffset, byteLength }: Float32Array): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}

function toNumbers(vector: Float32Array): number[] {
  return Array.from(vector);
}

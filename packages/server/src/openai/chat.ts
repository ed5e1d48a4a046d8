import type { FormOptions, Piece, ReplyResult, TextGenerator, Tool } from '@tensorport/llm';
import type { FastifyReply, FastifyRequest } from 'fastify';
import * as v from 'valibot';
import type { Service } from '../service.js';
import {
  checkCount,
  FLAG,
  integerIn,
  invalid,
  isRecord,
  oneOf,
  RECORD,
  REMARK,
  readFields,
  TEXT,
  unsupported,
} from './fields.js';
import { generate, type Wording } from './generation.js';
import { chatLogProbabilities } from './log-probabilities.js';
import { MESSAGES } from './messages.js';
import { checkMaxTokens, SAMPLING_FIELDS } from './sampling.js';

const MOST_MESSAGES = 4096;

const TOOL = v.pipe(
  v.object({
    type: oneOf('function'),
    function: v.object({ name: TEXT, description: v.nullish(TEXT), parameters: v.nullish(RECORD) }),
  }),
  v.transform(
    ({ function: { name, description, parameters } }): Tool => ({
      name,
      description: description ?? undefined,
      parameters: parameters ?? undefined,
    }),
  ),
);
const NAMED_TOOL = v.pipe(
  v.object({ type: oneOf('function'), function: v.object({ name: TEXT }) }),
  v.transform((choice) => choice.function),
);
const FORMAT = v.variant(
  'type',
  [
    v.strictObject({ type: v.picklist(['text', 'json_object']) }),
    v.strictObject({ type: v.literal('json_schema'), json_schema: v.object({ schema: RECORD }) }),
  ],
  '"text" or "json_object" or "json_schema"',
);

const FIELDS = v.strictObject({
  ...SAMPLING_FIELDS,
  messages: MESSAGES,
  max_completion_tokens: v.optional(integerIn(0)),
  logprobs: v.optional(FLAG),
  top_logprobs: v.optional(integerIn(0, 20)),
  tools: v.optional(v.array(TOOL, 'an array')),
  tool_choice: v.optional(
    v.lazy((given) => (isRecord(given) ? NAMED_TOOL : oneOf('auto', 'none', 'required'))),
  ),
  parallel_tool_calls: v.optional(FLAG),
  response_format: v.optional(FORMAT),
  chat_template_kwargs: v.optional(RECORD),
  modalities: v.optional(v.array(oneOf('text'), 'an array')),
  metadata: REMARK,
  prediction: REMARK,
  prompt_cache_key: REMARK,
  prompt_cache_retention: REMARK,
  safety_identifier: REMARK,
  service_tier: REMARK,
  store: REMARK,
});
type Fields = v.InferOutput<typeof FIELDS>;

export function chat(
  service: Service,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<unknown> {
  checkCount(request.body, 'messages', MOST_MESSAGES);
  const fields = readFields(FIELDS, request.body);
  const served = service.find(fields.model, 'generate');
  if (fields.top_logprobs && !fields.logprobs) throw invalid('logprobs', 'true with top_logprobs');
  const param = fields.max_completion_tokens === undefined ? 'max_tokens' : 'max_completion_tokens';
  const options = {
    ...formOf(fields),
    maxTokens: checkMaxTokens(fields[param], service.limits.maxTokens, param),
    logProbabilities: fields.logprobs ? (fields.top_logprobs ?? 0) : undefined,
    templateValues: fields.chat_template_kwargs,
  };
  const wording = wordingOf(served.model, fields);
  return generate(service, request, reply, {
    served,
    fields,
    prompts: [fields.messages],
    options,
    wording,
  });
}

function formOf({
  response_format: format,
  tools,
  tool_choice: toolChoice,
  stop,
}: Fields): FormOptions {
  if (!format || format.type === 'text') return { tools, toolChoice };
  if (stop?.length) throw unsupported('stop', 'with a response_format of JSON');
  // A reply that must call a tool has no content for the format to apply to.
  if (toolChoice === 'required' || isRecord(toolChoice)) return { tools, toolChoice };
  if (tools?.length && toolChoice !== 'none') {
    throw unsupported('response_format', 'with tools that the model is free to call');
  }
  return {
    jsonSchema: format.type === 'json_schema' ? format.json_schema.schema : { type: 'object' },
  };
}

function wordingOf(generator: TextGenerator, fields: Fields): Wording {
  const logprobsOf = (pieces: readonly Piece[]): object | null =>
    fields.logprobs ? chatLogProbabilities(generator, pieces) : null;
  const callsOf = ({ toolCalls }: ReplyResult): object[] =>
    toolCalls.slice(0, fields.parallel_tool_calls === false ? 1 : undefined).map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    }));
  const reasonOf = ({ finishReason }: ReplyResult): string => finishReason.replace('-', '_');
  const part = (delta: object): object => ({ delta, logprobs: null, finish_reason: null });
  return {
    idPrefix: 'chatcmpl',
    object: 'chat.completion',
    chunkObject: 'chat.completion.chunk',
    whole(result, pieces) {
      const calls = callsOf(result);
      const said =
        calls.length > 0
          ? { content: result.text || null, tool_calls: calls }
          : { content: result.text };
      const message = { role: 'assistant', ...said, refusal: null };
      return { message, logprobs: logprobsOf(pieces), finish_reason: reasonOf(result) };
    },
    opening: () => [part({ role: 'assistant', content: '' })],
    piece: (piece) =>
      piece.text || fields.logprobs
        ? [{ ...part({ content: piece.text }), logprobs: logprobsOf([piece]) }]
        : [],
    closing: (result) => [
      ...callsOf(result).map((call, index) => part({ tool_calls: [{ index, ...call }] })),
      { ...part({}), finish_reason: reasonOf(result) },
    ],
  };
}

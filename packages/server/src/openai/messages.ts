import type { Message } from '@tensorport/llm';
import * as v from 'valibot';
import { oneOf, RECORD, TEXT } from './fields.js';

const PART = v.pipe(
  v.object({ type: oneOf('text'), text: TEXT }),
  v.transform(({ text }) => text),
);
const PARTS = v.pipe(
  v.array(PART),
  v.transform((texts) => texts.join('\n')),
);

const CALL = v.pipe(
  v.object({
    id: TEXT,
    type: v.nullish(oneOf('function')),
    function: v.object({
      name: TEXT,
      arguments: v.pipe(
        TEXT,
        v.transform((json) => json || '{}'),
        v.parseJson(undefined, 'an object in JSON'),
        RECORD,
      ),
    }),
  }),
  v.transform((call) => ({ id: call.id, ...call.function })),
);

/** Other keys pass, since clients send back all that a response had, and what they added to it. */
const MESSAGE = v.pipe(
  v.object({
    role: oneOf('system', 'developer', 'user', 'assistant', 'tool'),
    content: v.nullish(v.lazy((given) => (Array.isArray(given) ? PARTS : TEXT))),
    tool_calls: v.nullish(v.array(CALL, 'an array')),
    tool_call_id: v.nullish(TEXT),
    function_call: v.nullish(v.never()),
    audio: v.nullish(v.never()),
  }),
  v.check(
    ({ role, content }) => role === 'assistant' || typeof content === 'string',
    'a message with content',
  ),
  v.check(
    ({ role, tool_call_id: id }) => role !== 'tool' || typeof id === 'string',
    'a message with a tool_call_id',
  ),
  v.transform(
    ({ role, content, tool_calls: calls, tool_call_id: id }): Message => ({
      role: role === 'developer' ? 'system' : role,
      content: content ?? '',
      ...(calls?.length ? { toolCalls: calls } : {}),
      ...(typeof id === 'string' ? { toolCallId: id } : {}),
    }),
  ),
);

export const MESSAGES = v.pipe(v.array(MESSAGE, 'an array'), v.nonEmpty('one or more messages'));

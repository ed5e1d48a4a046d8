import { TensorportError } from '@tensorport/core';
import { messageOf } from '@tensorport/core/backend';
import type { Message } from '../../api.js';
import type { Conversation } from '../tokenizer.js';

/** A template's variables as JSON, in OpenAI's form, as transformers passes them. */
export function variablesOf({ messages, tools, values }: Conversation): string {
  const functions = tools?.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
  try {
    return JSON.stringify({
      add_generation_prompt: true,
      documents: null,
      tools: null,
      ...values,
      ...(functions?.length ? { tools: functions } : {}),
      messages: messages.map(turnOf),
    });
  } catch (cause) {
    const detail = `messages, tools and template values must be JSON: ${messageOf(cause)}.`;
    throw new TensorportError('INVALID_ARGUMENT', detail, { cause });
  }
}

function turnOf({ role, content, toolCalls, toolCallId }: Message): object {
  const calls = toolCalls?.map(({ id, name, arguments: given }) => ({
    id,
    type: 'function',
    function: { name, arguments: given },
  }));
  return { role, content, tool_calls: calls?.length ? calls : undefined, tool_call_id: toolCallId };
}

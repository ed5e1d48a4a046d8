// The AI SDK's prompt, as a conversation.

import { TensorportError } from '@tensorport/core';
import type { Message, ToolCall } from '@tensorport/llm';
import type { PromptPart, ToolOutput, Turn } from './specification.js';

export function messagesOf(turn: Turn): Message[] {
  if (turn.role === 'system') return [{ role: 'system', content: turn.content }];
  const { role, content: parts } = turn;
  const results = parts.flatMap(resultIn);
  if (role === 'tool') return results;
  const content = parts.flatMap(textIn).join(role === 'user' ? '\n' : '');
  const toolCalls = parts.flatMap(callIn);
  return [{ role, content, ...(toolCalls.length > 0 && { toolCalls }) }, ...results];
}

/** Earlier reasoning is left out, as chat templates themselves do. */
function textIn(part: PromptPart): string[] {
  if (part.type === 'file') refuse('a file');
  return part.type === 'text' ? [part.text] : [];
}

function callIn(part: PromptPart): ToolCall[] {
  if (part.type !== 'tool-call') return [];
  const { toolCallId: id, toolName: name, input } = part;
  // The SDK keeps a call whose input did not parse, with that input as it came.
  const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
  return [{ id, name, arguments: isObject ? { ...input } : {} }];
}

function resultIn(part: PromptPart): Message[] {
  if (part.type !== 'tool-result') return [];
  return [{ role: 'tool', toolCallId: part.toolCallId, content: textOf(part.output) }];
}

function textOf(output: ToolOutput): string {
  switch (output.type) {
    case 'text':
    case 'error-text':
      return output.value;
    case 'json':
    case 'error-json':
      return JSON.stringify(output.value ?? null);
    case 'execution-denied':
      return output.reason ?? 'The call was not allowed.';
    case 'content':
      return output.value.map(({ type, text }) => text ?? refuse(`a tool's ${type}`)).join('\n');
  }
}

/** With a warning alone, the model would answer about something that it has never seen. */
function refuse(thing: string): never {
  throw new TensorportError(
    'UNSUPPORTED',
    `the prompt has ${thing}, but the model reads only text.`,
  );
}

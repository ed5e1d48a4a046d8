// Fits a conversation with tools to what its chat template can write.

import { createHash } from 'node:crypto';
import type { Message, Tool, ToolCall } from '../../api.js';
import type { Conversation } from '../../text/tokenizer.js';
import { type Convention, DIALECTS, type Dialect, ID_LENGTH } from './dialects.js';

/** Whether a message is a call or its result. */
export function isAboutTools({ role, toolCalls = [] }: Message): boolean {
  return role === 'tool' || toolCalls.length > 0;
}

/** `tools` are those that the model is to be told of. */
export function withTools(
  conversation: Conversation,
  tools: readonly Tool[],
  convention: Convention,
): Conversation {
  const messages = withCalls(conversation.messages, convention);
  if (tools.length === 0) return { ...conversation, messages, tools: undefined };
  if (convention.showsTools) return { ...conversation, messages, tools };
  const description = describe(tools, DIALECTS[convention.dialect]);
  return {
    ...conversation,
    messages: withPreface(messages, description, convention),
    tools: undefined,
  };
}

function withCalls(
  messages: readonly Message[],
  { dialect, showsCalls }: Convention,
): readonly Message[] {
  if (!showsCalls) return spelledOut(messages, DIALECTS[dialect]);
  if (dialect === 'llama') return oneCallATurn(messages);
  return dialect === 'hermes' ? messages : withShortIds(messages);
}

function describe(tools: readonly Tool[], dialect: Dialect): string {
  const example = spell(dialect, [
    '{"name": "the tool\'s name", "arguments": {"its parameter": "a value"}}',
  ]);
  return [
    'You can call these tools, whose parameters are given as JSON Schemas:',
    ...tools.map(({ name, description, parameters }) =>
      JSON.stringify({ name, description, parameters }),
    ),
    '',
    'To call a tool, answer like this:',
    example,
    'Its result will come in a <tool_response>. If you need no tool, answer in plain words.',
  ].join('\n');
}

/** A template that has no system turn gets the text at the start of the user's first. */
function withPreface(
  messages: readonly Message[],
  preface: string,
  { takesSystem }: Convention,
): Message[] {
  const [first, ...rest] = messages;
  if (first?.role === 'system')
    return [{ ...first, content: `${first.content}\n\n${preface}` }, ...rest];
  if (takesSystem || !first) return [{ role: 'system', content: preface }, ...messages];
  return [{ ...first, content: `${preface}\n\n${first.content}` }, ...rest];
}

function spell({ openers, before, between, after }: Dialect, calls: readonly string[]): string {
  const gap = before.length > 0 ? '' : '\n';
  const separator = ['', ...between, ''].join(gap);
  return [openers[0], ...before, calls.join(separator), ...after].join(gap);
}

/** Results become the user's turns, and neighbours are joined, since many templates want turns to alternate. */
function spelledOut(messages: readonly Message[], dialect: Dialect): Message[] {
  const plain: Message[] = [];
  for (const [at, message] of messages.entries()) {
    const { role, content, toolCalls = [] } = message;
    const last = plain.at(-1);
    const text = role === 'tool' ? `<tool_response>\n${content}\n</tool_response>` : content;
    if (toolCalls.length > 0) {
      const calls = spell(dialect, toolCalls.map(spellCall));
      plain.push({ role, content: content ? `${content}\n${calls}` : calls });
    } else if (
      last?.role === 'user' &&
      (role === 'tool' || (role === 'user' && messages[at - 1]?.role === 'tool'))
    ) {
      plain.splice(-1, 1, { role: 'user', content: `${last.content}\n${text}` });
    } else plain.push(role === 'tool' ? { role: 'user', content: text } : message);
  }
  return plain;
}

function spellCall(call: ToolCall): string {
  return `{"name": ${JSON.stringify(call.name)}, "arguments": ${JSON.stringify(call.arguments)}}`;
}

/** Llama 3's template refuses a turn with several calls. Each goes before its own result. */
function oneCallATurn(messages: readonly Message[]): Message[] {
  const split: Message[] = [];
  const waiting: Message[] = [];
  for (const message of messages) {
    const { role, toolCalls = [], toolCallId } = message;
    const answered = waiting.findIndex((turn) => turn.toolCalls?.[0]?.id === toolCallId);
    split.push(...(role === 'tool' ? waiting.splice(Math.max(answered, 0), 1) : waiting.splice(0)));
    if (toolCalls.length < 2) split.push(message);
    else for (const call of toolCalls) waiting.push({ ...message, toolCalls: [call] });
  }
  return [...split, ...waiting];
}

/** An id of another form becomes a hash, which is the same in each turn. */
function withShortIds(messages: readonly Message[]): Message[] {
  const shortened = (id: string): string =>
    id.length === ID_LENGTH && /^[a-z\d]+$/i.test(id)
      ? id
      : createHash('sha256').update(id).digest('hex').slice(0, ID_LENGTH);
  return messages.map((message) => {
    const { role, toolCalls, toolCallId = '' } = message;
    if (role === 'tool') return { ...message, toolCallId: shortened(toolCallId) };
    return toolCalls
      ? { ...message, toolCalls: toolCalls.map((call) => ({ ...call, id: shortened(call.id) })) }
      : message;
  });
}

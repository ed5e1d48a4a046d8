// Forms on the real SmolLM2, through the public API.

import { smolFolder, smolGguf, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { loadGenerator } from '../../src/index.js';

const model = (await whyNoLlamaCpp()) ? await smolFolder() : await smolGguf('q4_0');
const generator = await loadGenerator(model, { contextLength: 2048 });
afterAll(() => generator.dispose());

const ask = (content) => [{ role: 'user', content }];

const City = z.strictObject({ city: z.string().max(20), unit: z.enum(['C', 'F']) });
const tools = [
  { name: 'weather', description: "A city's weather", parameters: z.toJSONSchema(City) },
];

test('a grammar leaves the model its choice', async () => {
  const grammar =
    'root ::= "The capital of France is " ("Berlin" | "Paris" | "Rome") ". " [ぁ-ゟ]{2}';
  const reply = generator.generate(ask('What is the capital of France?'), {
    grammar,
    temperature: 0,
  });
  expect(await reply.result).toMatchObject({
    text: expect.stringMatching(/^The capital of France is Paris\. [ぁ-ゟ]{2}$/),
    finishReason: 'stop',
  });
});

test('replies at once conform to a schema, even when they are nearly random', async () => {
  const Person = z.strictObject({
    name: z.string().min(1).max(12),
    age: z.int().min(18).max(99),
    born: z.iso.date(),
    tags: z.array(z.string().max(6)).max(2),
  });
  const options = { jsonSchema: z.toJSONSchema(Person), temperature: 3, topK: 0, maxTokens: 300 };
  const replies = [1, 2, 3, 4].map(
    (seed) => generator.generate(ask('Invent a person.'), { ...options, seed }).result,
  );
  for (const { text, finishReason } of await Promise.all(replies)) {
    expect(finishReason).toBe('stop');
    expect(Person.safeParse(JSON.parse(text)).error).toBeUndefined();
  }
});

test('a tool is called, and its result is read', async () => {
  const question = ask('What is the weather in Oslo?');
  const options = { tools, temperature: 0, maxTokens: 80 };
  const { text, toolCalls, finishReason } = await generator.generate(question, {
    ...options,
    toolChoice: { name: 'weather' },
  }).result;
  expect({ text, finishReason, toolCalls }).toMatchObject({
    text: '',
    finishReason: 'tool-calls',
    toolCalls: [{ name: 'weather' }],
  });
  expect(City.parse(toolCalls[0].arguments).city).toBe('Oslo');
  const messages = [
    ...question,
    { role: 'assistant', content: '', toolCalls },
    { role: 'tool', content: 'It is snowing.', toolCallId: toolCalls[0].id },
  ];
  const answer = await generator.generate(messages, {
    ...options,
    toolChoice: 'none',
    maxTokens: 1,
  }).result;
  const call = `{"name": "weather", "arguments": ${JSON.stringify(toolCalls[0].arguments)}}`;
  const spelled = await generator.tokenize([
    ...question,
    { role: 'assistant', content: `<tool_call>\n${call}\n</tool_call>` },
    ...ask('<tool_response>\nIt is snowing.\n</tool_response>'),
  ]);
  expect(answer.usage.promptTokens).toBe(spelled.length);
});

test('a call that is cut comes as text', async () => {
  const reply = generator.generate(ask('Hello'), {
    tools,
    toolChoice: 'required',
    maxTokens: 12,
    temperature: 0,
  });
  expect(await reply.result).toMatchObject({
    text: expect.stringMatching(/^<tool_call>/),
    toolCalls: [],
    finishReason: 'length',
  });
});

import { smolFolder } from '@tensorport/chat-kit';
import { loadGenerator, type TextGenerator } from '@tensorport/llm';
import OpenAI from 'openai';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Server } from '../src/api.js';
import { createServer } from '../src/server.js';

const model = 'owner/smol';
const messages = [{ role: 'user', content: 'What is the capital of France?' }];
const asked = { model, messages, temperature: 0, max_tokens: 12 };
const parameters = {
  type: 'object',
  properties: { city: { enum: ['Paris', 'Rome'] } },
  required: ['city'],
};
const tools = [{ type: 'function', function: { name: 'weather', parameters } }];
let generator: TextGenerator;
let server: Server;
let openai: OpenAI;

beforeAll(async () => {
  generator = await loadGenerator(await smolFolder(), {
    contextLength: 512,
    cacheBytes: 128 << 20,
  });
  server = await createServer([{ name: model, task: 'generate', model: generator }], {
    port: 0,
    maxTokens: 400,
  });
  openai = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: 'none', maxRetries: 0 });
});

afterAll(async () => {
  await server?.close();
  await generator?.dispose();
});

async function all(stream) {
  const chunks = [];
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}

test('a model is found by a name with a slash', async () => {
  expect((await openai.models.retrieve(model)).id).toBe(model);
  expect((await (await fetch(`${server.url}/v1/models/${model}`)).json()).id).toBe(model);
});

test("a chat gives the library's reply, whole or streamed", async () => {
  const expected = await generator.generate(messages, { temperature: 0, maxTokens: 12 }).result;
  const { promptTokens, completionTokens } = expected.usage;
  const usage = {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
  };
  const whole = await openai.chat.completions.create({
    ...asked,
    stop: null,
    n: null,
    tools: null,
  });
  expect(whole.choices[0].message.content).toContain('Paris');
  expect(whole).toMatchObject({
    usage,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: expected.text },
        finish_reason: expected.finishReason,
      },
    ],
  });
  const chunks = await all(
    openai.chat.completions.create({
      ...asked,
      stream: true,
      stream_options: { include_usage: true },
    }),
  );
  expect(chunks.pop()).toMatchObject({ choices: [], usage });
  expect(chunks.map(({ choices }) => choices[0].delta.content ?? '').join('')).toBe(expected.text);
  expect(chunks.at(-1)).toMatchObject({
    usage: null,
    choices: [{ finish_reason: expected.finishReason }],
  });
});

test('each field of sampling reaches the sampler, and each choice has its own seed', async () => {
  const sampled = {
    temperature: 2,
    topK: 30,
    topP: 0.99,
    minP: 0.001,
    presencePenalty: 1,
    frequencyPenalty: -0.5,
    logitBias: { 260: 3 },
    maxTokens: 8,
  };
  const conversation = [{ role: 'system', content: 'Be brief.' }, ...messages];
  const expected = await Promise.all(
    [7, 8].map((seed) => generator.generate(conversation, { ...sampled, seed }).result),
  );
  const fields = {
    model,
    messages: [{ role: 'developer', content: [{ type: 'text', text: 'Be brief.' }] }, ...messages],
    temperature: 2,
    top_k: 30,
    top_p: 0.99,
    min_p: 0.001,
    presence_penalty: 1,
    frequency_penalty: -0.5,
    logit_bias: { 260: 3 },
    max_completion_tokens: 8,
    seed: 7,
    n: 2,
  };
  const { chat } = openai;
  for (const { choices } of [
    await chat.completions.create(fields),
    await chat.completions.stream(fields).finalChatCompletion(),
  ]) {
    expect(choices.map(({ message }) => message.content)).toEqual(expected.map(({ text }) => text));
  }
  expect(expected[0].text).not.toBe(expected[1].text);
});

test('log-probabilities spell the reply, and are those of the logits', async () => {
  const fields = { ...asked, logprobs: true, top_logprobs: 2 };
  const [{ logprobs, message }] = (await openai.chat.completions.create(fields)).choices;
  expect(logprobs.content.map(({ token }) => token).join('')).toBe(message.content);
  expect(Buffer.from(logprobs.content.flatMap(({ bytes }) => bytes)).toString()).toBe(
    message.content,
  );
  const logits = (await all(generator.logits(messages))).at(-1).sort().reverse();
  const total = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
  expect(logprobs.content[0].top_logprobs.map(({ logprob }) => logprob)).toEqual(
    [0, 1].map((rank) => expect.closeTo(logits[rank] - total, 3)),
  );
  const streamed = await openai.chat.completions.stream(fields).finalChatCompletion();
  expect(streamed.choices[0].logprobs.content).toEqual(logprobs.content);
});

test('a tool is called, whole or streamed, and its result goes back', async () => {
  const fields = {
    ...asked,
    max_tokens: 60,
    tools,
    tool_choice: { type: 'function', function: { name: 'weather' } },
  };
  const [whole] = (await openai.chat.completions.create(fields)).choices;
  const [streamed] = (await openai.chat.completions.stream(fields).finalChatCompletion()).choices;
  for (const { message, finish_reason } of [whole, streamed]) {
    expect([finish_reason, message.content, message.tool_calls.length]).toEqual([
      'tool_calls',
      null,
      1,
    ]);
    expect(message.tool_calls[0].function.name).toBe('weather');
    expect(['Paris', 'Rome']).toContain(JSON.parse(message.tool_calls[0].function.arguments).city);
  }
  const [{ id, function: called }] = whole.message.tool_calls;
  const result = { role: 'tool', content: 'Sunny' };
  const toolCalls = [{ id, name: 'weather', arguments: JSON.parse(called.arguments) }];
  const expected = await generator.generate(
    [...messages, { role: 'assistant', content: '', toolCalls }, { ...result, toolCallId: id }],
    { temperature: 0, maxTokens: 12, tools: [tools[0].function] },
  ).result;
  const next = await openai.chat.completions.create({
    ...asked,
    tools,
    messages: [...messages, whole.message, { ...result, tool_call_id: id }],
  });
  expect(next.usage.prompt_tokens).toBe(expected.usage.promptTokens);
  expect(next.choices[0].message.content).toBe(expected.text);
});

test('a reply keeps to its response_format', async () => {
  const contentOf = async (response_format) =>
    (await openai.chat.completions.create({ ...asked, max_tokens: 24, response_format })).choices[0]
      .message.content;
  const json_schema = { name: 'city', strict: true, schema: parameters };
  expect(JSON.parse(await contentOf({ type: 'json_schema', json_schema }))).toEqual({
    city: 'Paris',
  });
  expect(await contentOf({ type: 'json_object' })).toMatch(/^\{/);
});

test('completions continue texts and tokens, stop and echo', async () => {
  const prompt = ['1, 2, 3,', 'a, b, c,'];
  const fields = { model, prompt, temperature: 0, max_tokens: 8, stop: ['6', 'f'] };
  const { choices } = await openai.completions.create({ ...fields, echo: true });
  expect(choices.map(({ text, finish_reason }) => [text, finish_reason])).toEqual([
    ['1, 2, 3, 4, 5, ', 'stop'],
    ['a, b, c, d, e, ', 'stop'],
  ]);
  const tokens = await generator.tokenize(prompt[0]);
  const chunks = await all(openai.completions.create({ ...fields, prompt: tokens, stream: true }));
  expect(chunks.map(({ choices }) => choices[0].text).join('')).toBe(' 4, 5, ');
  const scored = await openai.completions.create({
    ...fields,
    prompt: prompt[1],
    max_tokens: 2,
    logprobs: 1,
  });
  const { logprobs, finish_reason } = scored.choices[0];
  expect([logprobs.tokens, logprobs.text_offset, finish_reason]).toEqual([
    [' d', ','],
    [8, 10],
    'length',
  ]);
  expect(logprobs.top_logprobs[0]).toEqual({ ' d': logprobs.token_logprobs[0] });
});

test.each([
  [{ model: '../smol' }, { status: 404, code: 'model_not_found' }],
  [
    { messages: [{ role: 'user', content: 'word '.repeat(600) }] },
    { code: 'context_length_exceeded' },
  ],
  [{ messages: [] }, { param: 'messages' }],
  [
    { messages: [{ role: 'user', content: [{ type: 'image_url' }] }] },
    { param: 'messages.0.content.0.type' },
  ],
  [{ max_tokens: 401 }, { param: 'max_tokens' }],
  [{ temperature: '1' }, { param: 'temperature' }],
  [{ logit_bias: { 99999999: 1 } }, {}],
  [{ tool_choice: 'required' }, {}],
  [{ reasoning_effort: 'low' }, { code: 'unsupported_parameter' }],
  [{ response_format: { type: 'json_object' }, stop: 'a' }, { param: 'stop' }],
  [
    { response_format: { type: 'json_schema', json_schema: { schema: { $ref: 'other.json' } } } },
    {},
  ],
])(
  'request %# is refused with a status, even if it asks for a stream',
  async (fields, expected) => {
    for (const stream of [false, true]) {
      await expect(
        openai.chat.completions.create({ ...asked, ...fields, stream }),
      ).rejects.toMatchObject({ status: 400, ...expected });
    }
  },
);

test('too many tokens are refused as too long a text is', async () => {
  const response = openai.completions.create({ model, prompt: Array(512).fill(1) });
  await expect(response).rejects.toMatchObject({ status: 400, code: 'context_length_exceeded' });
});

test('a generator does not embed', async () => {
  await expect(openai.embeddings.create({ model, input: 'a' })).rejects.toMatchObject({
    status: 400,
    param: 'model',
  });
});

test('a client that leaves, or one bad prompt, ends all replies of the request', async () => {
  const written = async () =>
    Number(
      /kind="completion"\} (\d+)/.exec(await (await fetch(`${server.url}/metrics`)).text())?.[1] ??
        0,
    );
  const before = await written();
  const endless = { model, prompt: '1, 2, 3,', max_tokens: 400, temperature: 0, n: 2 };
  for await (const _ of await openai.completions.create({ ...endless, stream: true })) break;
  await expect(
    openai.completions.create({ ...endless, prompt: ['1, 2, 3,', 'word '.repeat(600)] }),
  ).rejects.toMatchObject({ status: 400 });
  await expect
    .poll(() => generator.stats(), { timeout: 60_000 })
    .toMatchObject({ running: 0, waiting: 0 });
  expect((await written()) - before).toBeLessThan(400);
});

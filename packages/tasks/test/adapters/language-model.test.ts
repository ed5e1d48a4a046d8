import { smolFolder } from '@tensorport/chat-kit';
import { generateText, jsonSchema, Output, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { languageModel } from '../../src/adapters/ai-sdk/index.js';
import { loadGenerator } from '../../src/index.js';

vi.stubGlobal('AI_SDK_LOG_WARNINGS', false);

const generator = await loadGenerator(await smolFolder());
const model = languageModel(generator);
const prompt = 'What is the capital of France?';
const greedy = { model, prompt, temperature: 0, maxOutputTokens: 6 };

const schema = jsonSchema({
  type: 'object',
  properties: { city: { enum: ['Lima', 'Paris', 'Oslo'] } },
  required: ['city'],
  additionalProperties: false,
});
const tools = { weather: tool({ inputSchema: schema, execute: async () => ({ degrees: 21 }) }) };

/** What `generateText` would give. */
async function streamed(options) {
  const result = streamText({ ...options, onError: ({ error }) => (failure = error) });
  let [text, failure] = [''];
  for await (const delta of result.textStream) text += delta;
  if (failure) throw failure;
  const { finishReason, usage, warnings, steps } = result;
  return {
    text,
    finishReason: await finishReason,
    usage: await usage,
    warnings: await warnings,
    steps: await steps,
    output: await result.output,
  };
}

describe.each([
  ['generateText', generateText],
  ['streamText', streamed],
])('%s', (_, ask) => {
  test('gives the text, the usage and why it ended', async () => {
    const inputTokens = (await generator.tokenize([{ role: 'user', content: prompt }])).length;
    expect(await ask(greedy)).toMatchObject({
      text: 'The capital of France is Paris',
      finishReason: 'length',
      usage: { inputTokens, outputTokens: 6 },
      warnings: [],
    });
    expect(await ask({ ...greedy, stopSequences: [' of'] })).toMatchObject({
      text: 'The capital',
      finishReason: 'stop',
    });
  });

  test('holds output to its schema, and warns of what it leaves out', async () => {
    const { output, warnings } = await ask({
      ...greedy,
      maxOutputTokens: 30,
      output: Output.object({ schema }),
      stopSequences: ['"'],
    });
    expect(output).toEqual({ city: 'Paris' });
    expect(warnings).toEqual([{ type: 'unsupported', feature: 'stopSequences with JSON output' }]);
  });

  test("calls a tool, reads its result, and ends in the output's schema", async () => {
    using generate = vi.spyOn(generator, 'generate');
    const { steps, output } = await ask({
      ...greedy,
      maxOutputTokens: 100,
      tools,
      output: Output.object({ schema }),
      prepareStep: ({ stepNumber }) => ({
        toolChoice: stepNumber === 0 ? { type: 'tool', toolName: 'weather' } : 'none',
      }),
      stopWhen: stepCountIs(2),
    });
    const [{ toolCallId: id, input }] = steps[0].toolCalls;
    expect(steps.map(({ finishReason }) => finishReason)).toEqual(['tool-calls', 'stop']);
    expect(generate.mock.lastCall[0]).toEqual([
      { role: 'user', content: prompt },
      { role: 'assistant', content: '', toolCalls: [{ id, name: 'weather', arguments: input }] },
      { role: 'tool', toolCallId: id, content: '{"degrees":21}' },
    ]);
    expect(output).toEqual({ city: expect.stringMatching(/^(Lima|Paris|Oslo)$/) });
  });

  test('passes on a coded error', async () => {
    const providerOptions = { tensorport: { minP: 7 } };
    await expect(ask({ ...greedy, providerOptions })).rejects.toThrow(/^INVALID_ARGUMENT: minP/);
    const image = { type: 'image', image: Uint8Array.of(1), mediaType: 'image/png' };
    const withImage = { model, messages: [{ role: 'user', content: [image] }] };
    await expect(ask(withImage)).rejects.toThrow(/^UNSUPPORTED: the prompt has a file/);
  });
});

test('a reply that calls none of the tools is written again in the schema', async () => {
  const options = { ...greedy, maxOutputTokens: 20, tools, output: Output.object({ schema }) };
  expect((await generateText(options)).output).toEqual({ city: 'Paris' });
});

test('sampling is that of the same options given to the generator', async () => {
  const shared = { temperature: 1.5, topK: 50, topP: 0.99, presencePenalty: 1, seed: 7 };
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Say something.' },
  ];
  const { text } = await generator.generate(messages, { ...shared, maxTokens: 8 }).result;
  await using named = languageModel(await smolFolder());
  const asked = { system: 'Be brief.', prompt: 'Say something.', maxOutputTokens: 8 };
  expect((await generateText({ model: named, ...shared, ...asked })).text).toBe(text);
});

test("another provider's tool is left out, with a warning", async () => {
  const search = { type: 'provider', id: 'other.search', args: {}, inputSchema: schema };
  expect(
    (await generateText({ ...greedy, maxOutputTokens: 1, tools: { search } })).warnings,
  ).toEqual([{ type: 'unsupported', feature: "the provider's tool search" }]);
});

describe('a long reply ends', () => {
  const story = 'Tell a very long story.';
  const expectAborted = (generate) =>
    expect(generate.mock.results[0].value.result).rejects.toMatchObject({ name: 'AbortError' });

  test('at an abort', async () => {
    using generate = vi.spyOn(generator, 'generate');
    const aborting = new AbortController();
    const { fullStream } = streamText({ model, prompt: story, abortSignal: aborting.signal });
    let last = '';
    for await ({ type: last } of fullStream) if (last === 'text-delta') aborting.abort();
    expect(last).toBe('abort');
    await expectAborted(generate);
  });

  test('when its stream is cancelled', async () => {
    using generate = vi.spyOn(generator, 'generate');
    const turn = { role: 'user', content: [{ type: 'text', text: story }] };
    const { stream } = await model.doStream({ prompt: [turn] });
    for await (const { type } of stream) if (type === 'text-delta') break;
    await expectAborted(generate);
  });
});

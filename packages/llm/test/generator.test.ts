// Replies of the real SmolLM2, through the public API.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { smolFolder, smolGguf, whyNoLlamaCpp } from '@tensorport/chat-kit';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { loadGenerator } from '../src/index.js';

// Quantized weights round their inputs, which would magnify any difference between two ways through.
const model = (await whyNoLlamaCpp()) ? await smolFolder() : await smolGguf('q4_0');
const generator = await loadGenerator(model, { contextLength: 512 });
afterAll(() => generator.dispose());

const ask = (content) => [{ role: 'user', content }];
const STORY = ask('Tell me a long story about a lighthouse.');
const codeOf = (promise) =>
  promise.then(
    () => 'no error',
    (error) => error.code ?? error,
  );

async function piecesOf(reply) {
  const pieces = [];
  for await (const piece of reply) pieces.push(piece);
  return pieces;
}

test('a reply has a piece for each token, and ends with its turn', async () => {
  const question = ask('What is the capital of France?');
  const reply = generator.generate(question, { temperature: 0, maxTokens: 100 });
  const pieces = await piecesOf(reply);
  const { text, tokens, finishReason, usage } = await reply.result;
  expect(text).toMatch(/^The capital of France is Paris\./);
  expect(finishReason).toBe('stop');
  expect(pieces.map((piece) => piece.token)).toEqual(tokens);
  expect([pieces.map((piece) => piece.text).join(''), generator.detokenize(tokens)]).toEqual([
    text,
    text,
  ]);
  const promptTokens = (await generator.tokenize(question)).length;
  expect(usage).toMatchObject({ promptTokens, completionTokens: tokens.length });
});

test('a string and its tokens continue alike, up to maxTokens or a stop string', async () => {
  const options = { temperature: 0, maxTokens: 12 };
  const whole = await generator.generate('1, 2, 3, 4,', options).result;
  expect(whole).toMatchObject({ text: ' 5, 6, 7, 8,', finishReason: 'length' });
  const tokens = await generator.tokenize('1, 2, 3, 4,');
  const cut = await generator.generate(tokens, { ...options, stop: ['never', ', 7'] }).result;
  expect(cut).toMatchObject({ text: ' 5, 6', finishReason: 'stop' });
  expect((await generator.generate(tokens, { maxTokens: 0 }).result).tokens).toEqual([]);
});

test('a call that maxTokens cuts says so, though its text holds a stop string', async () => {
  const options = { tools: [{ name: 'now' }], toolChoice: 'required', temperature: 0, stop: '_' };
  const reply = generator.generate(ask('What time is it?'), { ...options, maxTokens: 5 });
  expect(await reply.result).toMatchObject({ text: '<tool', finishReason: 'length' });
});

test('seeds that are negative or past 32 bits give replies of their own', async () => {
  const textOf = async (seed) =>
    (await generator.generate('Once', { seed, temperature: 5, maxTokens: 4 }).result).text;
  const texts = await Promise.all([0, 1, -1, -2, 2 ** 32, 2 ** 32 + 1].map(textOf));
  expect(new Set(texts).size).toBe(6);
});

test('no piece splits a character', async () => {
  const reply = generator.generate('🦩🦩🦩🦩🦩🦩🦩', { temperature: 0, maxTokens: 9 });
  const texts = (await piecesOf(reply)).map((piece) => piece.text);
  expect(texts).toContain('');
  expect(texts).toContain('🦩');
});

test('log-probabilities follow from the logits of the same tokens', async () => {
  const prompt = await generator.tokenize('Once upon a');
  const pieces = await piecesOf(
    generator.generate(prompt, { seed: 1, maxTokens: 50, logProbabilities: 1 }),
  );
  const rows = await piecesOf(generator.logits([...prompt, ...pieces.map(({ token }) => token)]));
  for (const [at, { token, logProbability, likeliest }] of pieces.entries()) {
    const row = rows[prompt.length - 1 + at];
    const total = row.reduce((sum, logit) => sum + Math.exp(logit), 0);
    expect(logProbability).toBeCloseTo(row[token] - Math.log(total), 6);
    expect(row[likeliest[0].token]).toBe(row.reduce((a, b) => Math.max(a, b)));
  }
});

test('a reply is the same alone, among others in a tight cache, and from a reused prefix', async () => {
  const options = (seed) => ({ seed, maxTokens: 40, logProbabilities: 0 });
  const prompts = [
    'the sea',
    'a cat',
    'my long and winding way home',
    'rain',
    'the sea',
    'tea',
  ].map((topic) => ask(`Write a poem about ${topic}.`));
  const replyOn = (own) => (prompt, seed) => piecesOf(own.generate(prompt, options(seed)));
  const alone = [];
  for (const [seed, prompt] of prompts.entries())
    alone.push(await replyOn(generator)(prompt, seed));
  expect(alone[0]).not.toEqual(alone[4]);
  expect(await Promise.all(prompts.map(replyOn(generator)))).toEqual(alone);
  await using tight = await loadGenerator(model, { contextLength: 160 });
  expect(await Promise.all(prompts.map(replyOn(tight)))).toEqual(alone);
});

test("a conversation's next turn costs only its new tokens", async () => {
  const first = await generator.generate(ask('Name a fruit.'), { temperature: 0, maxTokens: 30 })
    .result;
  const next = [
    ...ask('Name a fruit.'),
    { role: 'assistant', content: first.text },
    ...ask('Why?'),
  ];
  const { usage } = await generator.generate(next, { maxTokens: 1 }).result;
  expect(usage.cachedTokens).toBeGreaterThanOrEqual(
    first.usage.promptTokens + first.tokens.length - 1,
  );
});

describe('the pages of a reply come back', () => {
  const idle = { running: 0, waiting: 0, usedCacheBytes: 0 };

  test('when its reader leaves', async () => {
    const reply = generator.generate(STORY, { temperature: 0 });
    for await (const _ of reply) {
      expect(generator.stats().usedCacheBytes).toBeGreaterThan(0);
      break;
    }
    expect(generator.stats()).toMatchObject(idle);
    expect((await reply.result).tokens.length).toBeLessThan(3);
  });

  test.for([false, true])(
    'when it is left before its first piece (asked for: %s)',
    async (asks) => {
      const reply = generator.generate(STORY, { temperature: 0, maxTokens: 20 });
      const iterator = reply[Symbol.asyncIterator]();
      await Promise.all([asks && iterator.next(), iterator.return()]);
      expect(generator.stats()).toMatchObject(idle);
      expect((await reply.result).tokens).toEqual([]);
    },
  );

  test('when it is aborted, while another goes on', async () => {
    const controller = new AbortController();
    const other = generator.generate(STORY, { temperature: 0, maxTokens: 10 });
    const reply = generator.generate(STORY, { signal: controller.signal });
    const read = async () => {
      for await (const _ of reply) controller.abort('enough');
    };
    expect([await codeOf(read()), await codeOf(reply.result)]).toEqual(['enough', 'enough']);
    expect((await other.result).tokens).toHaveLength(10);
    await vi.waitFor(() => expect(generator.stats()).toMatchObject(idle));
  });
});

test('a prompt past the context is refused, and a reply that reaches its end says so', async () => {
  for (const prompt of [Array(512).fill(300), 'word '.repeat(600), ask('word '.repeat(1e6))]) {
    expect(await codeOf(generator.generate(prompt).result)).toBe('LIMIT_EXCEEDED');
  }
  const { tokens, finishReason } = await generator.generate(Array(509).fill(300), {
    temperature: 0,
  }).result;
  expect([tokens.length, finishReason]).toEqual([3, 'length']);
});

test.for([
  ['', {}, /no tokens/],
  [[], {}, /prompt must be/],
  [[1, 2.5], {}, /prompt\.1 must be an integer from 0 to 49151/],
  [[{ role: 'robot', content: 'a' }], {}, /prompt\.0\.role must be/],
  [[{ role: 'user' }], {}, /prompt\.0\.content must be/],
  ['a', { max_tokens: 1 }, /"max_tokens" is not an option/],
  ['a', { temperature: Number.NaN }, /temperature must be a number/],
  ['a', { topP: 2 }, /topP must be a number from 0 to 1/],
  ['a', { stop: [''] }, /stop\.0 must be/],
  ['a', { logitBias: { 49152: 1 } }, /a token below 49152/],
  ['a', { logitBias: new Map([[1, 1]]) }, /logitBias must be a plain object/],
  [[{ role: 'assistant', content: '', tool_calls: [] }], {}, /must be named toolCalls/],
  ['a', null, /options must be an object/],
])('generate(%j, %j) is an INVALID_ARGUMENT', async ([prompt, options, message]) => {
  await expect(piecesOf(generator.generate(prompt, options))).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringMatching(message),
  });
});

test.for([{ contextLength: 0 }, { cacheBytes: Number.NaN }])('%o is refused', async (options) => {
  await expect(loadGenerator(model, options)).rejects.toThrow(
    /INVALID_ARGUMENT.*must be an integer/,
  );
});

test('the queue has a limit, and disposing finishes what was accepted', async () => {
  const own = await loadGenerator(model, { queueLimit: 2 });
  const results = [0, 1, 2].map(() => own.generate(STORY, { temperature: 0, maxTokens: 3 }).result);
  const disposal = own.dispose();
  expect(await Promise.all([...results, own.generate('a').result].map(codeOf))).toEqual([
    'no error',
    'no error',
    'LIMIT_EXCEEDED',
    'DISPOSED',
  ]);
  await disposal;
});

test('a process that never disposes its generator prints nothing of ours, and ends', async () => {
  const script = `
    import { loadGenerator } from '@tensorport/llm';
    const generator = await loadGenerator(process.argv[1]);
    generator.generate([]);
    const options = { temperature: 0, maxTokens: 2 };
    process.stdout.write((await generator.generate('1, 2, 3, 4,', options).result).text);`;
  const args = ['--input-type=module', '--eval', script, model];
  expect(await promisify(execFile)(process.execPath, args)).toEqual({ stdout: ' 5', stderr: '' });
});

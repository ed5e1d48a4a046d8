import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { afterAll, describe, expect, it, vi } from 'vitest';
import type { Decoder, Sequence } from '../../src/decoder/decoder.js';
import { DeviceCache } from '../../src/decoder/device-cache.js';
import { openPagedDecoder } from '../../src/decoder/paged-decoder.js';
import { diceOf, toyNetwork } from './toy-network.js';

const network = toyNetwork('float16');
const WIDTH = network.vocabularySize;
/** 32 positions of 2 layers, with 2 heads of 6 keys and as many values. */
const PAGE_BYTES = 32 * 2 * 2 * 12 * 2;

const client = await createClient(cpu, { threads: 3 });
const single = await createClient(cpu, { threads: 1 });
afterAll(() => Promise.all([client.dispose(), single.dispose()]));

const decoderOf = (pages: number) =>
  openPagedDecoder(network, { client, cacheBytes: pages * PAGE_BYTES });
const run = (length: number, token: number) => new Array(length).fill(token);

/** Takes a sequence to the end of `tokens`, and gives the logits of those that were new. */
async function feed(decoder: Decoder, sequence: Sequence, tokens: number[]) {
  expect(sequence.reserve(tokens.length)).toBe(true);
  const rest = tokens.slice(sequence.length);
  const [logits] = await decoder.step([{ sequence, tokens: rest, wanted: rest.length }]);
  return logits.slice();
}

async function finish(decoder: Decoder, tokens: number[]) {
  using sequence = decoder.open(tokens.slice(0, -1));
  return await feed(decoder, sequence, tokens);
}

function cachedOf(decoder: Decoder, tokens: number[]) {
  using sequence = decoder.open(tokens);
  return sequence.length;
}

async function logitsAlone(tokens: number[]) {
  await using decoder = await openPagedDecoder(network, { client: single });
  return await finish(decoder, tokens);
}

const bitsOf = (floats: Float32Array) => new Uint32Array(floats.slice().buffer);

function failNextStep() {
  const step = DeviceCache.prototype.step;
  vi.spyOn(DeviceCache.prototype, 'step').mockImplementationOnce(function (stretches) {
    return step.call(this, [{ ...stretches[0], places: [2 ** 30] }]);
  });
}

describe('the pages of a decoder', () => {
  it('serve the next turn of a conversation to the token, with no more pages', async () => {
    await using decoder = await decoderOf(2);
    await finish(decoder, run(45, 1));
    using sequence = decoder.open([...run(45, 1), 2, 2]);
    expect([sequence.length, decoder.usedCacheBytes]).toEqual([45, 2 * PAGE_BYTES]);
  });

  it('are shared with a live sequence, but for the last', async () => {
    await using decoder = await decoderOf(8);
    using first = decoder.open([]);
    await feed(decoder, first, run(70, 1));
    using second = decoder.open(run(70, 1));
    expect([second.length, decoder.usedCacheBytes]).toEqual([70, 4 * PAGE_BYTES]);
  });

  it('are evicted from the end of the prompt that was least recently used', async () => {
    await using decoder = await decoderOf(5);
    for (const token of [1, 2]) await finish(decoder, run(64, token));
    expect(cachedOf(decoder, run(64, 1))).toBe(64);
    await finish(decoder, run(64, 3));
    expect([1, 2, 3].map((token) => cachedOf(decoder, run(64, token)))).toEqual([64, 32, 64]);
  });

  it('are reserved whole or not at all, and evict nothing until they are written', async () => {
    await using decoder = await decoderOf(4);
    await finish(decoder, run(64, 1));
    const [first, second] = [decoder.open([]), decoder.open([])];
    expect([first.reserve(96), second.reserve(33)]).toEqual([true, false]);
    expect(decoder.usedCacheBytes).toBe(3 * PAGE_BYTES);
    first[Symbol.dispose]();
    expect([second.reserve(128), second.reserve(129)]).toEqual([true, false]);
    second[Symbol.dispose]();
    expect([decoder.usedCacheBytes, cachedOf(decoder, run(64, 1))]).toEqual([0, 64]);
  });

  it.each([1, 2, 3, 4, 5, 6])('give the bits of a sequence alone in history %i', async (seed) => {
    const roll = diceOf(seed);
    await using decoder = await decoderOf(9 + 2 * seed);
    const texts: number[][] = [[]];
    const live = new Map<Sequence, { tokens: number[]; expected: Float32Array }>();
    const close = (sequence: Sequence) => live.delete(sequence) && sequence[Symbol.dispose]();
    let [reused, compared] = [0, 0];
    for (let round = 0; round < 120; round++) {
      for (let left = live.size < 5 ? roll(3) : 0; left > 0; left--) {
        const earlier = texts.at(-1 - roll(Math.min(texts.length, 4)));
        const start = earlier.slice(0, roll(2) ? undefined : roll(earlier.length + 1));
        const added = Array.from({ length: 1 + roll(70) }, () => roll(3));
        const tokens = [...start, ...added].slice(0, 280);
        const sequence = decoder.open(tokens.slice(0, -1));
        reused += sequence.length;
        texts.push(tokens);
        live.set(sequence, { tokens, expected: await logitsAlone(tokens) });
      }
      const chunks = [...live].flatMap(([sequence, { tokens }]) => {
        const own = tokens.slice(sequence.length, sequence.length + (roll(2) ? 1 : 1 + roll(90)));
        if (own.length === 0 || roll(12) === 0 || !sequence.reserve(sequence.length + own.length)) {
          close(sequence);
          return [];
        }
        return roll(5) ? { sequence, tokens: own, wanted: roll(own.length + 1) } : [];
      });
      expect(decoder.usedCacheBytes).toBeLessThanOrEqual(decoder.cacheBytes);
      if (chunks.length > 0 && roll(25) === 0) {
        failNextStep();
        await expect(decoder.step(chunks)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
        for (const { sequence } of chunks) close(sequence);
        continue;
      }
      for (const [at, logits] of (await decoder.step(chunks)).entries()) {
        const { sequence, wanted } = chunks[at];
        const [start, end] = [(sequence.length - wanted) * WIDTH, sequence.length * WIDTH];
        expect(bitsOf(logits)).toEqual(bitsOf(live.get(sequence).expected.subarray(start, end)));
        compared += wanted;
      }
    }
    for (const sequence of live.keys()) close(sequence);
    expect(decoder.usedCacheBytes).toBe(0);
    expect(Math.min(reused, compared)).toBeGreaterThan(200);
  });
});

describe('a decoder', () => {
  it.for(['avx512', 'avx2', 'sse4', 'baseline'] as const)(
    'gives a token the same bits in a prompt as by itself, with %s',
    async (kernels, { skip }) => {
      await using own = await createClient(cpu, { kernels }).catch(() => skip('the CPU lacks it'));
      await using decoder = await openPagedDecoder(network, { client: own });
      const roll = diceOf(7);
      const tokens = Array.from({ length: 270 }, () => roll(WIDTH));
      using sequence = decoder.open([]);
      const whole = await finish(decoder, tokens);
      for (const at of tokens.keys()) {
        const logits = await feed(decoder, sequence, tokens.slice(0, at + 1));
        expect(bitsOf(logits)).toEqual(bitsOf(whole.subarray(at * WIDTH, (at + 1) * WIDTH)));
      }
    },
  );

  it('takes one full context by default, or the context that its budget holds', async () => {
    await using whole = await openPagedDecoder(network, { client });
    await using short = await openPagedDecoder(network, { client, contextLength: 33 });
    await using small = await decoderOf(3.5);
    expect([whole, short, small].map((x) => [x.contextLength, x.cacheBytes / PAGE_BYTES])).toEqual([
      [1024, 32],
      [33, 2],
      [96, 3],
    ]);
  });

  it.each([
    [{ contextLength: 1025 }, /at most the model's own, 1024/],
    [{ cacheBytes: PAGE_BYTES - 1 }, /Raise cacheBytes to 3072/],
    [{ cacheBytes: PAGE_BYTES, contextLength: 33 }, /holds 32 .* lower contextLength/s],
  ])('refuses %o', async (options, message) => {
    await expect(openPagedDecoder(network, { client, ...options })).rejects.toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringMatching(message),
    });
  });

  it('refuses a budget that the process cannot have', async () => {
    await expect(openPagedDecoder(network, { client, cacheBytes: 2 ** 46 })).rejects.toMatchObject({
      code: 'OUT_OF_MEMORY',
    });
  });

  it('refuses a token that the model lacks, or that has no room, and keeps its cache', async () => {
    await using decoder = await decoderOf(4);
    using sequence = decoder.open([]);
    await feed(decoder, sequence, run(31, 1));
    for (const tokens of [[WIDTH], [-1], [0.5], [], [1, 1]]) {
      const step = decoder.step([{ sequence, tokens, wanted: 0 }]);
      await expect(step).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    }
    const expected = (await logitsAlone(run(32, 1))).slice(-WIDTH);
    expect(await feed(decoder, sequence, run(32, 1))).toEqual(expected);
  });
});

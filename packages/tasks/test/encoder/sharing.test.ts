import { join } from 'node:path';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { encoderOver } from '../../src/encoder/calls.js';
import type { Encoded } from '../../src/encoder/encoder.js';
import { openEncoder } from '../../src/encoder/open-encoder.js';
import { folderOf } from './small-models.js';

const textOf = (length: number, seed: number): Encoded => ({
  tokens: Uint32Array.from({ length }, (_, at) => (seed + at * at * 3) % 89),
});
const textsOf = (count: number) =>
  Array.from({ length: count }, (_, at) => textOf(5 + ((at * 7) % 11), at));

describe('calls', () => {
  /** A text's row is its length and its first token. A run with the token 95 fails. */
  function recorded() {
    const runs: number[] = [];
    const peak = { tokens: 0, now: 0 };
    const runner = {
      maxLength: 400,
      vocabularySize: 96,
      typeCount: 2,
      takesBatches: true,
      async run(texts: readonly Encoded[]) {
        const size = texts.reduce((sum, { tokens }) => sum + tokens.length, 0);
        runs.push(texts.length);
        peak.now += size;
        peak.tokens = Math.max(peak.tokens, peak.now);
        await new Promise((resolve) => setTimeout(resolve, 1));
        peak.now -= size;
        if (texts.some(({ tokens }) => tokens.includes(95))) throw new Error('a bad text');
        return Float32Array.from(texts.flatMap(({ tokens }) => [tokens.length, tokens[0]]));
      },
      async [Symbol.asyncDispose]() {},
    };
    return { encoder: encoderOver(runner, 2), runs, peak };
  }

  it('get their rows in order, with a bounded number of tokens under way', async () => {
    const { encoder, peak } = recorded();
    const texts = textsOf(5000);
    const rows = await encoder.run(texts);
    expect(rows.map((row) => [...row])).toEqual(
      texts.map(({ tokens }) => [tokens.length, tokens[0]]),
    );
    expect(peak.tokens).toBeLessThan(5000);
    expect(await encoder.run([])).toEqual([]);
  });

  it('share runs, and fail alone', async () => {
    const { encoder, runs } = recorded();
    const good = Array.from({ length: 30 }, (_, at) => encoder.run([textOf(8, at)]));
    const bad = encoder.run([{ tokens: new Uint32Array(8).fill(95) }]);
    await expect(bad).rejects.toThrow('a bad text');
    expect((await Promise.all(good)).map(([row]) => row[1])).toEqual([...good.keys()]);
    expect(runs[0]).toBe(31);
  });

  it.each([1, 100])('of %i texts pass a long one, whose abort drops the rest', async (count) => {
    const { encoder, runs } = recorded();
    const controller = new AbortController();
    const long = encoder.run(textsOf(20_000), controller.signal);
    while (runs.length === 0) await new Promise(setImmediate);
    await encoder.run(textsOf(count));
    controller.abort(new Error('enough'));
    await expect(long).rejects.toThrow('enough');
    await encoder.run(textsOf(100));
    expect(runs.reduce((sum, size) => sum + size)).toBeLessThan(3000);
  });

  it('finish before the encoder is disposed', async () => {
    const { encoder } = recorded();
    const rows = encoder.run(textsOf(500));
    await encoder[Symbol.asyncDispose]();
    expect(await Promise.race([rows, 'unfinished'])).toHaveLength(500);
    await expect(encoder.run(textsOf(1))).rejects.toMatchObject({ code: 'DISPOSED' });
  });

  it.each([
    ['no tokens', textOf(0, 0)],
    ['401 tokens', textOf(401, 0)],
    ['the token 96', { tokens: Uint32Array.of(3, 96) }],
    ['the segment 2', { tokens: Uint32Array.of(3), types: Uint8Array.of(2) }],
  ])('with %s in a text are refused', async (words, text) => {
    await expect(recorded().encoder.run([textOf(3, 0), text])).rejects.toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining(`text 1 has ${words}`),
    });
  });
});

describe("a text's row", async () => {
  const noPython = await whyPythonCannotRun();
  const client = await createClient(cpu);
  afterAll(() => client.dispose());
  beforeAll(async () => void (noPython || (await folderOf('bert'))));
  beforeEach(({ skip }) => void (noPython && skip(noPython)));

  it.each([
    ['bert', undefined],
    ['bert', 'last_hidden_state.onnx'],
    ['bert', 'quantized.onnx'],
    ['mpnet-bare', undefined],
    ['modernbert', undefined],
    ['qwen3', undefined],
  ])('has the same bits alone and among others, for %s %s', async (name, file) => {
    const folder = await folderOf(name);
    await using encoder = await openEncoder(
      { folder, file: file && join(folder, file) },
      { client, output: ['mean'] },
    );
    const texts = textsOf(150);
    const together = await encoder.run(texts);
    const concurrent = await Promise.all(texts.map((text) => encoder.run([text])));
    expect(concurrent.flat()).toEqual(together);
    for (const at of [0, 17, 149]) expect(await encoder.run([texts[at]])).toEqual([together[at]]);
  });
});

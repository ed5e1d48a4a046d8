// Decoders as Optimum and onnxruntime-genai export them.

import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportToOnnx, smolFolder } from '@tensorport/chat-kit';
import { createClient } from '@tensorport/core';
import cpu from '@tensorport/cpu';
import { cachedFolder, runPython, whyPythonCannotRun } from '@tensorport/tooling';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { findOnnxDecoder } from '../../src/onnx/files.js';
import { openOnnxDecoder } from '../../src/onnx/onnx-decoder.js';
import { read } from './reading.js';

const VOCABULARY = 96;
/** Two layers, each with keys and values of two heads of 16 floats. */
const TOKEN_BYTES = 2 * 2 * 2 * 16 * 4;

const obstacle = await whyPythonCannotRun();
const client = await createClient(cpu, { threads: 2 });
afterAll(() => client.dispose());
beforeEach(({ skip }) => skip(obstacle !== undefined, obstacle));

let source: string;
let expected: { tokens: number[]; logits: number[] };

beforeAll(async () => {
  if (obstacle) return;
  const script = new URL('write_model.py', import.meta.url);
  source = await cachedFolder({
    name: 'llama-to-export',
    key: await readFile(script, 'utf8'),
    async make(target) {
      await runPython(['optimum', 'exporters'], script, [await smolFolder(), target]);
    },
  });
  expected = JSON.parse(await readFile(join(source, 'expected.json'), 'utf8'));
});

describe.for(['genai', 'optimum'] as const)('from %s', (exporter) => {
  const paths = {};
  beforeAll(async () => {
    for (const type of obstacle ? [] : (['fp32', 'q4'] as const)) {
      paths[type] = await findOnnxDecoder(await exportToOnnx(source, exporter, type));
    }
  });
  const open = (type, options = {}) => openOnnxDecoder(paths[type], { client, ...options });

  test("the logits are PyTorch's", async () => {
    await using decoder = await open('fp32');
    expect([decoder.vocabularySize, decoder.contextLength]).toEqual([VOCABULARY, 256]);
    const logits = await read(decoder, expected.tokens, [70, 1, 1, 78]);
    const range = Math.max(...expected.logits) - Math.min(...expected.logits);
    const errors = expected.logits.map((logit, at) => Math.abs(logit - logits[at]));
    expect(Math.max(...errors)).toBeLessThan(1e-4 * range);
  });

  test.for(['fp32', 'q4'])('no bit in %s depends on the cuts or on other chunks', async (type) => {
    const { tokens } = expected;
    const [whole, ...others] = await Promise.all(
      [[150], [1, 64, 3, 82], tokens.map(() => 1)].map(async (lengths) => {
        await using decoder = await open(type);
        return await read(decoder, tokens, lengths);
      }),
    );
    for (const logits of others) expect(logits).toEqual(whole);

    await using decoder = await open(type, { cacheBytes: 512 * TOKEN_BYTES });
    const chunks = [5, 66, 67, 140].map((length, at) => {
      const sequence = decoder.open([]);
      sequence.reserve(length);
      return { sequence, tokens: tokens.slice(0, length), wanted: at };
    });
    for (const [at, logits] of (await decoder.step(chunks)).entries()) {
      const end = chunks[at].tokens.length;
      expect([...logits]).toEqual(whole.slice((end - at) * VOCABULARY, end * VOCABULARY));
    }
  });

  test('a sequence starts from as much of an earlier one as they share', async () => {
    const { tokens } = expected;
    await using decoder = await open('q4');
    const whole = await read(decoder, tokens, [150]);
    for (const shared of [1, 77, 149]) {
      using sequence = decoder.open([...tokens.slice(0, shared), tokens[shared] ^ 1]);
      expect(sequence.length).toBe(shared);
      sequence.reserve(150);
      const [logits] = await decoder.step([{ sequence, tokens: tokens.slice(shared), wanted: 1 }]);
      expect([...logits]).toEqual(whole.slice(-VOCABULARY));
    }
    using next = decoder.open([...tokens, 1, 2]);
    expect(next.length).toBe(150);
  });

  test('finished sequences give way to live ones, within the budget', async () => {
    const before = client.devices[0].memoryStats().bytesInUse;
    const decoder = await open('fp32', { cacheBytes: 128 * TOKEN_BYTES });
    expect(decoder.contextLength).toBe(128);
    const tokens = expected.tokens.slice(0, 100);
    await read(decoder, tokens, [100]);
    expect(decoder.usedCacheBytes).toBe(0);
    const [first, second] = [decoder.open([]), decoder.open([])];
    expect([first.reserve(100), second.reserve(29), second.reserve(28)]).toEqual([
      true,
      false,
      true,
    ]);
    expect(decoder.usedCacheBytes).toBe(128 * TOKEN_BYTES);
    expect(decoder.open(tokens).length).toBe(0);
    const beyond = decoder.step([{ sequence: second, tokens, wanted: 1 }]);
    await expect(beyond).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    await decoder[Symbol.asyncDispose]();
    await expect.poll(() => client.devices[0].memoryStats().bytesInUse).toBe(before);
  });

  test('the trace of a prompt serves all that follows it', async () => {
    const traces = [];
    const note = (trace) => traces.push(trace);
    subscribe('tensorport:trace', note);
    onTestFinished(() => void unsubscribe('tensorport:trace', note));
    await using decoder = await open('q4');
    await read(decoder, expected.tokens, [9, 1, 1, 60, 1]);
    expect(traces).toHaveLength(1);
  });
});

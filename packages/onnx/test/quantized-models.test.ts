// These models quantize each activation as they run. Where two runtimes' float32 sums differ in the
// last bit, a value near a boundary gets the next code, and later layers spread that step. So no two
// runtimes agree element by element, and the measure is the error's size beside the output's.
// Whisper's tolerances are about twice the largest error seen. The peer is no closer to itself: scaling
// the encoder's input by 1 + 2e-7 moves the peer's output by 6.5%.

import { readFile } from 'node:fs/promises';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { openOnnxFile } from '@tensorport/weights-mmap/onnx';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { readModel } from '../src/read/model.js';
import { fetched } from './fetched.js';
import { client, openPeer, random, runHere } from './peer.js';
import { tokens } from './tokens.js';

function relativeError(actual, expected) {
  let [error, size] = [0, 0];
  for (let at = 0; at < expected.length; at++) {
    error += (actual[at] - expected[at]) ** 2;
    size += expected[at] ** 2;
  }
  return Math.sqrt(error / size);
}

const OPTIONS = { timeout: 240_000 };

/** `compare` runs both, holds each output that it names to a tolerance, and gives the peer's outputs. */
function withModel(name, repository, file, body) {
  test(name, OPTIONS, async ({ skip }) => {
    const path = await fetched(skip, repository, `onnx/${file}`);
    await using model = await loadModel(path, { client });
    await using peer = await openPeer(path);
    await body(async (feeds, tolerances) => {
      const ours = await runHere(model, feeds, { outputs: Object.keys(tolerances) });
      const theirs = await peer.run(feeds);
      for (const [name, tolerance] of Object.entries(tolerances)) {
        expect(ours[name].shape, name).toEqual(theirs[name].shape);
        expect(relativeError(ours[name].data, theirs[name].data), name).toBeLessThan(tolerance);
      }
      return theirs;
    });
  });
}

const miniLm = (skip) => fetched(skip, 'Xenova/all-MiniLM-L6-v2', 'onnx/model_quantized.onnx');

/** The names of the input and the first output of each node that quantizes an activation. */
async function quantizers(path) {
  using file = await openOnnxFile(path);
  return (await readModel(file)).graph.nodes
    .filter(({ operator }) => operator === 'DynamicQuantizeLinear')
    .map(({ inputs, outputs }) => [inputs[0], outputs[0]]);
}

// One flipped code can move MiniLM's output by 12%, between the peer's own optimization levels too.
// So each quantizer here reads the peer's activation, no code flips, and every stretch must be exact.
test(
  'the quantized MiniLM agrees with the peer between its quantizers',
  OPTIONS,
  async ({ skip }) => {
    const path = await miniLm(skip);
    const whole = await readFile(path);
    const cut = Buffer.from(whole);
    const [outputs, inputs] = [new GraphBuilder(), new GraphBuilder()];
    const fedAs = new Map();
    for (const [activation, codes] of await quantizers(path)) {
      fedAs.set(activation, `@${activation.slice(1)}`);
      // A node's input is written just before its outputs.
      cut.write('@', cut.lastIndexOf(activation, cut.indexOf(codes) - 1));
      outputs.output(activation, 'float32');
      inputs.input(fedAs.get(activation), 'float32');
    }
    expect(fedAs.size).toBe(24);
    // Protocol buffers that are joined merge.
    await using peer = await openPeer(Buffer.concat([whole, outputs.toModel(11)]));
    const source = Buffer.concat([cut, outputs.toModel(11), inputs.toModel(11)]);
    await using model = await loadModel(source, { client });
    for (const feeds of [tokens(1, 12), tokens(3, 40)]) {
      const theirs = await peer.run(feeds);
      for (const [activation, input] of fedAs) feeds[input] = theirs[activation];
      const ours = await runHere(model, feeds);
      for (const [name, { shape, data }] of Object.entries(theirs)) {
        expect(ours[name].shape, name).toEqual(shape);
        expect(relativeError(ours[name].data, data), name).toBeLessThan(1e-5);
      }
    }
  },
);

test(
  'the quantized MiniLM agrees with the peer on most short inputs, where no code flips',
  OPTIONS,
  async ({ skip }) => {
    const path = await miniLm(skip);
    await using model = await loadModel(path, { client });
    await using peer = await openPeer(path);
    const errors = [];
    for (const batch of [1, 2]) {
      for (let length = 3; length <= 8; length++) {
        const feeds = tokens(batch, length);
        const [ours, theirs] = [await runHere(model, feeds), await peer.run(feeds)];
        errors.push(relativeError(ours.last_hidden_state.data, theirs.last_hidden_state.data));
      }
    }
    expect(errors.filter((error) => error < 1e-5).length).toBeGreaterThan(errors.length / 2);
  },
);

withModel(
  "the quantized Whisper's encoder agrees with the peer",
  'Xenova/whisper-tiny.en',
  'encoder_model_quantized.onnx',
  async (compare) => {
    // Few steps have spread by the first attention, so it holds the convolutions to far less.
    const tolerances = { 'encoder_attentions.0': 1e-3, last_hidden_state: 0.15 };
    // The model fixes the length, so only the batch can vary.
    for (const batch of [1, 2]) await compare({ input_features: spectrogram(batch) }, tolerances);
  },
);

function spectrogram(batch) {
  const level = (_, at) => Math.sin((at % 3000) / 17) * Math.cos(Math.floor(at / 3000) / 7) * 0.7;
  return hostTensor('float32', [batch, 80, 3000], Array.from({ length: batch * 240_000 }, level));
}

const CACHES = [0, 1, 2, 3].flatMap((layer) =>
  ['decoder.key', 'decoder.value', 'encoder.key', 'encoder.value'].map((x) => `${layer}.${x}`),
);

withModel(
  "the quantized Whisper's decoder agrees with the peer, with and without its cache",
  'Xenova/whisper-tiny.en',
  'decoder_model_merged_quantized.onnx',
  async (compare) => {
    const feeds = (ids, isCached, cacheOf) => ({
      input_ids: hostTensor('int64', [1, ids.length], ids),
      encoder_hidden_states: random([1, 100, 384]),
      use_cache_branch: hostTensor('bool', [1], [Number(isCached)]),
      ...Object.fromEntries(CACHES.map((name) => [`past_key_values.${name}`, cacheOf(name)])),
    });
    const tolerances = {
      logits: 0.06,
      'present.3.decoder.key': 0.06,
      'decoder_attentions.0': 1e-3,
    };
    const prompt = feeds([50257, 50362, 383], false, () => random([1, 6, 0, 64]));
    const first = await compare(prompt, tolerances);
    let last = first;
    for (const id of [2068, 7586, 21831]) {
      const cacheOf = (name) => (name.includes('encoder') ? first : last)[`present.${name}`];
      last = await compare(feeds([id], true, cacheOf), tolerances);
    }
  },
);

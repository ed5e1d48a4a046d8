import { readFile } from 'node:fs/promises';
import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { fetched } from './fetched.js';
import { client, listen, openPeer, runHere } from './peer.js';

const TIMEOUT = 300_000;

const row = (dtype, list) => hostTensor(dtype, [1, list.length], list);
const norm = (samples) => Math.sqrt(samples.reduce((sum, x) => sum + x * x, 0));

/**
 * Speaks each of `calls` here and on the peer. The first is the longest, so its programs have room for
 * the others. `tolerance` bounds the size of the difference, as a share of the size of the sound.
 */
async function expectPeersSpeech(source, calls, { stages, tolerance }) {
  await using model = await loadModel(source, { client });
  await using peer = await openPeer(source);
  using traces = listen('tensorport:trace');
  using variants = listen('tensorport:variant');
  for (const feeds of calls) {
    const [ours] = Object.values(await runHere(model, feeds));
    const [theirs] = Object.values(await peer.run(feeds));
    expect(ours.shape).toEqual(theirs.shape);
    const difference = theirs.data.map((sample, at) => sample - ours.data[at]);
    expect(norm(difference) / norm(theirs.data)).toBeLessThan(tolerance);
  }
  expect(traces.messages).toHaveLength(stages);
  expect(variants.messages.filter(({ reason }) => reason === 'request')).toHaveLength(stages);
}

test('Piper agrees with the peer at each length, on one trace', { timeout: TIMEOUT }, async ({
  skip,
}) => {
  const voice = 'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx';
  // "Hello world."
  const phonemes = [20, 59, 24, 120, 59, 100, 3, 35, 120, 62, 122, 24, 17, 10];
  const calls = [14, 11, 6].map((length) => {
    const ids = [1, 0, ...phonemes.slice(0, length).flatMap((id) => [id, 0]), 2];
    return {
      input: row('int64', ids),
      input_lengths: hostTensor('int64', [1], [ids.length]),
      // The first and the last are the amounts of noise.
      scales: hostTensor('float32', [3], [0, 1, 0]),
    };
  });
  await expectPeersSpeech(await fetched(skip, 'rhasspy/piper-voices', voice), calls, {
    // One ends at the mask of each of three splines, and one at the predicted duration.
    stages: 5,
    // Float32 sums in another order, through 132 convolutions, come to about 3e-5.
    tolerance: 2e-4,
  });
});

/**
 * Kokoro feeds its vocoder the phase of a spectrum, even in bins that hold only rounding error. So the
 * peer differs from itself by over half of the sound when its optimizer is turned on. This feeds the
 * vocoder `magnitude * sin(phase)` instead, which is stable. Every node of the file still counts.
 */
function withStablePhase(file) {
  const [magnitude, phase, stable] = ['Sqrt', 'Where_1', 'Stable1'].map(
    (node) => `/decoder/decoder/generator/${node}_output_0`,
  );
  // The name comes first as an output, and then as the input of its one user.
  file.write(stable, file.indexOf(phase, file.indexOf(phase) + 1));
  const graph = new GraphBuilder();
  graph.node('Mul', [magnitude, graph.apply('Sin', [phase])], [stable]);
  // Protocol buffers that are joined merge.
  return Buffer.concat([file, graph.toModel(20)]);
}

test('Kokoro agrees with the peer at each length, on one trace', { timeout: TIMEOUT }, async ({
  skip,
}) => {
  const path = await fetched(skip, 'onnx-community/Kokoro-82M-v1.0-ONNX', 'onnx/model.onnx');
  // "Hello world."
  const phonemes = [50, 83, 54, 156, 57, 135, 16, 65, 156, 87, 158, 54, 46, 4];
  // The voice files are a separate download, so the style is neutral.
  const calls = [14, 6].map((length) => ({
    input_ids: row('int64', [0, ...phonemes.slice(0, length), 0]),
    style: row('float32', new Array(256).fill(0)),
    speed: hostTensor('float32', [1], [1.5]),
  }));
  await expectPeersSpeech(withStablePhase(await readFile(path)), calls, {
    // One ends at the predicted duration, and one at a mask in the inverse Fourier transform.
    stages: 3,
    // It takes the sine of angles up to 8,000, where float32 has steps of 1e-3. The peer with and
    // without its optimizer differs by up to 5e-3, and this by up to 1e-2.
    tolerance: 3e-2,
  });
});

// What the peer cannot vouch for in the operators on images and signals: sizes that stay symbolic,
// accuracy on long transforms, forms that it lacks, and refusals.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { expect, test } from 'vitest';
import { expectAgreement, failure, listen, load, random, runHere } from './peer.js';

const floats = (...list) => hostTensor('float32', [list.length], list);
const int = (value) => hostTensor('int64', [], [value]);
const w = (...shape) => random(shape, 'float32', 3);

/** One node, whose first input is the graph's. */
function graphOf(operator, rest, attributes = {}) {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.input('x', 'float32'), ...rest], ['y'], attributes);
  graph.output('y', 'float32');
  return graph;
}

async function run(operator, [x, ...rest], attributes = {}, opset = 20) {
  await using model = await load(graphOf(operator, rest, attributes), opset);
  return (await runHere(model, { x })).y;
}

test.each([
  ['ConvTranspose', [w(2, 3, 8)], { strides: [4], pads: [2, 2] }],
  ['Resize', [undefined, floats(1, 1, 300)], { nearest_mode: 'floor' }],
  ['Resize', [undefined, floats(1, 1, 1 / 3)], { mode: 'linear' }],
  ['LSTM', [w(1, 8, 50), w(1, 8, 2)], { direction: 'reverse', hidden_size: 2 }, 0],
])('%s is traced once for nearby lengths (%#)', async (operator, rest, attributes, axis = 2) => {
  const calls = [51, 56, 60].map((length) => ({ x: random([1, 2, 50].with(axis, length)) }));
  using traces = listen('tensorport:trace');
  await expectAgreement(graphOf(operator, rest, attributes), calls, { absolute: 1e-4 });
  expect(traces.messages).toHaveLength(1);
});

test('a resized length rounds as a product of floats does', async () => {
  for (const scale of [0.7, 1 / 41, 0.53]) {
    await using model = await load(graphOf('Resize', [undefined, floats(scale)]));
    for (const length of [41, 82, 100]) {
      const { y } = await runHere(model, { x: random([length]) });
      expect(y.shape).toEqual([Math.floor(Math.fround(length * Math.fround(scale)))]);
    }
  }
});

test.each([48000, 10007])('a transform of %i samples stays accurate', async (length) => {
  const x = random([1, length, 1]);
  const { data } = await run('DFT', [x]);
  for (const bin of [0, 1, 4999, length - 1]) {
    const sum = (wave) =>
      x.data.reduce(
        (total, value, at) => total + value * wave((-2 * Math.PI * at * bin) / length),
        0,
      );
    expect(data[2 * bin]).toBeCloseTo(sum(Math.cos), 2);
    expect(data[2 * bin + 1]).toBeCloseTo(sum(Math.sin), 2);
  }
});

test.each([7, 8])('a one-sided spectrum of %i samples gives its signal back', async (length) => {
  const x = random([2, length, 1]);
  const spectrum = await run('DFT', [x], { onesided: 1 });
  const y = await run('DFT', [spectrum, int(length)], { onesided: 1, inverse: 1 });
  expect([...y.data]).toEqual([...x.data].map((value) => expect.closeTo(value, 5)));
});

test.for(seedsUpTo(2))('CausalConvWithState continues from its state on draw %i', async (seed) => {
  const draw = drawsFor(seed);
  const [channels, length, size] = draw.shape(3, 2, 5);
  const [x, past] = [length, size - 1].map((count) => draw.tensor([1, channels, count]));
  const weights = draw.tensor([channels, 1, size]);
  const y = await run('CausalConvWithState', [x, weights, undefined, past], {}, 27);
  const expected = draw.list(channels, (channel) => {
    const row = ({ data, shape }) => [...data.slice(channel * shape[2], (channel + 1) * shape[2])];
    const history = [...row(past), ...row(x)];
    return row(x).map((_, at) =>
      row(weights).reduce((sum, tap, k) => sum + tap * history[at + k], 0),
    );
  });
  expect([...y.data]).toEqual(expected.flat().map((value) => expect.closeTo(value, 4)));
});

const image = w(1, 2, 4, 4);
const sequence = [w(3, 1, 2), w(1, 2, 2), w(1, 2, 2)];
const box = hostTensor('float32', [1, 4], [0, 0, 2, 2]);
const pair = hostTensor('int64', [1, 1, 2], [0, 9]);
const INVALID = 'INVALID_ARGUMENT';

test.each([
  ['ConvTranspose', [image, w(3, 1, 2, 2)], {}, INVALID, '[2, 1, 2, 2]'],
  ['ConvTranspose', [image, w(2, 1, 2, 2)], { pads: [3, 0, 3, 0] }, INVALID, '[-1, 5]'],
  ['Resize', [image], {}, 'BAD_FILE', 'scales or sizes'],
  ['Resize', [image, undefined, floats(1, 1, 0, 2)], {}, INVALID, 'must be positive'],
  ['Resize', [image, undefined, floats(2, 2)], {}, INVALID, '4 scales'],
  ['RNN', [...sequence, undefined, hostTensor('int32', [1], [4])], {}, INVALID, '0 to 3, but is 4'],
  ['RNN', sequence, { activations: { strings: ['Mish'] } }, 'UNSUPPORTED', 'Mish'],
  ['GRU', sequence, {}, INVALID, '[1, 6, 2]'],
  ['DFT', [w(1, 4, 3)], {}, INVALID, 'has 3'],
  ['STFT', [w(1, 4, 1), int(1), w(5)], {}, INVALID, 'does not fit in 4'],
  ['RoiAlign', [image, box, ints(1)], {}, INVALID, '0 to 0, but is 1'],
  ['MaxUnpool', [w(1, 1, 2), pair], { kernel_shape: [2] }, INVALID, '0 to 2, but is 9'],
  ['GridSample', [image, w(1, 2, 2, 3)], {}, INVALID, '[1, 2, 2, 2]'],
  ['Col2Im', [w(1, 4, 5), ints(3, 3), ints(2, 2)], {}, INVALID, '[1, 4, 4]'],
  ['GroupNormalization', [image, w(2), w(2)], { num_groups: 3 }, INVALID, '3 groups'],
])('%s refuses what does not suit it (%#)', async (operator, inputs, attributes, code, text) => {
  await expect(run(operator, inputs, attributes)).rejects.toMatchObject(
    failure(code, operator, text),
  );
});

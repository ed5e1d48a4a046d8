// Operators that came after the peer's version. Each request is compared with the peer's older operator.

import { hostTensor } from '@tensorport/core';
import { drawsFor } from '@tensorport/test-kit/draws';
import { test } from 'vitest';
import { expectClose, usePadding } from './peer.js';
import { fed, runNodes, runOnPeer } from './single-node.js';

const draw = drawsFor('requests');
const OFFSETS = [0, 4, 5, 7];
const offsets = fed(hostTensor('int32', [4], OFFSETS));
const TWO = ['float32', 'float32'];

const floats = (shape, numbers) => hostTensor('float32', shape, numbers);
const mapped = ({ shape, data }, change) => floats(shape, Array.from(data, change));
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** Rows `from` up to `to`, as `[1, ...shape]`. By default their other axes become one. */
function rows({ data, shape: [count] }, from, to, shape = [to - from, data.length / count]) {
  const size = data.length / count;
  return floats([1, ...shape], data.slice(from * size, to * size));
}

/** With the last two axes swapped. */
function swapped({ data, shape }) {
  const [height, width] = shape.slice(-2);
  const source = (at) =>
    at - (at % (height * width)) + (at % height) * width + (Math.floor(at / height) % width);
  return floats(
    [...shape.slice(0, -2), width, height],
    Array.from(data, (_, at) => data[source(at)]),
  );
}

/** `inputsOf` gives those of the peer's node for one request, and `change` one of its two results. */
async function expectEachRequest(found, operator, attributes, inputsOf, change) {
  const nodes = draw.list(3, (at) => ({
    inputs: inputsOf(at, OFFSETS[at], OFFSETS[at + 1]),
    attributes,
    outputs: TWO,
  }));
  const results = await runOnPeer(operator, nodes);
  const expected = draw.list(2, (output) => {
    const parts = draw.list(3, (at) => [...change(results[`${at} ${output}`], output).data]);
    return floats(found[output].shape, parts.flat());
  });
  expectClose({ ...found.slice(0, 2) }, { ...expected }, { absolute: 1e-5 });
}

test('VarlenCausalConvWithState convolves each request after its own state', async () => {
  usePadding('high');
  const [x, weights, bias, past] = [[7, 2], [2, 1, 3], [2], [3, 2, 4]].map((shape) =>
    draw.tensor(shape),
  );
  const attributes = { activation: 'silu', dilation: 2 };
  const node = {
    inputs: [fed(x), weights, offsets, bias, fed(past), fed(hostTensor('int32', [3], [1, 9, 0]))],
    attributes: { ...attributes, state_update_capacity: 2 },
    outputs: [...TWO, 'float32'],
  };
  const found = Object.values(await runNodes('com.microsoft.VarlenCausalConvWithState', { node }));
  const inputsOf = (at, from, to) => [
    swapped(rows(x, from, to)),
    weights,
    bias,
    rows(past, at, at + 1, [2, 4]),
  ];
  await expectEachRequest(
    found,
    'com.microsoft.CausalConvWithState',
    attributes,
    inputsOf,
    (y, output) => (output ? y : swapped(y)),
  );
  const captured = [0, -1, 4, -1, -1, -1].flatMap((row) =>
    row < 0 ? [0, 0] : [...rows(x, row, row + 1).data],
  );
  expectClose({ y: found[2] }, { y: floats([3, 2, 2], captured) });
});

test('GatedDeltaNet is LinearAttention on each request, after its activations', async () => {
  usePadding('high');
  const shapes = [[7, 1, 4], [7, 1, 4], [7, 2, 3], [7, 2], [7, 2], [3, 2, 3, 4], [2], [2]];
  const [q, k, v, decay, beta, past, speeds, shifts] = shapes.map((shape) => draw.tensor(shape));
  const node = {
    inputs: [...[q, k, v].map(fed), offsets, ...[decay, beta, past].map(fed), speeds, shifts],
    attributes: { qk_l2_norm: 1, gate_activation: 'softplus', beta_activation: 'sigmoid' },
    outputs: TWO,
  };
  const found = Object.values(await runNodes('com.microsoft.GatedDeltaNet', { node }));
  const unit = (x) =>
    mapped(x, (own, at) => own / Math.hypot(...rows(x, at >> 2, (at >> 2) + 1).data));
  const logarithm = mapped(
    decay,
    (own, at) => -Math.exp(speeds.data[at % 2]) * Math.log1p(Math.exp(own + shifts.data[at % 2])),
  );
  const inputsOf = (at, from, to) =>
    [unit(q), unit(k), v, logarithm, mapped(beta, sigmoid)]
      .map((x) => rows(x, from, to))
      .toSpliced(3, 0, swapped(rows(past, at, at + 1, [2, 3, 4])));
  await expectEachRequest(
    found,
    'com.microsoft.LinearAttention',
    { q_num_heads: 1, kv_num_heads: 2 },
    inputsOf,
    (y, output) => (output ? swapped(y) : y),
  );
});

test('MoEGroupRouter keeps the best experts of the best groups', async () => {
  const logits = draw.tensor([1, 1, 8]);
  // The last group has the best expert, but the third best pair.
  const bias = floats([8], [-9, -9, 4, 8, 6, 10, 12, -8]);
  const node = { inputs: [fed(logits), bias], attributes: { top_k: 3, n_group: 4, topk_group: 2 } };
  const expected = Array.from(logits.data, (x, at) =>
    [3, 4, 5].includes(at) ? Math.log(sigmoid(x)) : -10000,
  );
  expectClose(await runNodes('com.microsoft.MoEGroupRouter', { node }), {
    'node 0': floats([1, 8], expected),
  });
});

// A NaN or an infinity reaches the outputs that read it, and no others.

import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { client, expectClose, onCpu, openPeer, random, runHere } from './peer.js';
import { fed } from './single-node.js';
import { count } from './subgraphs.js';

/** Random, apart from the element that lies `share` of the way through. */
function spoiled(shape, value = NaN, share = 0.4) {
  const tensor = random(shape, 'float32', 3);
  tensor.data[Math.floor(share * tensor.data.length)] = value;
  return tensor;
}

const x = (...shape) => fed(spoiled(shape));

function transposed(input, weights, attributes) {
  return [
    [fed(spoiled(input)), random(weights)],
    [fed(spoiled(input, Infinity)), random(weights)],
    [fed(random(input)), spoiled(weights, -Infinity, 0)],
    [fed(random(input)), fed(spoiled(weights, NaN, 0.99))],
  ].map((inputs) => ['ConvTranspose', inputs, attributes]);
}

async function expectPeersSpread(owner, nodes) {
  const [graph, feeds] = [new GraphBuilder(), {}];
  for (const [at, [operator, inputs, attributes]] of nodes.entries()) {
    const names = inputs.map((input, position) => {
      if (!input.fed) return input;
      feeds[`x${at}.${position}`] = input.fed;
      return graph.input(`x${at}.${position}`, 'float32', input.fed.shape);
    });
    graph.node(operator, names, [`${operator} ${at}`], attributes);
    graph.output(`${operator} ${at}`, 'float32');
  }
  await using model = await loadModel(graph.toModel(), { client: owner });
  await using peer = await openPeer(graph.toModel());
  const expected = await peer.run(feeds);
  for (const [name, { data }] of Object.entries(expected)) {
    expect(data.some(Number.isFinite), name).toBe(true);
  }
  expectClose(await runHere(model, feeds), expected, { absolute: 1e-4 });
}

test('in ConvTranspose, from its input or its weights', () =>
  expectPeersSpread(client, [
    ...transposed([1, 2, 5], [2, 3, 3], { strides: [2] }),
    ...transposed([1, 2, 5], [2, 3, 4], { strides: [2], pads: [1, 1] }),
    ...transposed([1, 2, 5], [2, 3, 2], { strides: [4], output_padding: [3] }),
    ...transposed([1, 2, 5], [2, 3, 5], { dilations: [2] }),
    ...transposed([2, 4, 5], [4, 1, 3], { strides: [2], dilations: [3], group: 4 }),
    ...transposed([1, 4, 3, 4], [4, 2, 3, 4], { strides: [2, 2], dilations: [2, 1], group: 2 }),
  ]));

test.skipIf(onCpu)('in ConvTranspose on IREE', async () => {
  await using other = await createClient(iree);
  await expectPeersSpread(other, transposed([1, 2, 5], [2, 3, 3], { strides: [2] }));
});

test('in a Resize that filters against aliasing', () =>
  expectPeersSpread(
    client,
    ['linear', 'cubic'].flatMap((mode) =>
      [0.1, 0.3, 0.5, 0.7].map((share) => [
        'Resize',
        [fed(spoiled([1, 1, 2, 23], NaN, share)), '', '', ints(1, 1, 2, 10)],
        { mode, antialias: 1 },
      ]),
    ),
  ));

test('in other operators that leave elements out', () => {
  const lengths = hostTensor('int32', [2], [1, 3]);
  const regions = hostTensor('float32', [2, 4], [0, 0, 2, 2, 1, 1, 9, 9]);
  const unpooling = { kernel_shape: [2], strides: [2] };
  return expectPeersSpread(client, [
    ['Conv', [x(1, 4, 7), random([4, 1, 2])], { group: 4 }],
    ['Conv', [x(1, 4, 9), random([6, 2, 2])], { group: 2, dilations: [3] }],
    ['Conv', [fed(random([1, 4, 7])), spoiled([6, 2, 2])], { group: 2 }],
    ['AveragePool', [x(1, 1, 9)], { kernel_shape: [2], dilations: [2], pads: [1, 1] }],
    ['Col2Im', [x(1, 4, 9), ints(4, 4), ints(2, 2)]],
    ['MaxUnpool', [x(1, 1, 2), hostTensor('int64', [1, 1, 2], [1, 2])], unpooling],
    ['GridSample', [x(1, 1, 4, 4), random([1, 6, 6, 2])]],
    ['RoiAlign', [x(1, 1, 6, 6), regions, ints(0, 0)], { output_height: 2, output_width: 2 }],
    ['CumSum', [x(2, 9), count(1)], { exclusive: 1 }],
    ['Einsum', [x(4, 4)], { equation: 'ii->i' }],
    ['Trilu', [x(4, 4)], { upper: 0 }],
    [
      'GRU',
      [x(3, 2, 2), random([2, 6, 2]), random([2, 6, 2]), '', lengths],
      { hidden_size: 2, direction: 'bidirectional' },
    ],
  ]);
});

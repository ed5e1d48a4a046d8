import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { fetched } from './fetched.js';
import { expectClose, failure, listen, openPeer, random, runHere } from './peer.js';
import { tokens } from './tokens.js';

const cpu = await createClient(iree);
const vulkan = await createClient(iree, { driver: 'vulkan' }).catch((error) => error);
afterAll(() => Promise.all([cpu.dispose(), vulkan.dispose?.()]));

async function expectPeersResult(client, source, feeds, tolerance?) {
  await using model = await loadModel(source, { client });
  await using peer = await openPeer(source);
  expectClose(await runHere(model, feeds), await peer.run(feeds), tolerance);
}

/** A graph with an output for each node, so that one compile tests them all. */
function sampleOf(feeds, nodes) {
  const graph = new GraphBuilder();
  for (const [name, { dtype, shape }] of Object.entries(feeds)) graph.input(name, dtype, shape);
  for (const [operator, inputs, attributes, dtype = 'float32'] of nodes) {
    graph.output(graph.apply(operator, inputs, attributes), dtype);
  }
  return graph.toModel();
}

test('MiniLM is within 1e-4 of the peer', async ({ skip }) => {
  const path = await fetched(skip, 'Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx');
  await expectPeersResult(cpu, path, tokens(2, 24), { absolute: 1e-4, relative: 0 });
});

test('weights of many shapes are prepared by one program', async () => {
  const feeds = { image: random([1, 3, 9, 9]) };
  const nodes = [1, 2, 3, 4].map((size) => ['Conv', ['image', random([4, 3, size, size])]]);
  using compiles = listen('tensorport:compile');
  await expectPeersResult(cpu, sampleOf(feeds, nodes), feeds, { absolute: 1e-4 });
  expect(compiles.messages).toHaveLength(2);
});

test('a batched product is right when its operand is computed just before it', () => {
  const feeds = { x: random([2, 5, 17]), scale: random([2, 5, 1]), y: random([2, 17, 4]) };
  const graph = new GraphBuilder();
  for (const [name, { dtype, shape }] of Object.entries(feeds)) graph.input(name, dtype, shape);
  const scaled = (operator) => graph.apply(operator, ['x', 'scale']);
  graph.output(graph.apply('MatMul', [scaled('Mul'), 'y']), 'float32');
  graph.output(graph.apply('Conv', [scaled('Add'), random([4, 5, 1])]), 'float32');
  return expectPeersResult(cpu, graph.toModel(), feeds, { absolute: 1e-4 });
});

describe.for([
  ['local-task', cpu],
  ['vulkan', vulkan],
])('on %s', ([, client]) => {
  const onDevice = (name, body) =>
    test(name, ({ skip }) => (client instanceof Error ? skip(client.message) : body()));

  onDevice('a sample of operators agrees with the peer', () => {
    const feeds = { x: random([3, 8]), image: random([1, 3, 8, 8]), at: ints(2, -3) };
    const nodes = [
      ...['Erf', 'Sigmoid', 'Tanh', 'Softmax', 'Transpose'].map((name) => [name, ['x']]),
      ['MatMul', ['x', random([8, 5])]],
      ['LayerNormalization', ['x', random([8]), random([8], 'float32', 2)]],
      ['Gather', ['x', 'at']],
      ['Concat', ['x', 'x'], { axis: 1 }],
      ['Less', ['x', random([8])], {}, 'bool'],
      ['MaxPool', ['image'], { kernel_shape: [2, 2], strides: [2, 2] }],
      ['Conv', ['image', random([4, 3, 3, 3])], { pads: [1, 1, 1, 1] }],
    ];
    return expectPeersResult(client, sampleOf(feeds, nodes), feeds, { absolute: 1e-4 });
  });

  onDevice('int64 keeps all of its bits', () => {
    const feeds = { n: ints(2 ** 40 + 1, -3_000_000_000, 7) };
    const nodes = [
      ['Mul', ['n', ints(1000)], {}, 'int64'],
      ['Div', ['n', ints(3)], {}, 'int64'],
      ['Greater', ['n', ints(5)], {}, 'bool'],
      ['Cast', ['n'], { to: typeCode('float32') }],
    ];
    return expectPeersResult(client, sampleOf(feeds, nodes), feeds);
  });

  onDevice('an index out of range is an error, and the model still runs', async () => {
    const table = hostTensor('float32', [4], [5, 6, 7, 8]);
    const source = sampleOf({ at: ints(0, 0) }, [['Gather', [table, 'at']]]);
    await using model = await loadModel(source, { client });
    for (const index of [4, -5, 2 ** 40]) {
      await expect(model.run({ at: ints(0, index) })).rejects.toMatchObject(
        failure('INVALID_ARGUMENT', `(Gather): an index must be from -4 to 3, but is ${index}`),
      );
    }
    const [found] = Object.values(await runHere(model, { at: ints(-4, 3) }));
    expect([...found.data]).toEqual([5, 8]);
  });
});

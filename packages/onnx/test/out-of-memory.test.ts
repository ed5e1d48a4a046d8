// Small inputs that ask for terabytes.

import { createClient, hostTensor } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { loadModel } from '../src/index.js';
import { bytesInUse, failure, client as pjrt, runHere } from './peer.js';

// The limit is read once, so it is set before the imports make a client.
const MEMORY = vi.hoisted(() => {
  vi.spyOn(process, 'constrainedMemory').mockReturnValue(2 ** 27);
  return 2 ** 27;
});

const onIree = await createClient(iree);
afterAll(() => onIree.dispose());

const HUGE = 2 ** 40;
const integer = (value) => hostTensor('int64', [], [value]);
const float = (graph, x) => graph.apply('Cast', [x], { to: typeCode('float32') });
const range = (graph, end) => graph.apply('Range', [integer(0), end, integer(1)]);

/** Each makes a vector from the inputs `x` and `size`, which is this for a size of 3. */
const GROWERS = {
  Expand: [(graph) => graph.apply('Expand', ['x', 'size']), [2, 2, 2]],
  ConstantOfShape: [(graph) => graph.apply('ConstantOfShape', ['size']), [0, 0, 0]],
  Range: [(graph) => float(graph, range(graph, graph.apply('Squeeze', ['size']))), [0, 1, 2]],
  Tile: [(graph) => graph.apply('Tile', ['x', 'size']), [2, 2, 2]],
};

const feeds = (size) => ({ x: hostTensor('float32', [1], [2]), size: ints(size) });

function growing(grow) {
  const graph = new GraphBuilder();
  graph.input('x', 'float32', [1]);
  graph.input('size', 'int64', [1]);
  graph.node('Identity', [grow(graph)], ['all']);
  graph.node('ReduceSum', ['all'], ['total']);
  for (const name of ['all', 'total']) graph.output(name, 'float32');
  return graph.toModel();
}

describe.for([
  ['PJRT', pjrt],
  ['IREE', onIree],
])('on %s', ([, client]) => {
  test.for(Object.keys(GROWERS))(
    '%s fails as an output and inside, and then works',
    async (name) => {
      const [grow, expected] = GROWERS[name];
      const before = bytesInUse(client);
      await using model = await loadModel(growing(grow), { client });
      for (const outputs of [['all'], ['total'], undefined]) {
        await expect(model.run(feeds(HUGE), { outputs })).rejects.toMatchObject(
          failure('OUT_OF_MEMORY', 'a value inside the model', `${HUGE}`),
        );
      }
      await expect(model.run(feeds(2 ** 50))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
      const [, small] = await Promise.allSettled(
        [HUGE, 3].map((size) => runHere(model, feeds(size))),
      );
      expect([...small.value.all.data]).toEqual(expected);
      expect(bytesInUse(client)).toBe(before);
    },
  );

  test('so does a constant that is made from weights', async () => {
    const table = hostTensor('float32', [16], Array(16).fill(1));
    const grow = (graph) => graph.apply('Pad', [table, ints(0, HUGE)]);
    await using model = await loadModel(growing(grow), { client });
    await expect(model.run(feeds(1), { outputs: ['total'] })).rejects.toMatchObject({
      code: 'OUT_OF_MEMORY',
    });
  });

  test('so does a warm-up', async () => {
    const graph = new GraphBuilder();
    graph.output(graph.apply('Neg', [graph.input('x', 'float32', ['n'])]), 'float32');
    await using model = await loadModel(graph.toModel(), { client });
    await expect(model.warmUp([{ x: [HUGE] }])).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  });
});

test('a value that is never stored may be larger than memory', async () => {
  const graph = new GraphBuilder();
  const all = range(graph, graph.apply('Squeeze', [graph.input('size', 'int64', [1])]));
  graph.node('Gather', [all, graph.input('at', 'int64', [2])], ['y']);
  graph.output('y', 'int64');
  await using model = await loadModel(graph.toModel(), { client: pjrt });
  const { y } = await runHere(model, { size: ints(MEMORY), at: ints(5, -1) });
  expect([...y.data]).toEqual([5n, BigInt(MEMORY - 1)]);
});

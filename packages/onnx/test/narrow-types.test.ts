// IREE has 2- and 4-bit tensors only where they fill whole bytes, and must refuse the others.

import { createClient, hostTensor, toFloat32 } from '@tensorport/core';
import iree from '@tensorport/iree';
import { GraphBuilder, typeCode } from '@tensorport/onnx-builder';
import { afterAll, expect, test } from 'vitest';
import { loadModel } from '../src/index.js';
import { runHere } from './peer.js';

const client = await createClient(iree);
afterAll(() => client.dispose());

const VALUES = {
  int4: [-8, 7, -1, 0, 3],
  uint4: [15, 0, 8, 1, 7],
  int2: [-2, 1, -1, 0, 1],
  uint2: [3, 0, 2, 1, 1],
  float4e2m1: [-6, 0.5, 1.5, 0, 4],
};

async function cast(values, from, to) {
  const graph = new GraphBuilder();
  graph.node('Cast', [graph.input('x', from, [values.length])], ['y'], { to: typeCode(to) });
  graph.output('y', to);
  await using model = await loadModel(graph.toModel(25), { client });
  const { y } = await runHere(model, { x: hostTensor(from, [values.length], values) });
  return [...toFloat32(y)];
}

test.for(Object.keys(VALUES))('IREE casts %s rightly or refuses', async (dtype) => {
  const values = Array(8).fill(VALUES[dtype]).flat();
  for (const [from, to] of [
    [dtype, 'float32'],
    ['float32', dtype],
  ]) {
    const result = await cast(values, from, to).catch((error) => error.code);
    expect([values, 'UNSUPPORTED']).toContainEqual(result);
  }
});

test('IREE refuses a tensor that ends inside a byte', async () => {
  await expect(cast(VALUES.int4, 'int4', 'float32')).rejects.toMatchObject({ code: 'UNSUPPORTED' });
});

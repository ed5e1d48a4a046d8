// The addon walks an ONNX file before TensorRT's parser does. The sanitizers run these tests too.

import { basename } from 'node:path';
import { TensorportError } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { useTensorRtDouble } from '@tensorport/tensorrt-double';
import { afterEach, expect, test } from 'vitest';
import { buildPlan } from '../src/index.js';

const double = await useTensorRtDouble({ flavour: 'rtx' });
afterEach(() => double.verify({ leaks: false }));

/** Any file will do as external data, since the double never reads it. */
const EXTERNAL = { location: basename(import.meta.filename), offset: 8, length: 16 };

/** Has a tensor in a function, in an attribute, and in a subgraph, where it is external. */
function sample(): Uint8Array {
  const body = new GraphBuilder('f');
  body.node('Constant', [], ['c'], { value: ints(1) });
  const branch = new GraphBuilder('b');
  branch.output(branch.weight({ dtype: 'float32', shape: [4], external: EXTERNAL }), 'float32');
  const graph = new GraphBuilder();
  graph.define('own.One', body, { inputs: [], outputs: ['c'], defaults: { value: ints(2) } });
  graph.node('Identity', [graph.input('x', 'float32', [4])], ['y'], { branch });
  graph.output('y', 'float32', [4]);
  return graph.toModel();
}

async function outcomeOf(model: Uint8Array): Promise<string> {
  try {
    (await buildPlan(model, { externalData: import.meta.dirname })).dispose();
    return 'a plan';
  } catch (error) {
    if (error instanceof TensorportError && error.code !== 'INTERNAL') return error.code;
    throw new Error(`Failed on ${Buffer.from(model).toString('hex')}`, { cause: error });
  }
}

test('each cut and each changed byte gives a plan or a coded error', async () => {
  const whole = sample();
  expect(await outcomeOf(whole)).toBe('a plan');
  const outcomes = new Set<string>();
  for (const [at, byte] of whole.entries()) {
    outcomes.add(await outcomeOf(whole.subarray(0, at)));
    for (const other of [0, 0x7f, 0xff, byte + 1, byte - 1, byte ^ 0x08, byte ^ 0x80]) {
      outcomes.add(await outcomeOf(whole.with(at, other)));
    }
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['a plan', 'BAD_FILE', 'NOT_FOUND']));
});

test('graphs that nest too deep are refused', async () => {
  let graph = new GraphBuilder();
  for (let depth = 0; depth < 40; depth++) {
    const outer = new GraphBuilder();
    outer.node('If', ['c'], ['y'], { then_branch: graph });
    graph = outer;
  }
  await expect(buildPlan(graph.toModel())).rejects.toMatchObject({
    code: 'BAD_FILE',
    message: expect.stringContaining('nest too deep'),
  });
});

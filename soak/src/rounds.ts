// The work that the cases on memory repeat. Each round checks its result.

import { deepStrictEqual } from 'node:assert';
import { type Client, hostTensor, type Tensor } from '@tensorport/core';
import { loadModel, type Model } from '@tensorport/onnx';
import { GraphBuilder } from '@tensorport/onnx-builder';

/** With `disposes` false, a round leaves all that it made to the garbage collector. */
export type Round = (disposes: boolean) => Promise<void>;

const X = hostTensor('float32', [4], [1, 2, 3, 4]);
const SQUARES = X.data.map((x) => x * x);
const TYPE = { dtype: X.dtype, shape: X.shape };

/** The same program in each format. */
const SQUARE = {
  stablehlo: `func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = stablehlo.multiply %x, %x : tensor<4xf32>
    return %y : tensor<4xf32>
  }`,
  steps: JSON.stringify({
    sizeCount: 0,
    parameters: [TYPE],
    steps: [{ kind: 'elementwise', name: 'multiply', operands: [0, 0], results: [TYPE] }],
    outputs: [1],
  }),
};

/** Its square is the weights of a layer, which come to 4 MiB. */
const WIDTH = 1024;

export async function executableRuns(client: Client): Promise<Round> {
  const format = client.formats.includes('steps') ? 'steps' : 'stablehlo';
  const executable = await client.compile({ format, source: SQUARE[format] });
  return async (disposes) => {
    const outputs = await executable.run([X]);
    deepStrictEqual(await outputs[0]?.read(), SQUARES);
    if (disposes) outputs[Symbol.dispose]();
  };
}

/** `y = x * x`, for a vector of any length. */
export function squaringModel(): Uint8Array {
  const graph = new GraphBuilder();
  graph.node('Mul', [graph.input('x', 'float32', ['n']), 'x'], ['y']);
  graph.output('y', 'float32', ['n']);
  return graph.toModel();
}

/** Its lengths take turns within one bucket, so a backend that compiles pads and crops each run. */
export async function modelRuns(client: Client): Promise<Round> {
  const model = await loadModel(squaringModel(), { client });
  let count = 0;
  return async (disposes) => {
    const data = Float32Array.from({ length: 5 + (count++ % 4) }, (_, at) => at + (count % 100));
    const squares = data.map((x) => x * x);
    await expectRun(model, data, [data.length], squares, disposes);
  };
}

/** The layer's weights are the identity, times two. */
export async function loads(client: Client): Promise<Round> {
  const weights = new Float32Array(WIDTH * WIDTH);
  for (let at = 0; at < WIDTH; at++) weights[at * (WIDTH + 1)] = 2;
  const graph = new GraphBuilder();
  const layer = { dtype: 'float32', shape: [WIDTH, WIDTH], data: weights } as const;
  graph.node('MatMul', [graph.input('x', 'float32', ['n', WIDTH]), layer], ['y']);
  graph.output('y', 'float32', ['n', WIDTH]);
  const bytes = graph.toModel();
  const data = Float32Array.from({ length: WIDTH }, (_, at) => at);
  const doubled = data.map((x) => 2 * x);
  return async (disposes) => {
    const model = await loadModel(bytes, { client });
    await expectRun(model, data, [1, WIDTH], doubled, disposes);
    if (disposes) await model.dispose();
  };
}

async function expectRun(
  model: Model,
  data: Float32Array,
  shape: readonly number[],
  expected: Float32Array,
  disposes: boolean,
): Promise<void> {
  const outputs = await model.run({ x: { dtype: 'float32', shape, data } });
  deepStrictEqual(await (outputs.y as Tensor).read(), expected);
  if (disposes) outputs[Symbol.dispose]();
}

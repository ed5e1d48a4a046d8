// What the real parser would do to each model is seen by building it with allowTypeChanges.

import { type DType, hostTensor } from '@tensorport/core';
import { GraphBuilder, ints, typeCode } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import { buildPlan } from '../src/index.js';
import { matrix, oneLayer } from './one-layer.js';
import { planOf, refusal, skipWithoutRtx } from './real-library.js';

skipWithoutRtx();

const ONE_GPU = { computeCapabilities: ['8.9'] };
const DOUBLES = hostTensor('float64', [4], [1, 2, 3, 1e300]);
const BYTES = hostTensor('uint8', [4], [1, 2, 3, 200]);
const SCALE = hostTensor('float32', [], [0.5]);

/** Gives a value of `x`'s shape, of any type. */
type Body = (graph: GraphBuilder, x: string) => string;
type Value = Parameters<GraphBuilder['apply']>[1][number];

const cast = (graph: GraphBuilder, value: Value, dtype: DType): string =>
  graph.apply('Cast', [value], { to: typeCode(dtype) });

function model(body: Body, input: DType = 'float32', output: DType = 'float32'): Uint8Array {
  const graph = new GraphBuilder();
  const x = graph.input('x', input, [4]);
  const parts = [body(graph, x), x].map((value) => cast(graph, value, 'float32'));
  graph.node('Add', parts, ['y']);
  graph.output('y', output, [4]);
  return graph.toModel();
}

const inBranch: Body = (graph, x) => {
  const branch = (name: string, body: Body) => {
    const inner = new GraphBuilder(name);
    inner.output(cast(inner, body(inner, x), 'float32'), 'float32', [4]);
    return inner;
  };
  return graph.apply('If', [graph.input('flag', 'bool', [])], {
    then_branch: branch('then', (inner) => inner.apply('Neg', [x])),
    else_branch: branch('else', (inner) => cast(inner, x, 'float64')),
  });
};

/** Calls a function that calls another, which normalizes in the type that is handed down to it. */
const throughFunctions =
  (defaults: Record<string, number>, given: Record<string, number>): Body =>
  (graph, x) => {
    const [inner, outer] = [new GraphBuilder('inner'), new GraphBuilder('outer')];
    inner.node('LayerNormalization', ['a', 'a'], ['b'], {
      stash_type: { reference: 'kind', like: 0 },
    });
    outer.node('own.Inner', ['a'], ['b'], { kind: { reference: 'wanted', like: 0 } });
    const ends = { inputs: ['a'], outputs: ['b'] };
    graph.define('own.Inner', inner, { ...ends, defaults: { kind: 1 } });
    graph.define('own.Outer', outer, { ...ends, defaults });
    return graph.apply('own.Outer', [x], given);
  };

const quantized =
  (zero?: DType, attributes = {}): Body =>
  (graph, x) => {
    const rest = zero ? [SCALE, hostTensor(zero, [], [0])] : [SCALE];
    const levels = graph.apply('QuantizeLinear', [x, ...rest], attributes);
    return graph.apply('DequantizeLinear', [levels, ...rest]);
  };

const power =
  (exponent: DType): Body =>
  (graph, x) =>
    graph.apply('Pow', [x, hostTensor(exponent, [], [3])]);

const CHANGED: Record<string, [Uint8Array, RegExp]> = {
  'a float64 input': [model((_, x) => x, 'float64'), /value "x" is float64/],
  'a float64 output': [model((_, x) => x, 'float32', 'float64'), /value "y" is float64/],
  'a float64 initializer': [model((g) => g.weight(DOUBLES, 'w')), /tensor "w" is float64/],
  'a float64 Constant': [
    model((g) => g.apply('Constant', [], { value: DOUBLES })),
    /"value" of Constant in node .* is float64/,
  ],
  'a float64 ConstantOfShape': [
    model((g) => g.apply('ConstantOfShape', [ints(4)], { value: hostTensor('float64', [1], [1]) })),
    /ConstantOfShape .* is float64/,
  ],
  'a Cast to float64': [model((g, x) => cast(g, x, 'float64')), /"to" of Cast .* is float64/],
  'a normalization in float64': [
    model((g, x) => g.apply('LayerNormalization', [x, x], { stash_type: typeCode('float64') })),
    /"stash_type" .* is float64/,
  ],
  'float64 in a branch': [model(inBranch), /Cast in node "else0_node" is float64/],
  'float64 that is passed to a function': [
    model(throughFunctions({ wanted: 1 }, { wanted: typeCode('float64') })),
    /"wanted" of Outer .* is float64/,
  ],
  "float64 as a function's default": [
    model(throughFunctions({ wanted: typeCode('float64') }, {})),
    /"wanted" of a function is float64/,
  ],
  'a zero point of uint8': [model(quantized('uint8')), /QuantizeLinear .* uint8.* int8/],
  'no zero point': [model(quantized()), /QuantizeLinear .* uint8.* int8/],
  'a sum of uint8 constants, which wraps': [
    model((g) => {
      const moved = g.apply('Reshape', [BYTES, ints(4)]);
      return g.apply('Add', [moved, moved]);
    }),
    /is uint8 .* int32/,
  ],
  'a power of int64 by another type': [model(power('int32'), 'int64'), /"x" .* in float32/],
  'a Shrink of int64': [model((g, x) => g.apply('Shrink', [x]), 'int64'), /"x" .* in float32/],
};

test.for(Object.entries(CHANGED))('%s is built only if allowed', async ([, [source, message]]) => {
  await expect(buildPlan(source)).rejects.toMatchObject(refusal('UNSUPPORTED', message));
  await planOf(source, { ...ONE_GPU, allowTypeChanges: true });
});

test.for(
  Object.entries({
    'an attribute of 11 that is no type': model(throughFunctions({ wanted: 1 }, { other: 11 })),
    'a zero point of int8': model(quantized('int8')),
    'an output type of int8': model(quantized(undefined, { output_dtype: typeCode('int8') })),
    'a uint8 input': model((_, x) => x, 'uint8'),
    'a table of uint8 that is cast': model((g, x) => g.apply('Gather', [BYTES, x]), 'int64'),
    'a power of int64 by int64': model(power('int64'), 'int64'),
    'a power of floats by an integer': model(power('int64')),
    'casts to float32 and back': model((g, x) => cast(g, cast(g, x, 'float32'), 'int64'), 'int64'),
  }),
)('%s keeps its meaning, and is built', async ([, source]) => {
  await planOf(source, ONE_GPU);
});

test('a plan has TF32 only if it is allowed', async () => {
  const planWith = (allowTf32?: boolean) =>
    planOf(oneLayer(64, matrix(64)), { ...ONE_GPU, allowTf32 });
  const plain = await planWith();
  expect(plain.equals(await planWith(false))).toBe(true);
  expect(plain.equals(await planWith(true))).toBe(false);
});

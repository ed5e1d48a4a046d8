// Nodes as exporters write them, where the standard is silent or stricter than onnxruntime.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { expectAgreement, expectClose, failure, load, random, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { expectNode, expectNodes, fed, runNodes } from './single-node.js';

const x = (...shape) => fed(random(shape));
const floats = (...values) => hostTensor('float32', [values.length], values);

/** The result of one node on initializers, here alone. */
async function compute(operator, inputs, attributes, opset) {
  const graph = new GraphBuilder();
  graph.node(operator, inputs, ['y'], attributes);
  graph.output('y', 'float32');
  await using model = await load(graph, opset);
  return (await runHere(model, {})).y;
}

function randomPool(draw) {
  const kernel_shape = draw.shape(draw.int(1, 2), 1, 4);
  const strides = kernel_shape.map(() => draw.int(1, 5));
  // An axis may be shorter than the window by up to a stride, where the result is empty.
  const space = kernel_shape.map((size, at) => draw.int(Math.max(size - strides[at], 1), 8));
  const attributes = {
    kernel_shape,
    strides,
    pads: [...kernel_shape, ...kernel_shape].map((size) => draw.int(0, size - 1)),
    auto_pad: draw.pick(['', 'VALID', 'SAME_UPPER', 'SAME_LOWER']),
    ceil_mode: draw.flag(),
  };
  return { inputs: [x(2, 2, ...space)], attributes };
}

testRandomNodes({
  'MaxPool with pads beside auto_pad': (draw) => ({
    ...randomPool(draw),
    outputs: ['float32', 'int64'],
  }),
  'AveragePool with pads beside auto_pad': randomPool,
  'LpPool with pads beside auto_pad': randomPool,
  'Resize with aligned corners and any scale': (draw) => ({
    inputs: [
      x(1, 2, ...draw.shape(2, 4, 9)),
      undefined,
      floats(1, 1, draw.float(0.3, 1), draw.float(1, 3)),
    ],
    attributes: {
      mode: draw.pick(['linear', 'cubic']),
      coordinate_transformation_mode: 'align_corners',
    },
    opset: draw.pick([13, 18, 20]),
    absolute: 1e-4,
  }),
});

describe('windows', () => {
  test('may be longer than their axis, or leave gaps', async () => {
    const attributes = { kernel_shape: [4], strides: [3] };
    const gaps = (auto_pad) => ({ kernel_shape: [1], strides: [4], auto_pad });
    const outputs = ['float32', 'int64'];
    await expectNodes('MaxPool', {
      partial: { inputs: [x(1, 2, 3)], attributes, outputs },
      none: { inputs: [x(1, 2, 1)], attributes, outputs },
      upper: { inputs: [x(1, 2, 8)], attributes: gaps('SAME_UPPER'), outputs },
      lower: { inputs: [x(1, 2, 7)], attributes: gaps('SAME_LOWER'), outputs },
    });
    for (const opset of [11, 19]) {
      const counting = { ...attributes, count_include_pad: 1 };
      await expectNode('AveragePool', [x(1, 2, 3)], { attributes: counting, opset });
    }
    const tooLong = { node: { inputs: [x(1, 1, 1)], attributes: { kernel_shape: [4] } } };
    await expect(runNodes('MaxPool', tooLong)).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'does not fit'),
    );
  });

  test.for(['Conv', 'ConvTranspose'])('of %s take empty lists and negative pads', (operator) => {
    // The peer takes empty lists only where it cannot infer a shape.
    const graph = new GraphBuilder();
    const inputs = [graph.input('x', 'float32'), random([2, 2, 2, 3])];
    const empty = { auto_pad: '', pads: [], strides: [], dilations: [] };
    for (const attributes of [empty, { pads: [-1, 1, 0, -2] }]) {
      graph.output(graph.apply(operator, inputs, attributes), 'float32');
    }
    return expectAgreement(graph, [{ x: random([1, 2, 5, 6]) }]);
  });

  test.for(['Conv', 'ConvTranspose'])('of %s follow auto_pad over pads', async (operator) => {
    const inputs = [x(1, 2, 5), random([2, 2, 3])];
    const results = await runNodes(operator, {
      both: { inputs, attributes: { auto_pad: 'SAME_UPPER', pads: [2, 0] } },
      plain: { inputs, attributes: { pads: [1, 1] } },
    });
    expectClose({ y: results['both 0'] }, { y: results['plain 0'] });
  });
});

describe('Concat', () => {
  test('passes over empty parts of another shape, call by call', () => {
    const graph = new GraphBuilder();
    const [a, b] = ['a', 'b'].map((name) => graph.input(name, 'float32'));
    graph.output(graph.apply('Concat', [a, b, a], { axis: 0 }), 'float32');
    const calls = [
      [0, 0],
      [1, 3],
      [0, 5],
      [0, 3],
      [0, 2, 2],
    ];
    return expectAgreement(
      graph,
      calls.map((shape) => ({ a: random(shape), b: random([2, 3]) })),
    );
  });

  test('takes an empty vector on any axis, and no other misfit', async () => {
    const joining = (first) => ({ y: { inputs: [first, x(2, 3)], attributes: { axis: 1 } } });
    expectClose(await runNodes('Concat', joining(x(0))), { 'y 0': random([2, 3]) });
    await expect(runNodes('Concat', joining(x(1, 3)))).rejects.toMatchObject(
      failure('INVALID_ARGUMENT', 'must agree'),
    );
  });
});

describe('MaxUnpool', () => {
  const attributes = { kernel_shape: [2, 2], strides: [2, 2] };

  test.for([11, 22])('undoes MaxPool on odd sizes in operator set %i', (opset) => {
    const graph = new GraphBuilder();
    graph.input('x', 'float32', ['n', 2, 'h', 'w']);
    graph.node('MaxPool', ['x'], ['maxima', 'indices'], attributes);
    const shape = graph.apply('Shape', ['x']);
    graph.output(graph.apply('MaxUnpool', ['maxima', 'indices', shape], attributes), 'float32');
    const calls = [{ x: random([2, 2, 5, 7]) }, { x: random([1, 2, 3, 2]) }];
    return expectAgreement(graph, calls, { opset });
  });

  test('counts in the inferred shape from operator set 22, where only that suits', async () => {
    const values = hostTensor('float32', [1, 1, 2, 1], [7, 9]);
    const inputs = [values, hostTensor('int64', [1, 1, 2, 1], [2, 7]), ints(1, 1, 4, 3)];
    const places = async (opset) => {
      const { data } = await compute('MaxUnpool', inputs, attributes, opset);
      return [data.indexOf(7), data.indexOf(9)];
    };
    expect([await places(21), await places(22)]).toEqual([
      [2, 7],
      [3, 10],
    ]);
  });
});

describe('Resize', () => {
  test('puts the last corner at the unrounded length in operator set 19 alone', async () => {
    const attributes = { mode: 'linear', coordinate_transformation_mode: 'align_corners' };
    const inputs = [floats(0, 1, 2, 3, 4), undefined, floats(0.5)];
    const last = async (opset) => (await compute('Resize', inputs, attributes, opset)).data[1];
    expect([await last(18), await last(19), await last(20)]).toEqual([
      4,
      expect.closeTo(4 / 1.5),
      4,
    ]);
  });

  test('takes integers, idle scales and loose settings', () =>
    expectNodes('Resize', {
      bytes: {
        inputs: [fed(random([1, 2, 3, 4], 'int8')), undefined, floats(1, 1, 2, 4)],
        attributes: { mode: 'linear' },
      },
      idle: {
        inputs: [x(1, 1, 3, 4), undefined, floats(1, 1, 1.1, 1.2)],
        attributes: { mode: 'linear' },
      },
      unnamed: {
        inputs: [x(1, 1, 4, 4), undefined, floats(1, 1, 0.75, 1.5)],
        attributes: { nearest_mode: '' },
      },
      whole: {
        inputs: [x(3, 4), undefined, undefined, ints(5, 3)],
        attributes: { mode: 'linear', coordinate_transformation_mode: 'tf_crop_and_resize' },
      },
    }));
});

test('BatchNormalization trains where it names outputs, read or not', async () => {
  const statistics = [1, 2, 3].map((seed) => random([3], 'float32', seed));
  const normalizing = (outputs, read) => {
    const graph = new GraphBuilder();
    const inputs = [graph.input('x', 'float32', ['n', 3, 2]), ...statistics, floats(1, 2, 3)];
    graph.node('BatchNormalization', inputs, outputs);
    for (const name of read) graph.output(name, 'float32');
    return graph;
  };
  const [all, feeds] = [['y', 'mean', 'variance', 'saved', 'inverse'], { x: random([4, 3, 2]) }];
  for (const read of [['y'], all])
    await expectAgreement(normalizing(all, read), [feeds], { opset: 9 });
  await using blank = await load(normalizing(['y', '', '', '', ''], ['y']), 9);
  await using plain = await load(normalizing(['y'], ['y']), 9);
  expectClose(await runHere(blank, feeds), await runHere(plain, feeds));
});

test.each([
  ['ReduceSum', 'an axis named twice', [x(2, 3), ints(1, -1)]],
  ['ReduceMean', 'nothing', [x(0, 3), ints(0)]],
  ['Squeeze', 'an axis named twice', [x(1, 3), ints(0, 0)]],
  ['Slice', 'the greatest end, backward', [x(4), ints(2), ints(2n ** 63n - 1n), ints(0), ints(-1)]],
  ['PRelu', 'more slopes than elements', [x(2, 1), random([3])]],
  ['Clip', 'infinities and no bounds', [fed(floats(-Infinity, 1, Infinity))]],
  ['Relu', "a tool's own attribute", [x(2)], { attributes: { __note: 'kept' } }],
  ['Dropout', 'an old mask', [x(2)], { opset: 10, outputs: ['float32', 'bool'] }],
  [
    'Upsample',
    'cubic',
    [x(1, 1, 3, 3), floats(1, 1, 2, 2)],
    { opset: 9, attributes: { mode: 'cubic' } },
  ],
])('%s takes %s', (operator, _, inputs, options = {}) => expectNode(operator, inputs, options));

test('a scalar can be reduced along an axis, and Gemm takes a vector', () => {
  // The peer takes these only where it cannot infer a shape.
  const graph = new GraphBuilder();
  const [one, row] = ['one', 'row'].map((name) => graph.input(name, 'float32'));
  graph.output(graph.apply('ReduceSum', [one, ints(0)]), 'float32');
  graph.output(graph.apply('ArgMax', [one]), 'int64');
  graph.output(graph.apply('Gemm', [row, random([3, 2])]), 'float32');
  return expectAgreement(graph, [{ one: random([]), row: random([3]) }]);
});

// Graphs as a static quantizer writes them. Each scale is a power of two, so that the peer's floats
// hold every sum exactly, and no code may differ.

import { hostTensor } from '@tensorport/core';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { drawsFor, seedsUpTo } from '@tensorport/test-kit/draws';
import { describe, expect, test } from 'vitest';
import { codes, weightCodes } from './codes.js';
import { expectAgreement, listen, onCpu } from './peer.js';

const number = (value) => hostTensor('float32', [], [value]);
const sizes = (...list) => hostTensor('int64', [list.length], list);

/** Writes nodes with a quantization and a dequantization after each. */
function quantizer(graph, draw, dtype) {
  const lift = dtype === 'uint8' ? 128 : 0;
  const scales = new Map();
  const through = (x, scale = draw.pick([2 ** -3, 2 ** -4]), zero = draw.int(-30, 30)) => {
    const mapping = [number(scale), hostTensor(dtype, [], [zero + lift])];
    const real = graph.apply('DequantizeLinear', [
      graph.apply('QuantizeLinear', [x, ...mapping]),
      ...mapping,
    ]);
    scales.set(real, [scale, zero]);
    return real;
  };
  const stored = (tensor, axis, list, zeros?) => {
    const shape = list.length > 1 ? [list.length] : [];
    const zero = zeros ? [hostTensor(tensor.dtype, shape, zeros)] : [];
    const inputs = [tensor, hostTensor('float32', shape, list), ...zero];
    return graph.apply('DequantizeLinear', inputs, { axis });
  };
  const weights = (shape, axis) => {
    const own = draw.list(draw.pick([1, shape[axis]]), () => draw.pick([2 ** -8, 2 ** -9]));
    const isSigned = draw.int(0, 2) > 0;
    const zeros = own.map(() => (isSigned ? 0 : draw.int(110, 140)));
    return [stored(weightCodes(draw, shape, isSigned ? 'int8' : 'uint8'), axis, own, zeros), own];
  };
  return {
    through,
    op: (operator, inputs, attributes?) => through(graph.apply(operator, inputs, attributes)),
    /** The quantizer gives these their input's mapping. */
    move: (operator, inputs, attributes?) =>
      through(graph.apply(operator, inputs, attributes), ...scales.get(inputs[0])),
    constant: (shape) => stored(codes(draw, shape, dtype), 0, [2 ** -6], [lift + 3]),
    /** Its floats, with a bias on the scale of its sums or on another. */
    layer(operator, x, shape, axis, attributes = {}) {
      const [w, own] = weights(shape, axis);
      if (operator === 'MatMul') return graph.apply(operator, [x, w]);
      const factor = scales.get(x)[0] * draw.pick([1, 1, 2]);
      const integers = draw.filled([shape[axis]], 'int32', () => draw.int(-999, 999));
      const bias = stored(
        integers,
        0,
        own.map((scale) => scale * factor),
      );
      return graph.apply(operator, [x, w, bias], attributes);
    },
  };
}

const SAME = { pads: [1, 1, 1, 1] };

/** Each takes `[batch, 12, height, 8]`, and names the kernels that cpu needs besides `quantizedElements`. */
const NETWORKS = {
  'a residual block'(q, x, graph) {
    const clipped = graph.apply('Clip', [
      q.layer('Conv', x, [20, 12, 3, 3], 0, SAME),
      number(-1),
      number(6),
    ]);
    const y = q.through(q.layer('Conv', q.through(clipped), [12, 20, 1, 1], 0));
    return [q.through(graph.apply('Relu', [graph.apply('Add', [x, y])])), ['quantizedConv']];
  },
  'a gated depthwise block'(q, x) {
    const y = q.through(
      q.layer('Conv', x, [12, 1, 4, 3], 0, { ...SAME, group: 12, strides: [2, 1] }),
    );
    const curved = q.op('Mul', [y, q.op('HardSigmoid', [y], { alpha: { float: 0.25 } })]);
    const gate = q.op('ReduceMean', [curved], { axes: [3] });
    return [q.op('Mul', [gate, curved]), ['quantizedDepthwise', 'quantizedSum']];
  },
  'groups and a shuffle'(q, x) {
    const y = q.through(q.layer('Conv', x, [12, 4, 3, 3], 0, { ...SAME, group: 3 }));
    const halves = q.move('Reshape', [q.op('Concat', [x, y], { axis: 1 }), sizes(0, 2, 12, -1, 8)]);
    const mixed = q.move('Transpose', [halves], { perm: [0, 2, 1, 3, 4] });
    const whole = q.move('Reshape', [mixed, sizes(0, 24, -1, 8)]);
    const part = q.op('Slice', [whole, sizes(3), sizes(14), sizes(1)]);
    const z = q.layer('Conv', part, [9, 11, 3, 3], 0, SAME);
    return [z, ['quantizedConv', 'quantizedLookUp']];
  },
  'pooling and resizing'(q, x) {
    const pooled = q.move('MaxPool', [x], { ...SAME, kernel_shape: [3, 3], strides: [2, 2] });
    const y = q.through(q.layer('ConvTranspose', pooled, [12, 10, 2, 2], 1, { strides: [2, 2] }));
    const doubled = q.move('Resize', [y, undefined, hostTensor('float32', [4], [1, 1, 2, 2])]);
    return [doubled, ['quantizedConv', 'quantizedMaxPool']];
  },
  'products of matrices'(q, x) {
    const y = q.op('Add', [q.through(q.layer('MatMul', x, [8, 21], 1)), q.constant([21])]);
    const rows = q.move('Reshape', [q.op('Sub', [q.constant([]), y]), sizes(-1, 21)]);
    return [q.through(q.layer('Gemm', rows, [10, 21], 0, { transB: 1 })), ['quantizedConv']];
  },
  'a layer that is read twice'(q, x, graph) {
    const real = q.layer('Conv', x, [16, 12, 1, 1], 0);
    return [graph.apply('Max', [q.op('Abs', [q.through(real)]), real]), ['quantizedConv']];
  },
};

describe.for(Object.keys(NETWORKS))('%s', (name) => {
  test.for(seedsUpTo(onCpu ? 8 : 2))('agrees with the peer on draw %i', async (seed) => {
    const draw = drawsFor(`${name} ${seed}`);
    const graph = new GraphBuilder();
    const q = quantizer(graph, draw, seed % 2 ? 'int8' : 'uint8');
    const x = q.through(graph.input('x', 'float32', ['batch', 12, 'height', 8]));
    const [y, kernels] = NETWORKS[name](q, x, graph);
    graph.output(y, 'float32');
    const calls = [{ x: draw.tensor([2, 12, 7, 8]) }, { x: draw.tensor([1, 12, 4, 8]) }];
    using runs = listen('tensorport:steps');
    await expectAgreement(graph, calls.slice(0, onCpu ? 2 : 1), {
      opset: 17,
      absolute: 0,
      relative: 0,
    });
    if (!onCpu) return;
    const kinds = runs.messages.at(-1).steps.map(({ kind }) => kind);
    expect(kinds).toEqual(expect.arrayContaining(kernels));
    for (const kind of ['dense', 'depthwise', 'conv', 'window']) expect(kinds).not.toContain(kind);
  });
});

test.for(seedsUpTo(onCpu ? 12 : 2))(
  'operators on codes agree with the peer on draw %i',
  async (seed) => {
    const draw = drawsFor(`operators ${seed}`);
    const dtype = seed % 2 ? 'int8' : 'uint8';
    const graph = new GraphBuilder();
    const mapping = () => [
      number(draw.float(0.05, 0.1)),
      hostTensor(dtype, [], [draw.int(-30, 30) + (dtype === 'uint8' ? 128 : 0)]),
    ];
    const apply = (operator, inputs, attributes = {}, own = mapping(), ...rest) => [
      graph.apply(operator, [...inputs, ...own, ...rest], attributes),
      ...own,
    ];
    const conv = (x, shape, group) => {
      const kind = dtype === 'uint8' ? draw.pick(['int8', 'uint8']) : 'int8';
      const scales = draw.filled(draw.pick([[], [shape[0]]]), 'float32', () =>
        draw.float(1e-3, 3e-3),
      );
      const zero = hostTensor(kind, [], [kind === 'int8' ? 0 : draw.int(110, 140)]);
      const inputs = [...x, weightCodes(draw, shape, kind), scales, zero];
      return apply(
        'QLinearConv',
        inputs,
        { ...SAME, group },
        mapping(),
        draw.tensor([shape[0]], 'int32'),
      );
    };
    const x = [graph.input('x', dtype, ['batch', 12, 6, 'width']), ...mapping()];
    const y = conv(conv(x, [12, 12, 3, 3], 1), [12, 1, 3, 3], 12);
    const [sum, ...own] = apply('com.microsoft.QLinearAdd', [...x, ...y]);
    const pooled = [graph.apply('MaxPool', [sum], { kernel_shape: [2, 2] }), ...own];
    const mean = apply('com.microsoft.QLinearGlobalAveragePool', pooled);
    const curve = apply('com.microsoft.QLinearLeakyRelu', pooled, { alpha: { float: 0.25 } });
    const square = apply('com.microsoft.QLinearMul', [...pooled, ...curve]);
    graph.output(apply('com.microsoft.QLinearMul', [...square, ...mean])[0], dtype);
    const calls = [{ x: codes(draw, [2, 12, 6, 7], dtype) }];
    await expectAgreement(graph, calls, { opset: 17, absolute: 0, relative: 0 });
  },
);

test('a product of codes takes any number of rows, and none', async () => {
  const draw = drawsFor('rows');
  const graph = new GraphBuilder();
  const q = quantizer(graph, draw, 'uint8');
  const x = q.through(graph.input('x', 'float32', ['rows', 40]));
  graph.output(q.through(q.layer('MatMul', x, [40, 9], 1)), 'float32');
  const calls = [5, 0, 1, 50].map((rows) => ({ x: draw.tensor([rows, 40]) }));
  await expectAgreement(graph, calls, { opset: 17, absolute: 0, relative: 0 });
});

test.runIf(onCpu).for(['uint8', 'int8'])(
  'a product of two %s activations is exact',
  async (dtype) => {
    const draw = drawsFor(dtype);
    const graph = new GraphBuilder();
    const mapping = (scale) => [
      number(scale),
      hostTensor(dtype, [], [dtype === 'uint8' ? 121 : -7]),
    ];
    const a = graph.input('a', dtype, [2, 5, 'depth']);
    const b = graph.input('b', dtype, [1, 'depth', 7]);
    const inputs = [a, ...mapping(0.03), b, ...mapping(0.07), ...mapping(3.1)];
    graph.output(graph.apply('QLinearMatMul', inputs), dtype);
    const calls = [19, 256, 700, 1100].map((depth) => ({
      a: codes(draw, [2, 5, depth], dtype),
      b: weightCodes(draw, [1, depth, 7], dtype),
    }));
    await expectAgreement(graph, calls, { opset: 17, absolute: 0, relative: 0 });
  },
);

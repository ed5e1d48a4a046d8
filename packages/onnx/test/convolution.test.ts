import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { client, expectAgreement, failure, listen, load, onCpu, random, runHere } from './peer.js';
import { expectNode, fed } from './single-node.js';

const x = (...shape) => fed(random(shape));
const w = (...shape) => random(shape, 'float32', 2);
const float = (value) => ({ float: value });
const between = (min, max) => fc.integer({ min, max });
const seeded = (numRuns) => ({ seed: 20, numRuns });
const loose = { absolute: 1e-4 };

function positive(...shape) {
  const tensor = random(shape, 'float32', 5);
  return { ...tensor, data: tensor.data.map((value) => Math.abs(value) + 0.1) };
}

const statistics = (...shape) => [
  ...[2, 3, 4].map((seed) => random(shape, 'float32', seed)),
  positive(...shape),
];

/** Runs one node here alone, with its first input fed. */
async function runNode(operator, [input, ...rest], attributes = {}, opset = undefined) {
  const graph = new GraphBuilder();
  graph.node(operator, [graph.input('x', input.dtype), ...rest], ['y'], attributes);
  graph.output('y', input.dtype);
  await using model = await load(graph, opset);
  return (await runHere(model, { x: input })).y;
}

const axis = fc.record({
  kernel: between(1, 3),
  stride: between(1, 3),
  dilation: between(1, 2),
  before: between(0, 2),
  after: between(0, 2),
  spare: between(0, 4),
});

/** Spatial sizes, and attributes that fit them. */
const windows = fc
  .tuple(
    fc.array(axis, { minLength: 1, maxLength: 3 }),
    fc.constantFrom('NOTSET', 'NOTSET', 'NOTSET', 'VALID', 'SAME_UPPER', 'SAME_LOWER'),
  )
  .map(([axes, auto_pad]) => {
    // The peer pads automatically only with no dilation and no gap between windows.
    const isSame = auto_pad.startsWith('SAME');
    const pads = (side) => axes.map((a) => Math.min(a[side], a.kernel - 1));
    return {
      space: axes.map((a) => (a.kernel - 1) * a.dilation + 1 + a.spare),
      attributes: {
        auto_pad,
        kernel_shape: axes.map((a) => a.kernel),
        strides: axes.map((a) => (isSame ? Math.min(a.stride, a.kernel) : a.stride)),
        dilations: axes.map((a) => (isSame ? 1 : a.dilation)),
        pads: auto_pad === 'NOTSET' ? [...pads('before'), ...pads('after')] : undefined,
      },
    };
  });

describe('Conv', () => {
  test('agrees with the peer on random shapes and attributes', () =>
    fc.assert(
      fc.asyncProperty(
        windows,
        fc.tuple(between(1, 2), between(1, 3), between(1, 3), between(1, 3)),
        fc.boolean(),
        ({ space, attributes }, [batch, group, depth, filters], isBiased) => {
          const weights = w(group * filters, depth, ...attributes.kernel_shape);
          const bias = isBiased ? w(group * filters) : undefined;
          return expectNode('Conv', [x(batch, group * depth, ...space), weights, bias], {
            attributes: { ...attributes, group },
            ...loose,
          });
        },
      ),
      seeded(20),
    ));

  test('takes weights as an input, and four spatial axes', () =>
    expectNode('Conv', [x(2, 2, 3, 4, 3, 4), fed(w(3, 2, 2, 2, 1, 3))], loose));

  test('pads automatically for a dilated kernel', async () => {
    const input = hostTensor('float64', [1, 1, 4], [1, 2, 3, 4]);
    const weights = hostTensor('float64', [1, 1, 2], [1, 10]);
    const y = await runNode('Conv', [input, weights], { auto_pad: 'SAME_LOWER', dilations: [3] });
    expect([...y.data]).toEqual([20, 30, 41, 2]);
  });

  test('takes a stride far longer than its input', async () => {
    const input = hostTensor('float32', [1, 1, 3], [1, 2, 3]);
    const weights = hostTensor('float32', [1, 1, 2], [1, 10]);
    expect([...(await runNode('Conv', [input, weights], { strides: [2 ** 40] })).data]).toEqual([
      21,
    ]);
  });
});

describe('pooling', () => {
  test.each([
    ['MaxPool', 'storage_order', between(0, 1), ['float32', 'int64']],
    ['AveragePool', 'count_include_pad', between(0, 1), ['float32']],
    ['LpPool', 'p', between(1, 3), ['float32']],
  ])('%s agrees with the peer on random shapes and attributes', (operator, name, values, outputs) =>
    fc.assert(
      fc.asyncProperty(windows, values, between(0, 1), ({ space, attributes }, value, ceil) =>
        expectNode(operator, [x(2, 3, ...space)], {
          attributes: { ...attributes, [name]: value, ceil_mode: attributes.pads ? ceil : 0 },
          outputs,
          opset: 22,
        }),
      ),
      seeded(12),
    ),
  );

  test.each(['int8', 'uint8'])('MaxPool points at the first of equal %s maxima', (dtype) => {
    const input = hostTensor(dtype, [1, 1, 3, 3], [0, 0, 7, 0, 7, 7, 7, 0, 0]);
    return expectNode('MaxPool', [fed(input)], {
      attributes: { kernel_shape: [2, 2], pads: [1, 1, 1, 1], storage_order: 1 },
      outputs: [dtype, 'int64'],
    });
  });

  test.each(['GlobalAveragePool', 'GlobalMaxPool', 'GlobalLpPool'])('%s', (operator) =>
    expectNode(operator, [x(2, 3, 4, 5)]),
  );
});

describe('BatchNormalization', () => {
  test.each([[[5]], [[2, 9]], [[2, 9, 4, 3]]])('on the shape %j', (shape) =>
    expectNode('BatchNormalization', [x(...shape), ...statistics(shape[1] ?? 1)], {
      attributes: { epsilon: float(0.01) },
    }),
  );

  test('with statistics for each element, in operator set 7', () =>
    expectNode('BatchNormalization', [x(2, 3, 4), ...statistics(3, 4)], {
      attributes: { spatial: 0 },
      opset: 7,
    }));

  test('in test mode, in operator set 6', async () => {
    const inputs = [[3, 5], [2], [1], [1], [4]].map((data) =>
      hostTensor('float32', [data.length], data),
    );
    const y = await runNode('BatchNormalization', inputs, { is_test: 1, epsilon: float(0) }, 6);
    expect([...y.data]).toEqual([3, 5]);
  });

  test('in training mode', () =>
    expectNode('BatchNormalization', [x(2, 3, 4), ...statistics(3).map(fed)], {
      attributes: { training_mode: 1, momentum: float(0.8) },
      outputs: ['float32', 'float32', 'float32'],
    }));
});

test.each([
  [{}, [x(3, 4), w(4, 5)]],
  [{ transA: 1, alpha: float(0.5) }, [x(4, 3), fed(w(4, 5)), fed(w(3, 1))]],
  [{ transB: 1, alpha: float(2), beta: float(0.25) }, [x(3, 4), w(5, 4), w(3, 5)]],
  [{ beta: float(0) }, [x(3, 4), w(4, 5), w()]],
])('Gemm with %j', (attributes, inputs) => expectNode('Gemm', inputs, { attributes }));

test.each([
  ['Conv', [w(4, 3, 2, 2)], {}, [0, 4, 4, 4]],
  ['MaxPool', [], { kernel_shape: [2, 2] }, [0, 3, 4, 4]],
  ['AveragePool', [], { kernel_shape: [2, 2] }, [0, 3, 4, 4]],
  ['GlobalAveragePool', [], {}, [0, 3, 1, 1]],
  ['BatchNormalization', statistics(3), {}, [0, 3, 5, 5]],
])('%s takes an empty batch', async (operator, rest, attributes, shape) => {
  expect((await runNode(operator, [w(0, 3, 5, 5), ...rest], attributes)).shape).toEqual(shape);
});

test.each([
  ['Conv', [w(4, 3, 6, 2)], {}, 'INVALID_ARGUMENT', 'spans 6 elements'],
  ['Conv', [w(4, 2, 2, 2)], {}, 'INVALID_ARGUMENT', 'has 3 channels, but the weights take 2'],
  ['Conv', [w(4, 1, 2, 2)], { group: 3 }, 'INVALID_ARGUMENT', '4 filters'],
  ['Conv', [w(4, 3, 0, 2)], {}, 'INVALID_ARGUMENT', 'sizes of 1 or more'],
  ['Conv', [w(4, 3, 2)], {}, 'INVALID_ARGUMENT', 'not [4, 3, 2]'],
  ['Conv', [w(4, 3, 2, 2), w(1)], {}, 'INVALID_ARGUMENT', 'bias'],
  ['Conv', [w(4, 3, 2, 2)], { kernel_shape: [3, 3] }, 'INVALID_ARGUMENT', 'kernel_shape'],
  ['Conv', [w(4, 3, 2, 2)], { strides: [0, 1] }, 'BAD_FILE', 'strides'],
  ['Conv', [w(4, 3, 2, 2)], { group: 0 }, 'BAD_FILE', 'group'],
  ['MaxPool', [], {}, 'BAD_FILE', 'kernel_shape'],
  ['MaxPool', [], { kernel_shape: [2, 2], pads: [1, 1] }, 'BAD_FILE', 'pads'],
  ['MaxPool', [], { kernel_shape: [9, 2], ceil_mode: 1 }, 'INVALID_ARGUMENT', 'spans 9'],
  ['LpPool', [], { kernel_shape: [2, 2], p: 0 }, 'BAD_FILE', '"p"'],
  ['BatchNormalization', statistics(4), {}, 'INVALID_ARGUMENT', '[3], not [4]'],
  ['Gemm', [w(5, 5)], {}, 'INVALID_ARGUMENT', 'matrix'],
])('%s refuses sizes that do not fit (%#)', async (operator, rest, attributes, code, text) => {
  await expect(runNode(operator, [w(1, 3, 5, 5), ...rest], attributes)).rejects.toMatchObject(
    failure(code, operator, text),
  );
});

describe('a network of convolutions', () => {
  function network() {
    const graph = new GraphBuilder();
    const apply = graph.apply.bind(graph);
    const layer = (input, channels) => {
      const sums = apply('Conv', [input, w(10, channels, 3, 3)], { pads: [1, 1, 1, 1] });
      return apply('Relu', [apply('BatchNormalization', [sums, ...statistics(10)])]);
    };
    const image = graph.input('x', 'float32', ['batch', 3, 'height', 'width']);
    const pooled = apply('MaxPool', [layer(image, 3)], { kernel_shape: [2, 2], strides: [2, 2] });
    const gate = apply('Sigmoid', [apply('GlobalMaxPool', [pooled])]);
    const residual = apply('Add', [apply('Mul', [layer(pooled, 10), gate]), pooled]);
    const joined = apply('Concat', [residual, pooled], { axis: 1 });
    const cut = apply('Slice', [joined, ints(2, 1), ints(14, 99), ints(1, 3)]);
    const features = apply('Flatten', [apply('GlobalAveragePool', [layer(cut, 12)])]);
    const attributes = { transB: 1, alpha: float(0.001) };
    graph.output(apply('Gemm', [features, w(7, 10), w(7)], attributes), 'float32');
    return graph;
  }

  test('changes layout once, folds its normalizations and runs on the dense kernel', async () => {
    using compile = vi.spyOn(client, 'compile');
    await expectAgreement(network(), [{ x: random([2, 3, 8, 9]) }], { relative: 1e-3 });
    const program = compile.mock.calls
      .map(([{ source }]) => source)
      .find((text) => /custom_call|"kernel"/.test(text));
    if (onCpu) return expect(program).not.toMatch(/sqrt|"dot"|"conv"/);
    // The gate, which has one element for each channel, costs nothing to transpose.
    expect(program.match(/stablehlo\.transpose(?!.*x1x1x)/g)).toHaveLength(1);
    expect(program).not.toMatch(/sqrt|dot_general|convolution/);
  });

  test('is traced once for images of other sizes', async () => {
    using traces = listen('tensorport:trace');
    const calls = [{ x: random([2, 3, 8, 9]) }, { x: random([3, 3, 11, 12]) }];
    await expectAgreement(network(), calls, { relative: 1e-3 });
    expect(traces.messages).toHaveLength(1);
  });
});

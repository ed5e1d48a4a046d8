import { hostTensor } from '@tensorport/core';
import { ints, typeCode } from '@tensorport/onnx-builder';
import fc from 'fast-check';
import { describe, test } from 'vitest';
import { random } from './peer.js';
import { expectNode, fed } from './single-node.js';

const x = (...shape) => fed(random(shape));
const y = (...shape) => fed(random(shape, 'float32', 2));
const floats = (...values) => hostTensor('float32', [values.length], values);
const special = floats(0, -0, 1, -1, 0.5, 1e-30, -3e38, 3e38, Infinity, -Infinity, Number.NaN);
const INT64_MAX = 2n ** 63n - 1n;

const seeded = (numRuns) => ({ seed: 20, numRuns });
const shapes = (minLength) => fc.array(fc.integer({ min: 1, max: 5 }), { minLength, maxLength: 4 });

describe('elementwise', () => {
  const unary = 'Abs Ceil Erf Exp Floor Log Neg Sqrt Reciprocal Relu Tanh LeakyRelu Identity';
  test.each(unary.split(' '))('%s', async (operator) => {
    await expectNode(operator, [x(3, 17)]);
    await expectNode(operator, [fed(special)]);
  });

  test.each(['Sin', 'Cos', 'Sigmoid', 'Gelu'])('%s', (operator) => expectNode(operator, [x(40)]));

  test('Gelu by tanh', () => expectNode('Gelu', [x(40)], { attributes: { approximate: 'tanh' } }));

  test.each(['Add', 'Sub', 'Mul', 'Div', 'Max', 'Min', 'Sum'])('%s broadcasts', (operator) =>
    expectNode(operator, [x(2, 1, 4), y(3, 1)]),
  );

  test.each(['Equal', 'Less', 'LessOrEqual', 'Greater', 'GreaterOrEqual'])('%s', (operator) =>
    expectNode(operator, [fed(special), fed({ ...special, shape: [11, 1] })], {
      outputs: ['bool'],
    }),
  );

  test.each(['And', 'Or', 'Xor'])('%s', (operator) =>
    expectNode(operator, [fed(random([9], 'bool')), fed(random([9, 1], 'bool', 2))]),
  );

  test('Not', () => expectNode('Not', [fed(random([9], 'bool'))]));

  test('Where', () =>
    expectNode('Where', [fed(random([3, 1], 'bool')), x(4), y()], { outputs: ['float32'] }));

  test.each([fed, (tensor) => tensor])('Div rounds integers toward zero (%#)', (as) =>
    expectNode('Div', [as(ints(7, -7, 7, -7, 0)), ints(2, 2, -2, -2, 5)]),
  );

  test('integers that a double would round stay exact', async () => {
    await expectNode('Sub', [ints(INT64_MAX, 2 ** 52), ints(1, -(2 ** 52) - 1)]);
    await expectNode('Mul', [ints(3037000499), ints(3037000499)]);
  });

  test('Pow takes an exponent of another type', async () => {
    await expectNode('Pow', [x(9), hostTensor('float32', [1, 1], [2])]);
    await expectNode('Pow', [x(9), floats(3)]);
    await expectNode('Pow', [x(3), fed(ints(0, -1, 5))]);
    await expectNode('Pow', [fed(ints(4, 9, 2)), fed(floats(0.5, 1.5, 10))]);
  });

  const dtypes = ['bool', 'uint8', 'int32', 'int64', 'float16', 'float32', 'float64'];
  test.each(dtypes)('Cast from %s', async (from) => {
    const values = from.startsWith('float') ? [0, 0.4, 1.5, 2.9, 100.25] : [0, 1, 1, 0, 1];
    for (const to of dtypes) {
      const options = { attributes: { to: typeCode(to) }, outputs: [to] };
      await expectNode('Cast', [fed(hostTensor(from, [5], values))], options);
    }
  });
});

describe('shapes', () => {
  test.each([
    [
      [2, 3, 4],
      [0, -1],
    ],
    [
      [2, 3, 4],
      [4, 0, 2],
    ],
    [
      [2, 0, 4],
      [0, 0, 7],
    ],
    [[1], []],
  ])('Reshape of %j to %j', async (shape, target) => {
    await expectNode('Reshape', [x(...shape), ints(...target)]);
    await expectNode('Reshape', [x(...shape), fed(ints(...target))]);
  });

  test('Reshape with allowzero', () =>
    expectNode('Reshape', [x(2, 0), ints(0, 5)], { attributes: { allowzero: 1 } }));

  test.for([
    [
      [0, 3, 8],
      [0, -1, 2, 4],
    ],
    [
      [2, 0, 5],
      [-1, 0],
    ],
  ])('Reshape with allowzero infers a size of an empty tensor: %j', ([from, to]) =>
    expectNode('Reshape', [x(...from), fed(ints(...to))], { attributes: { allowzero: 1 } }),
  );

  test.each([-3, 0, 1, 3])('Flatten at %i', (axis) =>
    expectNode('Flatten', [x(2, 3, 4)], { attributes: { axis } }),
  );

  test('Squeeze and Unsqueeze take axes as an attribute or as an input', async () => {
    await expectNode('Squeeze', [x(1, 3, 1)]);
    await expectNode('Squeeze', [x(1, 3, 1), ints(-1)]);
    await expectNode('Squeeze', [x(1, 3, 1)], { opset: 11, attributes: { axes: [0] } });
    await expectNode('Unsqueeze', [x(2, 3), fed(ints(-1, 0, 2))]);
    await expectNode('Unsqueeze', [x(2, 3)], { opset: 11, attributes: { axes: [3, 1] } });
  });

  test('Transpose', async () => {
    await expectNode('Transpose', [x(2, 3, 4)]);
    await expectNode('Transpose', [x(2, 3, 4)], { attributes: { perm: [1, 2, 0] } });
    await expectNode('Transpose', [random([2, 3, 4], 'int64')], {
      attributes: { perm: [1, 2, 0] },
    });
  });

  test('Concat', async () => {
    await expectNode('Concat', [x(2, 3), y(2, 0), y(2, 5)], { attributes: { axis: -1 } });
    const parts = [random([2, 3], 'int64'), random([2, 1], 'int64', 2)];
    await expectNode('Concat', parts, { attributes: { axis: 1 } });
  });

  test('Shape, Size, Expand and ConstantOfShape', async () => {
    const outputs = ['int64'];
    await expectNode('Shape', [x(2, 3, 4)], { attributes: { start: -2, end: 9 }, outputs });
    await expectNode('Size', [x(2, 3, 4)], { outputs });
    await expectNode('Expand', [x(3, 1), fed(ints(2, 1, 4))]);
    await expectNode('ConstantOfShape', [fed(ints(2, 3))], { attributes: { value: ints(7) } });
  });

  test.each([
    [{ value_int: INT64_MAX }, 'int64'],
    [{ value_ints: [1, -2] }, 'int64'],
    [{ value_floats: { floats: [0.1, 2] } }, 'float32'],
    [{ value: random([5, 40]) }, 'float32'],
  ])('Constant (%#)', (attributes, dtype) =>
    expectNode('Constant', [], { attributes, outputs: [dtype] }),
  );
});

describe('indexing', () => {
  test('Slice clamps as the standard says, for data and for known integers', () => {
    const bound = fc.oneof(fc.integer({ min: -7, max: 7 }), fc.constant(-INT64_MAX));
    const step = fc.constantFrom(-3, -2, -1, 1, 2, 3);
    return fc.assert(
      fc.asyncProperty(shapes(1), bound, bound, step, fc.nat(), async (shape, from, to, by, n) => {
        const axis = (n % (2 * shape.length)) - shape.length;
        const data = n % 3 ? x(...shape) : random(shape, 'int32');
        await expectNode('Slice', [data, ints(from), ints(to), ints(axis), ints(by)]);
      }),
      seeded(60),
    );
  });

  test('Slice to the end, and by attributes', async () => {
    await expectNode('Slice', [x(4, 5), fed(ints(1, 2)), fed(ints(INT64_MAX, -1))]);
    const attributes = { starts: [1], ends: [INT64_MAX], axes: [1] };
    await expectNode('Slice', [x(4, 5)], { opset: 9, attributes });
  });

  test('Gather on any axis, with indices that count from either end', () =>
    fc.assert(
      fc.asyncProperty(shapes(1), shapes(0), fc.nat(), async (shape, indexShape, n) => {
        const axis = n % shape.length;
        const { data } = random(indexShape.slice(0, 2), 'int32');
        const values = data.map((value) => value % shape[axis]);
        const indices = hostTensor(n % 2 ? 'int32' : 'int64', indexShape.slice(0, 2), values);
        const inputs = [
          n % 5 ? x(...shape) : random(shape, 'int64'),
          n % 3 ? fed(indices) : indices,
        ];
        await expectNode('Gather', inputs, { attributes: { axis } });
      }),
      seeded(40),
    ));
});

describe('sums and products', () => {
  test.each(['ReduceMax', 'ReduceMean', 'ReduceMin', 'ReduceProd', 'ReduceSum'])(
    '%s',
    async (op) => {
      await expectNode(op, [x(2, 3, 4)]);
      await expectNode(op, [x(2, 3, 4), ints(-1, 0)], { attributes: { keepdims: 0 } });
      await expectNode(op, [x(2, 3, 4)], { opset: 11, attributes: { axes: [1] } });
      await expectNode(op, [x(2, 3), ints()], { attributes: { noop_with_empty_axes: 1 } });
      await expectNode(op, [ints(3, -8, 4)]);
    },
  );

  test.each(['Softmax', 'LogSoftmax'])(
    '%s follows the axis rule of its operator set',
    async (op) => {
      for (const opset of [11, 13]) {
        await expectNode(op, [x(2, 3, 4)], { opset });
        await expectNode(op, [x(2, 3, 4)], { opset, attributes: { axis: 1 } });
      }
      await expectNode(op, [fed(floats(1000, 1001, -1000))]);
    },
  );

  test.each([
    [[4], [4]],
    [[3, 4], [4]],
    [[4], [2, 4, 5]],
    [
      [2, 3, 4],
      [4, 70],
    ],
    [
      [2, 1, 3, 4],
      [5, 4, 2],
    ],
    [
      [3, 4],
      [2, 4, 5],
    ],
    [
      [0, 4],
      [4, 5],
    ],
    [
      [3, 0],
      [0, 5],
    ],
  ])('MatMul of %j and %j, as an input and as a weight', async (a, b) => {
    await expectNode('MatMul', [x(...a), y(...b)]);
    await expectNode('MatMul', [x(...a), random(b)]);
  });

  test('LayerNormalization', () =>
    expectNode('LayerNormalization', [x(2, 3, 4), random([3, 4]), y(3, 4)], {
      attributes: { axis: 1, epsilon: { float: 0.1 } },
      outputs: ['float32', 'float32', 'float32'],
    }));
});

test.each([
  ['int64', 3, 200, 1],
  ['int32', 10, -4, -3],
  ['int32', 5, 5, 2],
  ['float32', 0.5, 9, 0.25],
])('Range of %s from %d to %d by %d', async (dtype, ...numbers) => {
  const scalars = numbers.map((number) => hostTensor(dtype, [], [number]));
  await expectNode('Range', scalars);
  await expectNode('Range', scalars.map(fed));
});

test("TfIdfVectorizer's weights go by place in the pool", () =>
  expectNode('TfIdfVectorizer', [fed(ints(7, 8, 8))], {
    attributes: {
      mode: 'TFIDF',
      min_gram_length: 1,
      max_gram_length: 1,
      max_skip_count: 0,
      pool_int64s: [7, 8, 9],
      ngram_counts: [0],
      ngram_indexes: [2, 0, 1],
      weights: { floats: [0.5, 3, 10] },
    },
    outputs: ['float32'],
  }));

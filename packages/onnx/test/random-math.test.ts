import { hostTensor } from '@tensorport/core';
import { GraphBuilder, ints } from '@tensorport/onnx-builder';
import { describe, expect, test } from 'vitest';
import { expectClose, failure, load, random, runHere } from './peer.js';
import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const each = (names, generate) => Object.fromEntries(names.split(' ').map((x) => [x, generate]));
const float = (draw, least, most) => draw.maybe({ float: draw.float(least, most) });
const numbers = ['float32', 'float64', 'int32', 'int64'];
const sums = { absolute: 1e-4, relative: 1e-4 };

const unary =
  (attributesOf = (_) => ({}), dtypes = ['float32']) =>
  (draw) => ({
    inputs: [fed(draw.tensor(draw.shape(draw.int(0, 3)), draw.pick(dtypes)))],
    attributes: attributesOf(draw),
  });

/** A shape that broadcasts to `shape`. */
const within = (draw, shape) =>
  shape.slice(draw.int(0, shape.length)).map((size) => draw.pick([1, size, size]));

function operands(draw, dtypes, count = 2) {
  const [shape, dtype] = [draw.shape(), draw.pick(dtypes)];
  return draw.list(count, () => fed(draw.tensor(within(draw, shape), dtype)));
}

function division(draw, dtype) {
  const shape = draw.shape();
  const divisor = () => draw.int(1, 9) * (dtype.startsWith('u') ? 1 : draw.pick([1, -1]));
  return [fed(draw.tensor(shape, dtype)), fed(draw.filled(within(draw, shape), dtype, divisor))];
}

const withSpecials = (draw) => {
  const element = () => draw.pick([0, 1.5, Infinity, -Infinity, Number.NaN]);
  return [fed(draw.filled(draw.shape(2), 'float32', element))];
};

/** Few distinct values, so that ties are common. */
const withTies = (draw, shape, dtype) => fed(draw.filled(shape, dtype, () => draw.int(-2, 2)));

const reduction = (dtypes, least) => (draw) => {
  const shape = draw.shape();
  const x = fed(draw.filled(shape, draw.pick(dtypes), () => draw.int(least, 1) * 2 + 1));
  const axes = draw.maybe(
    draw
      .shuffle(shape.map((_, axis) => axis - draw.flag() * shape.length))
      .slice(0, draw.int(1, shape.length)),
  );
  const keepdims = draw.maybe(draw.flag());
  if (draw.flag()) return { inputs: [x], attributes: { axes, keepdims }, opset: 11, ...sums };
  return { inputs: axes ? [x, ints(...axes)] : [x], attributes: { keepdims }, ...sums };
};

function loss(draw) {
  const shape = draw.shape(draw.int(2, 4), 2);
  const ignore_index = draw.pick([undefined, -100, 1]);
  const label = (at) =>
    at % 3 === 1 && ignore_index ? ignore_index : at && draw.int(0, shape[1] - 1);
  return {
    inputs: [
      fed(draw.tensor(shape)),
      fed(draw.filled(shape.toSpliced(1, 1), 'int64', label)),
      ...(draw.flag() ? [fed(draw.filled([shape[1]], 'float32', () => draw.float(0.5, 2)))] : []),
    ],
    attributes: { ignore_index, reduction: draw.pick([undefined, 'none', 'sum', 'mean']) },
    ...sums,
  };
}

const einsum = (equations) => (draw) => {
  const equation = draw.pick(equations);
  const sizes = Object.fromEntries([...'bhijkl'].map((letter) => [letter, draw.int(1, 5)]));
  const terms = equation.split('->')[0].replaceAll('...', 'bh').split(',');
  const inputs = terms.map((term) => fed(draw.tensor([...term].map((letter) => sizes[letter]))));
  return { inputs, attributes: { equation }, ...sums };
};

testRandomNodes({
  ...each('Ceil Erf Exp Floor Log Sqrt Reciprocal Relu Sigmoid Tanh Sin Cos', unary()),
  ...each('Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh', unary()),
  ...each('HardSwish Mish Softplus Softsign', unary()),
  ...each('Abs Neg Sign', unary(undefined, [...numbers, 'int8'])),
  ...each(
    'Celu Elu LeakyRelu ThresholdedRelu',
    unary((draw) => ({ alpha: float(draw, 0.1, 2) })),
  ),
  Selu: unary((draw) => ({ alpha: float(draw, 0.1, 2), gamma: float(draw, 0.1, 2) })),
  HardSigmoid: unary((draw) => ({ alpha: float(draw, 0.1, 2), beta: float(draw, -1, 1) })),
  Gelu: unary((draw) => ({ approximate: draw.pick(['none', 'tanh']) })),
  Shrink: unary(
    (draw) => ({ bias: float(draw, 0, 1), lambd: float(draw, 0, 2) }),
    ['float32', 'int32'],
  ),
  Not: unary(undefined, ['bool']),
  BitwiseNot: unary(undefined, ['int8', 'uint8', 'int64', 'uint64']),
  Round: (draw) => ({
    inputs: [fed(draw.filled(draw.shape(), 'float32', () => draw.int(-20, 20) / 4))],
  }),
  IsNaN: (draw) => ({ inputs: withSpecials(draw), outputs: ['bool'] }),
  IsInf: (draw) => ({
    inputs: withSpecials(draw),
    attributes: { detect_negative: draw.flag(), detect_positive: draw.flag() },
    outputs: ['bool'],
  }),
  Clip: (draw) => {
    const dtype = draw.pick(numbers);
    const bound = () => draw.maybe(fed(draw.tensor([], dtype)));
    return { inputs: [fed(draw.tensor(draw.shape(), dtype)), bound(), bound()] };
  },
  'Clip with attributes': (draw) => ({
    ...unary(() => ({ min: float(draw, -1, 0), max: float(draw, 0, 1) }))(draw),
    opset: 10,
  }),

  ...each('Add Sub Mul', (draw) => ({ inputs: operands(draw, numbers) })),
  ...each('Max Min', (draw) => ({ inputs: operands(draw, numbers, draw.int(1, 3)) })),
  ...each('Sum Mean', (draw) => ({ inputs: operands(draw, ['float32'], draw.int(1, 4)) })),
  ...each('And Or Xor', (draw) => ({ inputs: operands(draw, ['bool']) })),
  ...each('BitwiseAnd BitwiseOr BitwiseXor', (draw) => ({
    inputs: operands(draw, ['int8', 'uint16', 'int64']),
  })),
  ...each('Equal Less LessOrEqual Greater GreaterOrEqual', (draw) => ({
    inputs: operands(draw, numbers),
    outputs: ['bool'],
  })),
  Where: (draw) => {
    const [a, b] = operands(draw, numbers);
    return { inputs: [fed(draw.tensor(a.fed.shape, 'bool')), a, b], outputs: [a.fed.dtype] };
  },
  Div: (draw) => ({ inputs: division(draw, draw.pick(numbers)) }),
  Mod: (draw) => ({ inputs: division(draw, draw.pick(['int8', 'uint8', 'int32', 'int64'])) }),
  'Mod as in C': (draw) => ({
    inputs: division(draw, draw.pick(numbers)),
    attributes: { fmod: 1 },
  }),
  Pow: (draw) => {
    const shape = draw.shape();
    const exponent = draw.filled(within(draw, shape), draw.pick(numbers), () => draw.int(0, 4));
    return { inputs: [fed(draw.tensor(shape, draw.pick(numbers))), fed(exponent)] };
  },
  BitShift: (draw) => {
    const [shape, dtype] = [draw.shape(), draw.pick(['uint8', 'uint32', 'uint64'])];
    const amounts = draw.filled(within(draw, shape), dtype, () => draw.int(0, 7));
    const attributes = { direction: draw.pick(['LEFT', 'RIGHT']) };
    return { inputs: [fed(draw.tensor(shape, dtype)), fed(amounts)], attributes };
  },
  PRelu: (draw) => {
    const shape = draw.shape();
    return { inputs: [fed(draw.tensor(shape)), draw.tensor(within(draw, shape))] };
  },
  ...each('Softmax LogSoftmax Hardmax', (draw) => {
    const shape = draw.shape(draw.int(2, 4));
    const attributes = { axis: draw.maybe(draw.axis(shape.length)) };
    return { inputs: [withTies(draw, shape, 'float32')], attributes, opset: draw.pick([11, 13]) };
  }),

  ...each(
    'ReduceL1 ReduceL2 ReduceMax ReduceMin ReduceMean ReduceSum ReduceSumSquare',
    reduction(['float32', 'int32'], -2),
  ),
  ...each('ReduceLogSum ReduceLogSumExp ReduceProd', reduction(['float32'], 0)),
  ...each('ArgMax ArgMin', (draw) => {
    const shape = draw.shape();
    return {
      inputs: [withTies(draw, shape, draw.pick(['float32', 'int32']))],
      attributes: {
        axis: draw.axis(shape.length),
        keepdims: draw.flag(),
        select_last_index: draw.flag(),
      },
      outputs: ['int64'],
    };
  }),
  CumSum: (draw) => {
    const shape = draw.shape();
    const axis = hostTensor('int32', [], [draw.axis(shape.length)]);
    const attributes = { exclusive: draw.flag(), reverse: draw.flag() };
    return { inputs: [fed(draw.tensor(shape, draw.pick(numbers))), axis], attributes };
  },

  MatMul: (draw) => {
    const [batch, [m, k, n]] = [draw.shape(2), draw.shape(3)];
    const operand = (...last) =>
      fed(draw.tensor(draw.pick([[k], [...within(draw, batch), ...last]])));
    return { inputs: [operand(m, k), operand(k, n)] };
  },
  Gemm: (draw) => {
    const [[m, k, n], transA, transB] = [draw.shape(3), draw.flag(), draw.flag()];
    const shapes = [transA ? [k, m] : [m, k], transB ? [n, k] : [k, n], within(draw, [m, n])];
    const attributes = { transA, transB, alpha: float(draw, -2, 2), beta: float(draw, -2, 2) };
    return { inputs: shapes.map((shape) => fed(draw.tensor(shape))), attributes };
  },
  'Einsum of one': einsum(['kji', 'ii', 'iji->ji', '...ii->...i', 'i...j->j...', 'ijk->j']),
  'Einsum of two': einsum(['ij,jk', 'i,j', '...ij,...kj->...ik', 'bijk,kljb->lbi', 'ij,kl->ki']),
  'Einsum of many': einsum(['ij,jk,kl', 'bi,ijk,bj->kb', 'i,i,i->', 'iij,jk,k,l->li']),
  Det: (draw) => {
    const order = draw.int(1, 5);
    return { inputs: [fed(draw.tensor([...draw.shape(draw.int(0, 2)), order, order]))], ...sums };
  },
  NegativeLogLikelihoodLoss: loss,
  SoftmaxCrossEntropyLoss: loss,
});

/** The output of one node whose inputs are all fed. */
async function compute(operator, inputs, attributes?, dtype = inputs[0].dtype) {
  const graph = new GraphBuilder();
  const open = (shape) => shape.map((_, axis) => `size${axis}`);
  const names = inputs.map((x, at) => graph.input(`x${at}`, x.dtype, open(x.shape)));
  graph.node(operator, names, ['y'], attributes);
  graph.output('y', dtype);
  await using model = await load(graph, 26);
  return (await runHere(model, Object.fromEntries(names.map((name, at) => [name, inputs[at]])))).y;
}

const list = (dtype, values) => hostTensor(dtype, [values.length], values);

describe('against plain arithmetic', () => {
  const extremes = [0, 1e-20, -1e-6, 0.5, 1, -1, 1.001, 30, -89, 1e30, -1e30, Infinity, Number.NaN];
  test.each(['Asin', 'Acos', 'Atan', 'Sinh', 'Cosh', 'Asinh', 'Acosh', 'Atanh'])(
    '%s is precise for tiny and huge arguments',
    async (operator) => {
      const x = list('float32', extremes);
      const y = list('float32', Array.from(x.data, Math[operator.toLowerCase()]));
      expectClose({ y: await compute(operator, [x]) }, { y }, { absolute: 0 });
    },
  );

  test('Swish', async () => {
    const x = random([9]);
    const y = list(
      'float32',
      Array.from(x.data, (v) => v / (1 + Math.exp(-2 * v))),
    );
    expectClose({ y: await compute('Swish', [x], { alpha: { float: 2 } }) }, { y });
  });

  test.each([
    ['CumProd', [ints(2, 3, 4), ints(0)], { exclusive: 1, reverse: 1 }, ints(12, 4, 1)],
    ['Pow', [ints(3, 2, 1, -1), ints(39, -1, -2, -3)], {}, ints(3n ** 39n, 0, 1, -1)],
    ['Mod', [ints(-(2n ** 63n), 7), ints(-1, -7)], {}, ints(0, 0)],
    [
      'BitShift',
      [list('uint32', [5, 5]), list('uint32', [32, 33])],
      { direction: 'LEFT' },
      list('uint32', [0, 0]),
    ],
    ['ArgMin', [list('float32', [1, Number.NaN, 0])], {}, ints(1)],
    ['ReduceLogSumExp', [list('float32', [1000, -Infinity])], {}, list('float32', [1000])],
    ['ReduceLogSumExp', [list('float32', [-Infinity])], {}, list('float32', [-Infinity])],
    [
      'Det',
      [hostTensor('float32', [2, 2, 2], [0, 1, 0, 2, 0, 2, 3, 0])],
      {},
      list('float32', [0, -6]),
    ],
    ['Einsum', [ints(2), ints(1, 2, 3)], { equation: '...,...' }, ints(2, 4, 6)],
  ])('%s at an edge (%#)', async (operator, inputs, attributes, y) => {
    expectClose({ y: await compute(operator, inputs, attributes, y.dtype) }, { y });
  });
});

test.each([
  ['Mod', [ints(1), ints(0)], {}, 'INVALID_ARGUMENT', 'divided by zero'],
  ['Clip', [random([2]), random([2])], {}, 'INVALID_ARGUMENT', 'min must be one number'],
  ['ArgMax', [hostTensor('int64', [0], [])], {}, 'INVALID_ARGUMENT', 'axis 0 is empty'],
  ['Det', [random([2, 3])], {}, 'INVALID_ARGUMENT', 'square matrices'],
  ['Einsum', [random([2])], { equation: 'i->j' }, 'BAD_FILE', 'no input has'],
  ['Einsum', [random([2])], { equation: 'i..' }, 'BAD_FILE', 'malformed'],
  [
    'Einsum',
    [random([2]), random([3])],
    { equation: 'i,i' },
    'INVALID_ARGUMENT',
    'do not broadcast',
  ],
  [
    'SoftmaxCrossEntropyLoss',
    [random([1, 3]), ints(3)],
    {},
    'INVALID_ARGUMENT',
    'from 0 to 2, but is 3',
  ],
])('%s refuses bad input (%#)', (operator, inputs, attributes, code, text) =>
  expect(compute(operator, inputs, attributes)).rejects.toMatchObject(
    failure(code, 'y_node', text),
  ),
);

// What fusion looks for, in the spellings of several exporters, and what only resembles it.

import { hostTensor } from '@tensorport/core';
import { ints } from '@tensorport/onnx-builder';

const number = (value) => hostTensor('float32', [], [value]);
const LOWEST = -3.4028234663852886e38;

/** `[B, heads, length, depth]`, from an input that has its heads side by side. */
function headsInput({ op, input }, length, heads, depth) {
  const split = op('Reshape', input(['B', length, heads * depth]), ints(0, 0, heads, depth));
  return op('Transpose', split, { perm: [0, 2, 1, 3] });
}

function operandsOf(g, { share = 1, keys = 'K' } = {}) {
  const [groups, depth] = [g.int(2, 3), g.int(2, 9)];
  const heads = groups * share;
  const [k, v] = [0, 1].map(() => headsInput(g, keys, groups, depth));
  return { heads, groups, depth, q: headsInput(g, 'Q', heads, depth), k, v };
}

const productsOf = ({ op }, q, k) => op('MatMul', q, op('Transpose', k, { perm: [0, 1, 3, 2] }));
const weigh = ({ op }, scores, v) => op('MatMul', op('Softmax', scores), v);

const maskShape = (g) =>
  g.pick([['B', 1, 1, 'K'], ['B', 1, 'Q', 'K'], ['Q', 'K'], ['K'], ['B', 1, 'Q', 1]]);

/** An attention whose scores are `change(g, products)`. */
const scored = (change) => (g) => {
  const { q, k, v, heads } = operandsOf(g);
  return weigh(g, change(g, productsOf(g, q, k), heads), v);
};

const hidden = (g) => number(g.pick([-Infinity, LOWEST, -1e4, -1]));

export const ATTENTIONS = {
  divided: scored((g, x) => g.op('Add', g.op('Div', x, number(2.5)), g.input(maskShape(g)))),
  multiplied: scored((g, x, heads) =>
    g.op('Add', g.input([1, heads, 'Q', 'K']), g.op('Mul', number(-0.4), x)),
  ),
  where: scored((g, x) => g.op('Where', g.input(maskShape(g), 'bool'), x, hidden(g))),
  maskedFill: scored((g, x) => {
    const biased = g.op('Add', x, g.input(maskShape(g)));
    return g.op('Where', g.input(maskShape(g), 'bool'), hidden(g), biased);
  }),
  twoMasks: scored((g, x) => {
    const inner = g.op('Where', g.input(maskShape(g), 'bool'), x, number(-Infinity));
    return g.op('Where', g.input(maskShape(g), 'bool'), number(-Infinity), inner);
  }),
  scaledSum: scored((g, x) => g.op('Div', g.op('Add', x, g.input(maskShape(g))), number(2.5))),
  // Its size is a product of quotients that comes to 1, and so it repeats.
  slicedBias: scored(({ op, input, pick }, x) => {
    const corner = op(
      'Slice',
      input(['Q', 'K']),
      ints(0, 0),
      ints(1e6, 1e6),
      ints(0, 1),
      ints(50, 50),
    );
    return op('Add', x, op('Reshape', corner, pick([ints(-1), ints(-1, 1, 1)])));
  }),

  folded(g) {
    const { op } = g;
    const { q, k, v, heads, depth } = operandsOf(g);
    const sizeOf = (x, axis) => op('Shape', x, { start: axis, end: axis + 1 });
    const reshape = (x, ...sizes) => op('Reshape', x, op('Concat', ...sizes, { axis: 0 }));
    const [batch, queries, keys] = [sizeOf(q, 0), sizeOf(q, 2), sizeOf(k, 2)];
    const fold = (x) => reshape(x, op('Mul', sizeOf(x, 0), ints(heads)), ints(-1, depth));
    const turned = op('Transpose', fold(k), { perm: [0, 2, 1] });
    const products = op('MatMul', fold(op('Mul', q, number(0.3))), turned);
    const apart = reshape(products, batch, ints(heads), queries, keys);
    const masked = reshape(op('Add', apart, g.input(maskShape(g))), ints(-1), queries, keys);
    return weigh(g, g.pick([products, masked]), fold(v));
  },

  guarded(g) {
    const { op } = g;
    const { q, k, v } = operandsOf(g);
    const root = op('Sqrt', number(0.3));
    const turned = op('Transpose', k, { perm: [0, 1, 3, 2] });
    const products = op('MatMul', op('Mul', q, root), op('Mul', turned, root));
    const bias = op('Where', g.input(maskShape(g), 'bool'), number(0), number(-Infinity));
    const weights = op('Softmax', op('Add', products, bias));
    return op('MatMul', op('Where', op('IsNaN', weights), number(0), weights), v);
  },

  repeated(g) {
    const { op } = g;
    const share = g.int(2, 3);
    const { q, k, v, heads, groups, depth } = operandsOf(g, { share });
    const repeat = (x) => {
      const cached = op('Concat', headsInput(g, 'P', groups, depth), x, { axis: 2 });
      const copies = op('Expand', op('Unsqueeze', cached, ints(2)), ints(1, 1, share, 1, 1));
      return op('Reshape', copies, ints(0, heads, -1, depth));
    };
    return weigh(g, productsOf(g, q, repeat(k)), repeat(v));
  },

  operator(g) {
    const { q, k, v } = operandsOf(g, { share: g.int(1, 2) });
    const mask = g.input(
      g.pick([
        ['Q', 'K'],
        ['B', 1, 'Q', 'K'],
      ]),
      g.pick(['bool', 'float32']),
    );
    return g.op('Attention', q, k, v, mask, { is_causal: g.flag() });
  },

  operatorWithCache(g) {
    const { q, k, v, groups, depth } = operandsOf(g, { share: 2, keys: 'Q' });
    const past = [0, 1].map(() => headsInput(g, 'P', groups, depth));
    return g.op('Attention', q, k, v, undefined, ...past, { is_causal: 1 });
  },
};

/** Each has two products, which only steps fuse. */
export const ON_STEPS = {
  twoBiases: scored((g, x, heads) =>
    g.op('Add', g.op('Add', x, g.input([1, heads, 'Q', 'K'])), g.input(maskShape(g))),
  ),
  biasAfterMask: scored((g, x) => {
    const masked = g.op('Where', g.input(maskShape(g), 'bool'), x, number(-2));
    return g.op('Add', g.input(maskShape(g)), masked);
  }),

  // Swin's entries are windows, each with its own mask.
  windows({ op, input }) {
    const [q, k, v] = [0, 1, 2].map(() => op('Reshape', input(['B', 168]), ints(-1, 2, 7, 4)));
    const biased = op('Add', productsOf({ op }, q, k), input([1, 2, 7, 7]));
    const masked = op('Add', op('Reshape', biased, ints(-1, 3, 2, 7, 7)), input([1, 3, 1, 7, 7]));
    return weigh({ op }, op('Reshape', masked, ints(-1, 2, 7, 7)), v);
  },

  // DeBERTa's products with relative positions. The negative indices count from the end.
  relative({ op, input }) {
    const indices = hostTensor('int64', [1, 2, 3], [4, 5, -3, 3, 4, 5]);
    const x = input(['B', 2, 6]);
    const spread = op(
      'Expand',
      indices,
      op('Concat', op('Shape', x, { end: 1 }), ints(1, 1), { axis: 0 }),
    );
    const picked = () =>
      op('GatherElements', op('MatMul', x, input(['B', 6, 9])), spread, { axis: -1 });
    return op('Add', picked(), picked());
  },
};

/** `finish(g, x, length)` on a sum, as a residual connection gives one. */
const normalizing = (finish) => (g) => {
  const length = g.pick([9, 16, 21]);
  const x = g.op('Add', g.input(['B', 'Q', length]), g.tensor([length]));
  const other = g.pick([g.input(['B', 'Q', length]), g.input(['Q', 1]), number(1)]);
  return finish(g, g.op('Add', x, other), length);
};

const mean = ({ op }, x, axis = -1) => op('ReduceMean', x, ints(axis));
const centered = (g, x, axis?) => g.op('Sub', x, mean(g, x, axis));
const spread = (g, x, axis?) => g.op('Add', mean(g, g.op('Pow', x, number(2)), axis), number(1e-3));
const divided = (g, x, by = x, axis?) => g.op('Div', x, g.op('Sqrt', spread(g, by, axis)));

export const NORMALIZATIONS = {
  layer: normalizing((g, x, n) => g.op('LayerNormalization', x, g.tensor([n]), g.tensor([n]))),
  rms: normalizing((g, x, n) => g.op('RMSNormalization', x, g.tensor([n]))),
  spelledOut: normalizing((g, x, n) =>
    g.op('Add', g.op('Mul', divided(g, centered(g, x)), g.tensor([n])), g.tensor([n])),
  ),
  centeredTwice: normalizing((g, x) => divided(g, centered(g, x), centered(g, x))),
  reciprocal: normalizing((g, x, n) =>
    g.op('Mul', g.tensor([n]), g.op('Mul', x, g.op('Reciprocal', g.op('Sqrt', spread(g, x))))),
  ),
  power: normalizing((g, x) => g.op('Mul', g.op('Pow', spread(g, x), number(-0.5)), x)),
  shiftedFirst: normalizing((g, x, n) =>
    g.op('Mul', g.op('Add', divided(g, x), g.tensor([n])), g.tensor([n])),
  ),
  scaledByInput: normalizing((g, x, n) => g.op('LayerNormalization', x, g.input([n]))),
};

function quantized(g, scaleShape, zero?) {
  const [codes, scale, zeroPoint] = g.outputs(3, 'DynamicQuantizeLinear', g.input(['B', 'Q', 13]));
  const sums = g.op('MatMulInteger', codes, g.tensor([13, 19], 'int8'), zeroPoint, zero);
  const scales = g.op('Mul', scale, g.op('Div', g.tensor(scaleShape), number(50)));
  return g.op('Add', g.op('Mul', g.op('Cast', sums, { to: 1 }), scales), g.tensor([19]));
}

function convolution(g) {
  const [channels, filters] = [g.int(1, 5), g.int(9, 20)];
  const pair = (least, most) => g.shape(2, least, most);
  const weights = g.tensor([filters, channels, ...pair(1, 3)]);
  const sliding = { strides: pair(1, 2), dilations: pair(1, 2), pads: [...pair(2, 3), 2, 2] };
  const x = g.op('Conv', g.input(['B', channels, 'Q', 'K']), weights, g.tensor([filters]), sliding);
  const [scale, bias, center, root] = g.list(4, () => g.tensor([filters]));
  return g.op('Relu', g.op('BatchNormalization', x, scale, bias, center, g.op('Exp', root)));
}

const linear = (g) => g.op('MatMul', g.input(['B', 'Q', 5]), g.tensor([5, 11]));

export const LAYERS = {
  convolution,
  otherConvolution: convolution,
  perTensor: (g) => g.op('Relu', quantized(g, [])),
  perColumn: (g) => g.op('Mul', quantized(g, [19]), g.input(['Q', 1])),
  asymmetric: (g) => quantized(g, [19], g.tensor([19], 'int8')),
  scaledAfterRelu: (g) => g.op('Mul', g.op('Relu', linear(g)), g.tensor([11])),
  shiftedAfterRelu: (g) => g.op('Add', g.op('Relu', linear(g)), g.tensor([11])),
  otherFloor: (g) => g.op('Max', linear(g), number(0.5)),
};

/** An attention whose weights are `change(g, products)`, and as many keys as queries. */
const weighed = (change) => (g) => {
  const { q, k, v } = operandsOf(g, { keys: 'Q' });
  return g.op('MatMul', change(g, productsOf(g, q, k)), v);
};

export const NEAR_MISSES = {
  overQueries: weighed((g, x) => g.op('Softmax', x, { axis: 2 })),
  capped: weighed((g, x) => g.op('Softmax', g.op('Tanh', x))),
  otherGuard: weighed(({ op }, x) => {
    const weights = op('Softmax', x);
    return op('Where', op('IsNaN', weights), number(1), weights);
  }),
  totalsAcross: weighed(({ op }, x) => {
    const powers = op('Exp', op('Sub', x, op('ReduceMax', x, ints(-1))));
    return op('Div', powers, op('ReduceSum', powers, ints(-2)));
  }),
  twoFills: weighed(({ op, input }, x) => {
    const inner = op('Where', input(['Q', 'Q'], 'bool'), x, number(-1));
    return op('Softmax', op('Where', input(['Q', 'Q'], 'bool'), inner, number(-2)));
  }),
  otherAxis: normalizing((g, x) => divided(g, x, x, 1)),
  uncenteredSpread: normalizing((g, x) => divided(g, centered(g, x), x)),
  uncenteredResult: normalizing((g, x) => divided(g, x, centered(g, x))),
  epsilonOutside: normalizing((g, x) =>
    g.op('Div', x, g.op('Add', g.op('Sqrt', mean(g, g.op('Mul', x, x))), number(0.1))),
  ),
  unbiased: normalizing(({ op }, x, n) => {
    const variance = op('Div', op('ReduceSum', op('Mul', x, x), ints(-1)), number(n - 1));
    return op('Div', x, op('Sqrt', op('Add', variance, number(1e-3))));
  }),
};

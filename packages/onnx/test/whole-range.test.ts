// Each function of one number, over all that its dtype holds, against float64 arithmetic.

import { hostTensor } from '@tensorport/core';
import { expect } from 'vitest';
import { listOf, resultsOf, testOn } from './every-client.js';
import {
  count,
  FORMATS,
  fraction,
  leastNormal,
  misses,
  roundedTo,
  wholeRange,
} from './float-range.js';
import { number } from './subgraphs.js';

/** By a series with no terms that cancel. */
function erf(x) {
  if (Math.abs(x) >= 1.5) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 1;
  for (let n = 40; n > 0; n--) sum = 1 + (sum * 2 * x * x) / (2 * n + 1);
  return x * ((sum * Math.exp(-x * x) * 2) / Math.sqrt(Math.PI));
}

/** By Laplace's continued fraction. */
function erfc(x) {
  if (!(x >= 1.5)) return 1 - erf(x);
  let rest = x;
  for (let n = 200; n > 0; n--) rest = x + n / 2 / rest;
  return Math.exp(-x * x) / rest / Math.sqrt(Math.PI);
}

const sigmoid = (x) => (x < 0 ? Math.exp(x) / (1 + Math.exp(x)) : 1 / (1 + Math.exp(-x)));
const softplus = (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
const elu = (x, alpha = 1) => (x < 0 ? alpha * Math.expm1(x) : x);
const gelu = (x) => (x === -Infinity ? 0 : x * (erfc(-x * Math.SQRT1_2) / 2));
const tanhGelu = (x) => x * sigmoid(Math.sqrt(8 / Math.PI) * (x + 0.044715 * x ** 3));

const CIRCULAR = 'Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh'.split(' ');

/** An absolute error is allowed in `epsilons` of the dtype, or for a factor that `underflows`. */
const FUNCTIONS = [
  ...[...CIRCULAR, 'Exp', 'Log', 'Sqrt'].map((name) => [name, Math[name.toLowerCase()]]),
  ['Erf', erf],
  ['Sigmoid', sigmoid],
  ['Softplus', softplus],
  ['Softsign', (x) => x / (1 + Math.abs(x))],
  ['Elu', elu],
  ['Selu', (x) => Math.fround(1.050701) * elu(x, Math.fround(1.6732632))],
  ['Celu', (x) => 2 * elu(x / 2), { attributes: { alpha: { float: 2 } }, underflows: true }],
  ['Mish', (x) => x * Math.tanh(softplus(x)), { underflows: true }],
  ['Swish', (x) => x * sigmoid(x), { underflows: true }],
  ['Gelu', gelu, { epsilons: 3 }],
  ['Gelu', tanhGelu, { attributes: { approximate: 'tanh' }, epsilons: 0.25 }],
  ['com.microsoft.FastGelu', tanhGelu, { epsilons: 0.25 }],
  ['com.microsoft.QuickGelu', (x) => x * sigmoid(x * Math.fround(1.702)), { epsilons: 0.25 }],
];

for (const [dtype, clients] of Object.entries({
  float32: ['pjrt', 'iree', 'vulkan'],
  float64: ['pjrt', 'iree'],
  float16: ['pjrt'],
  bfloat16: ['pjrt'],
})) {
  testOn(
    clients,
    `functions of ${dtype} are right to a few units in the last place`,
    async (on) => {
      const xs = wholeRange(dtype).filter((x) => !(x !== 0 && Math.abs(x) < leastNormal(dtype)));
      const inputs = [listOf(dtype, xs)];
      const nodes = FUNCTIONS.map(([operator, , options]) => ({ operator, inputs, ...options }));
      const results = await resultsOf(on, nodes);
      for (const [at, [name, exact, { epsilons = 0, underflows } = {}]] of FUNCTIONS.entries()) {
        // Narrow floats are computed in float32.
        const wide = dtype === 'float64' ? dtype : 'float32';
        const absolute = underflows
          ? 1000 * leastNormal(wide)
          : epsilons * 2 ** (1 - FORMATS[wide].digits);
        const tolerance = { units: dtype === wide ? 7 : 1, absolute };
        const expected = xs.map((x) => exact(x));
        expect.soft(misses(dtype, results[at], expected, tolerance), name).toEqual([]);
      }
    },
  );
}

/** As exporters spell it. With another `divisor` it is not fused. */
const spelledGelu = (divisor) => (graph, x) => {
  const curve = graph.apply('Erf', [graph.apply('Div', [x, number(divisor)])]);
  return graph.apply('Mul', [
    graph.apply('Mul', [x, number(0.5)]),
    graph.apply('Add', [curve, number(1)]),
  ]);
};

const geluAfter = (product, ones) => (graph, x) =>
  graph.apply('Gelu', [graph.apply(product, [x, hostTensor('float32', ones, [1])])]);

testOn(['pjrt', 'iree'], 'Gelu is right when it is spelled out or part of a layer', async (on) => {
  const xs = wholeRange('float32').filter(Number.isFinite);
  const inputs = [hostTensor('float32', [xs.length, 1, 1], xs)];
  const forms = [
    [spelledGelu(Math.SQRT2), gelu],
    [geluAfter('MatMul', [1, 1]), gelu],
    [geluAfter('Conv', [1, 1, 1]), gelu],
    [spelledGelu(1.5), (x) => x * (erfc(-x / 1.5) / 2), 1e-6],
  ];
  const results = await resultsOf(
    on,
    forms.map(([operator]) => ({ operator, inputs })),
  );
  for (const [at, [, exact, bound = 1.5e-7]] of forms.entries()) {
    // Near zero, only the relative error counts.
    const isSmall = (x) => Math.abs(x) < 0.5;
    for (const absolute of [0, bound]) {
      const own = (_, position) => isSmall(xs[position]) === (absolute === 0);
      const [actual, expected] = [results[at].filter(own), xs.map(exact).filter(own)];
      expect.soft(misses('float32', actual, expected, { units: 8, absolute }), `${at}`).toEqual([]);
    }
  }
});

testOn(['pjrt', 'iree', 'vulkan'], 'Pow and Mod are right for floats of any size', async (on) => {
  const xs = wholeRange('float32');
  const special = [0, 0.5, 1, 2, 2.5, 3, 2 ** 100, Infinity, NaN].flatMap((x) => [x, -x]);
  const pairs = [
    ...special.flatMap((a) => special.map((b) => [a, b])),
    ...xs.map((a, at) => [a, xs[Math.floor(fraction(at) * xs.length)]]),
    // These powers are spread over the range.
    ...xs.map((a, at) => [Math.abs(a), (fraction(at) * 254 - 127) / Math.log2(Math.abs(a))]),
  ].filter((pair) => pair.every((x) => !(x !== 0 && Math.abs(x) < leastNormal('float32'))));
  const [as, bs] = count(2, (side) =>
    roundedTo(
      'float32',
      pairs.map((pair) => pair[side]),
    ),
  );
  const inputs = [listOf('float32', as), listOf('float32', bs)];
  const [powers, remainders] = await resultsOf(on, [
    { operator: 'Pow', inputs },
    { operator: 'Mod', inputs, attributes: { fmod: 1 } },
  ]);
  // JavaScript alone has NaN for these powers of 1.
  const pow = (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b);
  const each = (exact) => as.map((a, at) => exact(a, bs[at]));
  expect(misses('float32', powers, each(pow), { units: 1 })).toEqual([]);
  expect(
    misses(
      'float32',
      remainders,
      each((a, b) => a % b),
      { units: 0 },
    ),
  ).toEqual([]);
});

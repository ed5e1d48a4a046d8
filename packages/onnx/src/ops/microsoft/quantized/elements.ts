// Operators on 8-bit codes that have no product and no window. Each rounds where onnxruntime's kernel does.

import { badFile } from '@tensorport/graph';
import {
  ALL_CODES,
  type CodeFormula,
  type CodeMapping,
  combineCodes,
  convert,
  divide,
  elementwise,
  fromBytes,
  fusedProduct,
  multiply,
  select,
  subtract,
  toBytes,
  type Value,
} from '@tensorport/graph/ir';
import { LeakyRelu, Sigmoid, Softmax } from '../../activation.js';
import { centered, checkCodes } from '../../integer-product.js';
import { mappingIn, nearestCodes } from '../../known-mapping.js';
import { lowerAs, type Operator, operator } from '../../operator.js';
import { toCodes } from '../../scales.js';
import { Concat } from '../../shape.js';
import { type Mapping, mappingOf, quantized, realOf, remapped, roundedLast } from './codes.js';

const real = (codes: Value): Value => convert(codes, 'float32');

const { fround } = Math;

type Mappings<Each = Mapping> = Readonly<Record<'left' | 'right' | 'result', Each>>;

/** `formula` has what `compute` does, for the kernel that takes known mappings. */
function binary(
  compute: (a: Value, b: Value, mappings: Mappings) => Value,
  formula: (mappings: Mappings<CodeMapping>, lift: number) => Omit<CodeFormula, 'range'>,
): Operator {
  return operator([2, 8], ({ inputs: [a, aScale, aZero, b, bScale, bZero, ...rest], kernels }) => {
    if (!b) throw badFile('it lacks input 3');
    checkCodes(b, a);
    const mappings = {
      left: mappingOf(a, aScale, aZero),
      right: mappingOf(b, bScale, bZero),
      result: mappingOf(a, rest[0], rest[1]),
    };
    const [left, right, result] = Object.values(mappings).map(({ scale, zero }) =>
      mappingIn(a.dtype, scale, zero),
    );
    if (!kernels.quantizedElements || !left || !right || !result) return compute(a, b, mappings);
    // How far the kernel's codes are above the model's.
    const lift = a.dtype === 'int8' ? 128 : 0;
    const whole = {
      ...formula({ left, right, result }, lift),
      range: { zero: lift, ...ALL_CODES },
    };
    return toBytes(combineCodes(fromBytes(a), fromBytes(b), whole), a.dtype);
  });
}

// onnxruntime fuses each product into its sum on x86-64. A second rounding would move one code in some
// 100,000, and each layer after it spreads the difference.
export const QLinearAdd = binary(
  (a, b, { left, right, result }) => {
    const [aRatio, bRatio] = [divide(left.scale, result.scale), divide(right.scale, result.scale)];
    const zeros = fusedProduct(left.zero, aRatio, multiply(real(right.zero), bRatio));
    const offset = subtract(real(result.zero), zeros);
    return toCodes(fusedProduct(a, aRatio, fusedProduct(b, bRatio, offset)), a.dtype);
  },
  ({ left, right, result }, lift) => {
    const [aRatio, bRatio] = [
      fround(left.scale / result.scale),
      fround(right.scale / result.scale),
    ];
    const zeros = fround((left.zero - lift) * aRatio + fround((right.zero - lift) * bRatio));
    return {
      name: 'fusedAdd',
      left: { scale: aRatio, zero: lift },
      right: { scale: bRatio, zero: lift },
      shift: fround(result.zero - lift - zeros),
    };
  },
);

export const QLinearMul = binary(
  (a, b, { left, right, result }) => {
    const product = multiply(centered(a, left.zero), centered(b, right.zero));
    const ratio = divide(multiply(left.scale, right.scale), result.scale);
    return roundedLast(multiply(product, ratio), result);
  },
  ({ left, right, result }, lift) => {
    const scale = fround(fround(left.scale * right.scale) / result.scale);
    return { name: 'scaledProduct', left, right, scale, shift: result.zero - lift };
  },
);

function onCodes(activation: Operator): Operator {
  return operator([2, 5], (call) => {
    const [x, xScale, xZero, scale, zero] = call.inputs;
    const y = lowerAs(activation, call, [realOf(x, mappingOf(x, xScale, xZero))]);
    return quantized(y, mappingOf(x, scale, zero));
  });
}

export const QLinearSigmoid = onCodes(Sigmoid);
export const QLinearLeakyRelu = onCodes(LeakyRelu);

export const QLinearSoftmax = operator([2, 5], (call) => {
  const [x, xScale, xZero, scale, zero] = call.inputs;
  const logits = realOf(x, mappingOf(x, xScale, xZero));
  // Unlike in Softmax, the default is the last axis in every operator set.
  const opset = call.attributes.int('opset');
  const shares = lowerAs(Softmax, call, [logits], {
    opset: call.attributes.has('axis') ? opset : 13,
  });
  const result = mappingOf(x, scale, zero);
  // onnxruntime gives a probability of 1 a whole number of steps.
  const whole = elementwise('floor', divide(1, result.scale));
  return nearestCodes(multiply(shares, whole), x.dtype, result.zero);
});

export const QLinearWhere = operator(9, ({ inputs }) => {
  const [condition, x, xScale, xZero, y, yScale, yZero, scale, zero] = inputs;
  const result = mappingOf(x, scale, zero);
  return select(
    condition,
    remapped(x, mappingOf(x, xScale, xZero), result),
    remapped(y, mappingOf(y, yScale, yZero), result),
  );
});

export const QLinearConcat = operator([5, Infinity], (call) => {
  const [scale, zero, ...rest] = call.inputs;
  const result = mappingOf(zero, scale, zero);
  const parts = Array.from({ length: Math.ceil(rest.length / 3) }, (_, at) => {
    const [x, xScale, xZero] = rest.slice(3 * at, 3 * at + 3);
    if (!x || !xZero) throw badFile('each tensor must come with a scale and a zero point');
    return remapped(x, mappingOf(x, xScale, xZero), result);
  });
  return lowerAs(Concat, call, parts);
});

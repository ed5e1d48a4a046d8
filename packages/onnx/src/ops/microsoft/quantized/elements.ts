// Operators on 8-bit codes that have no product and no window. Each rounds where onnxruntime's kernel does.

import { badFile } from '@tensorport/graph';
import {
  add,
  bitcast,
  convert,
  divide,
  elementwise,
  multiply,
  select,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { LeakyRelu, Sigmoid, Softmax } from '../../activation.js';
import { centered, checkCodes } from '../../integer-product.js';
import { lowerAs, type Operator, operator } from '../../operator.js';
import { toCodes } from '../../scales.js';
import { Concat } from '../../shape.js';
import { type Mapping, mappingOf, quantized, realOf, remapped, roundedLast } from './codes.js';

const real = (codes: Value): Value => convert(codes, 'float32');

type Mappings = Readonly<Record<'left' | 'right' | 'result', Mapping>>;

function binary(compute: (a: Value, b: Value, mappings: Mappings) => Value): Operator {
  return operator([2, 8], ({ inputs: [a, aScale, aZero, b, bScale, bZero, scale, zero] }) => {
    if (!b) throw badFile('it lacks input 3');
    checkCodes(b, a);
    const [left, right] = [mappingOf(a, aScale, aZero), mappingOf(b, bScale, bZero)];
    return compute(a, b, { left, right, result: mappingOf(a, scale, zero) });
  });
}

export const QLinearAdd = binary((a, b, { left, right, result }) => {
  const [aRatio, bRatio] = [divide(left.scale, result.scale), divide(right.scale, result.scale)];
  const zeros = multiplyAdd(left.zero, aRatio, multiply(real(right.zero), bRatio));
  const offset = subtract(real(result.zero), zeros);
  return toCodes(multiplyAdd(a, aRatio, multiplyAdd(b, bRatio, offset)), a.dtype);
});

/**
 * `codes * factor + term` with one rounding, as onnxruntime has it on x86-64. A second rounding would move
 * one code in some 100,000, and each layer after it spreads the difference.
 */
function multiplyAdd(codes: Value, factor: Value, term: Value): Value {
  // Either part of the factor leaves room for the 8 bits of a code, so both products are exact.
  const high = bitcast(elementwise('and', bitcast(factor, 'int32'), -256), 'float32');
  const [most, rest] = [multiply(real(codes), high), multiply(real(codes), subtract(factor, high))];
  const sum = add(most, term);
  const taken = subtract(sum, most);
  const lost = add(subtract(most, subtract(sum, taken)), subtract(term, taken));
  return add(sum, add(lost, rest));
}

export const QLinearMul = binary((a, b, { left, right, result }) => {
  const product = multiply(centered(a, left.zero), centered(b, right.zero));
  const ratio = divide(multiply(left.scale, right.scale), result.scale);
  return roundedLast(multiply(product, ratio), result);
});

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
  return toCodes(multiply(shares, whole), x.dtype, result.zero);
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

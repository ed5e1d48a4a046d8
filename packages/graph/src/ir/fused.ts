// Primitives that stand for several others, so that a client's kernel can take their place.

import { isNumber } from './dim.js';
import { add, convert, maximum, multiply, widened } from './elementwise.js';
import { plainErf, plainGelu } from './error-function.js';
import { integerDot } from './integer-dot.js';
import { broadcast, reshape } from './layout.js';
import { scalar, splatOf } from './literal.js';
import { dot, shapeInPlace } from './reduce.js';
import { plainMean, standardize } from './statistics.js';
import {
  type Activation,
  is,
  make,
  type Operation,
  operand,
  type Sliding,
  sizeOf,
  type Value,
} from './value.js';
import { conv } from './window.js';

/** x Φ(x), where Φ is the normal distribution function. */
export function gelu(x: Value): Value {
  return make({ kind: 'gelu' }, [x], x.dtype, x.shape);
}

/** The mean of float32 or float64 along `axes`, which the result lacks. Its sum cannot overflow. */
export function scaledMean(x: Value, axes: readonly number[]): Value {
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  return axes.length > 0 ? make({ kind: 'mean', axes }, [x], x.dtype, shape) : x;
}

/** Like `scaledMean`, but each of `axes` stays, with a size of 1. */
export function scaledMeanInPlace(x: Value, axes: readonly number[]): Value {
  return reshape(scaledMean(x, axes), shapeInPlace(x, axes));
}

/**
 * `x / sqrt(mean(x²) + epsilon)` along the last axis, after `x` loses its mean if it `centers`. Its
 * operands are x, a vector of scales and, once it has one, a vector of biases. It is undefined for an `x`
 * that no kernel would take.
 */
export function normalization(x: Value, epsilon: number, centers: boolean): Value | undefined {
  const length = sizeOf(x, -1);
  if (x.dtype !== 'float32' || x.isFixed || x.shape.length < 2 || !isNumber(length))
    return undefined;
  const ones = broadcast(scalar(x.dtype, 1), [length]);
  return make({ kind: 'normalization', epsilon, centers }, [x, ones], x.dtype, x.shape);
}

/**
 * `product`, which is a `dot` with a matrix or a `conv` of one group, as `activation(product + bias)`.
 * Its operands are x, the weights and, once it has one, a vector of biases.
 */
export function dense(product: Value, sliding?: Sliding): Value {
  const { operands, dtype, shape } = product;
  return make({ kind: 'dense', activation: 'none', sliding }, operands, dtype, shape);
}

/**
 * `integerDot` with a matrix. Once it is float32 it is `activation(product * scales + bias)`, and its
 * operands go on with a scale that broadcasts to the rows, a vector of scales and perhaps one of biases.
 */
export function integerDense(x: Value, zero: Value, weights: Value): Value {
  const shape = x.shape.with(-1, sizeOf(weights, 1));
  return make({ kind: 'integerDense', activation: 'none' }, [x, zero, weights], 'int32', shape);
}

/**
 * `x * factor + shift` inside an operator whose order of arithmetic is open, so that both steps may
 * fold into the weights and the bias of the layer that gives `x`.
 */
export function foldableAffine(x: Value, factor: Value, shift: Value): Value {
  const foldable = ({ operation, operands, dtype, shape }: Value): Value =>
    make({ ...operation, mayFold: true } as Operation, operands, dtype, shape);
  return foldable(add(foldable(multiply(x, factor)), shift));
}

const ACTIVATIONS: Readonly<Record<Activation, (x: Value) => Value>> = {
  none: (x) => x,
  relu: (x) => maximum(x, 0),
  gelu: plainGelu,
};

/** A fused value in plain primitives. Any other comes back as it is. */
export function decompose(value: Value): Value {
  if (is(value, 'gelu')) return plainGelu(operand(value));
  if (is(value, 'elementwise') && value.operation.name === 'erf')
    return widened(operand(value), plainErf);
  if (is(value, 'mean'))
    return reshape(plainMean(operand(value), value.operation.axes), value.shape);
  if (is(value, 'normalization')) {
    const [x, scale, bias] = value.operands as [Value, Value, Value?];
    const { epsilon, centers } = value.operation;
    const { standard } = standardize(x, [x.shape.length - 1], epsilon, centers);
    return finish(splatOf(scale) === 1 ? standard : multiply(standard, scale), bias, 'none');
  }
  if (is(value, 'dense')) {
    const [x, weights, bias] = value.operands as [Value, Value, Value?];
    const { sliding, activation } = value.operation;
    return finish(sliding ? conv(x, weights, 1, sliding) : dot(x, weights), bias, activation);
  }
  if (is(value, 'integerDense')) {
    const [x, zero, weights, rows, columns, bias] = value.operands as [
      Value,
      Value,
      Value,
      Value?,
      Value?,
      Value?,
    ];
    const sums = integerDot(x, zero, weights);
    if (!rows || !columns) return sums;
    const scaled = multiply(convert(sums, 'float32'), multiply(rows, columns));
    return finish(scaled, bias, value.operation.activation);
  }
  return value;
}

function finish(product: Value, bias: Value | undefined, activation: Activation): Value {
  return ACTIVATIONS[activation](bias ? add(product, bias) : product);
}

// Primitives that stand for several others, so that a client's kernel can take their place.

import { add, convert, elementwise, maximum, multiply } from './elementwise.js';
import { integerDot } from './integer-dot.js';
import { dot } from './reduce.js';
import { type Activation, is, make, operand, type Sliding, sizeOf, type Value } from './value.js';
import { conv } from './window.js';

/** x Φ(x), where Φ is the normal distribution function. */
export function gelu(x: Value): Value {
  return make({ kind: 'gelu' }, [x], x.dtype, x.shape);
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

const ACTIVATIONS: Readonly<Record<Activation, (x: Value) => Value>> = {
  none: (x) => x,
  relu: (x) => maximum(x, 0),
  gelu: (x) => multiply(multiply(x, 0.5), add(elementwise('erf', multiply(x, Math.SQRT1_2)), 1)),
};

/** A fused value in plain primitives. Any other comes back as it is. */
export function decompose(value: Value): Value {
  if (is(value, 'gelu')) return ACTIVATIONS.gelu(operand(value));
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

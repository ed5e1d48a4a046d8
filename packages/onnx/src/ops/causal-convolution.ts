// A depthwise convolution over time, whose state is the inputs that later calls still need.

import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import { broadcast, concat, narrow, scalar, type Value, widened } from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { correlate, kernelOf } from './convolve.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { silu } from './silu.js';

/** The output and the next state. They, `x` and the past are `[batch, channels, length]`. */
export function convolveCausally(
  [x, weights, bias, past]: readonly [Value, Value, Value | undefined, Value | undefined],
  dilation: number,
  attributes: Attributes,
): [output: Value, state: Value] {
  checkFloats(x, weights, bias, past);
  checkRank('the input', x, 3);
  const [batch, channels, length] = x.shape as [Dim, Dim, Dim];
  const [size] = kernelOf(weights, 1, attributes) as [Dim];
  const kept = dims.multiply(dims.subtract(size, 1), dilation);
  checkShape('the weights', weights, [channels, 1, size]);
  checkShape('the past state', past, [batch, channels, kept]);
  const activate = activationIn(attributes);

  const history = concat([past ?? broadcast(scalar(x.dtype, 0), [batch, channels, kept]), x], 2);
  const state = narrow(history, 2, length, kept);
  if (dims.equal(length, 0)) return [x, state];
  const placement = { strides: [1], dilations: [dilation], before: [0], after: [0] };
  return [activate(correlate(history, weights, bias, dims.exact(channels), placement)), state];
}

export function activationIn(attributes: Attributes): (sums: Value) => Value {
  const isGated = attributes.choice('activation', ['none', 'silu', 'swish']) !== 'none';
  return (sums) => (isGated ? widened(sums, silu) : sums);
}

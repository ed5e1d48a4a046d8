import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  broadcast,
  concat,
  elementwise,
  multiply,
  narrow,
  scalar,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { convolve, correlate, kernelOf } from './convolve.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { operator } from './operator.js';
import { padsIn, spaceOf } from './sliding.js';
import { convolveTransposed } from './transposed-convolution.js';

export const Conv = operator([2, 3], ({ inputs: [x, weights, bias], attributes }) => {
  checkFloats(x, weights, bias);
  return convolve(x, weights, bias, attributes);
});

export const ConvTranspose = operator([2, 3], ({ inputs: [x, weights, bias], attributes }) =>
  convolveTransposed([x, weights, bias], padsIn(attributes, spaceOf(x).length, true), attributes),
);

export const CausalConvWithState = operator([2, 4], ({ inputs, attributes }) => {
  const [x, weights, bias, past] = inputs;
  checkFloats(x, weights, bias, past);
  checkRank('the input', x, 3);
  const [batch, channels, length] = x.shape as [Dim, Dim, Dim];
  const [size] = kernelOf(weights, 1, attributes) as [Dim];
  const kept = dims.subtract(size, 1);
  checkShape('the weights', weights, [channels, 1, size]);
  checkShape('the past state', past, [batch, channels, kept]);
  const isGated = attributes.choice('activation', ['none', 'silu', 'swish']) !== 'none';

  const history = concat([past ?? broadcast(scalar(x.dtype, 0), [batch, channels, kept]), x], 2);
  const state = narrow(history, 2, length, kept);
  if (dims.equal(length, 0)) return [x, state];
  const placement = { strides: [1], dilations: [1], before: [0], after: [0] };
  const sums = correlate(history, weights, bias, dims.exact(channels), placement);
  return [isGated ? widened(sums, silu) : sums, state];
});

function silu(x: Value): Value {
  return multiply(x, elementwise('logistic', x));
}

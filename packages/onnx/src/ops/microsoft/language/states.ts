// The layers of hybrid models, whose past has a fixed size.

import { invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  describe,
  iota,
  multiply,
  reduce,
  reshape,
  select,
  sizeOf,
  subtract,
  transpose,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { activationIn, convolveCausally } from '../../causal-convolution.js';
import { countIn, kernelOf } from '../../convolve.js';
import { checkFloats, checkRank, checkShape, requiredIn } from '../../expectations.js';
import { attendLinearly, gatesFor } from '../../linear-heads.js';
import { operator } from '../../operator.js';
import { withBias } from '../features.js';
import { asColumn, capturesOf, historyOf, latestOf, placesIn, requestsOf } from './ragged.js';
import { requireDefaults } from './switches.js';

export const LinearAttention = operator([3, 6], ({ inputs, attributes }) => {
  const [q, k, v, past, decay, beta] = inputs;
  requireDefaults(attributes, { state_window: 0 });
  return attendLinearly([q, k, v], past, gatesFor(attributes, decay, beta), attributes);
});

export const CausalConvWithState = operator([2, 4], ({ inputs, attributes }) => {
  const [x, weights, bias, past] = inputs;
  requireDefaults(attributes, {
    ...{ ndim: 1, state_window: 0, state_update_capacity: 0, state_channels_last: -1 },
    ...{ state_length: 0, input_channel_offset: 0, input_channels: 0 },
  });
  const dilation = countIn(attributes, 'dilation', 1);
  if (!attributes.flag('channels_last'))
    return convolveCausally([x, weights, bias, past], dilation, attributes);
  const results = convolveCausally(
    [channelsFirst(x), weights, bias, past && channelsFirst(past)],
    dilation,
    attributes,
  );
  return results.map((y) => reshape(transpose(y, [0, 2, 1]), x.shape.with(1, sizeOf(y, 2))));
});

/** The same over `[tokens, channels]`, where requests of different lengths lie one after another. */
export const VarlenCausalConvWithState = operator([3, 8], ({ inputs, attributes, label }) => {
  const [x, weights, offsets, bias, , counts, ...dynamic] = inputs;
  const past = requiredIn(inputs, 4);
  if (dynamic.some(Boolean)) throw unsupported('the input kernel_delta');
  requireDefaults(attributes, { delta_offset: 0, group_size: 1 });
  checkFloats(x, weights, bias, past);
  checkRank('the input', x, 2);
  const ragged = requestsOf(offsets, sizeOf(x, 0), label);
  const [channels, [size = 1]] = [sizeOf(x, 1), kernelOf(weights, 1, attributes)];
  const dilation = countIn(attributes, 'dilation', 1);
  const reach = dims.exact(dims.multiply(dims.subtract(size, 1), dilation));
  checkShape('the weights', weights, [channels, 1, size]);
  checkShape('initial_state', past, [sizeOf(ragged.starts, 0), channels, reach]);

  const rowAt = historyOf(transpose(past, [0, 2, 1]), x, ragged);
  const taps = subtract(multiply(iota('int32', [size], 0), dilation), reach);
  const windows = rowAt(asColumn(ragged.owners), add(asColumn(placesIn(ragged)), taps));
  const filters = transpose(reshape(weights, [channels, size]), [1, 0]);
  const sums = widened(windows, (wide) =>
    withBias(
      reduce(multiply(wide, convert(filters, wide.dtype)), 'add', [1]),
      bias && convert(bias, wide.dtype),
    ),
  );
  const { requests, places, isCaptured } = capturesOf(ragged, counts, attributes);
  const captured = select(asColumn(isCaptured), rowAt(requests, places), 0);
  return [
    activationIn(attributes)(sums),
    transpose(latestOf(rowAt, ragged, reach), [0, 2, 1]),
    captured,
  ];
});

/** From `[batch, length, ...channels]`. */
function channelsFirst(x: Value): Value {
  if (x.shape.length < 3)
    throw invalid(`it needs [batch, length, ...channels] where it has ${describe(x)}`);
  return transpose(reshape(x, [...x.shape.slice(0, 2), dims.product(x.shape.slice(2))]), [0, 2, 1]);
}

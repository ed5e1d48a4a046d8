// The layers of hybrid models, whose past has a fixed size.

import { invalid, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { describe, reshape, sizeOf, transpose, type Value } from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { convolveCausally } from '../../causal-convolution.js';
import { countIn } from '../../convolve.js';
import { attendLinearly, gatesFor } from '../../linear-heads.js';
import { operator } from '../../operator.js';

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

/** From `[batch, length, ...channels]`. */
function channelsFirst(x: Value): Value {
  if (x.shape.length < 3)
    throw invalid(`it needs [batch, length, ...channels] where it has ${describe(x)}`);
  return transpose(reshape(x, [...x.shape.slice(0, 2), dims.product(x.shape.slice(2))]), [0, 2, 1]);
}

/** For attributes whose other values only onnxruntime's CUDA kernels take. */
function requireDefaults(attributes: Attributes, defaults: Readonly<Record<string, number>>): void {
  for (const [name, usual] of Object.entries(defaults)) {
    const given = attributes.int(name, usual);
    if (given !== usual) throw unsupported(`the value ${given} of the attribute "${name}"`);
  }
}

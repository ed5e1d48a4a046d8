import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  concat,
  convert,
  elementwise,
  multiply,
  narrow,
  scalar,
  sizeOf,
  spanOf,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { convolve, correlate, countIn, kernelOf } from './convolve.js';
import { checkFloats, checkRank, checkShape } from './expectations.js';
import { operator } from './operator.js';
import { type Cut, overlapAdd } from './overlap-add.js';
import { autoPadOf, channelsLast, listIn, spaceOf } from './sliding.js';

export const Conv = operator([2, 3], ({ inputs: [x, weights, bias], attributes }) => {
  checkFloats(x, weights, bias);
  return convolve(x, weights, bias, attributes);
});

export const ConvTranspose = operator([2, 3], ({ inputs: [input, weights, bias], attributes }) => {
  checkFloats(input, weights, bias);
  const space = spaceOf(input);
  const cut = cutOf(space, kernelOf(weights, space.length, attributes), attributes);
  const groups = countIn(attributes, 'group', 1);
  const channels = dims.exact(sizeOf(input, 1));
  checkShape('the weights', weights, weights.shape.with(0, channels));
  if (channels % groups !== 0) {
    throw invalid(`${channels} channels do not divide into ${groups} groups`);
  }
  checkShape('the bias', bias, [dims.multiply(sizeOf(weights, 1), groups)]);
  return widened(input, (wide) =>
    channelsLast(wide, (x) => {
      const sums = overlapAdd(x, convert(weights, x.dtype), groups, cut);
      return bias ? add(sums, convert(bias, x.dtype)) : sums;
    }),
  );
});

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

/** The padding of a transposed convolution is what it cuts from its result. */
function cutOf(space: readonly Dim[], kernel: readonly Dim[], attributes: Attributes): Cut {
  const rank = space.length;
  const strides = listIn(attributes, 'strides', rank, 1);
  const dilations = listIn(attributes, 'dilations', rank, 1);
  const extra = listIn(attributes, 'output_padding', rank, 0);
  const pads = listIn(attributes, 'pads', 2 * rank, 0);
  const mode = autoPadOf(attributes);
  if (mode !== 'NOTSET' && pads.some((amount) => amount > 0)) {
    throw badFile(`it has both the pads ${format(pads)} and the auto_pad ${mode}`);
  }
  const strided = space.map((length, axis) => dims.multiply(length, strides[axis] as number));
  const full = strided.map((length, axis) => {
    const span = spanOf(kernel[axis] as Dim, dilations[axis] as number);
    return dims.sum([length, -(strides[axis] as number), span, extra[axis] as number]);
  });

  const wanted = statedLengths(attributes, rank) ?? (mode.startsWith('SAME') ? strided : undefined);
  const lengths =
    wanted ??
    full.map((length, axis) =>
      dims.subtract(length, (pads[axis] as number) + (pads[axis + rank] as number)),
    );
  if (lengths.some((length) => dims.less(length, 1))) {
    throw invalid(`the result would have the spatial sizes ${format(lengths)}`);
  }
  const half = mode === 'SAME_UPPER' ? dims.floorDivide : dims.ceilDivide;
  const starts = wanted?.map((length, axis) =>
    half(dims.max(dims.subtract(full[axis] as Dim, length), 0), 2),
  );
  return { strides, dilations, starts: starts ?? pads.slice(0, rank), lengths };
}

/** Some exporters put the batch and the channels in front. */
function statedLengths(attributes: Attributes, rank: number): readonly Dim[] | undefined {
  const stated = attributes.optionalInts('output_shape');
  if (!stated || stated.length === rank || stated.length === rank + 2) return stated?.slice(-rank);
  throw badFile(`the attribute "output_shape" must hold ${rank} sizes, but is ${format(stated)}`);
}

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import { add, convert, sizeOf, spanOf, type Value, widened } from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { countIn, kernelOf } from './convolve.js';
import { checkFloats, checkShape } from './expectations.js';
import { type Cut, overlapAdd } from './overlap-add.js';
import { autoPadOf, channelsLast, listIn, spaceOf } from './sliding.js';

/** ConvTranspose with all its attributes but `pads`, which has two amounts for each spatial axis. */
export function convolveTransposed(
  [input, weights, bias]: readonly [Value, Value, Value | undefined],
  pads: readonly Dim[],
  attributes: Attributes,
): Value {
  checkFloats(input, weights, bias);
  const space = spaceOf(input);
  const cut = cutOf(space, kernelOf(weights, space.length, attributes), pads, attributes);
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
}

/** The padding of a transposed convolution is what it cuts from its result. */
function cutOf(
  space: readonly Dim[],
  kernel: readonly Dim[],
  pads: readonly Dim[],
  attributes: Attributes,
): Cut {
  const rank = space.length;
  const strides = listIn(attributes, 'strides', rank, 1);
  const dilations = listIn(attributes, 'dilations', rank, 1);
  const extra = listIn(attributes, 'output_padding', rank, 0);
  const mode = autoPadOf(attributes);
  const strided = space.map((length, axis) => dims.multiply(length, strides[axis] as number));
  const full = strided.map((length, axis) => {
    const span = spanOf(kernel[axis] as Dim, dilations[axis] as number);
    return dims.sum([length, -(strides[axis] as number), span, extra[axis] as number]);
  });

  const wanted = statedLengths(attributes, rank) ?? (mode.startsWith('SAME') ? strided : undefined);
  const lengths =
    wanted ??
    full.map((length, axis) =>
      dims.subtract(length, dims.add(pads[axis] as Dim, pads[axis + rank] as Dim)),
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
  const stated = attributes.ints('output_shape', []);
  if (stated.length === 0) return undefined;
  if (stated.length === rank || stated.length === rank + 2) return stated.slice(-rank);
  throw badFile(`the attribute "output_shape" must hold ${rank} sizes, but is ${format(stated)}`);
}

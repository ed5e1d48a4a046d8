// Pooling over regions of an image. How many samples a bin takes depends on its region's size, so in
// primitives all bins have room for the most, and smaller ones leave some of their samples out.

import type { DType, Kernel, Kernels } from '@tensorport/core';
import type * as dims from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  fromSize,
  less,
  maximum,
  minimum,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, transpose } from '../ir/layout.js';
import { iota } from '../ir/literal.js';
import { reduce } from '../ir/reduce.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';
import { LINEAR } from './interpolate.js';
import { both, cornersOf, perPoint, tapsAt } from './taps.js';

/** Along one axis, `[regions, bins]`: where each bin's samples start, and how many it has. */
export interface Bins {
  readonly first: Value;
  readonly counts: Value;
}

/** Bins whose samples are `step` apart. */
export interface EvenBins extends Bins {
  readonly step: Value;
}

interface Alignment {
  readonly isMean: boolean;
  /** No bin has more samples along an axis. Only the expansion needs to know. */
  readonly room: dims.Dim;
}

/** Samples lie in `[regions, rows, columns, samples down, samples across]`. */
const SAMPLE_AXES = [3, 4];

const ROI_ALIGN = new Composite<Alignment>({
  expand({ operands }, { room, isMean }) {
    const [image, images] = operands as [Value, Value];
    const bins = [2, 5].map((at) => {
      const [first, step, counts] = operands.slice(at) as [Value, Value, Value];
      return { first, step, counts };
    });
    return align(image, images, bins, room, isMean);
  },

  call(node, { isMean }, { kernels }) {
    const kernel = roiAlignKernel(kernels, node.dtype);
    return kernel && callStep(kernel, node.operands, { mean: isMean }, node);
  },
});

/** The kernel that takes an image of this dtype, if there is one. */
export function roiAlignKernel({ roiAlign: kernel }: Kernels, dtype: DType): Kernel | undefined {
  return dtype === 'float32' ? kernel : undefined;
}

/**
 * Pools bilinear samples of `[N, height, width, C]` into `[regions, rows, columns, C]`. `images` are int64
 * and in range, and `bins` go down and then across.
 */
export function roiAlign(
  image: Value,
  images: Value,
  bins: readonly EvenBins[],
  how: Alignment,
): Value {
  const tables = bins.flatMap(({ first, step, counts }) => [first, step, counts]);
  const shape = [sizeOf(images, 0), ...bins.map(({ first }) => sizeOf(first, 1)), sizeOf(image, 3)];
  return ROI_ALIGN.make(how, [image, images, ...tables], { dtype: image.dtype, shape });
}

interface Samples {
  /** Repeats a table of one axis's bins for every sample. */
  spread(table: Value, axis: number): Value;
  readonly isSample: Value;
  /** For each bin. */
  readonly hasSamples: Value;
}

/** Gives every bin room for `room` samples along each axis. */
export function samplesOf(bins: readonly Bins[], room: dims.Dim): Samples {
  const [{ counts: down }, { counts: across }] = bins as [Bins, Bins];
  const shape = [...down.shape, sizeOf(across, 1), room, room];
  const spread = (table: Value, axis: number): Value => broadcast(table, shape, [0, axis + 1]);
  const isSample = [down, across]
    .map((counts, axis) => less(iota('int64', shape, axis + 3), spread(counts, axis)))
    .reduce(both);
  return { spread, isSample, hasSamples: less(0, totalsOf(bins)) };
}

/** How many samples each bin has: `[regions, rows, columns]`. */
function totalsOf(bins: readonly Bins[]): Value {
  const [down, across] = bins.map(({ counts }) => perPoint(maximum(counts, 0))) as [Value, Value];
  return multiply(down, transpose(across, [0, 2, 1]));
}

function align(
  image: Value,
  images: Value,
  bins: readonly EvenBins[],
  room: dims.Dim,
  isMean: boolean,
): Value {
  const { spread, isSample, hasSamples } = samplesOf(bins, room);
  const taps = bins.map(({ first, step }, axis) => {
    const size = sizeOf(image, axis + 1);
    const along = iota(first.dtype, isSample.shape, axis + 3);
    const at = add(spread(first, axis), multiply(along, spread(step, axis)));
    const end = fromSize(at.dtype, size);
    // A sample up to one element outside counts as on the border.
    const isInside = both(elementwise('lessOrEqual', -1, at), elementwise('lessOrEqual', at, end));
    const nearest = minimum(maximum(at, 0), subtract(end, 1));
    return tapsAt(nearest, size, LINEAR, 'border').map((tap) => ({ ...tap, isInside }));
  });
  const corners = cornersOf(image, [broadcast(images, isSample.shape, [0])], taps);
  // The standard takes the greatest weighted corner, not the greatest interpolated value.
  if (!isMean) return greatestSample(corners.reduce(maximum), isSample, hasSamples);
  const sums = reduce(select(perPoint(isSample), corners.reduce(add), 0), 'add', SAMPLE_AXES);
  return divide(sums, perPoint(convert(maximum(totalsOf(bins), 1), sums.dtype)));
}

/** A bin with no samples gives 0. */
export function greatestSample(samples: Value, isSample: Value, hasSamples: Value): Value {
  const maxima = reduce(select(perPoint(isSample), samples, -Infinity), 'maximum', SAMPLE_AXES);
  return select(perPoint(hasSamples), maxima, 0);
}

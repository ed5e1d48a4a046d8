import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  both,
  broadcast,
  convert,
  cornersOf,
  cumulative,
  divide,
  elementwise,
  equal,
  fromSize,
  gather,
  iota,
  LINEAR,
  less,
  multiply,
  narrow,
  perPoint,
  reduce,
  reshape,
  select,
  sizeOf,
  slide,
  subtract,
  tapsAt,
  type Value,
  wrapped,
} from '@tensorport/graph/ir';
import { shapeIn, sizesIn } from '../arguments.js';
import { checkFloats, checkRank, checkShape } from '../expectations.js';
import { LOWEST } from '../heads.js';
import { checkRegions, imagesOf } from '../image-regions.js';
import { wideFloat } from '../moments.js';
import { operator } from '../operator.js';
import { emptyResult, flatPositions, padded, poolOf, unfold } from '../pool-windows.js';
import { channelsLast, spaceOf } from '../sliding.js';
import { convolveTransposed } from '../transposed-convolution.js';

export { GridSample } from '../warping.js';

export const ConvTransposeWithDynamicPads = operator([2, 4], ({ inputs, attributes }) => {
  const [x, weights, given, bias] = inputs;
  const count = 2 * spaceOf(x).length;
  const pads = given ? sizesIn(given) : Array<number>(count).fill(0);
  if (pads.length !== count) throw invalid(`it needs ${count} pads, not ${dims.format(pads)}`);
  return convolveTransposed([x, weights, bias], pads, attributes);
});

export const CropAndResize = operator(4, ({ inputs, attributes, label }) => {
  const [input, rois, images, stated] = inputs;
  checkRegions(input, rois, 4);
  checkShape('batch_indices', images, [sizeOf(rois, 0)]);
  checkShape('crop_size', stated, [2]);
  const shape = [sizeOf(rois, 0), ...shapeIn(stated)];
  const isNearest = attributes.choice('mode', ['bilinear', 'nearest']) === 'nearest';
  const axes = spaceOf(input).map((size, axis) => {
    const last = fromSize(wideFloat(rois).dtype, dims.subtract(size, 1));
    const line = placesAlong(wideFloat(rois), axis, shape[axis + 1] as dims.Dim, last);
    const at = broadcast(line, shape, [0, axis + 1]);
    // A half rounds up.
    const place = isNearest ? elementwise('floor', add(at, 0.5)) : at;
    return {
      isInside: both(elementwise('lessOrEqual', 0, at), elementwise('lessOrEqual', at, last)),
      taps: tapsAt(place, size, isNearest ? undefined : LINEAR, 'border'),
    };
  });
  const batch = broadcast(imagesOf(images, input, label), shape, [0]);
  const isInside = perPoint(axes.map((axis) => axis.isInside).reduce(both));
  const taps = axes.map((axis) => axis.taps);
  const fill = attributes.float('extrapolation_value', 0);
  const crop = (x: Value): Value => select(isInside, cornersOf(x, [batch], taps).reduce(add), fill);
  return convert(channelsLast(wideFloat(input), crop), input.dtype);
});

/** `count` places from each region's start to exactly its end. One alone lies in the middle. */
function placesAlong(rois: Value, axis: number, count: dims.Dim, last: Value): Value {
  const [start, end] = [narrow(rois, 1, axis, 1), narrow(rois, 1, axis + 2, 1)];
  if (dims.equal(count, 1)) return multiply(multiply(add(start, end), 0.5), last);
  const steps = fromSize(rois.dtype, dims.subtract(count, 1));
  const pitch = divide(multiply(subtract(end, start), last), steps);
  const at = iota(rois.dtype, [1, count], 1);
  const places = add(multiply(start, last), multiply(at, pitch));
  return select(less(at, steps), places, multiply(end, last));
}

/** Each row of a window ends before its first masked element. */
export const MaxpoolWithMask = operator(2, ({ inputs: [x, mask], attributes }) => {
  checkFloats(x);
  checkRank('the mask', mask, x.shape.length);
  checkShape('the mask', mask, [...mask.shape.slice(0, 2), ...spaceOf(x)]);
  attributes.ignore('storage_order');
  const pool = poolOf(x, attributes);
  if (pool.emptyShape) return emptyResult(x.dtype, pool);
  const places = slide(spaceOf(padded(x, 0, pool)), pool.kernel, pool);
  const marks = unfold(marksFor(x, mask), 1, places, pool);
  const isKept = less(0, cumulative(marks, 'minimum', marks.shape.length - 1));
  const elements = select(isKept, unfold(x, LOWEST.float32, places, pool), LOWEST.float32);
  const kernelAxes = places.map((_, axis) => 3 + 2 * axis);
  return reduce(elements, 'maximum', kernelAxes);
});

/**
 * 0 for each element of `x` that is masked, and 1 for any other. As in onnxruntime, a plane's mask starts at
 * the plane's flat position modulo the number of masks, and never hides the first element of an image.
 */
function marksFor(x: Value, mask: Value): Value {
  const [planes, area] = [dims.product(x.shape.slice(0, 2)), dims.product(spaceOf(x))];
  const masks = dims.product(mask.shape.slice(0, 2));
  if (dims.equal(masks, 0) && !dims.equal(planes, 0)) throw invalid('the mask is empty');
  const shape = [planes, area];
  const within = iota('int64', shape, 1);
  const starts = wrapped(subtract(flatPositions(shape), within), fromSize('int64', masks));
  const flags = gather(reshape(mask, [dims.multiply(masks, area)]), add(starts, within), 0);
  const isShown = elementwise('notEqual', flags, 0);
  const marks = x.shape.length > 3 ? elementwise('or', isShown, equal(within, 0)) : isShown;
  return reshape(convert(marks, 'int32'), x.shape);
}

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  axesFrom,
  broadcast,
  convert,
  divide,
  elementwise,
  equal,
  fromSize,
  type Interpolation,
  interpolate,
  isFloat,
  type Line,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  ramp,
  rangeOf,
  reshape,
  resizeAxis,
  scalar,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { axesIn, type Real, realsIn, shapeIn } from './arguments.js';
import type { Attributes } from './attributes.js';
import { checkShape } from './expectations.js';
import { wideFloat } from './moments.js';
import { operator } from './operator.js';
import { keepingAspect, type Scaling, scaledBy } from './ratio.js';

const TRANSFORMS = [
  'half_pixel',
  'half_pixel_symmetric',
  'pytorch_half_pixel',
  'tf_half_pixel_for_nn',
  'align_corners',
  'asymmetric',
  'tf_crop_and_resize',
] as const;

const CUBIC_SLOPE = -0.75;

/** More than the rounding error of a blend, so that one that is whole in truth does not lose a unit. */
const LEEWAY = 1e-4;

interface Method extends Pick<Interpolation, 'mode' | 'cubicSlope' | 'excludesOutside'> {
  readonly transform: (typeof TRANSFORMS)[number];
  readonly rounding: (scaling: Scaling) => Interpolation['rounding'];
  readonly antialiases?: boolean;
  readonly extrapolation?: number;
  /** Set if the last corner of an axis that shrinks lies at its length before rounding. */
  readonly shrinksToFraction?: boolean;
}

/** What happens to one axis. A region's ends are fractions of its length. */
interface Change extends Scaling {
  readonly axis: number;
  readonly region?: readonly [Value, Value] | undefined;
}

export const Upsample = operator([1, 2], ({ inputs: [x, given], attributes, opset }) => {
  const stated = (): readonly number[] | undefined =>
    opset < 7
      ? [1, 1, attributes.float('height_scale'), attributes.float('width_scale')]
      : attributes.get('scales', 'floats');
  return resizeAsOfOld(x, given ? realsIn(given) : stated(), attributes);
});

export const Resize = operator([1, 4], ({ inputs, attributes, opset }) => {
  const [x, second] = inputs;
  if (opset < 11) return resizeAsOfOld(x, second && realsIn(second), attributes);
  // An empty tensor stands for an input that is left out.
  const [roi, scales, sizes] = inputs
    .slice(1)
    .map((y) => (y?.shape.some((size) => dims.equal(size, 0)) ? undefined : y));
  const rank = x.shape.length;
  const axes = axesIn(rank, attributes.ints('axes', axesFrom(0, rank)));
  const method = methodOf(attributes, opset);
  const scalings = scalingsOf(x, axes, scales, sizes, attributes);
  const isCrop = method.transform === 'tf_crop_and_resize';
  const changes = axes.map((axis, at) => ({
    ...(scalings[at] as Scaling),
    axis,
    region: isCrop ? regionIn(roi, at, axes.length) : undefined,
  }));
  return resize(x, changes, method);
});

/** Upsample, and Resize in operator set 10. */
function resizeAsOfOld(
  x: Value,
  scales: readonly Real[] | undefined,
  attributes: Attributes,
): Value {
  if (!scales) throw badFile('it has no scales');
  const changes = scaledAll(x.shape, scales).map((scaling, axis) => ({ ...scaling, axis }));
  const mode = attributes.choice('mode', ['nearest', 'linear', 'bilinear', 'cubic']);
  return resize(x, changes, {
    transform: 'asymmetric',
    mode: mode === 'bilinear' ? 'linear' : mode,
    cubicSlope: CUBIC_SLOPE,
    excludesOutside: false,
    rounding: roundingOfOld,
  });
}

function roundingOfOld({ to, from }: Scaling): Interpolation['rounding'] {
  return dims.less(to, from) ? 'ceil' : 'floor';
}

function methodOf(attributes: Attributes, opset: number): Method {
  const roundings = ['round_prefer_floor', 'round_prefer_ceil', 'floor', 'ceil', ''] as const;
  const rounding = attributes.choice('nearest_mode', roundings);
  return {
    transform: attributes.choice('coordinate_transformation_mode', TRANSFORMS),
    mode: attributes.choice('mode', ['nearest', 'linear', 'cubic']),
    cubicSlope: attributes.float('cubic_coeff_a', CUBIC_SLOPE),
    rounding: rounding ? () => rounding : roundingOfOld,
    antialiases: attributes.flag('antialias'),
    excludesOutside: attributes.flag('exclude_outside'),
    extrapolation: attributes.float('extrapolation_value', 0),
    // The standard's examples for operator set 19 say so. onnxruntime and PyTorch never do.
    shrinksToFraction: opset === 19,
  };
}

function scalingsOf(
  x: Value,
  axes: readonly number[],
  scales: Value | undefined,
  sizes: Value | undefined,
  attributes: Attributes,
): Scaling[] {
  const policies = ['stretch', 'not_larger', 'not_smaller'] as const;
  const policy = attributes.choice('keep_aspect_ratio_policy', policies);
  const lengths = axes.map((axis) => sizeOf(x, axis));
  if (scales && !sizes) return scaledAll(lengths, realsIn(scales));
  if (scales || !sizes) throw badFile('it needs either scales or sizes, and not both');
  const stated = shapeIn(sizes);
  if (stated.length !== axes.length) {
    throw invalid(`it needs ${axes.length} sizes, but has ${stated.length}`);
  }
  const own = stated.map((to, at) => ({ to, from: lengths[at] as dims.Dim, length: to }));
  const isEmpty = ({ from }: Scaling): boolean => dims.equal(from, 0);
  if (own.some((one) => isEmpty(one) && (policy !== 'stretch' || !dims.equal(one.to, 0)))) {
    throw invalid('an empty axis cannot be resized');
  }
  if (policy === 'stretch') return own;
  return keepingAspect(own, policy === 'not_larger' ? 'least' : 'greatest');
}

function scaledAll(lengths: readonly dims.Dim[], scales: readonly Real[]): Scaling[] {
  if (scales.length !== lengths.length) {
    throw invalid(`it needs ${lengths.length} scales, but has ${scales.length}`);
  }
  return lengths.map((length, at) => scaledBy(length, scales[at] as Real));
}

function regionIn(given: Value | undefined, at: number, count: number): [Value, Value] {
  if (!given) return [scalar('float32', 0), scalar('float32', 1)];
  const roi = asRows(given);
  checkShape('roi', roi, [2 * count]);
  const end = (position: number): Value => reshape(narrow(wideFloat(roi), 0, position, 1), []);
  return [end(at), end(at + count)];
}

function resize(input: Value, all: readonly Change[], method: Method): Value {
  const changes = all.filter(({ to, from, region }) => region || !dims.equal(to, from));
  const shape = input.shape.map((size, at) => all.find(({ axis }) => axis === at)?.length ?? size);
  if (shape.some((size) => dims.equal(size, 0))) return broadcast(scalar(input.dtype, 0), shape);
  // onnxruntime and PyTorch leave the input alone where a scale is too near 1 to change its shape.
  const isIdle = ({ axis, length, region }: Change): boolean =>
    !region && dims.equal(length, sizeOf(input, axis));
  // The axis that changes most is asked first, since its guard holds for most other calls.
  const growth = ({ axis, length }: Change): number =>
    Math.abs(dims.present(length) - dims.present(sizeOf(input, axis)));
  if (changes.toSorted((a, b) => growth(b) - growth(a)).every(isIdle)) return input;
  const made = method.antialiases ? changes.filter((change) => !isIdle(change)) : changes;
  const apply = (x: Value): Value =>
    made.reduce((part, change) => changed(part, change, method), x);
  return method.mode === 'nearest' ? apply(input) : asFloats(input, apply, method);
}

/** Integers come back within their range. As in onnxruntime, a plain linear blend rounds toward zero. */
function asFloats(x: Value, compute: (x: Value) => Value, { mode, antialiases }: Method): Value {
  if (isFloat(x.dtype)) return convert(compute(wideFloat(x)), x.dtype);
  if (x.dtype === 'bool') throw badFile('it cannot interpolate bool');
  const [least, greatest] = rangeOf(x.dtype).map(Number) as [number, number];
  const blend = compute(convert(x, greatest < 2 ** 8 ? 'float32' : 'float64'));
  const rounded =
    mode === 'linear' && !antialiases
      ? add(blend, multiply(elementwise('sign', blend), LEEWAY))
      : elementwise('round', blend);
  return convert(minimum(maximum(rounded, least), greatest), x.dtype);
}

function changed(x: Value, change: Change, method: Method): Value {
  const { mode, cubicSlope, antialiases, excludesOutside } = method;
  const { axis, to, from } = change;
  const isNearest = mode === 'nearest';
  const how: Interpolation = {
    mode,
    cubicSlope,
    excludesOutside,
    rounding: isNearest ? method.rounding(change) : 'floor',
    shrink: !isNearest && antialiases && dims.less(to, from) ? [to, from] : [],
  };
  if (!change.region) {
    const line = lineOf(sizeOf(x, axis), change, method);
    return resizeAxis(x, change.length, { ...how, axis, line });
  }

  const fractions = spread(change.region, change.length);
  const inside = minimum(maximum(fractions, 0), 1);
  const at = multiply(inside, fromSize(inside.dtype, dims.subtract(sizeOf(x, axis), 1)));
  const whole = elementwise('floor', at);
  const unit = scalar(at.dtype, 1);
  const places = { whole: convert(whole, 'int64'), part: subtract(at, whole), unit };
  const y = interpolate(x, axis, places, how);
  // Every fraction of an axis with one element is that element.
  if (dims.equal(sizeOf(x, axis), 1)) return y;
  const fill = convert(scalar('float32', method.extrapolation ?? 0), y.dtype);
  return select(broadcast(equal(fractions, inside), y.shape, [axis]), y, fill);
}

function lineOf(size: dims.Dim, { to, from, length }: Scaling, method: Method): Line {
  const { transform } = method;
  const halves = (offset: dims.Dim): Line => [dims.multiply(from, 2), offset, dims.multiply(to, 2)];
  const [last, lastResized] = [dims.subtract(size, 1), dims.subtract(length, 1)];
  const isPinned = transform === 'align_corners' || transform === 'pytorch_half_pixel';
  if (isPinned && dims.equal(length, 1)) return [0, 0, 1];
  switch (transform) {
    case 'asymmetric':
      return [from, 0, to];
    case 'align_corners':
      return method.shrinksToFraction && dims.less(to, from)
        ? [dims.multiply(last, from), 0, dims.subtract(dims.multiply(size, to), from)]
        : [last, 0, lastResized];
    case 'tf_half_pixel_for_nn':
      return halves(from);
    case 'half_pixel_symmetric':
      return halves(dims.subtract(dims.multiply(last, to), dims.multiply(lastResized, from)));
    default:
      return halves(dims.subtract(from, to));
  }
}

/** `count` evenly spaced numbers, of which the ends are exact. One alone lies in the middle. */
function spread([start, end]: readonly [Value, Value], count: dims.Dim): Value {
  if (dims.equal(count, 1)) return reshape(multiply(add(start, end), 0.5), [1]);
  const at = convert(ramp(count), start.dtype);
  const last = fromSize(start.dtype, dims.subtract(count, 1));
  return select(less(at, last), add(start, multiply(divide(at, last), subtract(end, start))), end);
}

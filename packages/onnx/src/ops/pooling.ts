import { elementCount } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  broadcast,
  divide,
  type Element,
  elementwise,
  equal,
  gather,
  headroomFor,
  identityOf,
  iota,
  isFloat,
  multiply,
  pad,
  type Reducer,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  scaledMeanInPlace,
  select,
  slide,
  spanOf,
  totalMagnitude,
  transpose,
  type Value,
  widened,
  window,
} from '@tensorport/graph/ir';
import type { Attributes } from './attributes.js';
import { lpNorm } from './norms.js';
import { operator } from './operator.js';
import {
  autoPadOf,
  channelsLast,
  kernelShapeIn,
  type Placement,
  padSpace,
  placementOf,
  shortfall,
  spaceOf,
} from './sliding.js';

interface Pool extends Placement {
  readonly kernel: readonly number[];
  /** The node's own padding, from which `after` differs under `ceil_mode`. */
  readonly statedAfter: readonly Dim[];
}

export const MaxPool = operator(1, ({ inputs: [x], attributes, outputCount }) => {
  const pool = poolOf(x, attributes);
  const isColumnMajor = attributes.flag('storage_order');
  const maxima = combine(x, 'maximum', pool);
  if (outputCount < 2) return maxima;
  const positions = positionsOf(maxima, x, pool);
  return [maxima, isColumnMajor ? toColumnMajor(positions, x.shape) : positions];
});

export const AveragePool = operator(1, ({ inputs: [input], attributes }) => {
  const pool = poolOf(input, attributes);
  const countsPadding = attributes.flag('count_include_pad');
  return onFloats(input, (x) => {
    const scale = headroomFor(totalMagnitude(x, spatialAxes(x)), elementCount(pool.kernel));
    const sums = combine(multiply(x, scale), 'add', pool);
    const counts = spaceOf(x).map((_, axis) =>
      broadcast(countsAlong(x, axis, pool, countsPadding), sums.shape, [axis + 2]),
    );
    return divide(divide(sums, counts.reduce(multiply)), scale);
  });
});

export const LpPool = operator(1, ({ inputs: [input], attributes }) => {
  const pool = poolOf(input, attributes);
  const p = orderOf(attributes);
  return onFloats(input, (x) => {
    if (p === 1) return combine(elementwise('abs', x), 'add', pool);
    const whole = padded(x, 0, pool);
    // Each window needs a scale of its own. A norm of norms takes one axis at a time, and so less memory.
    return slide(spaceOf(whole), pool.kernel, pool).reduce((rest: Value, count, axis) => {
      const norms = lpNorm(unfoldAxis(rest, axis, count, pool), [axis + 3], p);
      return reshape(norms, rest.shape.with(axis + 2, count));
    }, whole);
  });
});

export const GlobalMaxPool = operator(1, ({ inputs: [x] }) =>
  reduceInPlace(x, 'maximum', spatialAxes(x)),
);

export const GlobalAveragePool = operator(1, ({ inputs: [input] }) =>
  onFloats(input, (x) => scaledMeanInPlace(x, spatialAxes(x))),
);

export const GlobalLpPool = operator(1, ({ inputs: [input], attributes }) =>
  onFloats(input, (x) => lpNorm(x, spatialAxes(x), orderOf(attributes))),
);

function spatialAxes(x: Value): number[] {
  return axesFrom(2, spaceOf(x).length);
}

function onFloats(x: Value, compute: (wide: Value) => Value): Value {
  if (!isFloat(x.dtype)) throw badFile(`it cannot take ${x.dtype}`);
  return widened(x, compute);
}

function orderOf(attributes: Attributes): number {
  const p = attributes.int('p', 2);
  if (p < 1) throw badFile(`the attribute "p" must be 1 or more, but is ${p}`);
  return p;
}

function poolOf(x: Value, attributes: Attributes): Pool {
  const space = spaceOf(x);
  const kernel = kernelShapeIn(attributes, space.length);
  const placement = placementOf(space, kernel, attributes);
  const pool = { ...placement, kernel, statedAfter: placement.after };
  // The standard's sizes for automatic padding come out the same whichever way they round.
  if (!attributes.flag('ceil_mode') || autoPadOf(attributes) !== 'NOTSET') return pool;
  return { ...pool, after: space.map((length, axis) => paddingToRoundUp(length, axis, pool)) };
}

/** A last window may hang over the end, unless it would start in the padding there. */
function paddingToRoundUp(length: Dim, axis: number, pool: Pool): Dim {
  const stride = pool.strides[axis] as number;
  const span = spanOf(pool.kernel[axis] as number, pool.dilations[axis] as number);
  const end = dims.add(pool.before[axis] as Dim, length);
  const steps = dims.ceilDivide(
    dims.subtract(dims.add(end, pool.after[axis] as Dim), span),
    stride,
  );
  const count = dims.add(steps, dims.oneIfLess(dims.multiply(steps, stride), end));
  return shortfall(end, count, stride, span);
}

function combine(input: Value, reducer: Reducer, pool: Pool): Value {
  const whole = (spatial: readonly number[]): number[] => [1, ...spatial, 1];
  const sliding = { strides: whole(pool.strides), dilations: whole(pool.dilations) };
  return channelsLast(input, (x) =>
    window(padSpace(x, identityOf(reducer, x.dtype), pool), reducer, whole(pool.kernel), sliding),
  );
}

/** How many elements count towards the average of each window, along one spatial axis. */
function countsAlong(x: Value, axis: number, pool: Pool, countsPadding: boolean): Value {
  const [before, after] = [pool.before[axis], pool.after[axis]] as [Dim, Dim];
  const [countedBefore, countedAfter] = countsPadding
    ? [before, dims.min(after, pool.statedAfter[axis] as Dim)]
    : [0, 0];
  const length = dims.sum([countedBefore, x.shape[axis + 2] as Dim, countedAfter]);
  const counted = pad(
    broadcast(scalar(x.dtype, 1), [length]),
    scalar(x.dtype, 0),
    [dims.subtract(before, countedBefore)],
    [dims.subtract(after, countedAfter)],
  );
  const own = (list: readonly number[]): number[] => list.slice(axis, axis + 1);
  const sliding = { strides: own(pool.strides), dilations: own(pool.dilations) };
  return window(counted, 'add', own(pool.kernel), sliding);
}

/** The flat position in `x` of each window's first maximum. */
function positionsOf(maxima: Value, x: Value, pool: Pool): Value {
  const places = spaceOf(maxima);
  const nowhere = dims.product(x.shape);
  const elements = unfold(x, 0, places, pool);
  const positions = unfold(flatPositions(x.shape), nowhere, places, pool);
  const placeAxes = places.map((_, axis) => 2 + 2 * axis);
  const isMaximum = elementwise(
    'or',
    equal(elements, broadcast(maxima, elements.shape, [0, 1, ...placeAxes])),
    elementwise('notEqual', elements, elements),
  );
  const kernelAxes = placeAxes.map((axis) => axis + 1);
  return reduce(select(isMaximum, positions, scalar('int64', nowhere)), 'minimum', kernelAxes);
}

/** Splits each spatial axis in two: a window's place, and an element's place in that window. */
function unfold(x: Value, fill: Element, places: readonly Dim[], pool: Pool): Value {
  return places.reduceRight(
    (unfolded: Value, count, axis) => unfoldAxis(unfolded, axis, count, pool),
    padded(x, fill, pool),
  );
}

function padded(x: Value, fill: Element, { before, after }: Pool): Value {
  return pad(x, scalar(x.dtype, fill), [0, 0, ...before], [0, 0, ...after]);
}

function unfoldAxis(x: Value, axis: number, count: Dim, pool: Pool): Value {
  const shape = [count, pool.kernel[axis] as number];
  const starts = multiply(iota('int64', shape, 0), pool.strides[axis] as number);
  const offsets = multiply(iota('int64', shape, 1), pool.dilations[axis] as number);
  return gather(x, add(starts, offsets), axis + 2);
}

function flatPositions(shape: readonly Dim[]): Value {
  return reshape(iota('int64', [dims.product(shape)], 0), shape);
}

/** Renumbers positions so that the first spatial axis varies fastest. */
function toColumnMajor(positions: Value, shape: readonly Dim[]): Value {
  const reversal = [0, 1, ...axesFrom(2, shape.length - 2).reverse()];
  const table = transpose(flatPositions(reversal.map((axis) => shape[axis] as Dim)), reversal);
  return gather(reshape(table, [dims.product(shape)]), positions, 0);
}

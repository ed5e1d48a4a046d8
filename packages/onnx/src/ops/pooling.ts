import { elementCount } from '@tensorport/core/backend';
import { badFile } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcast,
  divide,
  elementwise,
  equal,
  gather,
  headroomFor,
  isFloat,
  multiply,
  pad,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  scaledMeanInPlace,
  select,
  slide,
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
  combine,
  emptyResult,
  flatPositions,
  type Pool,
  padded,
  poolOf,
  reached,
  unfold,
  unfoldAxis,
} from './pool-windows.js';
import { spaceOf } from './sliding.js';

export const MaxPool = operator(1, ({ inputs: [x], attributes, outputCount }) => {
  const pool = poolOf(x, attributes);
  const isColumnMajor = attributes.flag('storage_order');
  if (pool.emptyShape) {
    const nothing = emptyResult(x.dtype, pool);
    return outputCount < 2 ? nothing : [nothing, emptyResult('int64', pool)];
  }
  const maxima = combine(x, 'maximum', pool);
  if (outputCount < 2) return maxima;
  const positions = positionsOf(maxima, x, pool);
  return [maxima, isColumnMajor ? toColumnMajor(positions, x.shape) : positions];
});

export const AveragePool = operator(1, ({ inputs: [input], attributes, opset }) => {
  const plain = poolOf(input, attributes);
  // Before operator set 19, onnxruntime counts all of a window that is longer than its axis.
  const countsOverhang = opset < 19 && !attributes.flag('ceil_mode');
  const pool = countsOverhang ? { ...plain, statedAfter: plain.after } : plain;
  const countsPadding = attributes.flag('count_include_pad');
  if (pool.emptyShape) return emptyResult(input.dtype, pool);
  return onFloats(input, (x) => {
    const scale = headroomFor(totalMagnitude(x, spatialAxes(x)), elementCount(pool.kernel));
    const sums = combine(multiply(x, scale), 'add', pool);
    const counts = spaceOf(x).map((_, axis) =>
      broadcast(countsAlong(reached(x, pool), axis, pool, countsPadding), sums.shape, [axis + 2]),
    );
    return divide(divide(sums, counts.reduce(multiply)), scale);
  });
});

export const LpPool = operator(1, ({ inputs: [input], attributes }) => {
  const pool = poolOf(input, attributes);
  const p = orderOf(attributes);
  if (pool.emptyShape) return emptyResult(input.dtype, pool);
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

/** Renumbers positions so that the first spatial axis varies fastest. */
function toColumnMajor(positions: Value, shape: readonly Dim[]): Value {
  const reversal = [0, 1, ...axesFrom(2, shape.length - 2).reverse()];
  const table = transpose(flatPositions(reversal.map((axis) => shape[axis] as Dim)), reversal);
  return gather(reshape(table, [dims.product(shape)]), positions, 0);
}

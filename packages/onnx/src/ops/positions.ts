// Reading and writing a tensor at positions that other tensors give.

import { badFile, invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  check,
  convert,
  describe,
  divide,
  fromSize,
  gather,
  iota,
  less,
  multiply,
  narrow,
  type Reducer,
  reshape,
  scatter,
  select,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';

/** Checks indices into an axis of `size`, and turns those that count from its end into positions. */
export function positions(indices: Value, size: Dim, label: string): Value {
  checkIndexType(indices);
  // StableHLO clamps an index that is out of range, and gives a wrong answer in silence.
  const checked = check(indices, indices, {
    low: dims.multiply(size, -1),
    high: dims.subtract(size, 1),
    problem: `${label}: an index must be from {low} to {high}, but is {found}`,
  });
  return fromStart(checked, size);
}

export function checkIndexType({ dtype }: Value): void {
  if (dtype !== 'int64' && dtype !== 'int32') {
    throw badFile(`indices must be int32 or int64, not ${dtype}`);
  }
}

/** Indices into an axis of `size`, with those that count from its end counted from its start. */
export function fromStart(indices: Value, size: Dim): Value {
  return select(less(indices, 0), add(indices, fromSize(indices.dtype, size)), indices);
}

/** The coordinates in `x` that GatherElements and ScatterElements mean by `indices`, checked. */
export function elementsAt(x: Value, indices: Value, along: number, label: string): Value[] {
  const axis = axisIn(x.shape.length, along);
  const fits = (size: Dim, own: number): boolean =>
    own === axis || !dims.less(sizeOf(x, own), size);
  if (indices.shape.length !== x.shape.length || !indices.shape.every(fits)) {
    throw invalid(`${describe(indices)} must fit in ${describe(x)} except on axis ${axis}`);
  }
  return coordinatesAlong(positions(indices, sizeOf(x, axis), label), axis);
}

/** The coordinates in `x` that GatherND and ScatterND mean by `indices`, checked. */
export function pointsAt(x: Value, indices: Value, batchRank: number, label: string): Value[] {
  const shape = indices.shape.slice(0, -1);
  const depth = dims.exact(indices.shape.at(-1) ?? 0);
  const isBatched =
    batchRank >= 0 &&
    batchRank <= shape.length &&
    dims.equalShapes(shape.slice(0, batchRank), x.shape.slice(0, batchRank));
  if (!isBatched || depth < 1 || batchRank + depth > x.shape.length) {
    const batch = batchRank === 0 ? '' : ` with batch_dims of ${batchRank}`;
    throw invalid(`${describe(indices)} does not hold coordinates in ${describe(x)}${batch}`);
  }
  const given = axesFrom(0, depth).map((at) => {
    const column = reshape(narrow(indices, shape.length, at, 1), shape);
    return positions(column, sizeOf(x, batchRank + at), label);
  });
  return [...axesFrom(0, batchRank).map((axis) => iota('int64', shape, axis)), ...given];
}

/** The coordinates of each element of `indices`, with its value in place of that along `axis`. */
export function coordinatesAlong(indices: Value, axis: number): Value[] {
  return indices.shape.map((_, own) =>
    own === axis ? indices : iota('int64', indices.shape, own),
  );
}

/** NumPy's `take_along_axis`, with no broadcasting. The indices are in range and not negative. */
export function gatherElements(x: Value, indices: Value, axis: number): Value {
  return gatherPoints(x, coordinatesAlong(indices, axis));
}

/**
 * NumPy's `x[a, b, …]`: one tensor of coordinates for each leading axis, in range and not negative.
 * They broadcast together, and their shape takes the place of those axes.
 */
export function gatherPoints(x: Value, coordinates: readonly Value[]): Value {
  return gather(asRows(x, coordinates.length), rowsAt(x, coordinates), 0);
}

/** `x`, with `updates` combined into what `gatherPoints` would read. They have its shape. */
export function scatterPoints(
  x: Value,
  coordinates: readonly Value[],
  updates: Value,
  reducer: Reducer | 'replace',
): Value {
  const places = rowsAt(x, coordinates);
  const rank = places.shape.length;
  const expected = [...places.shape, ...x.shape.slice(coordinates.length)];
  if (!dims.equalShapes(updates.shape, expected)) {
    throw invalid(`the updates must be ${dims.format(expected)}, but are ${describe(updates)}`);
  }
  if (places.shape.includes(0)) return x;
  const rows = asRows(x, coordinates.length);
  return reshape(scatter(rows, asRows(places, rank), asRows(updates, rank), reducer), x.shape);
}

/** `x` with its first `count` axes merged into one. */
export function asRows(x: Value, count = x.shape.length): Value {
  return reshape(x, [dims.product(x.shape.slice(0, count)), ...x.shape.slice(count)]);
}

/** Positions that are not negative, on an axis that starts again after `period`. */
export function wrapped(places: Value, period: Value): Value {
  return subtract(places, multiply(divide(places, period), period));
}

function rowsAt(x: Value, coordinates: readonly Value[]): Value {
  return coordinates
    .map((coordinate) => convert(coordinate, 'int64'))
    .reduce((row, next, axis) => add(multiply(row, fromSize('int64', sizeOf(x, axis))), next));
}

// Reading and writing a tensor at positions that other tensors give.

import { badFile, invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  asRows,
  axesFrom,
  check,
  coordinatesAlong,
  describe,
  fromSize,
  iota,
  less,
  narrow,
  type Reducer,
  reshape,
  rowsAt,
  scatter,
  select,
  sizeOf,
  type Value,
} from '@tensorport/graph/ir';
import { axisIn } from './arguments.js';
import type { Attributes } from './attributes.js';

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

/** `x` and the axis of its slices. With no `axis`, those are its elements. */
export function slicesOf(x: Value, attributes: Attributes): { x: Value; axis: number } {
  if (!attributes.has('axis')) return { x: asRows(x), axis: 0 };
  return { x, axis: axisIn(x.shape.length, attributes.int('axis')) };
}

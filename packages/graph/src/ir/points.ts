// Reads a tensor at positions that other tensors give.

import * as dims from './dim.js';
import { add, convert, divide, fromSize, multiply, subtract } from './elementwise.js';
import { gather, reshape } from './layout.js';
import { iota } from './literal.js';
import { sizeOf, type Value } from './value.js';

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

/** `x` with its first `count` axes merged into one. */
export function asRows(x: Value, count = x.shape.length): Value {
  return reshape(x, [dims.product(x.shape.slice(0, count)), ...x.shape.slice(count)]);
}

/** Positions that are not negative, on an axis that starts again after `period`. */
export function wrapped(places: Value, period: Value): Value {
  return subtract(places, multiply(divide(places, period), period));
}

/** The rows of `asRows(x, coordinates.length)` that these coordinates mean. */
export function rowsAt(x: Value, coordinates: readonly Value[]): Value {
  return coordinates
    .map((coordinate) => convert(coordinate, 'int64'))
    .reduce((row, next, axis) => add(multiply(row, fromSize('int64', sizeOf(x, axis))), next));
}

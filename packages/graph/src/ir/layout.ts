// The primitives that move elements without changing them.

import type { DType } from '@tensorport/core';
import { DTYPES } from '@tensorport/core/backend';
import { badFile, invalid } from '../errors.js';
import * as dims from './dim.js';
import { type Dim, format } from './dim.js';
import { elementAt, elementsOf, scalar, tabulate } from './literal.js';
import {
  axesFrom,
  describe,
  is,
  isFloat,
  make,
  operand,
  type Reducer,
  sizeOf,
  type Value,
} from './value.js';

/** Like `dims.equal`, with no guard if they differ. A size of 1 broadcasts to another 1 just as well. */
function isAlike(a: Dim, b: Dim): boolean {
  return dims.present(a) === dims.present(b) && dims.equal(a, b);
}

function isIdentical(a: readonly Dim[], b: readonly Dim[]): boolean {
  return a === b || (a.length === b.length && a.every((size, axis) => size === b[axis]));
}

/** The shape that NumPy's rules give to an operation on these. */
export function broadcastShapes(shapes: readonly (readonly Dim[])[]): Dim[] {
  const first = shapes.find((shape) => shape.length > 0) ?? [];
  if (shapes.every((shape) => shape.length === 0 || isIdentical(shape, first))) return [...first];
  const rank = shapes.reduce((most, shape) => Math.max(most, shape.length), 0);
  const combine = (a: Dim, b: Dim): Dim => {
    if (a === 1) return b;
    if (b === 1) return a;
    if (isAlike(a, b)) return dims.isNumber(b) ? b : a;
    if (isAlike(a, 1)) return b;
    if (isAlike(b, 1)) return a;
    // Each guard says why it fails, so that the calls that pass them fail alike.
    for (const [x, y] of [
      [a, b],
      [a, 1],
      [b, 1],
    ] as [Dim, Dim][])
      dims.equal(x, y);
    throw invalid(
      `the shapes ${shapes.map(format).join(' and ')} do not broadcast: a size of ${dims.present(a)} meets one of ${dims.present(b)}`,
    );
  };
  return axesFrom(-rank, rank).map((axis) =>
    shapes.map((shape) => shape.at(axis) ?? 1).reduce(combine),
  );
}

/** Repeats `x` to fill `shape`. Its axes become `axes`, which ascend: by default the last ones. */
export function broadcast(
  x: Value,
  shape: readonly Dim[],
  axes: readonly number[] = axesFrom(shape.length - x.shape.length, x.shape.length),
): Value {
  if (isIdentical(x.shape, shape) && axes.every((axis, own) => axis === own)) return x;
  const fits = (size: Dim, axis: number): boolean => {
    const target = shape[axes[axis] as number];
    return (
      target !== undefined &&
      (size === 1 || isAlike(size, target) || dims.equal(size, 1) || dims.equal(size, target))
    );
  };
  if (!x.shape.every(fits)) {
    throw invalid(`the shape ${format(x.shape)} does not broadcast to ${format(shape)}`);
  }
  if (dims.sameShape(x.shape, shape)) return x;
  if (is(x, 'broadcast')) {
    const composed = x.operation.axes.map((axis) => axes[axis] as number);
    return broadcast(operand(x), shape, composed);
  }
  const source = (index: readonly number[]): number[] =>
    axes.map((axis, own) => (x.shape[own] === 1 ? 0 : (index[axis] as number)));
  // A float stays a broadcast, which is how fusion recognizes a bias.
  const folded = !isFloat(x.dtype) && tabulate(x.dtype, shape, (at) => elementAt(x, source(at)));
  return folded || make({ kind: 'broadcast', axes }, [x], x.dtype, shape);
}

export function reshape(x: Value, shape: readonly Dim[]): Value {
  if (dims.sameShape(x.shape, shape)) return x;
  const from = dims.product(x.shape);
  const to = dims.product(shape);
  if (!dims.equal(from, to)) {
    throw invalid(
      `the ${dims.present(from)} elements of ${format(x.shape)} do not fill the shape ${format(shape)}`,
    );
  }
  if (is(x, 'reshape')) return reshape(operand(x), shape);
  const folded = tabulate(x.dtype, shape, (_, flat) => elementsOf(x)?.[flat]);
  return folded ?? make({ kind: 'reshape' }, [x], x.dtype, shape);
}

/** Axis `i` of the result is axis `permutation[i]` of `x`. */
export function transpose(x: Value, permutation: readonly number[]): Value {
  if (permutation.every((axis, position) => axis === position)) return x;
  if (is(x, 'transpose')) {
    const composed = permutation.map((axis) => x.operation.permutation[axis] as number);
    return transpose(operand(x), composed);
  }
  const shape = permutation.map((axis) => sizeOf(x, axis));
  const source = (index: readonly number[]): number[] =>
    x.shape.map((_, axis) => index[permutation.indexOf(axis)] as number);
  const folded = tabulate(x.dtype, shape, (index) => elementAt(x, source(index)));
  return folded ?? make({ kind: 'transpose', permutation }, [x], x.dtype, shape);
}

/** Along each axis, `shape` elements from `starts` on, `steps` apart. A step may be negative. */
export function slice(
  x: Value,
  starts: readonly Dim[],
  shape: readonly Dim[],
  steps: readonly number[] = shape.map(() => 1),
): Value {
  if (dims.sameShape(x.shape, shape) && steps.every((step) => step === 1)) return x;
  const source = (index: readonly number[]): number[] =>
    index.map((part, axis) => (starts[axis] as number) + part * (steps[axis] as number));
  const folded =
    starts.every(dims.isNumber) && tabulate(x.dtype, shape, (index) => elementAt(x, source(index)));
  return folded || make({ kind: 'slice', starts, steps }, [x], x.dtype, shape);
}

/** `length` elements along one axis. */
export function narrow(x: Value, axis: number, start: Dim, length: Dim): Value {
  const starts = x.shape.map((_, own) => (own === axis ? start : 0));
  return slice(x, starts, x.shape.with(axis, length));
}

/** Parts of these lengths, one after another along an axis. */
export function partsAlong(x: Value, axis: number, lengths: readonly Dim[]): Value[] {
  let end: Dim = 0;
  return lengths.map((length) => {
    const start = end;
    end = dims.add(start, length);
    return narrow(x, axis, start, length);
  });
}

export function concat(parts: readonly Value[], axis: number): Value {
  const [first] = parts as [Value];
  for (const part of parts) {
    if (part.dtype !== first.dtype) throw badFile(`it mixes ${first.dtype} and ${part.dtype}`);
    const rest = (value: Value): Dim[] => value.shape.map((size, own) => (own === axis ? 0 : size));
    if (!dims.equalShapes(rest(part), rest(first))) {
      throw invalid(`${describe(first)} and ${describe(part)} must agree except on axis ${axis}`);
    }
  }
  const filled = parts.filter((part) => sizeOf(part, axis) !== 0);
  if (filled.length <= 1) return filled[0] ?? first;
  const shape = first.shape.with(axis, dims.sum(filled.map((part) => sizeOf(part, axis))));
  const folded =
    filled.every((part) => is(part, 'literal')) &&
    tabulate(first.dtype, shape, (index) => {
      let position = index[axis] as number;
      for (const part of filled) {
        const size = sizeOf(part, axis) as number;
        if (position < size) return elementAt(part, index.with(axis, position));
        position -= size;
      }
      return undefined;
    });
  if (folded) return folded;
  const { dtype } = first;
  if (DTYPES[dtype].bits >= 8) return make({ kind: 'concat', axis }, filled, dtype, shape);
  // XLA ends the process when it joins elements that share a byte.
  const as = (to: DType, x: Value): Value => make({ kind: 'convert' }, [x], to, x.shape);
  const wide = filled.map((part) => as(isFloat(dtype) ? 'float32' : 'int8', part));
  return as(dtype, concat(wide, axis));
}

/** Surrounds `x` with the scalar `fill`. No amount is negative. */
export function pad(x: Value, fill: Value, before: readonly Dim[], after: readonly Dim[]): Value {
  if ([...before, ...after].every((amount) => amount === 0)) return x;
  const shape = x.shape.map((size, axis) => dims.sum([before[axis] ?? 0, size, after[axis] ?? 0]));
  return make({ kind: 'pad', before }, [x, fill], x.dtype, shape);
}

/** `x` between so many zeros along one axis. */
export function withZeros(x: Value, axis: number, before: Dim, after: Dim): Value {
  const none: Dim[] = x.shape.map(() => 0);
  return pad(x, scalar(x.dtype, 0), none.with(axis, before), none.with(axis, after));
}

/** Replaces an axis of `x` by the axes of `indices`, which are in range and not negative. */
export function gather(x: Value, indices: Value, axis: number): Value {
  const shape = x.shape.toSpliced(axis, 1, ...indices.shape);
  const known = elementsOf(indices);
  const rank = indices.shape.length;
  const folded =
    known?.every(dims.isNumber) &&
    tabulate(x.dtype, shape, (index) => {
      const position = elementAt(indices, index.slice(axis, axis + rank)) as number;
      return elementAt(x, index.toSpliced(axis, rank, position));
    });
  if (folded) return folded;
  if (known?.length === 1) return reshape(narrow(x, axis, known[0] as Dim, 1), shape);
  return make({ kind: 'gather', axis }, [x, indices], x.dtype, shape);
}

/**
 * `x`, with row `i` of `updates` combined into row `indices[i]`. The indices are a vector, in range and
 * not negative. Which of two updates replaces a row is left open.
 */
export function scatter(
  x: Value,
  indices: Value,
  updates: Value,
  reducer: Reducer | 'replace',
): Value {
  if (x.dtype !== updates.dtype) throw badFile(`it mixes ${x.dtype} and ${updates.dtype}`);
  const expected = x.shape.with(0, sizeOf(indices, 0));
  if (!dims.equalShapes(updates.shape, expected)) {
    throw invalid(`the updates must be ${format(expected)}, but are ${format(updates.shape)}`);
  }
  return make({ kind: 'scatter', reducer }, [x, indices, updates], x.dtype, x.shape);
}

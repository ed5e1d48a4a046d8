// The primitives that combine elements along axes.

import type { DType } from '@tensorport/core';
import { badFile, invalid } from '../errors.js';
import * as dims from './dim.js';
import { divide, elementwise, fromSize } from './elementwise.js';
import { reshape } from './layout.js';
import { scalar, toElement } from './literal.js';
import {
  ascending,
  describe,
  type Element,
  is,
  isFloat,
  make,
  type Reducer,
  rangeOf,
  sizeOf,
  type Value,
} from './value.js';

/** Combines the elements along `axes`, which the result lacks. */
export function reduce(x: Value, reducer: Reducer, axes: readonly number[]): Value {
  if (axes.length === 0) return x;
  if (is(x, 'literal') && x.shape.length === 1 && !isFloat(x.dtype) && x.dtype !== 'bool') {
    const elements = x.operation.elements.map((element) => scalar(x.dtype, element));
    const [first = scalar(x.dtype, identityOf(reducer, x.dtype)), ...rest] = elements;
    return rest.reduce((a, b) => elementwise(reducer, a, b), first);
  }
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  const sorted = ascending(axes);
  return make({ kind: 'reduce', reducer, axes: sorted }, [x], x.dtype, shape);
}

/** Like `reduce`, but each of `axes` stays, with a size of 1. */
export function reduceInPlace(x: Value, reducer: Reducer, axes: readonly number[]): Value {
  return reshape(reduce(x, reducer, axes), shapeInPlace(x, axes));
}

export function meanInPlace(x: Value, axes: readonly number[]): Value {
  return divide(reduceInPlace(x, 'add', axes), countAlong(x, axes));
}

export function shapeInPlace({ shape }: Value, axes: readonly number[]): dims.Dim[] {
  return shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
}

/** How many elements lie along `axes`, as a scalar of the dtype of `x`. */
export function countAlong(x: Value, axes: readonly number[]): Value {
  return fromSize(x.dtype, dims.product(axes.map((axis) => sizeOf(x, axis))));
}

/** The element that leaves every other unchanged. */
export function identityOf(reducer: Reducer, dtype: DType): Element {
  if (reducer === 'add') return 0;
  if (reducer === 'multiply') return 1;
  const [least, greatest] = isFloat(dtype) ? [-Infinity, Infinity] : rangeOf(dtype);
  return toElement(reducer === 'maximum' ? least : greatest);
}

/** The product of `[...batch, ...rows, K]` and `[...batch, K, N]`: `[...batch, ...rows, N]`. */
export function dot(a: Value, b: Value): Value {
  if (a.dtype !== b.dtype) throw badFile(`it mixes ${a.dtype} and ${b.dtype}`);
  if (!dims.equal(sizeOf(a, -1), sizeOf(b, -2))) {
    throw invalid(`${describe(a)} cannot multiply ${describe(b)}: the inner sizes differ`);
  }
  const operation = { kind: 'dot', batchRank: b.shape.length - 2 } as const;
  return make(operation, [a, b], a.dtype, a.shape.with(-1, sizeOf(b, -1)));
}

// Reads arithmetic by what it computes, so that fusion does not depend on an exporter's spelling.

import { same, sameShape } from '../ir/dim.js';
import { broadcast, reshape } from '../ir/layout.js';
import { splatOf } from '../ir/literal.js';
import { shapeInPlace } from '../ir/reduce.js';
import { type Elementwise, is, operand, type Reducer, sizeOf, type Value } from '../ir/value.js';
import { MEAN } from './mean.js';

const MAX_DEPTH = 6;

/** The operands of `value`, if it is this elementwise primitive. */
export function operandsOf(value: Value, name: Elementwise): readonly [Value, Value] | undefined {
  const matches = is(value, 'elementwise') && value.operation.name === name;
  return matches ? (value.operands as [Value, Value]) : undefined;
}

/** `scale` times each of `factors`. */
export interface Product {
  readonly scale: number;
  readonly factors: readonly Value[];
}

/** Any value as a product, however its multiplications and its divisions by numbers are nested. */
export function asProduct(value: Value, depth = 0): Product {
  const number = splatOf(value);
  if (number !== undefined) return { scale: number, factors: [] };
  const product = operandsOf(value, 'multiply');
  const quotient = operandsOf(value, 'divide');
  const divisor = quotient && splatOf(quotient[1]);
  if (depth < MAX_DEPTH && product) {
    const [a, b] = product.map((part) => asProduct(part, depth + 1)) as [Product, Product];
    return { scale: a.scale * b.scale, factors: [...a.factors, ...b.factors] };
  }
  if (depth < MAX_DEPTH && quotient && divisor) {
    const { scale, factors } = asProduct(quotient[0], depth + 1);
    return { scale: scale / divisor, factors };
  }
  return { scale: 1, factors: [value] };
}

/** The first result of `match` on two operands, in either order. */
export function eitherWay<T>(
  operands: readonly Value[] | undefined,
  match: (a: Value, b: Value) => T | undefined,
): T | undefined {
  const [a, b, ...rest] = operands ?? [];
  return a && b && rest.length === 0 ? (match(a, b) ?? match(b, a)) : undefined;
}

/** Whether two coefficients agree as far as float32 can tell. */
export function isClose(actual: number | undefined, expected: number): boolean {
  return actual !== undefined && Math.abs(actual - expected) <= 3e-7 * Math.abs(expected);
}

/** `value` with a size of 1 on each axis along which it only repeats. */
export function compact(value: Value): Value {
  if (!is(value, 'broadcast')) return value;
  const source = operand(value);
  const shape = value.shape.map((_, axis) => source.shape[value.operation.axes.indexOf(axis)] ?? 1);
  return reshape(source, shape);
}

/** The vector that `value` repeats in every row, if it is fixed. */
export function asRow(value: Value): Value | undefined {
  const source = compact(value);
  const isRow = source.shape.length > 0 && source.shape.slice(0, -1).every((size) => size === 1);
  if (!source.isFixed || !isRow) return undefined;
  return broadcast(reshape(source, source.shape.slice(-1)), [sizeOf(value, -1)]);
}

/** A sum, a maximum or the like of `source`. */
export interface Reduction {
  readonly source: Value;
  readonly reducer: Reducer | 'mean';
  readonly axes: readonly number[];
}

/** The reduction that `value` is, with its axes left in place or repeated. */
export function reductionBehind(value: Value): Reduction | undefined {
  const column = compact(value);
  const reduced = is(column, 'reshape') ? operand(column) : undefined;
  const how = is(reduced, 'reduce') ? reduced.operation : MEAN.attributesOf(reduced);
  if (!reduced || !how) return undefined;
  const source = operand(reduced);
  const isInPlace = sameShape(column.shape, shapeInPlace(source, how.axes));
  return isInPlace ? { reducer: 'mean', ...how, source } : undefined;
}

/** What `value` has reduced along its last axis, with that axis left in place or repeated. */
export function reducedFrom(value: Value, reducer: Reducer | 'mean'): Value | undefined {
  const found = reductionBehind(value);
  if (found?.reducer !== reducer) return undefined;
  return found.axes.join() === `${found.source.shape.length - 1}` ? found.source : undefined;
}

/** Whether the two agree in their last two sizes, so that a reshape between them moves whole matrices. */
export function hasSameMatrices(a: Value, b: Value): boolean {
  const hasMatrices = a.shape.length >= 2 && b.shape.length >= 2;
  return hasMatrices && [-2, -1].every((axis) => same(sizeOf(a, axis), sizeOf(b, axis)));
}

// Tensors whose elements the tracer knows. Primitives fold them, which absorbs a model's arithmetic
// on shapes. Weights are never literals: they fold on the device.

import { type DType, type HostTensor, toFloat32 } from '@tensorport/core';
import { arrayOver, bytesOf, DTYPES, elementCount } from '@tensorport/core/backend';
import * as dims from './dim.js';
import {
  checkAxisCount,
  type Element,
  is,
  isFloat,
  isInteger,
  make,
  operand,
  rangeOf,
  type Value,
  type Weight,
} from './value.js';

/** Enough for any list of sizes, axes or pads. */
export const MAX_INTEGERS = 128;
/** Enough for coefficients and scales. */
export const MAX_FLOATS = 8;

export function literal(
  dtype: DType,
  shape: readonly number[],
  elements: readonly Element[],
): Value {
  return make({ kind: 'literal', elements }, [], dtype, shape);
}

export function scalar(dtype: DType, element: Element): Value {
  return literal(dtype, [], [element]);
}

/** A list of sizes as a tensor. */
export function vector(elements: readonly Element[]): Value {
  return literal('int64', [elements.length], elements);
}

/** A tensor from the model's file: a literal if it is small, and otherwise a weight. */
export function constant(weight: Weight): Value {
  const { dtype, shape } = weight;
  if (isSmall(dtype, shape)) return literal(dtype, shape, decode(weight));
  return make({ kind: 'weight', weight }, [], dtype, shape);
}

/** The numbers of an attribute as a tensor. A long list becomes a weight, and stays out of the text. */
export function listed(
  dtype: 'int64' | 'float32',
  shape: readonly number[],
  numbers: readonly (number | bigint)[],
): Value {
  const array = dtype === 'int64' ? int64Array(numbers) : new Float32Array(numbers as number[]);
  return constant({ dtype, shape, bytes: bytesOf(array) });
}

/** It writes the halves of a number itself, since a bigint for each takes twenty times as long. */
export function int64Array(integers: readonly (number | bigint)[]): BigInt64Array {
  const array = new BigInt64Array(integers.length);
  const halves = new Int32Array(array.buffer);
  for (let at = 0; at < integers.length; at++) {
    const integer = integers[at] as number | bigint;
    if (typeof integer === 'bigint') array[at] = integer;
    else {
      halves[2 * at] = integer;
      halves[2 * at + 1] = Math.floor(integer / 2 ** 32);
    }
  }
  return array;
}

/** The least and the greatest of an integer dtype, as scalars. */
export function endsOf(dtype: DType): [least: Value, greatest: Value] {
  const [least, greatest] = rangeOf(dtype);
  return [scalar(dtype, toElement(least)), scalar(dtype, toElement(greatest))];
}

/** Each element's position along `axis`. */
export function iota(dtype: DType, shape: readonly dims.Dim[], axis: number): Value {
  const folded = tabulate(dtype, shape, (index) => index[axis]);
  return folded ?? make({ kind: 'iota', axis }, [], dtype, shape);
}

function isSmall(dtype: DType, shape: readonly dims.Dim[]): shape is readonly number[] {
  if (!shape.every(dims.isNumber) || DTYPES[dtype].kind === 'complex') return false;
  return elementCount(shape) <= (isFloat(dtype) ? MAX_FLOATS : MAX_INTEGERS);
}

export function decode({ dtype, shape, bytes }: Weight): (number | bigint)[] {
  const data = arrayOver(dtype, bytes);
  const isPlain = dtype === 'float64' || (isInteger(dtype) && DTYPES[dtype].bits >= 8);
  const entries = isPlain ? data : toFloat32({ dtype, shape, data } as HostTensor);
  const elements: (number | bigint)[] = [];
  for (let at = 0; at < entries.length; at++) elements.push(toElement(entries[at] as number));
  return elements;
}

export function toElement(entry: number | bigint): number | bigint {
  return Number.isSafeInteger(Number(entry)) ? Number(entry) : entry;
}

export function elementsOf(value: Value): readonly Element[] | undefined {
  return is(value, 'literal') ? value.operation.elements : undefined;
}

/** The element of a literal at `index`, or undefined for any other value. */
export function elementAt(value: Value, index: readonly number[]): Element | undefined {
  const flat = index.reduce((at, part, axis) => at * (value.shape[axis] as number) + part, 0);
  return elementsOf(value)?.[flat];
}

/** The literal with `element(index)` at each index, if it is small and each element is known. `index` is reused. */
export function tabulate(
  dtype: DType,
  shape: readonly dims.Dim[],
  element: (index: readonly number[], flat: number) => Element | undefined,
): Value | undefined {
  checkAxisCount(shape.length);
  if (!isSmall(dtype, shape)) return undefined;
  const elements: Element[] = [];
  const count = elementCount(shape);
  const index = shape.map(() => 0);
  for (let flat = 0; flat < count; flat++) {
    const known = element(index, flat);
    if (known === undefined) return undefined;
    elements.push(known);
    for (let axis = index.length - 1; axis >= 0; axis--) {
      index[axis] = ((index[axis] as number) + 1) % (shape[axis] as number);
      if (index[axis] !== 0) break;
    }
  }
  return literal(dtype, shape, elements);
}

/** The one number that fills `value`, if the tracer knows that there is one. */
export function splatOf(value: Value): number | undefined {
  const elements = elementsOf(is(value, 'broadcast') ? operand(value) : value);
  const first = elements?.[0];
  const isSplat = dims.isNumber(first) && elements?.every((element) => Object.is(element, first));
  return isSplat ? first : undefined;
}

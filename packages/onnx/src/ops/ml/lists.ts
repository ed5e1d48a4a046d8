// The lists of numbers in which `ai.onnx.ml` keeps a model's weights.

import { toFloat32 } from '@tensorport/core';
import { arrayOver, bytesOf } from '@tensorport/core/backend';
import { badFile, quote } from '@tensorport/graph';
import { constant, listed, type Value } from '@tensorport/graph/ir';
import { type Attributes, saturate } from '../attributes.js';

export type Reals = Float32Array | Float64Array;

/** A list of integers, which is empty if the node lacks it. */
export function integersOf(attributes: Attributes, name: string): ArrayLike<number> {
  if (attributes.kindOf(name) !== 'column') {
    return attributes.get(name, 'integers')?.map(saturate) ?? [];
  }
  const { numbers } = attributes.get(name, 'column') ?? {};
  if (numbers instanceof Int32Array) return numbers;
  throw badFile(`the attribute ${quote(name)} must hold integers`);
}

/** A list of floats, which is empty if the node lacks it. */
export function floatsOf(attributes: Attributes, name: string): Float32Array {
  if (attributes.kindOf(name) !== 'column') {
    return new Float32Array(attributes.get(name, 'floats') ?? []);
  }
  const { numbers } = attributes.get(name, 'column') ?? {};
  if (numbers instanceof Float32Array) return numbers;
  throw badFile(`the attribute ${quote(name)} must hold floats`);
}

/** The elements of a tensor of floats, or none if the node lacks it. */
export function tensorOf(attributes: Attributes, name: string): Reals {
  const tensor = attributes.get(name, 'tensor');
  if (!tensor) return new Float32Array(0);
  const { dtype, shape, bytes } = tensor;
  if (dtype === 'float32' || dtype === 'float64') return arrayOver(dtype, bytes);
  if (dtype === 'float16') return toFloat32({ dtype, shape, data: arrayOver(dtype, bytes) });
  throw badFile(`the attribute ${quote(name)} must hold floats, not ${dtype}`);
}

/** A list of floats, or the tensor that may take its place to hold doubles. */
export function realsOf(attributes: Attributes, name: string): Reals {
  const [list, tensor] = [floatsOf(attributes, name), tensorOf(attributes, `${name}_as_tensor`)];
  if (tensor.length === 0) return list;
  if (list.length === 0) return tensor;
  throw badFile(`the attribute ${quote(name)} is given both as a list and as a tensor`);
}

/** Throws unless each of these lists has `length` elements. */
export function checkLengths(
  length: number,
  lists: Readonly<Record<string, ArrayLike<unknown>>>,
): void {
  for (const [name, list] of Object.entries(lists)) {
    if (list.length === length) continue;
    throw badFile(`the attribute ${quote(name)} must list ${length}, but lists ${list.length}`);
  }
}

/** The numbers as a constant, with no copy. */
export function table(
  numbers: Reals | Int32Array,
  shape: readonly number[] = [numbers.length],
): Value {
  const floats = numbers instanceof Float32Array ? 'float32' : 'float64';
  const dtype = numbers instanceof Int32Array ? 'int32' : floats;
  return constant({ dtype, shape, bytes: bytesOf(numbers) });
}

/** An attribute's integers as a vector, unless it has none. */
export function integersIn(attributes: Attributes, name: string): Value | undefined {
  const integers = attributes.get(name, 'integers');
  return integers?.length ? listed('int64', [integers.length], integers) : undefined;
}

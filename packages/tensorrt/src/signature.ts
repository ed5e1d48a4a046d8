import type { DType, TensorSpec } from '@tensorport/core';
import { quote, TensorportError } from '@tensorport/core/backend';
import type { NativePort } from './addon.js';

/** In the order of TensorRT's `DataType`. */
const DATA_TYPES: readonly DType[] = [
  'float32',
  'float16',
  'int8',
  'int32',
  'bool',
  'uint8',
  'float8e4m3fn',
  'bfloat16',
  'int64',
  'int4',
  'float4e2m1',
  'float8e8m0',
];

/** A plan keeps no names for its dynamic sizes, so each is named for its place, as in `x[0]`. */
export function specOf({ name, type, shape }: NativePort): TensorSpec {
  const dtype = DATA_TYPES[type];
  if (dtype)
    return { name, dtype, shape: shape.map((n, axis) => (n < 0 ? `${name}[${axis}]` : n)) };
  throw new TensorportError('UNSUPPORTED', `${quote(name)} has TensorRT's unknown type ${type}.`);
}

import { DTYPES } from '@tensorport/core/backend';
import { bitcast, convert, elementwise, equal, less, select, subtract } from './elementwise.js';
import { endsOf } from './literal.js';
import { isFloat, make, type Value } from './value.js';

/**
 * The int64 positions that put the last axis in order. Equal elements keep theirs, and NaN counts as
 * the greatest.
 */
export function argsort(x: Value, order: 'ascending' | 'descending' = 'ascending'): Value {
  const keys = sortKeys(x);
  const directed = order === 'ascending' ? keys : subtract(-1, keys);
  return make({ kind: 'argsort' }, [directed], 'int64', x.shape);
}

/** Signed integers in the order of `x`, because runtimes differ in how they compare floats. */
export function sortKeys(x: Value): Value {
  const dtype = DTYPES[x.dtype].bits > 32 || x.dtype === 'uint32' ? 'int64' : 'int32';
  const [least, greatest] = endsOf(dtype);
  if (x.dtype === 'uint64') return elementwise('xor', bitcast(x, dtype), least);
  if (!isFloat(x.dtype)) return convert(x, dtype);
  const wide = x.dtype === 'float64' ? x : convert(x, 'float32');
  const bits = bitcast(wide, dtype);
  return select(equal(wide, wide), select(less(bits, 0), subtract(least, bits), bits), greatest);
}

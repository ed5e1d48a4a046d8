// A cache of keys or values in 8 or 4 bits.

import { badFile, quote, unsupported } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  multiply,
  reshape,
  scalar,
  select,
  sizeOf,
  slice,
  unpack,
  type Value,
} from '@tensorport/graph/ir';
import type { Attributes } from '../../attributes.js';
import { clamp } from '../../rounding.js';
import { fromCodes, toCodes } from '../../scales.js';

/** From tensors with heads to what the cache stores, and back. */
type Codec = Record<'encode' | 'decode', (x: Value) => Value>;

const PLAIN: Codec = { encode: (x) => x, decode: (x) => x };

/** Those of the keys and of the values, whose new rows are like `rows`. */
export function codecsOf(
  attributes: Attributes,
  rows: Value,
  [keyScale, valueScale]: readonly (Value | undefined)[],
): [Codec, Codec] {
  const bits = attributes.int('kv_cache_bit_width', 0);
  const codecOf = (name: string, scale: Value | undefined): Codec => {
    const mode = attributes.get(name, 'strings')?.[0]?.toUpperCase() ?? 'NONE';
    if (mode === 'NONE') return PLAIN;
    if (mode !== 'PER_TENSOR' && mode !== 'PER_CHANNEL') {
      throw unsupported(`the value ${quote(mode)} of the attribute "${name}"`);
    }
    if (!scale) throw badFile(`its ${name} needs a scale`);
    const channels = [sizeOf(rows, 1), 1, sizeOf(rows, 3)];
    return quantizing(rows, reshape(scale, mode === 'PER_TENSOR' ? [] : channels), bits);
  };
  return [codecOf('k_quant_type', keyScale), codecOf('v_quant_type', valueScale)];
}

function quantizing(rows: Value, scale: Value, bits: number): Codec {
  if (bits !== 4 && bits !== 8) throw badFile(`kv_cache_bit_width must be 4 or 8, but is ${bits}`);
  const size = dims.exact(sizeOf(rows, 3));
  const inverse = select(equal(scale, 0), 1, divide(1, scale));
  const steps = (x: Value): Value => multiply(convert(x, 'float32'), inverse);
  const real = (codes: Value, zero?: Value): Value =>
    convert(fromCodes(codes, scale, zero), rows.dtype);
  if (bits === 8) return { encode: (x) => toCodes(steps(x), 'int8'), decode: (x) => real(x) };
  if (size % 2 !== 0) throw unsupported(`a cache of 4 bits with a head size of ${size}`);
  const middle = scalar('uint8', 8);
  return {
    encode: (x) => paired(toCodes(clamp(steps(x), -8, 7), 'uint8', middle)),
    decode: (x) => real(unpack(x, 4, size), middle),
  };
}

/** Two codes to a byte, the first in its low bits. */
function paired(codes: Value): Value {
  const half = codes.shape.with(3, dims.exact(sizeOf(codes, 3)) / 2);
  const from = (start: number): Value => slice(codes, [0, 0, 0, start], half, [1, 1, 1, 2]);
  return add(from(0), elementwise('shiftLeft', from(1), 4));
}

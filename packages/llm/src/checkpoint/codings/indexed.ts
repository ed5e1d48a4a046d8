// The types whose codes are places in a table: the IQ family, and floats of 4 bits.

import {
  add,
  bitcast,
  convert,
  elementwise,
  equal,
  less,
  maximum,
  multiply,
  select,
  subtract,
  type Value,
} from '@tensorport/graph/ir';
import { lookUp } from './codebooks.js';
import {
  asHalf,
  bitsOf,
  bytesAt,
  fields,
  floats,
  halfAt,
  joined,
  type Layout,
  ofEach,
  plus,
  signsOf,
  times,
  words,
} from './fields.js';

/** `magnitudes`, with a bit of `signBytes` for each. */
const signed = (magnitudes: Value, signBytes: Value): Value =>
  multiply(magnitudes, signsOf(fields(signBytes, 1)));

/** A byte of signs from seven of them. The last makes their parity even. */
const eightSigns = (seven: Value): Value => convert(lookUp('ksigns_iq2xs', seven), 'int32');

/** `(2 × code + 1) × unit × scale`. */
const oddScales = (codes: Value, scale: Value, unit = 1): Value =>
  times(add(multiply(codes, 2), 1), multiply(scale, unit));

/** IQ2_XXS and IQ3_XXS, in which 32 bits have four sevens of signs and then a scale. */
function withSignWords(blocks: Value, magnitudes: Value, bytes: Value, unit: number): Value {
  const word = words(bytes, 4);
  const scales = oddScales(bitsOf(word, 28, 4), halfAt(blocks, 0), unit);
  return times(signed(magnitudes, eightSigns(fields(word, 7, 1, 4))), scales);
}

/** IQ1_S and IQ1_M, in which a bit moves a group of -1, 0 and 1 up or down by an eighth. */
function nearTernary(low: Value, high: Value, isLowered: Value): Value {
  return plus(lookUp('iq1s_grid', joined(low, high, 8)), multiply(signsOf(isLowered), 1 / 8));
}

/** 2 to the power of `exponent - 127`, for an exponent from 1 to 254. */
const powerOfTwo = (exponent: Value): Value =>
  bitcast(elementwise('shiftLeft', exponent, 23), 'float32');

export const INDEXED: Readonly<Record<string, Layout>> = {
  IQ1_S(b) {
    const word = words(bytesAt(b, 34, 16), 2);
    const numbers = nearTernary(bytesAt(b, 2, 32), fields(word, 3, 1, 4), bitsOf(word, 15, 1));
    return times(numbers, oddScales(bitsOf(word, 12, 3), halfAt(b, 0)));
  },
  IQ1_M(b) {
    const high = fields(bytesAt(b, 32, 16), 4);
    const word = words(bytesAt(b, 48, 8), 2);
    const scale = asHalf(words(bitsOf(word, 12, 4), 4, 4));
    const numbers = nearTernary(bytesAt(b, 0, 32), bitsOf(high, 0, 3), bitsOf(high, 3, 1));
    return times(numbers, oddScales(fields(word, 3, 1, 4), scale));
  },
  IQ2_XXS(b) {
    const groups = bytesAt(b, 2, 64);
    const magnitudes = lookUp('iq2xxs_grid', ofEach(groups, 8, 0, 4));
    return withSignWords(b, magnitudes, ofEach(groups, 8, 4, 4), 1 / 8);
  },
  IQ2_XS(b) {
    const word = words(bytesAt(b, 2, 64), 2);
    const magnitudes = lookUp('iq2xs_grid', bitsOf(word, 0, 9));
    const scales = oddScales(fields(bytesAt(b, 66, 8), 4), halfAt(b, 0), 1 / 8);
    return times(signed(magnitudes, eightSigns(bitsOf(word, 9, 7))), scales);
  },
  IQ2_S(b) {
    const indices = joined(bytesAt(b, 2, 32), fields(bytesAt(b, 66, 8), 2), 8);
    const scales = oddScales(fields(bytesAt(b, 74, 8), 4), halfAt(b, 0), 1 / 8);
    return times(signed(lookUp('iq2s_grid', indices), bytesAt(b, 34, 32)), scales);
  },
  IQ3_XXS: (b) =>
    withSignWords(b, lookUp('iq3xxs_grid', bytesAt(b, 2, 64)), bytesAt(b, 66, 32), 1 / 4),
  IQ3_S(b) {
    const indices = joined(bytesAt(b, 2, 64), fields(bytesAt(b, 66, 8), 1), 8);
    const scales = oddScales(fields(bytesAt(b, 106, 4), 4), halfAt(b, 0));
    return times(signed(lookUp('iq3s_grid', indices), bytesAt(b, 74, 32)), scales);
  },
  IQ4_NL: (b) => times(lookUp('kvalues_iq4nl', fields(bytesAt(b, 2, 16), 4, 16)), halfAt(b, 0)),
  IQ4_XS(b) {
    const scales = joined(fields(bytesAt(b, 4, 4), 4), fields(bytesAt(b, 2, 2), 2), 4);
    const numbers = lookUp('kvalues_iq4nl', fields(bytesAt(b, 8, 128), 4, 16));
    return times(numbers, times(subtract(scales, 32), halfAt(b, 0)));
  },

  // The table has each float of 4 bits doubled.
  MXFP4(b) {
    const exponent = subtract(bytesAt(b, 0, 1), 1);
    const shortfall = add(subtract(exponent, maximum(exponent, 1)), 127);
    const scale = multiply(powerOfTwo(maximum(exponent, 1)), powerOfTwo(shortfall));
    return times(lookUp('kvalues_fp4', fields(bytesAt(b, 1, 16), 4, 16)), scale);
  },
  NVFP4(b) {
    const bytes = bytesAt(b, 0, 4);
    const [exponent, fraction] = [bitsOf(bytes, 3, 4), bitsOf(bytes, 0, 3)];
    const digits = select(less(exponent, 1), fraction, add(fraction, 8));
    const scales = multiply(floats(digits), powerOfTwo(add(maximum(exponent, 1), 127 - 11)));
    const numbers = lookUp('kvalues_fp4', fields(bytesAt(b, 4, 32), 4, 8));
    return times(numbers, select(equal(bytes, 0x7f), 0, scales));
  },
};

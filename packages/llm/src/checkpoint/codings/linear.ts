// The types whose numbers lie on a line through each group's codes: Q1_0 to Q8_0, the K family and the ternary ones.

import { concat, elementwise, literal, multiply, subtract, type Value } from '@tensorport/graph/ir';
import {
  bitsOf,
  bytesAt,
  fields,
  flat,
  halfAt,
  joined,
  type Layout,
  lengthOf,
  minus,
  plus,
  shaped,
  signedAt,
  times,
} from './fields.js';

const fourBits = (blocks: Value, start: number): Value => fields(bytesAt(blocks, start, 16), 4, 16);

const fiveBits = (blocks: Value, start: number): Value =>
  joined(fourBits(blocks, start + 4), fields(bytesAt(blocks, start, 4), 1), 4);

/** Q4_K and Q5_K, with a scale and a minimum of 6 bits for each of 8 groups. */
function withSixBitScales(blocks: Value, codes: Value): Value {
  const lowOfLast = bytesAt(blocks, 12, 4);
  const [scales, minima] = [0, 1].map((kind) => {
    const own = bytesAt(blocks, 4 + 4 * kind, 4);
    const last = joined(bitsOf(lowOfLast, 4 * kind, 4), bitsOf(own, 6, 2), 4);
    return times(concat([bitsOf(own, 0, 6), last], 2), halfAt(blocks, 2 * kind));
  }) as [Value, Value];
  return minus(times(codes, scales), minima);
}

/** Each byte is a fraction of 256, whose first `count` digits in base 3 are codes. */
function trits(bytes: Value, count: number): Value {
  const powers = literal('int32', [count, 1], [1, 3, 9, 27, 81].slice(0, count));
  const rest = elementwise('and', multiply(shaped(bytes, 1, lengthOf(bytes)), powers), 255);
  return flat(bitsOf(multiply(rest, 3), 8, 2));
}

export const LINEAR: Readonly<Record<string, Layout>> = {
  Q1_0: (b) => times(subtract(multiply(fields(bytesAt(b, 2, 16), 1), 2), 1), halfAt(b, 0)),
  Q2_0: (b) => times(subtract(fields(bytesAt(b, 2, 16), 2), 1), halfAt(b, 0)),
  Q4_0: (b) => times(subtract(fourBits(b, 2), 8), halfAt(b, 0)),
  Q4_1: (b) => plus(times(fourBits(b, 4), halfAt(b, 0)), halfAt(b, 2)),
  Q5_0: (b) => times(subtract(fiveBits(b, 2), 16), halfAt(b, 0)),
  Q5_1: (b) => plus(times(fiveBits(b, 4), halfAt(b, 0)), halfAt(b, 2)),
  Q8_0: (b) => times(signedAt(b, 2, 32), halfAt(b, 0)),

  Q2_K(b) {
    const both = bytesAt(b, 0, 16);
    const scales = times(bitsOf(both, 0, 4), halfAt(b, 80));
    const minima = times(bitsOf(both, 4, 4), halfAt(b, 82));
    return minus(times(fields(bytesAt(b, 16, 64), 2, 32), scales), minima);
  },
  Q3_K(b) {
    const codes = joined(fields(bytesAt(b, 32, 64), 2, 32), fields(bytesAt(b, 0, 32), 1, 32), 2);
    const scales = joined(fields(bytesAt(b, 96, 8), 4, 8), fields(bytesAt(b, 104, 4), 2, 4), 4);
    return times(subtract(codes, 4), times(subtract(scales, 32), halfAt(b, 108)));
  },
  Q4_K: (b) => withSixBitScales(b, fields(bytesAt(b, 16, 128), 4, 32)),
  Q5_K(b) {
    const codes = joined(fields(bytesAt(b, 48, 128), 4, 32), fields(bytesAt(b, 16, 32), 1, 32), 4);
    return withSixBitScales(b, codes);
  },
  Q6_K(b) {
    const codes = joined(fields(bytesAt(b, 0, 128), 4, 64), fields(bytesAt(b, 128, 64), 2, 32), 4);
    return times(subtract(codes, 32), times(signedAt(b, 192, 16), halfAt(b, 208)));
  },

  TQ1_0(b) {
    const runs = [
      trits(bytesAt(b, 0, 32), 5),
      trits(bytesAt(b, 32, 16), 5),
      trits(bytesAt(b, 48, 4), 4),
    ];
    return times(subtract(concat(runs, 2), 1), halfAt(b, 52));
  },
  TQ2_0: (b) => times(subtract(fields(bytesAt(b, 0, 64), 2, 32), 1), halfAt(b, 64)),
};

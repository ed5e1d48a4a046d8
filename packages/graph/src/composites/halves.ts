// Matrices of floats of 16 bits, which stay so in memory.

import { convert } from '../ir/elementwise.js';
import { sizeOf, type Value } from '../ir/value.js';
import type { Coding, PackedMatrix } from './packed-matrix.js';

const codingOf = (name: string): Coding => ({
  name,
  decode: ([rows]) => convert(rows as Value, 'float32'),
});

const CODINGS: Readonly<Record<string, Coding>> = {
  float16: codingOf('float16'),
  bfloat16: codingOf('bfloat16'),
};

/** `rows`, which is `[rows, depth]`, as a packed matrix. It gives nothing for a dtype other than float16 and bfloat16. */
export function halfMatrix(rows: Value): PackedMatrix | undefined {
  const coding = CODINGS[rows.dtype];
  return coding && { coding, depth: sizeOf(rows, 1) as number, parts: [rows], roundsInput: false };
}

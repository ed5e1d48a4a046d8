// Recognizes the weights of a Fourier transform that is written as a convolution or a product.

import { byteLengthOf, DTYPES } from '@tensorport/core/backend';
import { axesFrom, decode, isFloat } from '@tensorport/graph/ir';
import type { Weight } from '../read/graph.js';

/** How many of a filter's taps are looked at. */
const SAMPLES = 31;
/** The narrowest floats keep the rule in `isHarmonic` to this share of its largest term. */
const TOLERANCE = 0.03;

/** The element of a filter at a tap. */
type Filters = (filter: number, tap: number) => number;

/** Whether its rows or its columns are a transform's cosines, its sines or both, under any window. */
export function isBasis({ dtype, shape, bytes }: Weight): boolean {
  const [rows, columns, ...others] = shape.filter((size) => size !== 1);
  if (!rows || !columns || others.length > 0) return false;
  if (!isFloat(dtype) || DTYPES[dtype].bits < 16) return false;
  const width = byteLengthOf(dtype, 1);
  const at = (flat: number): number => {
    const element = bytes.subarray(flat * width, (flat + 1) * width);
    return decode({ dtype, shape: [], bytes: element })[0] as number;
  };
  // The cosines and the sines may take turns.
  return [1, 2].some(
    (step) =>
      (3 * step < rows && isHarmonic((k, tap) => at(k * step * columns + tap), columns)) ||
      (3 * step < columns && isHarmonic((k, tap) => at(tap * columns + k * step), rows)),
  );
}

/** Whether the first four filters go as a wave of 0, θ, 2θ and 3θ, where θ depends on the tap. */
function isHarmonic(filters: Filters, length: number): boolean {
  const samples = Math.min(length, SAMPLES);
  let [turning, misses] = [0, 0];
  for (let sample = 0; sample < samples; sample++) {
    const tap = Math.floor(((sample + 0.5) * length) / samples);
    const [a, b, c, d] = axesFrom(0, 4).map((k) => filters(k, tap)) as [
      number,
      number,
      number,
      number,
    ];
    // Each is the mean of its neighbours over cos θ. A tap may hold only rounding, and miss.
    const fits = Math.abs((a + c) * c - (b + d) * b) <= TOLERANCE * Math.max(a * a, b * b, c * c);
    if (!fits && ++misses > samples / 4) return false;
    if (fits && (a + c) * b < 0) turning++;
  }
  // A steady or a rising series fits too, but its cos θ is never negative.
  return turning >= Math.max(samples / 8, 2);
}

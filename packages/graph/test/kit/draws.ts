// Seeded choices for property tests. TENSORPORT_TEST_SEEDS asks for more rounds than CI has time for.

import { hostTensor } from '@tensorport/core';
import { random } from './tensors.js';

export function seedsUpTo(count) {
  const length = Number(process.env.TENSORPORT_TEST_SEEDS ?? count);
  return Array.from({ length }, (_, at) => at + 1);
}

/** The same choices for the same `seed`, which is any text. */
export function drawsFor(seed) {
  let state = [...`${seed}`].reduce(
    (hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0),
    7,
  );
  const fraction = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const bits = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
  /** From `least` to `most`, both included. */
  const int = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  const list = (length, make) => Array.from({ length }, (_, at) => make(at));
  const pick = (choices) => choices[int(0, choices.length - 1)];
  return {
    int,
    list,
    pick,
    float: (least, most) => least + fraction() * (most - least),
    flag: () => int(0, 1),
    /** The value, or half of the time nothing. */
    maybe: (value) => pick([value, undefined]),
    shuffle: (entries) =>
      entries
        .map((entry) => [fraction(), entry])
        .sort(([a], [b]) => a - b)
        .map(([, entry]) => entry),
    shape: (rank = int(1, 4), least = 1, most = 6) => list(rank, () => int(least, most)),
    /** One that may count from the end. */
    axis: (rank) => int(-rank, rank - 1),
    /** Floats from -2 to 2, or integers up to 40 in size. */
    tensor: (shape, dtype = 'float32') => random(shape, dtype, int(1, 1e5)),
    filled: (shape, dtype, make) =>
      hostTensor(
        dtype,
        shape,
        list(
          shape.reduce((count, size) => count * size, 1),
          make,
        ),
      ),
  };
}

// The arithmetic that takes blocks apart. Every value is `[rows, blocks, length]`, and integers are int32.

import {
  add,
  bitcast,
  convert,
  elementwise,
  iota,
  multiply,
  narrow,
  reshape,
  sizeOf,
  subtract,
  type Value,
} from '@tensorport/graph/ir';

/** Float32 numbers from the bytes of their blocks. */
export type Layout = (blocks: Value) => Value;

export const lengthOf = (x: Value): number => sizeOf(x, 2) as number;
export const floats = (x: Value): Value => convert(x, 'float32');

/** The same numbers, with these axes after the blocks'. */
export function shaped(x: Value, ...sizes: number[]): Value {
  return reshape(x, [...x.shape.slice(0, 2), ...sizes]);
}

/** With all axes after the blocks' as one. */
export function flat(x: Value): Value {
  return shaped(
    x,
    (x.shape.slice(2) as number[]).reduce((a, b) => a * b),
  );
}

export function bytesAt(blocks: Value, start: number, length: number): Value {
  return convert(narrow(blocks, 2, start, length), 'int32');
}

export function signedAt(blocks: Value, start: number, length: number): Value {
  return convert(bitcast(narrow(blocks, 2, start, length), 'int8'), 'int32');
}

/** Of each `count` neighbours, `length` from `start` on. */
export function ofEach(x: Value, count: number, start: number, length = 1): Value {
  return flat(narrow(shaped(x, lengthOf(x) / count, count), 3, start, length));
}

/** `low`, which has `bits` bits, with `high` above them. */
export function joined(low: Value, high: Value, bits: number): Value {
  return elementwise('or', low, elementwise('shiftLeft', high, bits));
}

/** One number from each `count` neighbours of `bits` bits, the lowest first. */
export function words(x: Value, count: number, bits = 8): Value {
  let word = ofEach(x, count, 0);
  for (let at = 1; at < count; at++) word = joined(word, ofEach(x, count, at), at * bits);
  return word;
}

export function bitsOf(x: Value, lowest: Value | number, count: number): Value {
  return elementwise('and', elementwise('shiftRight', x, lowest), 2 ** count - 1);
}

/**
 * The lowest `count` fields of `bits` bits in each number. A `run` of numbers gives all its lowest fields,
 * then all its next, and so on.
 */
export function fields(x: Value, bits: number, run = 1, count = 8 / bits): Value {
  const shifts = multiply(iota('int32', [count, 1], 0), bits);
  return flat(bitsOf(shaped(x, lengthOf(x) / run, 1, run), shifts, bits));
}

/** The float16 whose bits each number has. */
export function asHalf(x: Value): Value {
  return floats(bitcast(convert(x, 'uint16'), 'float16'));
}

export function halfAt(blocks: Value, start: number): Value {
  return asHalf(words(bytesAt(blocks, start, 2), 2));
}

/** Combines `x` with `shared`, each number of which stands for an equal run of those of `x`. */
function byRuns(combine: (a: Value, b: Value) => Value, x: Value, shared: Value): Value {
  const count = lengthOf(shared);
  const runs = shaped(floats(x), count, lengthOf(x) / count);
  return flat(combine(runs, shaped(floats(shared), count, 1)));
}

export const times = (x: Value, scales: Value): Value => byRuns(multiply, x, scales);
export const plus = (x: Value, offsets: Value): Value => byRuns(add, x, offsets);
export const minus = (x: Value, offsets: Value): Value => byRuns(subtract, x, offsets);

/** 1 for a bit of 0, and -1 for a bit of 1. */
export function signsOf(bits: Value): Value {
  return floats(subtract(1, multiply(bits, 2)));
}

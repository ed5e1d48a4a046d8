// Sliding windows in plain arithmetic.

import { type Operand, type Shape, sum, tabulate } from './cases.js';

export interface Sliding {
  readonly sizes: Shape;
  readonly strides: Shape;
  readonly dilations: Shape;
}

export function sliding(sizes: Shape, strides?: Shape, dilations?: Shape): Sliding {
  const ones = sizes.map(() => 1);
  return { sizes, strides: strides ?? ones, dilations: dilations ?? ones };
}

export function placesOf(space: Shape, { sizes, strides, dilations }: Sliding) {
  return sizes.map((size, axis) => {
    const room = space[axis] - 1 - (size - 1) * dilations[axis];
    return room < 0 ? 0 : Math.floor(room / strides[axis]) + 1;
  });
}

/** Each tap of the window at `place`, and where it lies in x. */
export function tapsOf(place: Shape, { sizes, strides, dilations }: Sliding) {
  return tabulate(sizes, (tap) => ({
    tap,
    source: tap.map((at, axis) => place[axis] * strides[axis] + at * dilations[axis]),
  }));
}

/** `[N, ...space, C]` with `[...sizes, C / groups, M]`. */
export function convolve(x: Operand, weights: Operand, window: Sliding, groups = 1) {
  const [depth, filters] = weights.shape.slice(-2);
  const shape = [x.shape[0], ...placesOf(x.shape.slice(1), window), filters];
  const at = ([image, ...rest]: Shape) => {
    const filter = rest[rest.length - 1];
    const first = Math.floor(filter / (filters / groups)) * depth;
    const taps = tapsOf(rest, window);
    return sum(taps.length, (position) => {
      const from = [image, ...taps[position].source, 0];
      const by = [...taps[position].tap, 0, filter];
      return sum(depth, (channel) => {
        from[from.length - 1] = first + channel;
        by[by.length - 2] = channel;
        return x.at(from) * weights.at(by);
      });
    });
  };
  return { shape, at };
}

/** x with zeros around each axis of space. */
export function padded(x: Operand, before: Shape, after: Shape): Operand {
  const amountOf = (amounts: Shape, axis: number) => amounts[axis - 1] ?? 0;
  return {
    shape: x.shape.map((size, axis) => amountOf(before, axis) + size + amountOf(after, axis)),
    at(index) {
      const own = index.map((place, axis) => place - amountOf(before, axis));
      return own.every((place, axis) => place >= 0 && place < x.shape[axis]) ? x.at(own) : 0;
    },
  };
}

/** The shape of x, a window, and the zeros before and after x. */
export const PADDINGS = [
  [[2, 13, 12, 5], sliding([3, 3]), [1, 1], [1, 1]],
  [[1, 9, 3, 3], sliding([8, 8], [2, 1]), [3, 7], [4, 0]],
  [[1, 2, 1, 130], sliding([3, 3]), [1, 1], [1, 1]],
  [[1, 150, 17], sliding([3], [1], [4]), [20], [9]],
  [[1, 3, 4, 3, 2], sliding([2, 1, 3], [1, 2, 1], [2, 1, 1]), [0, 2, 1], [2, 0, 3]],
  [[1, 0, 4], sliding([2]), [1], [2]],
] as const;

export const CLAMPS = {
  none: (x: number) => x,
  relu: (x: number) => Math.max(x, 0),
  relu6: (x: number) => Math.min(Math.max(x, 0), 6),
};

const flatten = (shape: Shape, index: Shape) =>
  shape.reduce((flat, size, axis) => flat * size + index[axis], 0);

/** The same operand, with each element worked out once. */
export function tabulated(x: Operand): Operand {
  const elements = tabulate(x.shape, x.at);
  return { ...x, at: (index) => elements[flatten(x.shape, index)] };
}

const results = new Map<string, number>();

/** Keeps the values of the case with this name, for the other instruction sets. */
export function remembered(name: string, at: (index: Shape) => number) {
  return (index: Shape) => {
    const key = `${name} ${index}`;
    if (!results.has(key)) results.set(key, at(index));
    return results.get(key) as number;
  };
}

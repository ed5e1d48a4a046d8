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

export const CLAMPS = {
  none: (x: number) => x,
  relu: (x: number) => Math.max(x, 0),
  relu6: (x: number) => Math.min(Math.max(x, 0), 6),
};

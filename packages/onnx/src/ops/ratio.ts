// A resize's scale as a ratio of sizes. Positions are then exact, and sizes stay symbolic.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';

/** `to` elements of the result for each `from` elements of the input. */
export interface Ratio {
  readonly to: dims.Dim;
  readonly from: dims.Dim;
}

/** A ratio, and the length that it gives to an axis. */
export interface Scaling extends Ratio {
  readonly length: dims.Dim;
}

/** A float32, or the integer with its bits, which may differ from call to call. */
export type Scale = number | { readonly bits: dims.Dim };

const BITS = new Int32Array(1);
const FLOAT = new Float32Array(BITS.buffer);

/** Scales an axis. Its length is the product, rounded to float32 and then down. */
export function scaledBy(length: dims.Dim, scale: Scale): Scaling {
  if (typeof scale === 'number') return scaledByNumber(length, scale);
  const { bits } = scale;
  const sizeFrom = (compute: (scale: number, length: number) => number, ...more: dims.Dim[]) =>
    applied([bits, ...more], ([own = 0, size = 0]) =>
      isScale(floatOf(own)) ? compute(floatOf(own), size) : Number.NaN,
    );
  const [to, from] = [0, 1].map((at) => sizeFrom((own) => simplestRatio(own)[at] as number));
  const scaled = sizeFrom(lengthAfter, length);
  if (to !== undefined && from !== undefined && scaled !== undefined)
    return { to, from, length: scaled };
  return scaledByNumber(length, floatOf(dims.exact(bits)));
}

function floatOf(bits: number): number {
  BITS[0] = bits;
  return FLOAT[0] as number;
}

function isScale(scale: number): boolean {
  return scale > 0 && scale < 2 ** 40;
}

function lengthAfter(scale: number, length: number): number {
  return Math.floor(Math.fround(length * scale));
}

/** Any function of sizes, if the trace is for any sizes. */
function applied(sizes: readonly dims.Dim[], compute: dims.Compute): dims.Dim | undefined {
  return sizes.find(dims.isExpression)?.scope.open?.applied(sizes, compute);
}

function scaledByNumber(length: dims.Dim, scale: number): Scaling {
  if (!isScale(scale)) throw invalid(`a scale must be positive and below 2⁴⁰, but is ${scale}`);
  const [to, from] = simplestRatio(scale);
  const stretched = dims.multiply(length, to);
  const whole = dims.floorDivide(stretched, from);
  const error = (scale * from) / to - 1;
  if (error === 0) return { to, from, length: whole };
  const open = applied([length], ([size = 0]) => lengthAfter(scale, size));
  if (open !== undefined) return { to, from, length: open };
  // A product that is a whole number in truth may round to just under it, if the scale is too low.
  const mayFallShort = (): boolean =>
    error <= -(2 ** -25) && dims.equal(dims.multiply(whole, from), stretched);
  const isSafe = dims.less(stretched, 2 ** 23) && !mayFallShort();
  return { to, from, length: isSafe ? whole : lengthAfter(scale, dims.exact(length)) };
}

/** The first convergent of its continued fraction that rounds to `scale`. */
function simplestRatio(scale: number): [number, number] {
  let [to, from, earlierTo, earlierFrom] = [1, 0, 0, 1];
  for (let rest = scale; Math.fround(to / from) !== Math.fround(scale); ) {
    const whole = Math.floor(rest);
    [to, from, earlierTo, earlierFrom] = [
      whole * to + earlierTo,
      whole * from + earlierFrom,
      to,
      from,
    ];
    rest = 1 / (rest - whole);
  }
  return [to, from];
}

/** Scales all axes alike: by the least of their ratios, or by the greatest. */
export function keepingAspect(ratios: readonly Ratio[], choice: 'least' | 'greatest'): Scaling[] {
  const isLess = (a: Ratio, b: Ratio): boolean =>
    dims.less(dims.multiply(a.to, b.from), dims.multiply(b.to, a.from));
  const { to, from } = ratios.reduce((a, b) => (isLess(a, b) === (choice === 'least') ? a : b));
  return ratios.map((own) => {
    const twice = dims.add(dims.product([2, own.from, to]), from);
    return { to, from, length: dims.floorDivide(twice, dims.multiply(from, 2)) };
  });
}

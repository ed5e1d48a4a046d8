// A resize's scale as a ratio of sizes. Positions are then exact, and sizes stay symbolic.

import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { numberOf, type Real, sizeFrom } from './arguments.js';

/** `to` elements of the result for each `from` elements of the input. */
export interface Ratio {
  readonly to: dims.Dim;
  readonly from: dims.Dim;
}

/** A ratio, and the length that it gives to an axis. */
export interface Scaling extends Ratio {
  readonly length: dims.Dim;
}

/** Scales an axis by a float32. Its length is their product, rounded to float32 and then down. */
export function scaledBy(length: dims.Dim, scale: Real): Scaling {
  const open = typeof scale === 'number' ? undefined : scaledByAny(length, scale);
  return open ?? scaledByNumber(length, numberOf(scale));
}

function scaledByAny(size: dims.Dim, scale: Real): Scaling | undefined {
  const [to, from] = [0, 1].map((at) =>
    sizeFrom([scale], (x) => (isScale(x) ? (simplestRatio(x)[at] as number) : NaN)),
  );
  const length = sizeFrom([size, scale], lengthOf);
  return to === undefined || from === undefined || length === undefined
    ? undefined
    : { to, from, length };
}

function isScale(scale: number): boolean {
  return scale > 0 && scale < 2 ** 40;
}

function lengthOf(size: number, scale: number): number {
  return Math.floor(Math.fround(size * scale));
}

function scaledByNumber(length: dims.Dim, scale: number): Scaling {
  if (!isScale(scale)) throw invalid(`a scale must be positive and below 2⁴⁰, but is ${scale}`);
  const [to, from] = simplestRatio(scale);
  const stretched = dims.multiply(length, to);
  const whole = dims.floorDivide(stretched, from);
  const error = (scale * from) / to - 1;
  // A product that is a whole number in truth may round to just under it, if the scale is too low.
  const mayFallShort = (): boolean =>
    error <= -(2 ** -25) && dims.equal(dims.multiply(whole, from), stretched);
  if (error === 0) return { to, from, length: whole };
  const guarded = (): dims.Dim =>
    dims.less(stretched, 2 ** 23) && !mayFallShort() ? whole : lengthOf(dims.exact(length), scale);
  return { to, from, length: sizeFrom([length, scale], lengthOf) ?? guarded() };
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

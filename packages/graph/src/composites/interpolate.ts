// Reads a tensor between its elements, along one axis.

import type { DType } from '@tensorport/core';
import * as dims from '../ir/dim.js';
import {
  add,
  convert,
  divide,
  elementwise,
  equal,
  fromSize,
  less,
  maximum,
  minimum,
  multiply,
  select,
  subtract,
} from '../ir/elementwise.js';
import { broadcast, gather, narrow, reshape } from '../ir/layout.js';
import { reduce, reduceInPlace } from '../ir/reduce.js';
import { axesFrom, make, sizeOf, type Value } from '../ir/value.js';

/** Positions along an axis, each `whole + part / unit`. With integer parts, a tie is exact. */
export interface Places {
  readonly whole: Value;
  readonly part: Value;
  readonly unit: Value;
}

/** The weight of an element by its distance, which is 0 from `reach` on. */
export interface Filter {
  readonly reach: number;
  weigh(distance: Value): Value;
}

/** How a place between elements gets its value. */
export interface Interpolation {
  readonly mode: 'nearest' | 'linear' | 'cubic';
  readonly rounding: Rounding;
  /** The argument of `cubic`. */
  readonly cubicSlope: number;
  /** A ratio below 1, whose inverse widens the filter against aliasing. It is empty for none. */
  readonly shrink: readonly [] | Ratio;
  /** Whether elements past the ends have no weight. Otherwise they repeat the ends. */
  readonly excludesOutside: boolean;
}

type Ratio = readonly [to: dims.Dim, from: dims.Dim];

export const LINEAR: Filter = { reach: 1, weigh: (distance) => maximum(subtract(1, distance), 0) };

/** Keys' cubic, whose slope at a distance of 1 is `a`. */
export function cubic(a: number): Filter {
  return {
    reach: 2,
    weigh(x) {
      const near = add(multiply(subtract(multiply(x, a + 2), a + 3), multiply(x, x)), 1);
      const gap = subtract(minimum(x, 2), 2);
      return select(less(x, 1), near, multiply(multiply(subtract(x, 1), a), multiply(gap, gap)));
    },
  };
}

const ROUNDS_UP = {
  round_prefer_floor: ({ part, unit }) => less(unit, multiply(part, 2)),
  round_prefer_ceil: ({ part, unit }) => elementwise('lessOrEqual', unit, multiply(part, 2)),
  floor: ({ part }) => less(part, 0),
  ceil: ({ part }) => less(0, part),
} satisfies Record<string, (places: Places) => Value>;

export type Rounding = keyof typeof ROUNDS_UP;

/** 0, 1, 2 and so on. It is never folded: that would turn each clamp by a size into a guard. */
export function ramp(length: dims.Dim): Value {
  return make({ kind: 'iota', axis: 0 }, [], 'int64', [length]);
}

/** The nearest position on an axis of `length`. */
export function clampTo(positions: Value, length: dims.Dim): Value {
  return minimum(maximum(positions, 0), fromSize(positions.dtype, dims.subtract(length, 1)));
}

/** `x` with an element for each of `places` along `axis`. */
export function interpolate(x: Value, axis: number, places: Places, how: Interpolation): Value {
  return how.mode === 'nearest'
    ? nearest(x, axis, places, how.rounding)
    : blend(x, axis, places, how);
}

function nearest(x: Value, axis: number, places: Places, rounding: Rounding): Value {
  const positions = add(places.whole, convert(ROUNDS_UP[rounding](places), 'int64'));
  return gather(x, clampTo(positions, sizeOf(x, axis)), axis);
}

function blend(x: Value, axis: number, places: Places, how: Interpolation): Value {
  const { excludesOutside } = how;
  const filter = how.mode === 'linear' ? LINEAR : cubic(how.cubicSlope);
  const shrink = how.shrink.length === 2 ? how.shrink : undefined;
  const [to, from] = shrink ?? [1, 1];
  const reach = dims.ceilDivide(dims.multiply(filter.reach, from), to);
  const offsets = add(ramp(dims.multiply(reach, 2)), fromSize('int64', dims.subtract(1, reach)));
  const column = (vector: Value): Value => reshape(vector, [...vector.shape, 1]);
  const positions = add(column(places.whole), offsets);
  const sources = clampTo(positions, sizeOf(x, axis));

  const fraction = divide(convert(places.part, x.dtype), convert(places.unit, x.dtype));
  const distance = elementwise('abs', subtract(convert(offsets, x.dtype), column(fraction)));
  const all = filter.weigh(shrink ? multiply(distance, quotient(shrink, x.dtype)) : distance);
  const kept = excludesOutside ? select(equal(positions, sources), all, 0) : all;
  const weights = shrink || excludesOutside ? divide(kept, reduceInPlace(kept, 'add', [1])) : kept;
  if (!shrink) return sumOfTaps(x, axis, sources, weights);
  const taps = gather(x, sources, axis);
  const factors = broadcast(weights, taps.shape, [axis, axis + 1]);
  // All places have as many taps as the widest needs, and the spare ones may hold a NaN.
  return reduce(select(equal(factors, 0), 0, multiply(taps, factors)), 'add', [axis + 1]);
}

/** A few taps are written out, so that a compiler makes one loop of them. */
function sumOfTaps(x: Value, axis: number, sources: Value, weights: Value): Value {
  const terms = axesFrom(0, sizeOf(sources, 1) as number).map((tap) => {
    const own = (table: Value): Value => reshape(narrow(table, 1, tap, 1), [sizeOf(table, 0)]);
    const elements = gather(x, own(sources), axis);
    return multiply(elements, broadcast(own(weights), elements.shape, [axis]));
  });
  return terms.reduce(add);
}

function quotient([to, from]: Ratio, dtype: DType): Value {
  return divide(fromSize(dtype, to), fromSize(dtype, from));
}

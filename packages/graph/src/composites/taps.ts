// Reads a tensor at points that lie between its elements, and that data decides.

import { unsupported } from '../errors.js';
import * as dims from '../ir/dim.js';
import {
  add,
  convert,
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
import { reshape } from '../ir/layout.js';
import { scalar } from '../ir/literal.js';
import { gatherPoints, wrapped } from '../ir/points.js';
import { axesFrom, type Value } from '../ir/value.js';
import { clampTo, type Filter } from './interpolate.js';

/** For each point, one of the elements around it along an axis. */
export interface Tap {
  readonly position: Value;
  readonly weight: Value;
  /** Where this is false, the element counts as 0. */
  readonly isInside: Value;
}

/** What lies past the ends. A mirror stands on the last element's middle, or at its outer edge. */
export type Beyond = 'zeros' | 'border' | 'mirrorAtMiddle' | 'mirrorAtEdge';

/** Each corner is a gather in the program, and their number is exponential in the rank. */
const MOST_CORNERS = 256;
/** Farther than any axis is long, and safe to convert to an integer. */
const FAR = 2 ** 40;

/** The taps around each coordinate on an axis of `size`. With no filter, there is just the nearest. */
export function tapsAt(
  coordinates: Value,
  size: dims.Dim,
  filter: Filter | undefined,
  beyond: Beyond,
): Tap[] {
  const bounded = minimum(maximum(coordinates, -FAR), FAR);
  const whole = elementwise(filter ? 'floor' : 'round', bounded);
  const fraction = subtract(bounded, whole);
  return (filter ? axesFrom(1 - filter.reach, 2 * filter.reach) : [0]).map((offset) => {
    const wanted = add(convert(whole, 'int64'), offset);
    const position = clampTo(mirrored(wanted, size, beyond), size);
    return {
      position,
      weight:
        filter?.weigh(elementwise('abs', subtract(fraction, offset))) ?? scalar(whole.dtype, 1),
      isInside: beyond === 'zeros' ? equal(position, wanted) : scalar('bool', 1),
    };
  });
}

function mirrored(positions: Value, size: dims.Dim, beyond: Beyond): Value {
  if (beyond === 'zeros' || beyond === 'border') return positions;
  const gap = beyond === 'mirrorAtEdge' ? 1 : 0;
  const period = fromSize('int64', dims.max(dims.multiply(dims.add(size, gap - 1), 2), 1));
  const phase = wrapped(select(less(positions, 0), subtract(-gap, positions), positions), period);
  return minimum(phase, subtract(subtract(period, gap), phase));
}

/**
 * The weighted elements at each corner around the points. `x` is `[...leading, ...space, C]`, with a
 * coordinate for each leading axis and taps for each spatial one. Each result is `[...points, C]`.
 */
export function cornersOf(
  x: Value,
  leading: readonly Value[],
  taps: readonly (readonly Tap[])[],
): Value[] {
  if (taps.reduce((count, own) => count * own.length, 1) > MOST_CORNERS) {
    throw unsupported(`interpolation over ${taps.length} axes`);
  }
  const corners = taps.reduce<Tap[][]>(
    (partial, own) => partial.flatMap((corner) => own.map((tap) => [...corner, tap])),
    [[]],
  );
  return corners.map((corner) => {
    const elements = gatherPoints(x, [...leading, ...corner.map(({ position }) => position)]);
    const weight = corner.map((tap) => tap.weight).reduce(multiply);
    const isInside = corner.map((tap) => tap.isInside).reduce(both);
    return select(perPoint(isInside), multiply(elements, perPoint(weight)), 0);
  });
}

/** With a last axis of 1, so that it broadcasts over the channels. */
export function perPoint(x: Value): Value {
  return reshape(x, [...x.shape, 1]);
}

export function both(a: Value, b: Value): Value {
  return elementwise('and', a, b);
}

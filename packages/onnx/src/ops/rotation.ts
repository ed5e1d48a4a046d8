// Rotary position embedding.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  check,
  concat,
  convert,
  describe,
  gather,
  iota,
  isInteger,
  multiply,
  narrow,
  reshape,
  rotateHalves,
  sizeOf,
  slice,
  subtract,
  type Value,
  widened,
} from '@tensorport/graph/ir';
import { sharing } from './sharing.js';

/** The cosines and the sines of some angles. */
export type Angles = readonly [cosines: Value, sines: Value];

/** The rows of `table` at `places`, which may not count from its end. */
export function rowsAt(table: Value, places: Value, label: string): Value {
  if (!isInteger(places.dtype)) throw badFile(`it needs integers where it has ${places.dtype}`);
  if (table.shape.length !== 2) throw invalid(`it needs a matrix where it has ${describe(table)}`);
  const checked = check(places, places, {
    low: 0,
    high: dims.subtract(sizeOf(table, 0), 1),
    problem: `${label}: an index must be from {low} to {high}, but is {found}`,
  });
  return gather(table, checked, 0);
}

/** The positions of `length` tokens, of which the first is at the one element of `first`. */
export function countedFrom(first: Value, length: dims.Dim): Value {
  return add(reshape(first, []), iota(first.dtype, [1, length], 1));
}

/** How many features a table of cosines turns. */
export function widthOf(cosines: Value): number {
  return 2 * dims.exact(cosines.shape.at(-1) ?? 0);
}

export function anglesAt(places: Value, [cosines, sines]: Angles, label: string): Angles {
  return sharedAngles([places, cosines, sines], () => [
    rowsAt(cosines, places, label),
    rowsAt(sines, places, label),
  ]);
}

const sharedAngles = sharing<Angles>();
const sharedSpreads = sharing<Value>();

/** An angle for each feature of `shape`, the same in both halves. */
function overHalves(part: Value, shape: readonly dims.Dim[]): Value {
  return sharedSpreads([part, ...shape], () =>
    broadcast(convert(concat([part, part], 2), 'float32'), shape, [0, 2, 3]),
  );
}

/**
 * Turns pairs among the first `width` features of `[batch, heads, length, size]` by angles of
 * `[batch, length, width / 2]`. A pair is two neighbours, or else one feature from each half.
 */
export function rotate(input: Value, angles: Angles, width: number, isInterleaved: boolean): Value {
  const size = dims.exact(sizeOf(input, 3));
  if (width < 0 || width > size || width % 2 !== 0) {
    throw invalid(`it must turn an even number of a head's ${size} features, not ${width}`);
  }
  const half = input.shape.with(3, width / 2);
  const wrong = angles.find((x) => x.shape.length !== 3 || !dims.equal(sizeOf(x, 2), width / 2));
  if (wrong) {
    throw invalid(`it needs ${width / 2} angles for each position, but has ${describe(wrong)}`);
  }
  return widened(input, (x) => {
    if (!isInterleaved && width === size && x.dtype === 'float32') {
      return rotateHalves(x, overHalves(angles[0], x.shape), overHalves(angles[1], x.shape));
    }
    const spread = (part: Value): Value => broadcast(convert(part, x.dtype), half, [0, 2, 3]);
    const [cosines, sines] = [spread(angles[0]), spread(angles[1])];
    const from = (start: number): Value =>
      slice(x, [0, 0, 0, start], half, [1, 1, 1, isInterleaved ? 2 : 1]);
    const [real, imaginary] = [from(0), from(isInterleaved ? 1 : width / 2)];
    const turned = [
      subtract(multiply(real, cosines), multiply(imaginary, sines)),
      add(multiply(real, sines), multiply(imaginary, cosines)),
    ];
    const parts = isInterleaved ? [interleave(turned, half.with(3, width))] : turned;
    return concat([...parts, narrow(x, 3, width, size - width)], 3);
  });
}

function interleave(parts: readonly Value[], shape: readonly dims.Dim[]): Value {
  const columns = parts.map((part) => reshape(part, [...part.shape, 1]));
  return reshape(concat(columns, shape.length), shape);
}

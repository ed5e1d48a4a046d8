// From a result for each pair of classes to one for each class. Pairs are in the order (0, 1), (0, 2) … (1, 2) …

import { tooMuch } from '@tensorport/graph';
import {
  add,
  broadcast,
  concat,
  convert,
  divide,
  elementwise,
  equal,
  gather,
  iota,
  less,
  maximum,
  minimum,
  multiply,
  narrow,
  reduce,
  reduceInPlace,
  reshape,
  scalar,
  scan,
  select,
  sizeOf,
  subtract,
  transpose,
  type Value,
  withZeros,
} from '@tensorport/graph/ir';
import { table } from './lists.js';

// libsvm's, on which the digits of its probabilities depend.
const LEAST_PROBABILITY = 1e-7;
const MOST_SWEEPS = 100;
const TOLERANCE = 0.005;

/** Each sweep is traced with a step for each class. */
const MAX_COUPLED = 1024;

/** Calls `visit` with both classes and the position of each pair. */
function forPairs(count: number, visit: (first: number, second: number, at: number) => void): void {
  for (let first = 0, at = 0; first < count; first++) {
    for (let second = first + 1; second < count; second++) visit(first, second, at++);
  }
}

/** `parts` has for each class its share in the pair with each other class. */
export function sumsOfPairs(parts: Value, count: number): Value {
  const length = (count * (count - 1)) / 2;
  const [firsts, seconds] = [new Int32Array(length), new Int32Array(length)];
  forPairs(count, (first, second, at) => {
    firsts[at] = first * (count - 1) + second - 1;
    seconds[at] = second * (count - 1) + first;
  });
  return add(gather(parts, table(firsts), 1), gather(parts, table(seconds), 1));
}

/** `[rows, classes, classes]`: the chance of each class against each other, from that of each pair's first. */
function againstEach(chances: Value, count: number): Value {
  const length = (count * (count - 1)) / 2;
  const places = new Int32Array(count * count).fill(2 * length);
  forPairs(count, (first, second, at) => {
    places[first * count + second] = at;
    places[second * count + first] = length + at;
  });
  const all = withZeros(concat([chances, subtract(1, chances)], 1), 1, 0, 1);
  return gather(all, table(places, [count, count]), 1);
}

/** How many of its pairs each class wins. */
export function votesOf(margins: Value, count: number): Value {
  return reduce(againstEach(convert(less(0, margins), 'float32'), count), 'add', [2]);
}

/** The probabilities that fit the pairs' best, by the second method of Wu, Lin and Weng (2004). */
export function coupled(chances: Value, count: number): Value {
  if (count > MAX_COUPLED) {
    throw tooMuch(`it can give probabilities for ${MAX_COUPLED} classes, not ${count}`);
  }
  const wins = againstEach(
    minimum(maximum(chances, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY),
    count,
  );
  const losses = transpose(wins, [0, 2, 1]);
  const isDiagonal = equal(iota('int32', [count, 1], 0), iota('int32', [count], 0));
  const own = reduceInPlace(multiply(losses, losses), 'add', [2]);
  const form = select(isDiagonal, own, elementwise('negate', multiply(wins, losses)));
  const even = broadcast(scalar('float32', 1 / count), [sizeOf(chances, 0), count]);
  const turns = broadcast(scalar('float32', 0), [MOST_SWEEPS, sizeOf(chances, 0), 1]);
  const states = scan(turns, even, [form], (p, _, [matrix]) => sweep(p, matrix as Value, count));
  return reshape(narrow(states, 0, MOST_SWEEPS - 1, 1), even.shape);
}

/** Lowers the quadratic form along each class in turn, in the rows that are not yet near its least. */
function sweep(start: Value, form: Value, count: number): Value {
  let p = start;
  let slopes = reduce(multiply(form, broadcast(p, form.shape, [0, 2])), 'add', [2]);
  let height = reduceInPlace(multiply(p, slopes), 'add', [1]);
  const error = reduceInPlace(elementwise('abs', subtract(slopes, height)), 'maximum', [1]);
  for (let at = 0; at < count; at++) {
    const row = reshape(narrow(form, 1, at, 1), p.shape);
    const [slope, curvature] = [narrow(slopes, 1, at, 1), narrow(row, 1, at, 1)];
    const step = divide(subtract(height, slope), curvature);
    const total = add(step, 1);
    const rise = multiply(step, add(multiply(step, curvature), multiply(slope, 2)));
    height = divide(add(height, rise), multiply(total, total));
    slopes = divide(add(slopes, multiply(step, row)), total);
    p = divide(add(p, withZeros(step, 1, at, count - at - 1)), total);
  }
  return select(less(error, TOLERANCE / count), start, p);
}

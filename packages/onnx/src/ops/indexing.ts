import { badFile, invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  check,
  coordinatesAlong,
  describe,
  gather,
  gatherPoints,
  iota,
  less,
  reshape,
  select,
  sizeOf,
  slice,
  subtract,
} from '@tensorport/graph/ir';
import { axesIn, axisIn, intsFrom, intsIn, sizesIn } from './arguments.js';
import { saturate } from './attributes.js';
import { fromProduct } from './gathered-product.js';
import { operator } from './operator.js';
import { elementsAt, pointsAt, positions } from './positions.js';

export const Gather = operator(2, ({ inputs: [data, indices], attributes, label }) => {
  const axis = axisIn(data.shape.length, attributes.int('axis', 0));
  return gather(data, positions(indices, sizeOf(data, axis), label), axis);
});

export const GatherElements = operator(2, ({ inputs: [data, indices], attributes, label }) => {
  const axis = attributes.int('axis', 0);
  return (
    fromProduct(data, indices, axis, label) ??
    gatherPoints(data, elementsAt(data, indices, axis, label))
  );
});

export const GatherND = operator(2, ({ inputs: [data, indices], attributes, label }) =>
  gatherPoints(data, pointsAt(data, indices, attributes.int('batch_dims', 0), label)),
);

export const ReverseSequence = operator(2, ({ inputs: [x, given], attributes, label }) => {
  const [batch, time] = [attributes.int('batch_axis', 1), attributes.int('time_axis', 0)];
  if (batch + time !== 1 || batch * time !== 0) {
    throw badFile(`batch_axis and time_axis must be 0 and 1, but are ${batch} and ${time}`);
  }
  if (x.shape.length < 2 || !dims.equalShapes(given.shape, [sizeOf(x, batch)])) {
    throw invalid(`${describe(given)} must hold a length for each sequence of ${describe(x)}`);
  }
  const shape = x.shape.slice(0, 2);
  const lengths = check(reshape(given, shape.with(time, 1)), given, {
    low: 0,
    high: sizeOf(x, time),
    problem: `${label}: a length must be from {low} to {high}, but is {found}`,
  });
  const steps = iota('int64', shape, time);
  const sources = select(less(steps, lengths), subtract(subtract(lengths, 1), steps), steps);
  return gatherPoints(x, coordinatesAlong(sources, time));
});

export const Slice = operator([1, 5], ({ inputs: [x, from, to, along, by], attributes }) => {
  const starts = from ? sizesIn(from) : attributes.ints('starts');
  const ends = to ? sizesIn(to) : attributes.ints('ends');
  const given = intsFrom(along, attributes, 'axes') ?? axesFrom(0, starts.length);
  const axes = axesIn(x.shape.length, given);
  const steps = by ? intsIn(by) : axes.map(() => 1);
  if ([starts, ends, steps].some((list) => list.length !== axes.length)) {
    throw invalid('starts, ends, axes and steps must have the same length');
  }
  const ranges = x.shape.map((size, axis) => {
    const at = axes.indexOf(axis);
    if (at < 0) return { start: 0, length: size, step: 1 };
    return rangeIn(size, starts[at] as Dim, ends[at] as Dim, steps[at] as number);
  });
  return slice(
    x,
    ranges.map(({ start }) => start),
    ranges.map(({ length }) => length),
    ranges.map(({ step }) => step),
  );
});

/** A model that asks for a stretch in the middle counts on it, so a guard keeps its length a number. */
function isWindowIn(size: Dim, from: Dim, to: Dim): boolean {
  const isMiddle = dims.isNumber(from) && dims.isNumber(to) && from > 0 && from <= to;
  return isMiddle && to <= dims.present(size) && !dims.less(size, to);
}

/** The greatest int32 or int64, which means "to the end" in either direction. */
function isEndless(to: Dim): boolean {
  return [2 ** 31 - 1, saturate(Infinity)].some((end) => dims.equal(to, end));
}

function rangeIn(
  size: Dim,
  from: Dim,
  to: Dim,
  step: number,
): { start: Dim; length: Dim; step: number } {
  if (step === 0) throw invalid('a step must not be 0');
  const isEmpty = step > 0 ? dims.isTakenAs(size, 0) : dims.equal(size, 0);
  if (isEmpty) return { start: 0, length: 0, step: 1 };
  if (step === 1 && isWindowIn(size, from, to))
    return { start: from, length: dims.subtract(to, from), step };
  const position = (index: Dim): Dim => (dims.less(index, 0) ? dims.add(index, size) : index);
  const last = step > 0 ? size : dims.subtract(size, 1);
  const start = dims.clamp(position(from), 0, last);
  const end = step < 0 && isEndless(to) ? -1 : dims.clamp(position(to), step > 0 ? 0 : -1, last);
  const distance = dims.max(dims.multiply(dims.subtract(end, start), Math.sign(step)), 0);
  const length = dims.ceilDivide(distance, Math.abs(step));
  return { start, length, step: length === 0 || length === 1 ? 1 : step };
}

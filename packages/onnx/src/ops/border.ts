// Operators that add elements at the ends of axes, or take them away.

import { badFile, invalid } from '@tensorport/graph';
import type { Dim } from '@tensorport/graph/dims';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  axesFrom,
  fromSize,
  gather,
  iota,
  maximum,
  minimum,
  narrow,
  pad,
  reshape,
  scalar,
  sizeOf,
  subtract,
  type Value,
  wrapped,
} from '@tensorport/graph/ir';
import { axesIn, intsIn, shapeIn, sizesIn } from './arguments.js';
import { operator } from './operator.js';

/** How many elements to add at each end of an axis. A negative amount takes some away. */
interface Border {
  readonly axis: number;
  readonly before: Dim;
  readonly after: Dim;
}

/** For each place along a padded axis, which of the `size` elements is repeated there. */
const SOURCES = {
  edge: (places, size, before) =>
    minimum(maximum(subtract(places, asValue(before)), 0), asValue(dims.subtract(size, 1))),
  wrap: (places, size, before) => cycled(places, size, before),
  reflect(places, size, before) {
    const period = dims.max(dims.multiply(dims.subtract(size, 1), 2), 1);
    const phase = cycled(places, period, before);
    return minimum(phase, subtract(asValue(period), phase));
  },
} satisfies Record<string, (places: Value, size: Dim, before: Dim) => Value>;

export const Pad = operator([1, 4], ({ inputs: [x, input, value, along], attributes }) => {
  const pads = input ? sizesIn(input) : attributes.ints('pads');
  const axes = along ? axesIn(x.shape.length, intsIn(along)) : axesFrom(0, x.shape.length);
  if (pads.length !== 2 * axes.length) {
    throw invalid(`${axes.length} axes need ${2 * axes.length} pads, not ${dims.format(pads)}`);
  }
  const borders = axes.map((axis, at) => ({
    axis,
    before: pads[at] as Dim,
    after: pads[axes.length + at] as Dim,
  }));
  const mode = attributes.choice('mode', ['constant', 'edge', 'reflect', 'wrap']);
  const fallback = scalar(x.dtype, attributes.float('value', 0));
  if (mode !== 'constant') return borders.reduce((y, border) => repeated(y, border, mode), x);
  const fill =
    value && !value.shape.some((size) => dims.equal(size, 0)) ? reshape(value, []) : fallback;
  if (fill.dtype !== x.dtype) throw badFile(`it mixes ${x.dtype} and ${fill.dtype}`);
  return borders.reduce((y, border) => filled(y, border, fill), x);
});

export const CenterCropPad = operator(2, ({ inputs: [x, shape], attributes }) => {
  const sizes = shapeIn(shape);
  const axes = axesIn(x.shape.length, attributes.ints('axes', axesFrom(0, x.shape.length)));
  if (sizes.length !== axes.length) {
    throw invalid(
      `the shape ${dims.format(sizes)} must have a size for each of ${axes.length} axes`,
    );
  }
  return axes.reduce((y, axis, at) => {
    const growth = dims.subtract(sizes[at] as Dim, sizeOf(x, axis));
    const before = dims.floorDivide(dims.add(growth, dims.oneIfLess(growth, 0)), 2);
    return filled(y, { axis, before, after: dims.subtract(growth, before) }, scalar(x.dtype, 0));
  }, x);
});

function filled(x: Value, border: Border, fill: Value): Value {
  const { axis } = border;
  const { kept, before, after } = cropped(x, border);
  const zeros = x.shape.map((): Dim => 0);
  return pad(kept, fill, zeros.with(axis, before), zeros.with(axis, after));
}

function repeated(x: Value, border: Border, mode: keyof typeof SOURCES): Value {
  const { axis } = border;
  const { kept, before, after } = cropped(x, border);
  const [size, added] = [sizeOf(kept, axis), dims.add(before, after)];
  const isEmpty = dims.equal(size, 0);
  if (isEmpty ? dims.equal(added, 0) : dims.isTakenAs(added, 0)) return kept;
  if (isEmpty) throw invalid(`axis ${axis} has no elements for mode ${mode} to repeat`);
  const places = iota('int64', [dims.add(size, added)], 0);
  return gather(kept, SOURCES[mode](places, size, before), axis);
}

/** What negative amounts leave of `x`, and how much is then to be added at each end. */
function cropped(
  x: Value,
  { axis, before, after }: Border,
): { kept: Value; before: Dim; after: Dim } {
  const size = sizeOf(x, axis);
  const total = dims.sum([before, size, after]);
  if (dims.less(total, 0)) {
    throw invalid(`the pads ${dims.format([before, after])} remove more than axis ${axis} has`);
  }
  const [front, back] = [dims.max(before, 0), dims.max(after, 0)];
  const length = dims.subtract(total, dims.add(front, back));
  if (dims.less(length, 0)) return { kept: narrow(x, axis, 0, 0), before: total, after: 0 };
  return {
    kept: narrow(x, axis, dims.subtract(front, before), length),
    before: front,
    after: back,
  };
}

/** `places - before`, modulo `period`. Whole periods are added so that no place is negative. */
function cycled(places: Value, period: Dim, before: Dim): Value {
  const lead = dims.multiply(before, dims.subtract(period, 1));
  return wrapped(add(places, asValue(lead)), asValue(period));
}

function asValue(size: Dim): Value {
  return fromSize('int64', size);
}

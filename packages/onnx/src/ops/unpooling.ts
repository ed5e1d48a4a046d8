import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { type Dim, format } from '@tensorport/graph/dims';
import {
  axesFrom,
  both,
  broadcast,
  check,
  convert,
  divide,
  equal,
  fromSize,
  iota,
  less,
  multiply,
  reduce,
  reshape,
  rowsAt,
  scalar,
  select,
  subtract,
  type Value,
  wrapped,
} from '@tensorport/graph/ir';
import { shapeIn } from './arguments.js';
import { checkShape } from './expectations.js';
import { operator } from './operator.js';
import { scatterPoints } from './positions.js';
import { kernelShapeIn, listIn, spaceOf } from './sliding.js';

/** The windows that were pooled along an axis. Those of the batch and the channels have one element. */
interface Windows {
  readonly size: number;
  readonly stride: number;
  readonly before: number;
  readonly after: number;
}

const SINGLE: Windows = { size: 1, stride: 1, before: 0, after: 0 };

export const MaxUnpool = operator([2, 3], ({ inputs, attributes, opset, label }) => {
  const [x, indices, stated] = inputs;
  if (indices.dtype !== 'int64') throw badFile(`the indices must be int64, not ${indices.dtype}`);
  checkShape('the indices', indices, x.shape);
  const rank = spaceOf(x).length;
  const strides = listIn(attributes, 'strides', rank, 1);
  const pads = listIn(attributes, 'pads', 2 * rank, 0);
  const spatial = kernelShapeIn(attributes, rank).map(
    (size, at) =>
      ({ size, stride: strides[at], before: pads[at], after: pads[at + rank] }) as Windows,
  );
  const windows = [SINGLE, SINGLE, ...spatial];
  const inferred = windows.map(({ size, stride, before, after }, axis) =>
    dims.add(dims.multiply(dims.subtract(x.shape[axis] as Dim, 1), stride), size - before - after),
  );
  const shape = stated ? shapeIn(stated) : inferred;
  if (shape.length !== inferred.length || shape.some((length) => dims.less(length, 0))) {
    throw invalid(`the result cannot have the shape ${format(shape)}`);
  }

  const count = dims.product(shape);
  const problem = `${label}: an index must be from {low} to {high}, but is {found}`;
  const checked = check(indices, indices, { low: 0, high: dims.subtract(count, 1), problem });
  const blank = broadcast(scalar(x.dtype, 0), shape);
  const places = opset < 22 ? checked : placesIn(blank, checked, inferred, windows);
  return reshape(scatterPoints(reshape(blank, [count]), [places], x, 'replace'), shape);
});

/**
 * MaxPool and onnxruntime count indices in the shape of the result, but the standard's example for
 * operator set 22 counts them in the inferred shape. Each index comes from its own window, so they count
 * in the inferred shape where only that puts them there.
 */
function placesIn(
  result: Value,
  indices: Value,
  inferred: readonly Dim[],
  windows: readonly Windows[],
): Value {
  const isInside = (size: Dim, axis: number): boolean =>
    dims.less(0, size) && !dims.less(result.shape[axis] as Dim, size);
  if (dims.equalShapes(result.shape, inferred) || !inferred.every(isInside)) return indices;
  const misfitIn = (shape: readonly Dim[]): Value =>
    anyOutside(coordinatesOf(indices, shape), windows);
  const isInferred = less(misfitIn(inferred), misfitIn(result.shape));
  return select(isInferred, rowsAt(result, coordinatesOf(indices, inferred)), indices);
}

/** The first coordinate is out of range for a position past the end. */
function coordinatesOf(positions: Value, shape: readonly Dim[]): Value[] {
  return shape.map((size, axis) => {
    const steps = divide(positions, fromSize('int64', dims.product(shape.slice(axis + 1))));
    return axis === 0 ? steps : wrapped(steps, fromSize('int64', size));
  });
}

/** 1 if a point lies outside the window at its own place, and otherwise 0. */
function anyOutside(coordinates: readonly Value[], windows: readonly Windows[]): Value {
  const isInside = coordinates
    .map((coordinate, axis) => {
      const { size, stride, before } = windows[axis] as Windows;
      const offset = subtract(coordinate, multiply(iota('int64', coordinate.shape, axis), stride));
      return both(less(-before - 1, offset), less(offset, size - before));
    })
    .reduce(both);
  const marks = convert(equal(isInside, 0), 'int32');
  return reduce(marks, 'maximum', axesFrom(0, windows.length));
}

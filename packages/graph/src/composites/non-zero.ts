import * as dims from '../ir/dim.js';
import { convert, divide, fromSize, select, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, concat, narrow, reshape, scatter } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import { asRows, wrapped } from '../ir/points.js';
import { cumulative } from '../ir/sequential.js';
import { operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

const NON_ZERO = new Composite<object>({
  expand(node) {
    const x = operand(node);
    const flat = flatPositionsOf(x, sizeOf(node, 1));
    return concat(coordinatesOf(reshape(flat, [1, ...flat.shape]), x.shape), 0);
  },
  call: (node, _, { kernels }) =>
    kernels.nonZero && callStep(kernels.nonZero, node.operands, {}, node),
});

/** The coordinates of the nonzero elements, of which there are `total`: int64 `[rank, total]`. */
export function nonZero(x: Value, total: dims.Dim): Value {
  const marks = convert(x.shape.length > 0 ? x : reshape(x, [1]), 'bool');
  return NON_ZERO.make({}, [marks], { dtype: 'int64', shape: [marks.shape.length, total] });
}

/** The flat positions of the nonzero elements, of which there are `total`. */
export function positionsOfMarks(x: Value, total: dims.Dim): Value {
  return reshape(nonZero(asRows(x), total), [total]);
}

/** 1 where `x` is not zero, and 0 elsewhere. */
export function marksOf(x: Value): Value {
  return convert(convert(x, 'bool'), 'int64');
}

/** The expansion of `positionsOfMarks`. */
export function flatPositionsOf(x: Value, total: dims.Dim): Value {
  const zeros = (length: dims.Dim): Value => broadcast(scalar('int64', 0), [length]);
  if (dims.equal(total, 0)) return zeros(0);
  const isMarked = asRows(convert(x, 'bool'));
  const ranks = subtract(cumulative(marksOf(isMarked), 'add', 0), 1);
  // One place past the end takes all the others.
  const places = select(isMarked, ranks, fromSize('int64', total));
  const all = iota('int64', isMarked.shape, 0);
  return narrow(scatter(zeros(dims.add(total, 1)), places, all, 'replace'), 0, 0, total);
}

/** For each axis of `shape`, the coordinates of these flat positions. */
export function coordinatesOf(flat: Value, shape: readonly dims.Dim[]): Value[] {
  const inner: Value[] = [];
  let rest = flat;
  for (const size of shape.slice(1).reverse()) {
    const length = fromSize('int64', dims.max(size, 1));
    inner.unshift(wrapped(rest, length));
    rest = divide(rest, length);
  }
  return [rest, ...inner];
}

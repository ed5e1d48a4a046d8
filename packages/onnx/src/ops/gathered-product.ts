import * as dims from '@tensorport/graph/dims';
import { gatheredDot, is, operand, reshape, sizeOf, type Value } from '@tensorport/graph/ir';
import { positions } from './positions.js';

/** GatherElements from the rows of a product, if all its matrices share one matrix of indices. */
export function fromProduct(
  data: Value,
  indices: Value,
  axis: number,
  label: string,
): Value | undefined {
  const rank = data.shape.length;
  if (!is(data, 'dot') || data.isFixed || (axis !== -1 && axis !== rank - 1)) return undefined;
  const [a, b] = data.operands as [Value, Value];
  const shared = is(indices, 'broadcast') ? operand(indices) : indices;
  const matrix = indices.shape.slice(-2);
  const isShared =
    b.shape.length === rank &&
    (!is(indices, 'broadcast') || indices.operation.axes.at(-2) === rank - 2) &&
    shared.shape.slice(0, -2).every((size) => size === 1) &&
    dims.sameShape(shared.shape.slice(-2), matrix) &&
    dims.equalShapes(indices.shape.slice(0, -1), data.shape.slice(0, -1));
  if (!isShared) return undefined;
  return gatheredDot(a, b, positions(reshape(shared, matrix), sizeOf(data, -1), label));
}

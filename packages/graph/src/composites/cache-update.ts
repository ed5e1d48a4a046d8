import * as dims from '../ir/dim.js';
import { fromSize, less, maximum, minimum, select, subtract } from '../ir/elementwise.js';
import { callStep } from '../ir/kernel.js';
import { broadcast, reshape, transpose, withZeros } from '../ir/layout.js';
import { iota, scalar } from '../ir/literal.js';
import { gatherPoints } from '../ir/points.js';
import { sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

const BY_POSITION = [0, 2, 1, 3];

const CACHE_UPDATE = new Composite<object>({
  expand(node) {
    const [past, rows, starts] = node.operands as [Value, Value, Value];
    const capacity = sizeOf(node, 2);
    const offsets = subtract(iota('int32', [capacity, 1], 0), starts);
    const isNew = less(offsets, fromSize('int32', sizeOf(rows, 2)));
    const fresh = select(isNew, spread(rows, offsets, node.shape), 0);
    const stored = sizeOf(past, 2);
    const kept = dims.equal(stored, 0)
      ? scalar(past.dtype, 0)
      : withZeros(past, 2, 0, dims.subtract(capacity, stored));
    return select(less(offsets, 0), kept, fresh);
  },

  call: (node, _, { kernels }) =>
    kernels.cacheUpdate && callStep(kernels.cacheUpdate, node.operands, {}, node),
});

/**
 * Each entry's `past` up to its start, then its new `rows`, then zeros up to `capacity`. Both are
 * `[batch, heads, length, depth]`, and `starts` is int32 `[batch, 1, 1, 1]`. The past and the new rows
 * must end within the capacity.
 */
export function cacheUpdate(past: Value, rows: Value, starts: Value, capacity: dims.Dim): Value {
  const shape = rows.shape.with(2, capacity);
  return CACHE_UPDATE.make({}, [past, rows, starts], { dtype: rows.dtype, shape });
}

/** For each of `offsets`, the nearest of `rows`. */
function spread(rows: Value, offsets: Value, shape: readonly dims.Dim[]): Value {
  const [batch, length] = [sizeOf(rows, 0), sizeOf(rows, 2)];
  if (length === 1) return broadcast(rows, shape);
  const last = subtract(fromSize('int32', length), 1);
  const places = minimum(maximum(reshape(offsets, [batch, sizeOf(offsets, 2)]), 0), last);
  const coordinates = [iota('int32', [batch, 1], 0), places];
  return transpose(gatherPoints(transpose(rows, BY_POSITION), coordinates), BY_POSITION);
}

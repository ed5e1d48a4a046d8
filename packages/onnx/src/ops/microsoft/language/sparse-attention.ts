import { invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  add,
  broadcast,
  concat,
  convert,
  divide,
  elementwise,
  fromSize,
  gather,
  iota,
  less,
  minimum,
  multiply,
  narrow,
  reshape,
  scalar,
  scatter,
  select,
  sizeOf,
  subtract,
  transpose,
  type Value,
  wrapped,
} from '@tensorport/graph/ir';
import { sizeIn } from '../../arguments.js';
import { countIn } from '../../convolve.js';
import { checkRank, checkShape, requiredIn } from '../../expectations.js';
import { around, attend, keyPlaces, mergeHeads, shareOf } from '../../heads.js';
import { operator } from '../../operator.js';
import { present, projections, rotation, stepOf } from './decoding.js';
import { raggedOf } from './ragged.js';

/** Causal attention in which a block of queries sees only the blocks of keys that its head's layout lists. */
export const SparseAttention = operator([1, 11], (call) => {
  const { inputs, attributes, label } = call;
  const [pastKey, pastValue] = [requiredIn(inputs, 3), requiredIn(inputs, 4)];
  const [q, k, v] = projections(call);
  const total = sizeIn(requiredIn(inputs, 7));
  const step = stepOf(q, k, pastKey, subtract(requiredIn(inputs, 8), 1), total, label);
  const turn = rotation(call, inputs.slice(9), step, sizeOf(q, 2));
  const [keys, values] = [present(pastKey, turn(k), step), present(pastValue, v, step)];

  const [key, value] = [narrow(keys, 2, 0, total), narrow(values, 2, 0, total)];
  const layouts = layoutsOf(requiredIn(inputs, 5), requiredIn(inputs, 6), label);
  const places = add(iota('int32', [sizeOf(q, 2), 1], 0), step.starts);
  const size = countIn(attributes, 'sparse_block_size');
  const { output } = attend(turn(q), key, value, {
    scale: attributes.float('scale', 0) || undefined,
    masks: [
      perHead(listed(layouts, places, total, size), sizeOf(q, 1)),
      around(key, places, -1, 0),
      less(keyPlaces(key), step.ends),
    ],
  });
  return [mergeHeads(output), keys, values];
});

/** Bool `[layouts, blocks of queries, blocks of keys]`, from compressed rows. */
function layoutsOf(offsets: Value, columns: Value, label: string): Value {
  checkRank('block_row_indices', offsets, 2);
  checkShape('block_col_indices', columns, [sizeOf(offsets, 0), columns.shape[1] ?? 0]);
  const [count, blocks] = [dims.exact(sizeOf(offsets, 0)), dims.exact(sizeOf(offsets, 1)) - 1];
  if (count < 1 || count > MAX_LAYOUTS)
    throw invalid(`it needs 1 to ${MAX_LAYOUTS} layouts, not ${count}`);
  const row = (x: Value, at: number): Value => reshape(narrow(x, 0, at, 1), [sizeOf(x, 1)]);
  const all = Array.from({ length: count }, (_, at) => {
    const { owners } = raggedOf(row(offsets, at), sizeOf(columns, 1), label);
    return marked(owners, convert(row(columns, at), 'int32'), blocks);
  });
  return less(0, reshape(concat(all, 0), [count, blocks, blocks]));
}

/** Each is traced by itself, and no model has more heads. */
const MAX_LAYOUTS = 256;

/** A square, as a vector with 1 at these coordinates. Those outside it are padding. */
function marked(rows: Value, columns: Value, side: number): Value {
  const isColumn = elementwise('and', less(-1, columns), less(columns, side));
  const isInside = elementwise('and', isColumn, less(rows, side));
  const wide = (x: Value): Value => convert(x, 'int64');
  const places = select(isInside, add(multiply(wide(rows), side), wide(columns)), side * side);
  const none = broadcast(scalar('uint8', 0), [side * side + 1]);
  const marks = scatter(none, places, broadcast(scalar('uint8', 1), places.shape), 'replace');
  return narrow(marks, 0, 0, side * side);
}

/** `[batch, layouts, queries, keys]` */
function listed(layouts: Value, places: Value, keys: dims.Dim, size: number): Value {
  const blocks = dims.exact(sizeOf(layouts, 1));
  if (dims.less(blocks * size, keys)) {
    throw invalid(`${blocks} blocks of ${size} do not cover ${dims.present(keys)} tokens`);
  }
  const queries = reshape(places, [sizeOf(places, 0), sizeOf(places, 2)]);
  const rows = gather(layouts, minimum(divide(queries, size), blocks - 1), 1);
  return transpose(gather(rows, divide(iota('int32', [keys], 0), size), 3), [1, 0, 2, 3]);
}

/** The heads take the layouts in turn. */
function perHead(masks: Value, heads: dims.Dim): Value {
  const count = dims.exact(sizeOf(masks, 1));
  shareOf(heads, count);
  if (count === 1) return masks;
  return gather(masks, wrapped(iota('int32', [heads], 0), fromSize('int32', count)), 1);
}

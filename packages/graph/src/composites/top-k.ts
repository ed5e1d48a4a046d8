import type { Dim } from '../ir/dim.js';
import { callStepForSeveral } from '../ir/kernel.js';
import { narrow, transpose } from '../ir/layout.js';
import { gatherElements } from '../ir/points.js';
import { argsort } from '../ir/sort.js';
import { axesFrom, operand, sizeOf, type Value } from '../ir/value.js';
import { Composite } from './composite.js';

interface TopK {
  readonly axis: number;
  readonly largest: boolean;
}

const TOP_K = new Composite<TopK, Value[]>({
  expand(node, { axis, largest }) {
    const last = node.shape.length - 1;
    const swap = axesFrom(0, node.shape.length).with(axis, last).with(last, axis);
    const rows = transpose(operand(node), swap);
    const order = argsort(rows, largest ? 'descending' : 'ascending');
    const indices = narrow(order, last, 0, sizeOf(node, axis));
    return [gatherElements(rows, indices, last), indices].map((y) => transpose(y, swap));
  },

  call: (node, { axis, largest }, { kernels: { topK: kernel } }) =>
    kernel && node.dtype === 'float32'
      ? callStepForSeveral(kernel, { axis, largest }, node)
      : undefined,
});

/** The first `k` elements along an axis in the order of `argsort`, and then their positions. */
export function topK(x: Value, k: Dim, how: TopK): Value[] {
  const shape = x.shape.with(how.axis, k);
  return TOP_K.makeSeveral(
    how,
    [x],
    [
      { dtype: x.dtype, shape },
      { dtype: 'int64', shape },
    ],
  );
}

// Operators that pick the elements that are not zero.

import { badFile } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import { asRows, gather, narrow, nonZero, positionsOfMarks, sizeOf } from '@tensorport/graph/ir';
import type { Node } from '../read/graph.js';
import type { Names } from '../read/scopes.js';
import { sizeIn } from './arguments.js';
import { recount } from './counts.js';
import { count } from './marks.js';
import { type Operator, operator, partOf } from './operator.js';
import { slicesOf } from './positions.js';

export const NonZero: Operator = {
  ...operator(2, ({ inputs: [x, total] }) => nonZero(x, sizeIn(total))),
  leastInputs: 1,
  mostInputs: 1,
  parts: { count, recount },
  split: (node, names) => counting(node, node.inputs.slice(0, 1), names),
};

/** The condition as a vector, without what lies past the end of the axis. */
const fit = operator(2, ({ inputs: [given, condition], attributes }) => {
  if (condition.dtype !== 'bool') throw badFile(`a condition must be bool, not ${condition.dtype}`);
  const [{ x, axis }, marks] = [slicesOf(given, attributes), asRows(condition)];
  const size = sizeOf(x, axis);
  return dims.less(size, sizeOf(marks, 0)) ? narrow(marks, 0, 0, size) : marks;
});

export const Compress: Operator = {
  ...operator(3, ({ inputs: [given, condition, total], attributes }) => {
    const { x, axis } = slicesOf(given, attributes);
    return gather(x, positionsOfMarks(condition, sizeIn(total)), axis);
  }),
  leastInputs: 2,
  mostInputs: 2,
  parts: { fit, count, recount },
  split(node, names) {
    const [[x = '', given = ''], condition] = [node.inputs, names.fresh('condition')];
    return [
      { ...partOf(node, 'fit', [x, given], condition), attributes: node.attributes },
      ...counting(node, [x, condition], names),
    ];
  },
};

/** The node with these inputs and then one more, which counts the nonzero elements of the last. */
function counting(node: Node, inputs: readonly string[], names: Names): Node[] {
  const name = names.fresh('count');
  return [partOf(node, 'recount', inputs.slice(-1), name), { ...node, inputs: [...inputs, name] }];
}

// Operators that pick the elements that are not zero.

import { badFile, invalid } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  asRows,
  check,
  describe,
  gather,
  nonZero,
  positionsOfMarks,
  sizeOf,
} from '@tensorport/graph/ir';
import { axisIn, sizeIn } from './arguments.js';
import { recount } from './counts.js';
import { count } from './marks.js';
import { type Operator, operator, partOf } from './operator.js';

export const NonZero = counting(operator(2, ({ inputs: [x, total] }) => nonZero(x, sizeIn(total))));

export const Compress = counting(
  operator(3, ({ inputs: [given, condition, total], attributes, label }) => {
    if (condition.dtype !== 'bool') {
      throw badFile(`a condition must be bool, not ${condition.dtype}`);
    }
    if (condition.shape.length !== 1) {
      throw invalid(`the condition must have one axis, but is ${describe(condition)}`);
    }
    const x = attributes.has('axis') ? given : asRows(given);
    const axis = axisIn(x.shape.length, attributes.int('axis', 0));
    const positions = positionsOfMarks(condition, sizeIn(total));
    const problem = `${label}: the condition picks position {found}, but the last is {high}`;
    const range = { low: 0, high: dims.subtract(sizeOf(x, axis), 1), problem };
    const canExceed = dims.less(sizeOf(x, axis), sizeOf(condition, 0));
    return gather(x, canExceed ? check(positions, positions, range) : positions, axis);
  }),
);

/** An operator whose last input is not the node's own, but counts the nonzero elements of that. */
function counting({ lower, leastInputs }: Operator): Operator {
  return {
    leastInputs: leastInputs - 1,
    mostInputs: leastInputs - 1,
    lower,
    parts: { count, recount },
    split(node, names) {
      const inputs = node.inputs.filter(Boolean);
      const name = names.fresh('count');
      return [
        partOf(node, 'recount', inputs.slice(-1), name),
        { ...node, inputs: [...inputs, name] },
      ];
    },
  };
}
